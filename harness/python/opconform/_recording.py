"""Notes the calls that tests make to chosen operators, as examples to sweep around."""

from __future__ import annotations

import collections
import contextlib
import fnmatch
import functools
import numbers
import os
from pathlib import Path
from typing import Any, Callable, Iterator

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten

from . import _spelling
from ._program import probe

_MOST_EXAMPLES = 4


def _sort_of(value: Any) -> Any:
    """Relatives have other sizes and numbers anyway."""
    if isinstance(value, torch.Tensor):
        return value.dtype, value.dim(), value.requires_grad, value.device.type
    is_number = isinstance(value, numbers.Number) and not isinstance(value, bool)
    return type(value) if is_number else repr(value)


def is_match(name: str, glob: str) -> bool:
    """As with --ops, a name without an overload stands for all of them."""
    return any(fnmatch.fnmatchcase(one, glob) for one in (name, name.rpartition(".")[0]))


class Recorder:
    def __init__(self, globs: list[str], folder: Path) -> None:
        self.globs, self.folder, self.pid = globs, folder, os.getpid()
        self.sorts: dict[str, set[Any]] = collections.defaultdict(set)
        self.matches = functools.lru_cache(maxsize=None)(self._matches)
        self.caller = ""  # the module of the running test

    def _matches(self, name: str) -> bool:
        return any(is_match(name, glob) for glob in self.globs)

    def registered(self) -> list[str]:
        return [name for name in probe("catalog").list_names() if self.matches(name)]

    def _describe(self, operator: Any, args: Any, kwargs: Any) -> tuple[Any, str] | None:
        sorts = self.sorts[str(operator)]
        sort = tuple(map(_sort_of, tree_flatten((args, kwargs))[0]))
        if len(sorts) >= _MOST_EXAMPLES or sort in sorts:
            return None
        try:
            text = _spelling.spell_call(operator, args, kwargs, self.folder)
        except (probe("transcript").UnspellableError, RuntimeError) as error:  # as inside vmap
            (self.folder / f"{operator}.unspelled").write_text(str(error), "utf-8")
            return None
        return sort, f"{operator}\t{_spelling.device_of((args, kwargs))}\t{self.caller}\t{text}\n"

    def call(self, operator: Any, run: Callable[[], Any], args: Any, kwargs: Any) -> Any:
        """A call that raises is no example."""
        is_plain = os.getpid() == self.pid and not torch._C._len_torch_dispatch_stack()
        is_wanted = is_plain and operator is not None and self.matches(str(operator))
        described = self._describe(operator, args, kwargs) if is_wanted else None
        result = run()
        if described and described[0] not in self.sorts[str(operator)]:
            self.sorts[str(operator)].add(described[0])
            with open(self.folder / f"{self.pid}.calls", "a", encoding="utf-8") as file:
                file.write(described[1])
        return result

    def _resolve(self, packet: Any, args: Any, kwargs: Any) -> Any:
        overloads = packet.overloads()
        if len(overloads) > 1 and any(self.matches(f"{packet}.{name}") for name in overloads):
            with contextlib.suppress(RuntimeError, AttributeError):
                overloads = [
                    torch._C._jit_resolve_packet(packet._qualified_op_name, *args, **kwargs)
                ]
        return getattr(packet, overloads[0]) if len(overloads) == 1 else None

    @contextlib.contextmanager
    def _wrapping(self, kind: Any, resolve: Callable[[Any, Any, Any], Any]) -> Iterator[None]:
        original = kind.__call__

        def recorded(callee: Any, /, *args: Any, **kwargs: Any) -> Any:
            run = functools.partial(original, callee, *args, **kwargs)
            return self.call(resolve(callee, args, kwargs), run, args, kwargs)

        kind.__call__ = recorded
        try:
            yield
        finally:
            kind.__call__ = original

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """A dispatch mode changes what tests see and misses composite operators. Only PyTorch's
        own operators need one, since their callers are in C++."""
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._wrapping(torch._ops.OpOverload, lambda op, *_: op))
            stack.enter_context(self._wrapping(torch._ops.OpOverloadPacket, self._resolve))
            if any(glob.startswith("aten.") for glob in self.globs):
                stack.enter_context(_ThroughPython())
            yield


class _ThroughPython(TorchDispatchMode):
    supports_higher_order_operators = True

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        return func(*args, **(kwargs or {}))
