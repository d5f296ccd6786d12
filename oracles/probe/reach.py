"""Reports the lines of PyTorch's functions that a case runs: each once, and watched ones always."""

from __future__ import annotations

import dis
import inspect
import os
import sys
import types
from pathlib import Path
from typing import Any, Iterator

import torch

from . import compat, shared_graph

_HOME = os.path.dirname(torch.__file__) + os.sep
# Debuggers, coverage tools and profilers count on the first three.
_TOOL_IDS = (4, 3, 5, 2, 1, 0)
_monitoring: Any = getattr(sys, "monitoring", None)

_watched: set[tuple[str, int]] = set()
_running: list[Any] = []
_lines: set[tuple[int, types.CodeType, str, int]] = set()  # the first is the id of a request, or 0


def _note(code: types.CodeType, line: int) -> Any:
    file = code.co_filename
    if not (file.startswith(_HOME) and code.co_flags & inspect.CO_OPTIMIZED):
        return _monitoring.DISABLE
    case = shared_graph.find_running_case(sys._getframe(1)) if len(_running) > 1 else 0
    owner = id(_running[case]) if case is not None and case < len(_running) else 0
    _lines.add((owner, code, file, line))
    return None if (file, line) in _watched else _monitoring.DISABLE


def _free_tool_id() -> int | None:
    ids = _TOOL_IDS if _monitoring else ()
    return next((tool for tool in ids if _monitoring.get_tool(tool) is None), None)


def start(watched: dict[str, list[int]]) -> None:
    tool = _free_tool_id()
    if tool is not None:
        _watched.update((_HOME + file, line) for file in watched for line in watched[file])
        _monitoring.use_tool_id(tool, "opconform")
        for function in (_note, shared_graph.find_running_case, compat.graph_nodes_in):
            compat.hide_from_dynamo(function)
        _monitoring.register_callback(tool, _monitoring.events.LINE, _note)
        _monitoring.set_events(tool, _monitoring.events.LINE)


def attribute_to(requests: list[Any]) -> None:
    """What runs from now on runs for these, which share a graph if they are several."""
    _running[:] = requests


def add_to(requests: list[Any], replies: list[dict[str, Any]]) -> None:
    """The first reply also gets the lines that belong to no one case."""
    _running.clear()
    by_owner = {id(request): reply for request, reply in zip(requests, replies)}
    while _lines:
        owner, code, file, line = _lines.pop()
        reached = by_owner.get(owner, replies[0]).setdefault("reached", {})
        files = reached.setdefault("own" if owner in by_owner else "shared", {})
        name = getattr(code, "co_qualname", "").partition(".<locals>")[0]
        files.setdefault(file[len(_HOME) :], {}).setdefault(name, []).append(line)


def _inner_codes(code: types.CodeType) -> Iterator[types.CodeType]:
    return (constant for constant in code.co_consts if isinstance(constant, types.CodeType))


def _lines_of(code: types.CodeType) -> set[int]:
    own = {line for _, line in dis.findlinestarts(code) if line}
    own -= set() if code.co_name.startswith("<") else {code.co_firstlineno}
    return own.union(*map(_lines_of, _inner_codes(code)))


def _list_functions(scope: types.CodeType, prefix: str = "") -> Iterator[dict[str, Any]]:
    """An inner function counts as part of the outermost."""
    for code in _inner_codes(scope):
        if not code.co_flags & inspect.CO_OPTIMIZED:
            yield from _list_functions(code, f"{prefix}{code.co_name}.")
        elif lines := sorted(_lines_of(code)):
            yield {"name": prefix + code.co_name, "line": code.co_firstlineno, "lines": lines}


def _name_operators(outline: dict[str, list[dict[str, Any]]]) -> None:
    for operator, registered in [*compat.registered_functions(True), *compat.lowerings().items()]:
        code = getattr(inspect.unwrap(registered), "__code__", None)
        if not (code and hasattr(operator, "_schema")):
            continue
        for function in outline.get(code.co_filename[len(_HOME) :], ()):
            if function["line"] <= code.co_firstlineno <= function["lines"][-1]:
                function.setdefault("operators", []).append(str(operator))


def describe(files: list[str], with_operators: bool) -> dict[str, Any]:
    """The functions of these files, and the operators that each is registered for."""
    paths = {file: Path(_HOME, file) for file in files}
    outline = {
        file: list(_list_functions(compile(path.read_bytes(), path, "exec", dont_inherit=True)))
        for file, path in paths.items()
        if path.is_file()
    }
    if with_operators:
        _name_operators(outline)
    obstacle = "other tools hold every id of" if _monitoring else "Python before 3.12 lacks"
    return {"files": outline, "obstacle": None if _free_tool_id() is not None else obstacle}
