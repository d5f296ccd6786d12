"""Runs a program on fake tensors, with static sizes."""

from __future__ import annotations

import contextlib
from typing import Any

from torch._dispatch.python import enable_python_dispatcher

from .. import compat, control
from ..describe import Describer
from ..program import Program, Reply
from ..tensors import build_fake, build_inputs

control.define("wrong_fake", **{**control.COPYING, "Meta": lambda x, _: x.new_empty(1)})
# A mode costs as much to make as a small case to run. One that saw an error is not used again.
_clean_modes: list[Any] = []


def run_fake(f: Any, args: list[Any], mode: Any, alternate: bool = False) -> Any:
    with mode, enable_python_dispatcher() if alternate else contextlib.nullcontext():
        return f(*args)


def prepare(_: str | None) -> None:
    compat.import_modules(*compat.TRACING)


def observe(program: Program, request: dict[str, Any]) -> Reply:
    mode = _clean_modes.pop() if _clean_modes else compat.new_fake_mode()
    inputs = build_inputs(program.tensors, lambda x: build_fake(x, request["device"], mode))
    result = run_fake(program, inputs, mode, "alternate" in request)
    _clean_modes.append(mode)
    describe = Describer(with_values=False).result
    return {"inputs": describe(inputs), "returned": describe(result)}, b""
