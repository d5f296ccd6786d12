"""The lanes: each runs a program one way and returns what to tell the harness."""

from __future__ import annotations

import contextlib
from typing import Any, Callable

from torch._dispatch.python import enable_python_dispatcher

from . import compat
from .describe import describe_result
from .program import Program
from .tensors import build_fake, build_real


def _run_eager(program: Program, request: dict[str, Any]) -> dict[str, Any]:
    inputs = [build_real(spec, request["device"]) for spec in program.tensors]
    return {"returned": describe_result(program.run(inputs))}


def _run_fake(program: Program, request: dict[str, Any]) -> dict[str, Any]:
    mode = compat.new_fake_mode()
    inputs = [build_fake(spec, request["device"], mode) for spec in program.tensors]
    dispatcher = (
        enable_python_dispatcher if "python_dispatcher" in request else contextlib.nullcontext
    )
    with mode, dispatcher():
        result = program.run(inputs)
    return {"returned": describe_result(result)}


LANES: dict[str, Callable[[Program, dict[str, Any]], dict[str, Any]]] = {
    "eager": _run_eager,
    "fake": _run_fake,
}
