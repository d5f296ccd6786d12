"""Tells which case of a shared graph the compiler is working on, or broke on."""

from __future__ import annotations

import linecache
import re
import traceback
from types import FrameType
from typing import Sequence

from . import compat

_CASE_IN_NAME = re.compile(r"\bcase(\d+)_call")
# The compiler's functions that deal with one node, and the variable that holds it.
_NODE_IN = {"run_node": "n", "get_fake_value": "node", "codegen": "self", "_compute_attrs": "self"}
_INPUT = re.compile(r"\barg(\d+)_1\b")


def call_name(case: int) -> str:
    return f"case{case}_call"


def _comment_above(filename: str, line: int) -> str:
    """Inductor's code names, above each kernel, the calls that it came from."""
    lines = reversed(linecache.getlines(filename)[:line])
    return next((text for text in lines if "Source Nodes" in text), "")


def find_running_case(frame: FrameType | None) -> int | None:
    while frame:
        if variable := _NODE_IN.get(frame.f_code.co_name):
            for node in compat.graph_nodes_in(frame.f_locals.get(variable)):
                if named := _CASE_IN_NAME.search(node.stack_trace or ""):
                    return int(named[1])
        frame = frame.f_back
    return None


def find_suspect(error: BaseException, owners: Sequence[int]) -> int | None:
    """The case that was being compiled or run, by the look of it. Running it alone will tell.

    `owners` has the case of each input of the graph.
    """
    texts = []
    for frame, line in traceback.walk_tb(compat.root_cause(error).__traceback__):
        if frame.f_code.co_name == "call":
            texts.append(_comment_above(frame.f_code.co_filename, line))
            # A call that falls back to ATen may have no comment of its own.
            used = _INPUT.findall(linecache.getline(frame.f_code.co_filename, line))
            texts += [call_name(owners[int(i)]) for i in used if int(i) < len(owners)]
        for value in frame.f_locals.values():
            texts += [node.stack_trace or "" for node in compat.graph_nodes_in(value)]
    for text in (str(error), *reversed(texts)):
        named = set(_CASE_IN_NAME.findall(text))
        if len(named) == 1:
            return int(named.pop())
    return None
