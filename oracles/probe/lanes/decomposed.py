"""Runs a program with each operator replaced by its decomposition."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .. import compat, control
from ..compat import decompositions
from ..program import Program, Reply
from ..real import RealRun

_WRONG = control.define("wrong_decomposition", **control.COPYING)


class Decomposer(TorchDispatchMode):
    """Goes one level deep, so that a faulty decomposition shows under its own operator."""

    count = 0

    def __init__(self, table: dict[Any, Any]) -> None:
        super().__init__()
        self.table = table

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in self.table:
            # A mode ignores lazy conjugation and negation, which a traced graph does not.
            for key in map(torch._C._dispatch_key_parse, ("Conjugate", "Negative")):
                torch._C._dispatch_tls_set_dispatch_key_excluded(key, False)
            result = self.table[func](*args, **(kwargs or {}))
            if result is not NotImplemented:
                Decomposer.count += 1
                return result
        return func(*args, **(kwargs or {}))


def run_decomposed(f: Any, args: list[Any], alternate: bool = False) -> Any:
    with Decomposer(decompositions(of_inductor=alternate)):
        return f(*args)


def prepare(_: str | None) -> None:
    from torch._decomp import decomposition_table

    compat.import_modules(
        *compat.TRACING, "torch._inductor.decomposition", "torch._inductor.lowering"
    )
    decomposition_table[_WRONG] = lambda x, amount: x + amount


def observe(program: Program, request: dict[str, Any]) -> Reply:
    run, before = RealRun(program, request), Decomposer.count
    result = run_decomposed(program, run.inputs, "alternate" in request)
    return run.reply(result, decomposed=Decomposer.count - before)
