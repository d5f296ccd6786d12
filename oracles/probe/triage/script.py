"""Runs one half of a short script that reports/repro/ has written, and notes what it prints."""

from __future__ import annotations

import contextlib
import functools
import os
from typing import Any, Iterator

import torch

from .. import cache, compat, environment
from ..channel import clean_text
from ..describe import Describer, describe_error
from ..lanes import compiled, respelled
from ..program import Program, Reply


@functools.lru_cache(maxsize=None)
def _set_up_compiler() -> None:
    """As a user has it, but for the caches. No lane compiles in this process afterwards."""
    compiled.prepare("inductor")
    compiled.configure()
    cache.install(os.environ["TORCHINDUCTOR_CACHE_DIR"])
    for key in ("capture_dynamic_output_shape_ops", "capture_scalar_outputs"):
        compat.set_config(f"dynamo.{key}", False)


@contextlib.contextmanager
def _restoring_switches() -> Iterator[None]:
    threads, switches = torch.get_num_threads(), respelled.library_switches()
    fills, warns = (
        torch._C._get_deterministic_algorithms(),
        torch._C._get_deterministic_algorithms_warn_only(),
    )
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        for switch, was_on in switches:
            switch(was_on)
        torch._C._set_deterministic_algorithms(fills, warn_only=warns)
        environment.restore_fatal_signals()


def observe(_: Program, request: dict[str, Any]) -> Reply:
    if "compiles" in request:
        _set_up_compiler()
        torch._dynamo.reset()
        compat.set_config("dynamo.error_on_recompile", False)
    answers: list[Any] = []
    try:
        with _restoring_switches():
            scope = {"__name__": "__main__", "print": lambda _, answer: answers.append(answer)}
            exec(request["script"], scope)  # noqa: S102 - the harness wrote it, and quoted all text
    except Exception as error:
        cause = compat.root_cause(error)
        while "FakeTensor(" in str(cause) and cause.__cause__:  # Dynamo's account of the call
            cause = cause.__cause__
        return {**describe_error(cause), "call": 0}, b""
    describer, (answer,) = Describer(with_values=True), answers
    if not isinstance(answer, dict) or "returned" not in answer:
        return {
            "returned": describer.result(answer),
            "printed": clean_text(str(answer)),
        }, describer.raw
    return {name: describer.result(part) for name, part in answer.items()}, describer.raw
