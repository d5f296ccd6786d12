"""Runs a case, which arrives as a list of calls whose arguments refer to inputs and results."""

from __future__ import annotations

import contextlib
import functools
from typing import Any, Callable, Dict, Iterator, Sequence, Tuple, Union

import torch

# What a lane tells the harness: JSON, and the raw bytes that it refers to.
Reply = Tuple[Dict[str, Any], Union[bytes, bytearray]]


class MissingError(Exception):
    """This build has no such operator or constant."""


class NotApplicable(Exception):
    """This way to run a case does not fit it."""


@functools.lru_cache(maxsize=None)
def find_operator(name: str) -> Any:
    try:
        operator = functools.reduce(getattr, name.split("."), torch.ops)
    except (AttributeError, RuntimeError):
        operator = None
    if not isinstance(operator, torch._ops.OpOverload):
        raise MissingError(f"no operator {name}")
    return operator


def find_constant(name: str) -> Any:
    constant = getattr(torch, name, None)
    if not isinstance(constant, (torch.dtype, torch.memory_format, torch.layout)):
        raise MissingError(f"no torch.{name}")
    return constant


class Program:
    def __init__(self, encoded: dict[str, Any]) -> None:
        self.tensors: list[dict[str, Any]] = encoded["tensors"]
        self.calls: list[Any] = encoded["calls"]
        self.returns: Any = encoded["returns"]
        self.symbols: dict[str, Any] = encoded.get("symbols", {})
        self.running_call: int | None = None

    def __call__(self, *inputs: Any) -> Any:
        return self.run(inputs)

    @contextlib.contextmanager
    def owning_errors(self) -> Iterator[None]:
        """A backward pass or a transform fails for the operators, though outside their calls."""
        try:
            yield
        except Exception:
            self.running_call = self.running_call or 0
            raise

    def run(
        self,
        inputs: Sequence[Any],
        symbols: dict[str, Any] | None = None,
        invoke: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any] | None = None,
    ) -> Any:
        scope: dict[str, Any] = {"input": inputs, "result": [], "symbol": symbols or self.symbols}
        for index, (name, arguments, keywords) in enumerate(self.calls):
            operator = find_operator(name)
            args = tuple([decode(argument, scope) for argument in arguments])
            kwargs = {key: decode(argument, scope) for key, argument in keywords.items()}
            self.running_call = index
            result = invoke(operator, args, kwargs) if invoke else operator(*args, **kwargs)
            self.running_call = None
            scope["result"].append(result)
        return decode(self.returns, scope)


def decode(value: Any, scope: dict[str, Any]) -> Any:
    """JSON stands for itself, except that an object's one key says what it refers to."""
    if type(value) is list:
        return [decode(item, scope) for item in value]
    if type(value) is not dict:
        return value
    ((kind, content),) = value.items()
    if kind == "constant":
        return find_constant(content)
    if kind == "complex":
        return complex(*content)
    if kind == "tuple":
        return tuple(decode(content, scope))
    if kind == "item":
        return decode(content[0], scope)[content[1]]
    return scope[kind][content]
