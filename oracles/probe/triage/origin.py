"""Notes which of PyTorch's Python code is the operator's own, while a lane runs a case."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any, Iterator

import torch

from ..describe import source_line
from ..real import tensors_in
from .names import words_of

_HOME = os.path.dirname(torch.__file__)
_OPERATOR_FILES = tuple(
    os.path.join(_HOME, name)
    for name in (
        "_refs",
        "_decomp",
        "_meta_registrations.py",
        "_subclasses/fake_impls.py",
        "_inductor/decomposition.py",
    )
)


def _name(code: Any) -> str:
    return f"{source_line(code.co_filename, 0)[:-2]} ({code.co_name})"


class _Tracer:
    """A function is the operator's own if it shares the words of its name, or is the outermost.
    Others, such as the decomposition of a product, serve too many operators to tell a cause."""

    def __init__(self, op: str, facts: dict[str, str]) -> None:
        self.words, self.facts = words_of(op.split(".")[1]), facts
        self.own: list[Any] = []
        self.returns: list[tuple[int, int, str]] = []  # depth, tensors and name
        self.error: Any = None

    def __call__(self, frame: Any, *_: Any) -> Any:
        code = frame.f_code
        if "resize" in code.co_name and code.co_filename.startswith(_HOME):
            self.facts.setdefault("resized_in", _name(code))
        # What a decorator or a factory has made is shared by many operators too, and so is a name
        # such as <listcomp>.
        if code.co_filename.startswith(_OPERATOR_FILES) and (
            len(self.words & words_of(code.co_name)) >= min(len(self.words), 2)
            or (code.co_name.isidentifier() and not (self.own or code.co_freevars))
        ):
            self.own.append(frame)
        elif code.co_name != "__torch_dispatch__":
            return None
        frame.f_trace_lines = False
        return self._follow

    def _note_return(self, tensors: int, name: str) -> None:
        """The deepest function that makes the results, and not just one of several."""
        self.returns.append((len(self.own), tensors, name))
        makers = [entry for entry in self.returns if entry[1] >= min(tensors, 2)]
        if tensors and not self.own:
            self.facts["made_in"] = max(makers)[2]

    def _follow(self, frame: Any, event: str, result: Any) -> Any:
        is_own = bool(self.own) and self.own[-1] is frame
        if event == "exception":
            if result[1] is not self.error:
                self.error = result[1]
                self.facts.pop("raised_at", None)
                self.facts.pop("raised_in", None)
            if is_own:
                line = source_line(frame.f_code.co_filename, frame.f_lineno)
                self.facts.setdefault("raised_at", line)
            elif "func" in frame.f_locals:
                self.facts.setdefault("raised_in", str(frame.f_locals["func"]))
        elif event == "return" and is_own:
            self.own.pop()
            self._note_return(len(tensors_in(result)), _name(frame.f_code))
        return self._follow


@contextlib.contextmanager
def noting(request: dict[str, Any], facts: dict[str, str]) -> Iterator[None]:
    if "traces_origin" not in request:
        yield
        return
    earlier = sys.gettrace()
    sys.settrace(_Tracer(request["case"]["calls"][-1][0], facts))
    try:
        yield
    finally:
        sys.settrace(earlier)
