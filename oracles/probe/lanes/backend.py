"""Runs programs through torch.compile with a backend that the user names."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import torch

from .. import compat, control, fallbacks
from ..compat import backend_options, find_backend
from ..compilation import Observer
from ..program import Reply
from ..real import RealRun
from . import compiled
from .compiled import DynamoCompilation, configure, run_compiled

__all__ = ["configure"]

_BECOMES_ADD = control.define("becomes_add", **control.COPYING)


@functools.lru_cache(maxsize=None)  # Dynamo would compile again for another object
def with_options(name: str) -> Any:
    backend = find_backend(name)
    return functools.partial(backend, options=dict(backend_options)) if backend_options else backend


def run_backend(
    f: Any, args: list[Any], backend: str, dynamic: Any = (), reset: bool = True
) -> Any:
    return run_compiled(f, args, with_options(backend), dynamic, reset)


def prepare(backend: str) -> None:
    compiled.prepare("eager")
    if backend not in (known := torch._dynamo.list_backends(exclude_tags=())):
        raise compat.UnknownName(f"unknown backend '{backend}'; expected one of {', '.join(known)}")
    with contextlib.suppress(Exception):  # the control case will show it
        find_backend(backend)  # imports one that a package only announces


def warm(_: str) -> None:
    """The backend's own runtime may not survive a fork."""
    compiled.warm("eager")


class _Backend(DynamoCompilation):
    def __init__(self, request: dict[str, Any], runs: list[RealRun]) -> None:
        super().__init__(request, runs)
        self.watch = fallbacks.BackendWatch(request["lane"])

    def hand_over(self, graph: Any, examples: list[Any]) -> Any:
        for node in graph.graph.nodes:
            if node.target is _BECOMES_ADD:
                node.target = torch.ops.aten.add.Tensor
                graph.recompile()
        with self.watch.noting_inductor():
            return self.watch.around(with_options(self.request["backend"])(graph, examples))

    def reply(self, runs: list[RealRun], results: Any, **facts: Any) -> list[Reply]:
        for run in runs:
            run.around_backward = self.watch.around
        ((reply, raw),) = super().reply(runs, results, **facts)
        return [({**reply, **self.watch.facts()}, raw)]

    def failure(self, error: Exception) -> Reply:
        reply, raw = super().failure(error)
        return {**reply, **({} if self.has_graph else {"uncompiled": True})}, raw


observe = Observer(_Backend).observe
