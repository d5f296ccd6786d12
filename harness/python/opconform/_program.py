"""Runs the C program on the PyTorch of this process."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import socket
import subprocess
import sys
import types
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

_HOME = Path(__file__).parent
EXECUTABLE = _HOME / "bin" / "opconform"
_PROBE = "opconform_probe"
_BAD_INPUT = 2

# What is slow to import or to run for the first time, by lane.
_RUNNERS = {
    "fake": ("fake", None),
    "symbolic": ("traced", None),
    "equiv": ("respelled", None),
    "grad": ("derivative", None),
    "decomp": ("decomposed", None),
    "aot": ("compiled", "aot_eager"),
    "export": ("exported", None),
    "inductor": ("compiled", "inductor"),
}
_lanes_that_work: set[str] = set()


def probe(name: str) -> Any:
    """A module of the probe, under the package name that its launcher uses."""
    if _PROBE not in sys.modules:
        package = sys.modules[_PROBE] = types.ModuleType(_PROBE)
        package.__path__ = [str(_HOME / "share" / "opconform" / "probe")]
    return importlib.import_module(f"{_PROBE}.{name}")


class Reply(NamedTuple):
    code: int
    rows: list[dict[str, Any]]
    messages: str


def run(*arguments: object, **options: Any) -> Reply:
    command = [str(argument) for argument in (EXECUTABLE, *arguments, "--json")]
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
        **options,
    )
    messages = done.stderr.strip()
    if done.returncode == _BAD_INPUT:
        raise ValueError(messages)
    return Reply(done.returncode, [json.loads(line) for line in done.stdout.splitlines()], messages)


def _can_fork(device: str) -> bool:
    """A GPU's runtime does not survive a fork, and compiling starts it wherever there is one."""
    import torch

    kinds = (getattr(torch, kind, None) for kind in ("cuda", "xpu"))
    return device == "cpu" and not any(kind and kind.device_count() for kind in kinds)


def _run_in_fork(arguments: Sequence[object], lanes: Sequence[str]) -> Reply:
    """The workers are forks of this process, so they have its operators as they are now."""
    host = probe("host")
    host.warm([_RUNNERS[lane] for lane in lanes if lane in _RUNNERS])
    ours, theirs = (end.detach() for end in socket.socketpair())
    reading, writing = os.pipe()
    facts = {"lanes_are_checked": "yes"} if _lanes_that_work.issuperset(lanes) else {}
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(os.waitpid, host.fork((ours, writing), (theirs, reading), facts), 0)
        for descriptor in (ours, writing):
            os.close(descriptor)
        for descriptor in (theirs, reading):
            cleanup.callback(os.close, descriptor)
        reply = run(
            *arguments,
            *("--guard=off", f"--template-socket={theirs}", f"--template-stderr={reading}"),
            pass_fds=(theirs, reading),
        )
    _lanes_that_work.update(lanes if reply.code in (0, 1) else ())
    return reply


def _run_afresh(arguments: Sequence[object], device: str, load: Sequence[Any]) -> Reply:
    """The workers come from a new interpreter, which imports `load` from this one's path."""
    return run(
        *arguments,
        f"--devices={device}",
        *(f"--load={module}" for module in dict.fromkeys(map(os.fspath, load))),
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
    )


def _modules_behind(operators: Sequence[str], callers: Sequence[str]) -> list[str]:
    """What a new interpreter must import, as far as that can be told. A script would run again."""
    import torch

    names = [*(operator.split(".")[0] for operator in operators), *callers]
    modules = [name for name in names if name in sys.modules and name != "__main__"]
    return [*modules, *sorted(torch.ops.loaded_libraries)]


def run_cases(
    *command: object,
    lanes: Sequence[str],
    device: str,
    operators: Sequence[str] = (),
    callers: Sequence[str] = (),
    load: Sequence[Any] | None = None,
    write_modules: Callable[[], Sequence[Path]] = tuple,
) -> Reply:
    """In forks, unless `load` or a GPU asks for a new interpreter. Only that one needs the modules
    behind `operators` and `callers`, and those that `write_modules` makes."""
    arguments = [*command, f"--lanes={','.join(lanes)}", f"--python={sys.executable}"]
    if load is None and _can_fork(device):
        return _run_in_fork(arguments, lanes)
    modules = _modules_behind(operators, callers) if load is None else load
    return _run_afresh(arguments, device, [*modules, *write_modules()])
