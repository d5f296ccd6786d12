"""A forked process that answers each request of a batch in turn, so that a death names one."""

from __future__ import annotations

import os
import resource
from typing import Any, Callable

import torch

from . import answerer, compat
from .channel import Channel
from .compiled import run_compiled, run_together
from .describe import describe_error
from .fake import run_fake, run_symbolic
from .program import Program, Reply
from .real import run_decomposed, run_eager

_LANES: dict[str, Callable[[Program, dict[str, Any]], Reply]] = {
    "eager": run_eager,
    "fake": run_fake,
    "symbolic": run_symbolic,
    "unbacked": run_symbolic,
    "decomp": run_decomposed,
    "aot": run_compiled,
    "inductor": run_compiled,
}


def prepare(settings: dict[str, Any]) -> str | None:
    """Runs once, in the template. Returns a configuration key that this release lacks."""
    compat.import_lazy_modules(settings["lanes"])
    for key, value in settings.get("config", {}).items():
        try:
            compat.set_config(key, value)
        except AttributeError:
            return str(key)
    for lane in {"aot", "inductor"}.intersection(settings["lanes"]):
        compat.warm_compiler(lane)
    return None


def _limit_memory(extra_bytes: int) -> None:
    # RLIMIT_DATA counts what is allocated; RLIMIT_AS would also count what a GPU driver reserves.
    with open("/proc/self/statm") as statm:
        limit = int(statm.read().split()[5]) * resource.getpagesize() + extra_bytes
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if ceiling == resource.RLIM_INFINITY or limit < ceiling:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))


def _observe(request: Any) -> list[Reply]:
    """A list of requests is compiled as one graph."""
    torch.default_generator.manual_seed(0)
    torch._C._set_grad_enabled(True)
    if isinstance(request, list):
        return run_together(request)
    program = Program(request["case"])
    with answerer.noting(program, request) as facts:
        try:
            reply, raw = _LANES[request["lane"]](program, request)
        except Exception as error:
            reply, raw = {**describe_error(error), "call": program.running_call}, b""
    return [({**reply, **facts}, raw)]


def serve(channel: Channel, settings: dict[str, Any]) -> None:
    # Some operators create files.
    os.chdir(settings["scratch"])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    torch.set_num_threads(settings["threads"])
    # The first convolution would start NNPACK, and so change what later cases do.
    torch._nnpack_available()
    _limit_memory(settings["memory_mib"] << 20)
    while True:
        for request in channel.receive():
            for reply in _observe(request):
                channel.send(*reply)
