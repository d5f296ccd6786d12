"""Saves compilations where several cases share a graph. A case that runs alone meets none of it."""

from __future__ import annotations

import linecache
import re
import traceback
from typing import Any

from . import compat

_CASE_IN_NAME = re.compile(r"\bcase(\d+)_call")


def call_name(case: int) -> str:
    return f"case{case}_call"


def _comment_above(filename: str, line: int) -> str:
    """Inductor's code names, above each kernel, the calls that it came from."""
    lines = reversed(linecache.getlines(filename)[:line])
    return next((text for text in lines if "Source Nodes" in text), "")


def find_suspect(error: BaseException) -> int | None:
    """The case that was being compiled or run, by the look of it. Running it alone will tell."""
    texts = []
    for frame, line in traceback.walk_tb(compat.root_cause(error).__traceback__):
        if frame.f_code.co_name == "call":
            texts.append(_comment_above(frame.f_code.co_filename, line))
        for value in frame.f_locals.values():
            texts += [node.stack_trace or "" for node in compat.graph_nodes_in(value)]
    for text in (str(error), *reversed(texts)):
        named = set(_CASE_IN_NAME.findall(text))
        if len(named) == 1:
            return int(named.pop())
    return None


def _find_cases(steps: list[Any]) -> list[int]:
    """Numbers each step, with one number for those that a buffer or a dependency connects."""
    leaders = list(range(len(steps)))

    def leader(step: int) -> int:
        while leaders[step] != step:
            step = leaders[step]
        return step

    first_users: dict[str, int] = {}
    for index, step in enumerate(steps):
        for name in compat.names_used_by(step):
            leaders[leader(first_users.setdefault(name, index))] = index
    return [leader(index) for index in range(len(steps))]


def gather_kernels(steps: list[Any]) -> list[Any]:
    """Interleaves the cases of Inductor's schedule, each in its own order.

    Every call of an ATen kernel ends a C++ source file, and each file costs a run of the compiler.
    """
    rounds: list[int] = []
    reached: dict[int, int] = {}
    for case, step in zip(_find_cases(steps), steps):
        current = reached.get(case, 0)
        reached[case] = current + (current % 2 == step.is_extern())
        rounds.append(reached[case])
    return [steps[index] for index in sorted(range(len(steps)), key=rounds.__getitem__)]
