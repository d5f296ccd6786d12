"""The process that imports torch once and forks the workers. It runs no kernel itself."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import gc
import importlib
import importlib.util
import logging
import os
import shutil
import signal
import sys
import time
import traceback
import warnings
from typing import Any, NoReturn

from . import hooks, startup
from .channel import Channel, clean_text

_CONTROL_DESCRIPTOR = 3
_PR_SET_PDEATHSIG = 1
_DYING_S = 10


def load_module(name: str) -> Any:
    if not name.endswith(".py") and os.sep not in name:
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        return importlib.import_module(name)
    if name.endswith(".so"):
        return importlib.import_module("torch").ops.load_library(name)
    sys.path.append(os.path.dirname(name))
    spec = importlib.util.spec_from_file_location(os.path.basename(name)[:-3], name)
    if spec is None or spec.loader is None:
        raise ImportError("not a Python file or a shared library")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    spec.loader.exec_module(module)
    return module


def _await_death(pid: int) -> bool:
    deadline = time.monotonic() + _DYING_S
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True


class Template:
    def __init__(self, channel: Channel, settings: dict[str, Any]) -> None:
        self.channel = channel
        self.settings = settings
        self.workers: set[int] = set()

    def start(self, is_hosted: bool) -> dict[str, Any]:
        module = "torch"
        hooks.load(self.settings["hooks"], guards_cpu=self.settings["guarded_memory"])
        try:
            compat = importlib.import_module(".compat", __package__)
            if startup.lines:
                compat.hide_from_dynamo(startup.note)
            compat.prepare_environment(self.settings["compiler_cache"])
            imported = set(sys.modules) - set(self.settings["load"])
            loaded = []
            # A module may start the GPU, which only a worker may do.
            for module in () if self.settings["loads_late"] else self.settings["load"]:
                loaded.append(load_module(module))
            module = "torch"
            sources = importlib.import_module(".sources", __package__).describe(imported)
            worker = importlib.import_module(".worker", __package__)
            unknown = worker.prepare(self.settings, loaded, is_warm=is_hosted)
        except BaseException as error:  # a module may even call sys.exit
            cause = clean_text(f"{type(error).__name__}: {error}")
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                return {"trouble": cause}
            return {"unimportable": module, "cause": cause}
        # Collections in a worker would otherwise copy every page that the import filled.
        gc.freeze()
        # Nothing resumes the run of a host, and PyTorch's files are slow to list.
        sources.update({"torch_folders": ""} if is_hosted else {})
        return {**compat.describe_build(), **sources, **unknown}

    def fork(self) -> int:
        socket, stderr = self.channel.passed_descriptors
        template = os.getpid()
        pid = os.fork()
        if pid == 0:
            self._become_worker(template, socket, stderr)
        self.workers.add(pid)
        os.close(socket)
        os.close(stderr)
        return pid

    def _become_worker(self, template: int, socket: int, stderr: int) -> NoReturn:
        try:
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, signal.SIG_DFL)
            os.setpgid(0, 0)
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            if os.getppid() == template:
                self.channel.socket.close()
                os.dup2(stderr, 2)
                os.close(stderr)
                serve = sys.modules[f"{__package__}.worker"].serve
                serve(Channel(socket), self.settings, self._private_cache(os.getpid()))
        except EOFError:
            pass
        except BaseException:
            traceback.print_exc()
        os._exit(1)

    def _private_cache(self, pid: int) -> str:
        """Beside the shared one, since the temporary folder may not allow libraries to run."""
        name = f"{os.path.basename(self.settings['scratch'])}-{pid}"
        return os.path.join(self.settings["compiler_cache"], name)

    def end(self, pid: int, is_dying: bool = False) -> int:
        """Kills a worker and whatever it started. Returns its wait status, or 0 if it lived."""
        has_died = is_dying and _await_death(pid)
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError):
                kill(pid, signal.SIGKILL)
        self.workers.discard(pid)
        status = os.waitpid(pid, 0)[1]
        shutil.rmtree(self._private_cache(pid), ignore_errors=True)
        # A large process can take longer than the wait to die of a signal of its own.
        return status if has_died or status != signal.SIGKILL else 0

    def leave(self, *_: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for pid in list(self.workers):
            self.end(pid)
        shutil.rmtree(self.settings["scratch"], ignore_errors=True)
        os._exit(0)

    def answer(self, request: dict[str, Any]) -> object:
        if request["do"] == "fork":
            return {"pid": self.fork()}
        if request["do"] == "end":
            return {"status": self.end(request["pid"], request["is_dying"])}
        return importlib.import_module(".catalog", __package__).describe(request["names"])


def serve(descriptor: int, host_facts: dict[str, Any] | None = None) -> NoReturn:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    channel = Channel(descriptor)
    template = Template(channel, channel.receive())
    try:
        with startup.noting("notes_startup" in template.settings):
            facts = {**template.start(host_facts is not None), **(host_facts or {})}
        # The kernel sends SIGTERM when the harness dies, however it dies. Until here the default
        # action applies, since an import that hangs in native code would never run a handler.
        signal.signal(signal.SIGTERM, template.leave)
        channel.send(facts)
        while True:
            channel.send(template.answer(channel.receive()))
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    template.leave()


def main() -> None:
    serve(_CONTROL_DESCRIPTOR)
