"""Reports the lines of PyTorch's functions that a case runs: each once, and watched ones always."""

from __future__ import annotations

import collections
import contextlib
import dis
import inspect
import os
import sys
import types
from pathlib import Path
from typing import Any, Iterator

import torch

from . import compat, shared_graph, startup
from .startup import free_tool_id, monitoring

_HOME = os.path.dirname(torch.__file__) + os.sep

_watched: set[tuple[str, int]] = set()
_running: list[Any] = []
_lines: set[tuple[int, types.CodeType, str, int]] = set()  # the first is the id of a request, or 0
_codes: dict[str, set[types.CodeType]] = collections.defaultdict(set)  # that have run, by file
_found: set[tuple[str, int]] = set()


def _note(code: types.CodeType, line: int) -> Any:
    file = code.co_filename
    if not (file.startswith(_HOME) and code.co_flags & inspect.CO_OPTIMIZED):
        return monitoring.DISABLE
    _codes[file].add(code)
    case = shared_graph.find_running_case(sys._getframe(1)) if len(_running) > 1 else 0
    owner = id(_running[case]) if case is not None and case < len(_running) else 0
    _lines.add((owner, code, file, line))
    return None if (file, line) in _watched else monitoring.DISABLE


def start(watched: dict[str, list[int]]) -> None:
    tool = free_tool_id()
    if tool is not None:
        _watched.update((_HOME + file, line) for file in watched for line in watched[file])
        monitoring.use_tool_id(tool, "opconform")
        for function in (_note, shared_graph.find_running_case, compat.graph_nodes_in):
            compat.hide_from_dynamo(function)
        monitoring.register_callback(tool, monitoring.events.LINE, _note)
        monitoring.set_events(tool, monitoring.events.LINE)


def _note_again(code: types.CodeType, line: int) -> None:
    _found.add((code.co_filename, line))


@contextlib.contextmanager
def seeking(sought: list[list[Any]]) -> Iterator[list[list[Any]]]:
    """Yields a list that gets those lines which are run. Each is [FILE, LINE, FUNCTION]."""
    found: list[list[Any]] = []
    # The first tool hears of a line only once.
    if (tool := free_tool_id()) is None:
        yield found
        return
    places = {(_HOME + file, function) for file, _, function in sought}
    codes = [code for file, name in places for code in _codes[file] if _function_of(code) == name]
    compat.hide_from_dynamo(_note_again)
    monitoring.use_tool_id(tool, "opconform")
    monitoring.register_callback(tool, monitoring.events.LINE, _note_again)
    for code in codes:
        monitoring.set_local_events(tool, code, monitoring.events.LINE)
    _found.clear()
    try:
        yield found
    finally:
        for code in codes:
            monitoring.set_local_events(tool, code, 0)
        monitoring.free_tool_id(tool)
    _found.update((file, line) for _, _, file, line in _lines)
    found += [item for item in sought if (_HOME + item[0], item[1]) in _found]


def _function_of(code: types.CodeType) -> str:
    return str(getattr(code, "co_qualname", "")).partition(".<locals>")[0]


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
        files.setdefault(file[len(_HOME) :], {}).setdefault(_function_of(code), []).append(line)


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
    for file, functions in outline.items():
        for function in functions:
            function["at_start"] = sorted(startup.lines[_HOME + file] & set(function["lines"]))
    if with_operators:
        _name_operators(outline)
    obstacle = "other tools hold every id of" if monitoring else "Python before 3.12 lacks"
    return {"files": outline, "obstacle": None if free_tool_id() is not None else obstacle}
