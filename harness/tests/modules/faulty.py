"""Operators in the namespace `faulty`, each with one planted fault, for --load."""

import ctypes
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import torch

library = torch.library.Library("faulty", "DEF")
# Taken at import, since workers move to a temporary folder.
WORKSPACE = Path.cwd()


def define(name, real=torch.clone, fake=torch.empty_like, signature="(Tensor x) -> Tensor"):
    library.define(name + signature)
    library.impl(name, real, "CPU")
    if fake:
        torch.library.register_fake(f"faulty::{name}", fake, lib=library)


def raising(error):
    def kernel(*_):
        raise error

    return kernel


def is_first_time(name):
    """Across all the processes of a run."""
    marker = WORKSPACE / name
    was_missing = not marker.exists()
    marker.touch()
    return was_missing


def longer(x):
    return x.new_empty(x.numel() + 1)


def with_short_storage(x):
    result = torch.empty_like(x)
    result.untyped_storage().resize_(x.element_size())
    return result


def wrong_under_settings(x):
    is_set = torch.get_num_threads() == 3 and os.environ.get("TORCHINDUCTOR_NAN_ASSERTS") == "1"
    return longer(x) if is_set else torch.empty_like(x)


define("sound")
define("size", fake=longer)
define("dtype", fake=lambda x: torch.empty_like(x, dtype=torch.float64))
define("stride", fake=lambda x: x.new_empty(x.shape[::-1]).t())
define("offset", fake=lambda x: longer(x)[1:].view(x.shape))
define("buffer_size", fake=with_short_storage)
define("structure", lambda x: [x + 1, x + 2], lambda x: [x + 1], "(Tensor x) -> Tensor[]")
define("rejects", fake=raising(ValueError("the fake kernel says no")))
define("accepts", real=raising(TypeError("the real kernel says no")))
define(
    "second_output",
    lambda x: (x + 1, x + 2),
    lambda x: (x + 1, longer(x)),
    "(Tensor x) -> (Tensor, Tensor)",
)
define("unit_stride", fake=lambda x: x.new_empty_strided(x.shape, (99, 1)))
define("wrong_once", fake=lambda x: longer(x) if is_first_time("wrong") else torch.empty_like(x))
define("wrong_under_settings", fake=wrong_under_settings)
define("no_fake", fake=None)
define("texts", lambda x, _: x.clone(), lambda x, _: longer(x), "(Tensor x, str text) -> Tensor")


def positive_only(x):
    if (x <= 0).any():
        raise ValueError("expected positive values")
    return x.clone()


def float32_only(x):
    if x.dtype != torch.float32:
        raise ValueError("words that no table of messages has")
    return x.clone()


define("positive_only", positive_only)
define("float32_only", float32_only)


def dying(end):
    def kernel(_):
        os.write(2, b"filler\n" * 50_000 + b"last words \xff\x1b[31m\n")
        end()

    return kernel


def deadlock():
    """No Python signal handler runs until this returns, and it never does."""
    mutex = ctypes.create_string_buffer(128)
    while True:
        ctypes.CDLL(None).pthread_mutex_lock(mutex)


def announce(path, *pids):
    Path(f"{path}.part").write_text(" ".join(map(str, pids)))
    os.rename(f"{path}.part", path)


def announce_and_hang(_, path):
    child = subprocess.Popen(["sleep", "600"])
    announce(path, os.getppid(), os.getpid(), child.pid)
    deadlock()


def hoard(_):
    # Four times the tests' --memory, and bounded, so that a broken limit spares the machine.
    return [torch.ones(1 << 24) for _ in range(16)][0]


LEAKED = []


def leak(x):
    LEAKED.append(b"1" * (1 << 20))
    return x.clone()


def chatter(x):
    for descriptor in (1, 2):
        os.write(descriptor, b'{"returned": noise \x00\xff\n' * 20_000)
    print("noise", file=sys.stdout, flush=True)
    return x.clone()


def kill_self(_):
    """As the kernel does when memory runs out."""
    os.kill(os.getpid(), signal.SIGKILL)


def install_handler(x=None):
    libc = ctypes.CDLL(None)
    libc.signal(signal.SIGFPE, libc.abort)
    return x if x is None else x.clone()


install_handler()
define("segfault", dying(lambda: ctypes.string_at(0)))
define("abort", dying(os.abort))
define("exit", dying(lambda: os._exit(7)))
define("hang", dying(deadlock))
define("fake_abort", fake=dying(os.abort))
define("abort_once", lambda x: os.abort() if is_first_time("abort") else x.clone())
define("hang_once", lambda x: deadlock() if is_first_time("hang") else x.clone())
define("killed", kill_self)
define("killed_once", lambda x: kill_self(x) if is_first_time("killed") else x.clone())
define("disguised", dying(lambda: signal.raise_signal(signal.SIGFPE)))
define("installs_handler", install_handler)
define("hoard", hoard)
define("leak", leak)
define("chatter", chatter)
define("announce_and_hang", announce_and_hang, None, "(Tensor x, str path) -> Tensor")


def record(tensors, path):
    values = [x.to(torch.complex128).flatten().tolist() for x in tensors]
    Path(path).write_text(json.dumps([[str(value) for value in row] for row in values]))


define("record", record, None, "(Tensor[] tensors, str path) -> ()")
