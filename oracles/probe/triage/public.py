"""Finds a public spelling for each call of a program, by watching what its guesses dispatch."""

from __future__ import annotations

import contextlib
import math
from typing import Any, Iterator

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ..forms import is_out
from ..program import Program, Reply
from ..real import tensors_in
from ..tensors import build_inputs, build_real
from .binding import Argument, Guess, conversion, guesses, subscript
from .names import Function, candidates

_KEYS = torch._C.DispatchKey
_PLACEMENT = ("dtype", "layout", "device", "pin_memory", "memory_format", "non_blocking")


class _Reached(BaseException):
    """Ends a guess before the operator runs, since that may be what crashes."""


def _by_name(operator: Any, args: Any, kwargs: Any) -> dict[str, Any]:
    return {**{p.name: x for p, x in zip(operator._schema.arguments, args)}, **kwargs}


def _with_defaults(operator: Any, given: dict[str, Any]) -> dict[str, Any]:
    optional = [p for p in operator._schema.arguments if p.name not in _PLACEMENT]
    return {**{p.name: p.default_value for p in optional}, **given}


def _is_same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if isinstance(a, torch.Tensor) and isinstance(b, torch.Tensor):
        return a.shape == b.shape and a.dtype == b.dtype and bool(((a == b) | (a != a)).all())
    if isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)):
        # One number stands for all dims, and a list of indices may end with None.
        a, b = ([x for x in y if x is not None] for y in (a, b))
        a = a * len(b) if len(a) == 1 and isinstance(a[0], int) else a
        return len(a) == len(b) and all(map(_is_same, a, b))
    return not tensors_in([a, b]) and (a == b or (a != a and b != b))


def _family(operator: Any) -> tuple[str, bool]:
    name = operator.overloadpacket.__name__.replace("_functional", "")
    return name, any(map(is_out, operator._schema.arguments))


class _Watcher(TorchDispatchMode):
    """Looks inside composite operators, both as eager runs them and as tracing does."""

    def __init__(self, operator: Any, given: dict[str, Any]) -> None:
        super().__init__()
        self.operator, self.given = operator, given
        self.is_backward = "_backward" in operator.name()
        self.seen, self.has_reached = 0, False

    def _is_wanted(self, func: Any, given: dict[str, Any]) -> bool:
        if _family(func) != _family(self.operator):
            return False
        wanted, seen = _with_defaults(self.operator, self.given), _with_defaults(func, given)
        defaults = _with_defaults(self.operator, {})
        return all(
            _is_same(value, seen.get(name, defaults.get(name)))
            for name, value in wanted.items()
            if not (self.is_backward and (tensors_in(value) or name.endswith("mask")))
            and not (name in _PLACEMENT and (value is None or name not in seen or name == "device"))
        )

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, self.seen = kwargs or {}, self.seen + 1
        if self._is_wanted(func, _by_name(func, args, kwargs)):
            self.has_reached = True
            raise _Reached
        traced = func.py_kernels.get(_KEYS.CompositeImplicitAutograd)
        if traced and not self.is_backward:
            with self, contextlib.suppress(Exception):
                traced(*args, **kwargs)
        has = torch._C._dispatch_has_kernel_for_dispatch_key
        for key in (_KEYS.CompositeImplicitAutograd, _KEYS.CompositeExplicitAutograd):
            if not self.is_backward and has(func.name(), key) and not has(func.name(), _KEYS.CPU):
                with self:
                    return func._op_dk(key, *args, **kwargs)
        return func(*args, **kwargs)

    def reaches(self, function: Any, guess: Guess) -> bool:
        args = [x.value for x in guess.args]
        kwargs = {name: x.value for name, x in guess.kwargs.items()}
        self.seen = 0
        with contextlib.suppress(Exception, _Reached):
            if self.is_backward:
                result = tensors_in(
                    function(args[0].detach().requires_grad_(), *args[1:], **kwargs)
                )
                with self:
                    result[0].backward(torch.ones_like(result[0]))
            else:
                with torch.inference_mode(), self:  # which leaves composite operators whole
                    function(*args, **kwargs)
        return self.has_reached


def _without_infinities(encoded: Any) -> Any:
    """JSON has none."""
    if isinstance(encoded, list):
        return [_without_infinities(item) for item in encoded]
    if isinstance(encoded, dict):
        return {key: _without_infinities(item) for key, item in encoded.items()}
    is_finite = not isinstance(encoded, float) or math.isfinite(encoded)
    return encoded if is_finite else {"real": repr(encoded)}


def _attempts(operator: Any, given: dict[str, Argument]) -> Iterator[tuple[Function, Guess]]:
    guess = subscript(operator, given)
    if guess:
        name, call = "torch.Tensor.__getitem__", torch.Tensor.__getitem__
        yield Function(name, call, (), frozenset(), True), guess
    if str(operator) == "aten._to_copy.default":
        yield Function("torch.Tensor.to", torch.Tensor.to, (), frozenset(), True), conversion(given)
    for function in candidates(operator):
        yield from ((function, guess) for guess in guesses(function, operator, given))


def _spell(operator: Any, call: Any, args: Any, kwargs: Any) -> dict[str, Any] | None:
    _, encoded_args, encoded_kwargs = call
    if operator.namespace not in ("aten", "prims"):
        name = f"torch.ops.{operator.overloadpacket}"
        facts = {"documented": True, "direct": True}
        return {"name": name, "args": encoded_args, "kwargs": encoded_kwargs, **facts}
    values, encoded = _by_name(operator, args, kwargs), _by_name(operator, *call[1:])
    given = {name: Argument(encoded[name], value) for name, value in values.items()}
    watcher = _Watcher(operator, values)
    for function, guess in _attempts(operator, given):
        # A slice of everything dispatches nothing.
        if function.name.endswith("__") or watcher.reaches(function.call, guess):
            return {
                "name": function.name,
                "args": [x.encoded for x in guess.args],
                "kwargs": {name: x.encoded for name, x in guess.kwargs.items()},
                "documented": function.is_documented,
                "direct": watcher.seen <= 1,
                "backward": watcher.is_backward,
            }
    return None


def observe(program: Program, request: dict[str, Any]) -> Reply:
    """Says which call has no spelling, or gives the whole program."""
    calls: list[Any] = []

    def invoke(operator: Any, args: Any, kwargs: Any) -> Any:
        calls.append(_spell(operator, program.calls[len(calls)], args, kwargs))
        if not calls[-1] or len(calls) == len(program.calls):
            raise _Reached
        return operator(*args, **kwargs)

    inputs = build_inputs(program.tensors, lambda x: build_real(x, request["device"]))
    with contextlib.suppress(_Reached):
        program.run(inputs, invoke=invoke)
    if not calls[-1]:
        return {"returned": ["None"], "private": program.calls[len(calls) - 1][0]}, b""
    public = _without_infinities({"calls": calls, "returns": program.returns})
    return {"returned": ["None"], "public": public}, b""
