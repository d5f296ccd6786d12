"""A forked process that answers each request of a batch in turn, so that a death names one."""

from __future__ import annotations

import contextlib
import os
import resource
from typing import Any, Callable

import torch

from . import answerer, cache, compat, control, devices, environment
from .channel import Channel
from .compiled import run_compiled, run_together
from .describe import describe_failure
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
    control.define()
    # A driver does not survive a fork. Compiling starts either one, and importing may start SYCL.
    if "xpu" not in settings["gpus"]:
        _import_lanes(settings["lanes"])
    unknown_key = _configure(settings)
    if not unknown_key and not settings["gpus"]:
        _warm(settings)
    return unknown_key


def _import_lanes(lanes: list[str]) -> None:
    compat.import_lazy_modules(lanes)
    cache.install(os.environ["TORCHINDUCTOR_CACHE_DIR"])
    # A lane whose modules do not import fails its control case, which says why.
    with contextlib.suppress(ImportError):
        control.plant(lanes)


def _configure(settings: dict[str, Any]) -> str | None:
    for key, value in settings.get("config", {}).items():
        try:
            compat.set_config(key, value)
        except AttributeError:
            return str(key)
    return None


def _warm(settings: dict[str, Any]) -> None:
    for lane in {"aot", "inductor"}.intersection(settings["lanes"]):
        compat.warm_compiler(lane)


def _limit_memory(extra_bytes: int) -> None:
    # RLIMIT_DATA counts what is allocated; RLIMIT_AS would also count what a GPU driver reserves.
    with open("/proc/self/statm") as statm:
        limit = int(statm.read().split()[5]) * resource.getpagesize() + extra_bytes
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if ceiling == resource.RLIM_INFINITY or limit < ceiling:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))


def _observe(request: Any) -> list[Reply]:
    """A list of requests is compiled as one graph."""
    devices.seed(0)
    torch._C._set_grad_enabled(True)
    if isinstance(request, list):
        return run_together(request)
    program = Program(request["case"])
    with answerer.noting(program, request) as facts:
        try:
            reply, raw = _LANES[request["lane"]](program, request)
        except Exception as error:
            reply, raw = describe_failure(error, program.running_call), b""
    return [({**reply, **facts}, raw)]


def _observe_guarded(request: Any) -> list[Reply]:
    """The device is idle afterwards, so that an error which comes late still names its case."""
    requests = request if isinstance(request, list) else [request]
    for one in requests:
        devices.localise(one)
    environment.restore_fatal_signals()
    devices.begin(request)
    replies = _observe(request)
    facts = devices.end()
    for one, (reply, _) in zip(requests, replies):
        reply.update(facts)
        if trouble := environment.find_trouble(one, reply):
            reply["trouble"] = f"the {one['lane']} lane cannot run: {trouble}"
    return replies


def serve(channel: Channel, settings: dict[str, Any], private_cache: str) -> None:
    # Some operators create files.
    os.chdir(settings["scratch"])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    torch.set_num_threads(settings["threads"])
    # The first convolution would start NNPACK, and so change what later cases do.
    torch._nnpack_available()
    setup = channel.receive()
    if "list" in setup:
        channel.send(devices.list_devices(setup["list"]))
        return
    environment.restore_fatal_signals()
    if setup["type"] != "cpu":
        environment.leave_signals_to_driver()
    state = devices.start(setup, settings)
    if "xpu" in settings["gpus"]:
        _import_lanes(settings["lanes"])
        _configure(settings)
    if setup["distrusts_cache"]:
        cache.distrust(private_cache, settings["lanes"])
    channel.send(state)
    _limit_memory(settings["memory_mib"] << 20)
    while True:
        for request in channel.receive():
            for reply in _observe_guarded(request):
                channel.send(*reply)
