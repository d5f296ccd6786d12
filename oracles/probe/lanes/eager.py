"""Runs a program as it is written."""

from __future__ import annotations

import contextlib
import ctypes
from typing import Any, Iterator

import torch

from .. import control, devices, fallbacks
from ..program import Program, Reply
from ..real import RealRun

control.define("writes", CompositeExplicitAutograd=lambda x, amount: x.add_(amount).clone())


def run_eager(f: Any, args: list[Any]) -> Any:
    return f(*args)


@contextlib.contextmanager
def _other_luck() -> Iterator[None]:
    """Changes what random operators draw and what uninitialised memory holds."""
    devices.seed(1)
    fills, warns = (
        torch._C._get_deterministic_algorithms(),
        torch._C._get_deterministic_algorithms_warn_only(),
    )
    torch._C._set_deterministic_algorithms(not fills, warn_only=True)
    try:
        yield
    finally:
        torch._C._set_deterministic_algorithms(fills, warn_only=warns)


def _random_state() -> bytes:
    states = [generator.get_state() for generator in devices.generators()]
    return b"".join(ctypes.string_at(state.data_ptr(), len(state)) for state in states)


def observe(program: Program, request: dict[str, Any]) -> Reply:
    if "seeks_fallbacks" in request:
        return {"returned": ["None"], "fallbacks": fallbacks.on_device(program, request)}, b""
    run = RealRun(program, request)
    luck = _other_luck() if "other_luck" in request else contextlib.nullcontext()
    with luck, run.watcher or contextlib.nullcontext():
        state = _random_state()
        result = run_eager(program, run.inputs)
        facts = {} if _random_state() == state else {"drew": True}
    # A lazy device runs the calls only when their results are read.
    with program.owning_errors() if devices.is_opaque() else contextlib.nullcontext():
        return run.reply(result, **facts)
