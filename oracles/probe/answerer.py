"""Names the meta function or decomposition that answers the last call of a program."""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
import sys
from typing import Any, Iterator

from . import compat
from .describe import source_line
from .program import Program

# What a composite operator calls around the operator that does its work.
_PLUMBING = re.compile(r"aten\.(clone|copy_?|_to_copy|resize_|new_\w+|empty\w*|zeros\w*|ones\w*)\.")


@functools.lru_cache(maxsize=None)
def _entries_by_code(with_inductor: bool) -> dict[Any, list[tuple[Any, Any]]]:
    found: dict[Any, list[tuple[Any, Any]]] = {}
    for operator, function in compat.registered_functions(with_inductor):
        if inspect.isfunction(function) and hasattr(operator, "_schema"):
            found.setdefault(function.__code__, []).append((operator, function))
    return found


def _is_running_in(function: Any, frame: Any) -> bool:
    """Functions under one decorator share their code, and differ in what they close over."""
    variables, cells = (
        frame.f_locals,
        zip(function.__code__.co_freevars, function.__closure__ or ()),
    )
    try:
        return all(variables.get(name) is cell.cell_contents for name, cell in cells)
    except ValueError:  # an empty cell
        return False


def _name(code: Any, remark: str = "") -> str:
    return f"{source_line(code.co_filename, code.co_firstlineno)} ({code.co_name}{remark})"


class _Profiler:
    """Takes the last of the outermost functions: a composite operator may run several."""

    def __init__(self, program: Program, with_inductor: bool, facts: dict[str, str]) -> None:
        self.program = program
        self.entries = _entries_by_code(with_inductor)
        self.facts = facts
        self.outermost: Any = None

    def __call__(self, frame: Any, event: str, result: Any) -> None:
        if event == "return" and frame is self.outermost:
            self.outermost = None
            if result is NotImplemented:
                self.facts.clear()
        elif event == "call" and not self.outermost:
            if self.program.running_call == len(self.program.calls) - 1:
                self._enter(frame)

    def _enter(self, frame: Any) -> None:
        candidates = self.entries.get(frame.f_code, ())
        running = [entry for entry in candidates if _is_running_in(entry[1], frame)]
        if not running:
            if compat.is_custom_fake_kernel(frame):
                self.outermost = frame
                self.facts["answered_by"] = _name(frame.f_code)
            return
        self.outermost = frame
        operator, function = running[0]
        code = getattr(inspect.unwrap(function), "__code__", frame.f_code)
        if any(str(entry[0]) == self.program.calls[-1][0] for entry in running):
            self.facts["answered_by"] = _name(code)
        elif not any(compat.is_view(op) or _PLUMBING.match(str(op)) for op, _ in running):
            self.facts["answered_by"] = _name(code, f", for the inner {operator.overloadpacket}")


@contextlib.contextmanager
def noting(program: Program, request: dict[str, Any]) -> Iterator[dict[str, str]]:
    """Yields the facts to add to the reply."""
    facts: dict[str, str] = {}
    if "names_answerer" not in request:
        yield facts
        return
    sys.setprofile(_Profiler(program, "decomposes" in request, facts))
    try:
        yield facts
    finally:
        sys.setprofile(None)
