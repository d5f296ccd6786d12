"""Logs, besides each call of a script, the recent calls that feed it, as the text of a case."""

from __future__ import annotations

import collections
import sys
from typing import Any

import torch

from . import record
from .transcript import Call, Transcript, UnspellableError, spell_case


class _Recorder(record.Recorder):
    def __init__(self, length: int) -> None:
        super().__init__()
        self.transcript = Transcript()
        self.recent: collections.deque[Call] = collections.deque(maxlen=length - 1)

    def _log_window(self, last: Call) -> None:
        window, wanted = [last], last.reads()
        for call in reversed(self.recent):
            if not wanted.isdisjoint(call.results):
                window.append(call)
                wanted |= call.reads()
        if len(window) > 1:
            self.log.write(f"Program: {spell_case(reversed(window))}\n")
            self.log.flush()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        try:
            call = self.transcript.begin(func, args, kwargs or {})
        except UnspellableError:
            call = None
        result = super().__torch_dispatch__(func, types, args, kwargs)
        is_logged = isinstance(func, torch._ops.OpOverload) and not self.log.closed
        if call and is_logged and not self.transcript.skips(func, args, result):
            self.transcript.end(call, result)
            if not str(func).startswith(record.BOOKKEEPING):
                self._log_window(call)
                self.recent.append(call)
        return result


def main() -> None:
    """The arguments are the length of a window, then a script and its own."""
    length = int(sys.argv[2])
    del sys.argv[:3]
    record.run_script(_Recorder(length))
