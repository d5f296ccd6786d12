"""Notes the lines that run while the template starts, which no worker runs again."""

from __future__ import annotations

import collections
import contextlib
import sys
import types
from typing import Any, Iterator

monitoring: Any = getattr(sys, "monitoring", None)
lines: dict[str, set[int]] = collections.defaultdict(set)  # by file

# Debuggers, coverage tools and profilers count on the first three.
_TOOL_IDS = (4, 3, 5, 2, 1, 0)


def free_tool_id() -> int | None:
    ids = _TOOL_IDS if monitoring else ()
    return next((tool for tool in ids if monitoring.get_tool(tool) is None), None)


def note(code: types.CodeType, line: int) -> Any:
    # A module's own code also passes over the lines of a signature.
    if code.co_name != "<module>":
        lines[code.co_filename].add(line)
    return monitoring.DISABLE


@contextlib.contextmanager
def noting(is_wanted: bool) -> Iterator[None]:
    tool = free_tool_id() if is_wanted else None
    if tool is None:
        yield
        return
    monitoring.use_tool_id(tool, "opconform")
    monitoring.register_callback(tool, monitoring.events.LINE, note)
    monitoring.set_events(tool, monitoring.events.LINE)
    try:
        yield
    finally:
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)
        monitoring.restart_events()
