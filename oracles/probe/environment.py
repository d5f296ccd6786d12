"""Keeps what surrounds PyTorch out of an observation: signal handlers, disks and the compiler."""

from __future__ import annotations

import ctypes
import errno
import os
import resource
import signal
import subprocess
import tempfile
from typing import Any

from . import compat
from .channel import clean_text

_FATAL_SIGNALS = (
    signal.SIGABRT,
    signal.SIGBUS,
    signal.SIGFPE,
    signal.SIGILL,
    signal.SIGSEGV,
    signal.SIGSYS,
    signal.SIGTRAP,
)
_KILLED_COMPILER = "the compiler was killed"
_FULL_DISK = tuple(map(os.strerror, (errno.ENOSPC, errno.EDQUOT)))
# An operator that takes a file name may rightly meet these, but a compiler never does.
_COMPILER_TROUBLES = (
    *_FULL_DISK,
    *map(os.strerror, (errno.EFBIG, errno.EROFS, errno.EIO)),
    "File size limit exceeded",
    "Killed signal terminated program",
    "Terminated signal terminated program",
    "unable to execute command: Killed",
    _KILLED_COMPILER,
)


class _State:
    has_driver = False


def leave_signals_to_driver() -> None:
    """A GPU driver may move pages from its handler of SIGSEGV."""
    _State.has_driver = True


def restore_fatal_signals() -> None:
    """Some libraries install a handler on import that turns one signal into another."""
    if _State.has_driver:
        return
    for number in _FATAL_SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def limit_memory(extra_mib: int) -> None:
    # RLIMIT_DATA counts what is allocated; RLIMIT_AS would also count what a GPU driver reserves.
    with open("/proc/self/statm") as statm:
        limit = int(statm.read().split()[5]) * resource.getpagesize() + (extra_mib << 20)
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if ceiling == resource.RLIM_INFINITY or limit < ceiling:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))


def explain_failed_build(error: Exception) -> str | None:
    """A reply holds only the start of an error, which for a compiler is its command line."""
    if -getattr(error.__cause__, "returncode", 0) in (signal.SIGKILL, signal.SIGTERM):
        return _KILLED_COMPILER
    return next((words for words in _COMPILER_TROUBLES if words in str(error)), None)


def _test_compiler() -> str | None:
    """Builds and loads a library that owes nothing to PyTorch."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            source, library = os.path.join(folder, "test.cpp"), os.path.join(folder, "test.so")
            with open(source, "w") as file:
                file.write("int answer() { return 1; }\n")
            command = [*compat.cpp_compiler(), "-shared", "-fPIC", source, "-o", library]
            done = subprocess.run(command, capture_output=True, errors="replace", check=False)
            if done.returncode != 0:
                said = done.stderr.strip().partition("\n")[0]
                return f"{command[0]} exited with status {done.returncode}" + (said and f": {said}")
            ctypes.CDLL(library)
    except (OSError, RuntimeError) as error:
        return str(error)
    return None


def find_trouble(request: dict[str, Any], reply: dict[str, Any]) -> str | None:
    """What is wrong with the machine, where that may be why the run raised."""
    failure = reply if "raised" in reply else reply.get("backward")
    if not failure:
        return None
    compiles = "compiles" in request
    if compiles or failure["raised"] == "OSError":
        for words in _COMPILER_TROUBLES if compiles else _FULL_DISK:
            if words in failure["message"]:
                folders = f"{tempfile.gettempdir()} and {os.environ.get('TMPDIR', '/tmp')}"
                return clean_text(f"{words}; check the free memory, and the space in {folders}")
    if "builds_kernels" not in request or request["device"] != "cpu":
        return None
    trouble = _test_compiler()
    return trouble and clean_text(f"the C++ compiler does not work: {trouble}")
