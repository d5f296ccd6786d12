"""Runs a program with the user's plain functions in the place of their operators."""

from __future__ import annotations

import sys
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .. import control
from ..program import Program, Reply
from ..real import RealRun

control.define("wrong_reference", **control.COPYING)
opconform_references = {"_opconform.wrong_reference": lambda x, amount: x + amount}


class Substitute(TorchFunctionMode):
    """Takes the functions from each module's `opconform_references`, by operator or overload."""

    count = 0

    def __init__(self) -> None:
        super().__init__()
        self.table: dict[str, Any] = {}
        for module in list(sys.modules.values()):
            self.table.update(getattr(module, "__dict__", {}).get("opconform_references", {}))

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if isinstance(func, torch._ops.OpOverload):
            function = self.table.get(str(func)) or self.table.get(str(func.overloadpacket))
            Substitute.count += function is not None
            func = function or func
        return func(*args, **(kwargs or {}))


def run_reference(f: Any, args: list[Any]) -> Any:
    with Substitute():
        return f(*args)


def observe(program: Program, request: dict[str, Any]) -> Reply:
    run, before = RealRun(program, request), Substitute.count
    result = run_reference(program, run.inputs)
    return run.reply(result, substituted=Substitute.count - before)
