"""Makes the template as a fork of a program that has PyTorch and its operators already."""

from __future__ import annotations

import contextlib
import faulthandler
import logging
import os
import signal
import sys
import threading
import traceback
import warnings
from typing import Any, Iterator

import torch

from . import compat, template, worker

_warmed: set[str] = set()
# This logger ignores logging.disable, and traces whenever it has a handler, as it has under pytest.
_TRACE = logging.getLogger("torch.__trace")


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    level, handlers = logging.root.manager.disable, _TRACE.handlers
    logging.disable(logging.CRITICAL)
    _TRACE.handlers = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)
        _TRACE.handlers = handlers


def warm(runners: list[tuple[str, str | None]]) -> None:
    """Does once here what each fork would do again. The program's own settings stay."""
    for runner, backend in runners:
        if f"{runner} {backend}" in _warmed:
            continue
        _warmed.add(f"{runner} {backend}")
        with _quietly(), torch.random.fork_rng(devices=[]), compat.conda_activated():
            worker.call_runner(runner, "prepare", backend)
            with compat.without_compile_pool(backend):
                worker.call_runner(runner, "warm", backend)


def _become_template(socket: int, stderr: int, facts: dict[str, Any]) -> None:
    try:
        os.setsid()
        os.dup2(stderr, 2)
        null = os.open(os.devnull, os.O_RDWR)
        os.dup2(null, 0)
        os.dup2(null, 1)
        sys.stdout, sys.stderr = os.fdopen(1, "w", closefd=False), os.fdopen(2, "w", closefd=False)
        faulthandler.disable()
        _TRACE.handlers = []
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.environ.pop("CI", None)
        template.serve(socket, facts)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def fork(ours: tuple[int, int], theirs: tuple[int, int], facts: dict[str, Any]) -> int:
    """Each pair is a socket and a pipe for stderr. The template ends when the socket closes."""
    pids = []

    def start() -> None:
        pids.append(os.fork())
        if pids[0] == 0:
            for descriptor in theirs:
                os.close(descriptor)
            _become_template(*ours, facts)

    # OpenMP's pool and PyTorch's modes belong to a thread, so a new one brings neither along.
    thread = threading.Thread(target=start)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        thread.start()
        thread.join()
    return pids[0]
