"""A forked process that answers each request of a batch in turn, so that a death names one."""

from __future__ import annotations

import contextlib
import importlib
import os
import pkgutil
import resource
import sys
from typing import Any

import torch

from . import (
    answerer,
    bundle,
    cache,
    compat,
    devices,
    environment,
    fallbacks,
    flags,
    lanes,
    patterns,
    reach,
)
from .channel import Channel
from .describe import describe_failure
from .program import MissingError, Program, Reply
from .template import load_module
from .triage import origin, public, script

_RUNNERS: dict[str, Any] = {
    found.name: importlib.import_module(f"{lanes.__name__}.{found.name}")
    for found in pkgutil.iter_modules(lanes.__path__)
}
_RUNNERS.update(public=public, script=script)


def _waits_for_worker(settings: dict[str, Any]) -> bool:
    """Importing a compiler may start SYCL, and a backend may come from a module."""
    return bool(settings["loads_late"] and ("xpu" in settings["gpus"] or settings["load"]))


def _set_up(settings: dict[str, Any], modules: list[Any]) -> dict[str, Any]:
    signals = (getattr(module, "__dict__", {}).get("opconform_fallbacks") for module in modules)
    fallbacks.signals += filter(None, signals)
    try:
        _prepare_lanes(settings)
    except compat.UnknownName as error:
        return {"unknown_name": str(error)}
    return {"unknown_key": _configure(settings)}


def prepare(settings: dict[str, Any], modules: list[Any], is_warm: bool) -> dict[str, Any]:
    """Runs once, in the template. Says which key or name of the user's this build lacks."""
    devices.hide_gpus(settings["hiding"])
    unknown = {} if _waits_for_worker(settings) else _set_up(settings, modules)
    # A driver does not survive a fork, and compiling starts one.
    if not any(unknown.values()) and not settings["gpus"] and not is_warm:
        for lane in settings["lanes"]:
            call_runner(lane["runner"], "warm", lane["backend"])
    return {**unknown, "gpu_type": devices.find_gpu_type()}


def _catch_up(settings: dict[str, Any]) -> None:
    if _waits_for_worker(settings):
        _set_up(settings, [load_module(module) for module in settings["load"]])


def call_runner(runner: str, name: str, *args: Any) -> None:
    # A lane whose modules do not import fails its control case, which says why.
    with contextlib.suppress(ImportError):
        getattr(_RUNNERS[runner], name, lambda *_: None)(*args)


def _prepare_lanes(settings: dict[str, Any]) -> None:
    for lane in settings["lanes"]:
        call_runner(lane["runner"], "prepare", lane["backend"])
        call_runner(lane["runner"], "configure")
    cache.install(os.environ["TORCHINDUCTOR_CACHE_DIR"])


def _configure(settings: dict[str, Any]) -> str | None:
    for key, value in settings.get("config", {}).items():
        try:
            compat.set_config(key, value)
        except AttributeError:
            return str(key)
    return None


def _observe(request: Any) -> list[Reply]:
    """A list of requests is compiled as one graph, and one under "apart" as a graph each."""
    devices.seed(0)
    torch._C._set_grad_enabled(True)
    if isinstance(request, list):
        return list(_RUNNERS[request[0]["runner"]].observe_together(request))
    if "apart" in request:
        return list(_RUNNERS[request["apart"][0]["runner"]].observe_apart(request["apart"]))
    program = Program(request["case"])
    with answerer.noting(program, request) as facts, origin.noting(request, facts):
        try:
            reply, raw = _RUNNERS[request["runner"]].observe(program, request)
        except Exception as error:
            reply, raw = describe_failure(error, program.running_call), b""
    return [({**reply, **facts}, raw)]


def _seek(request: dict[str, Any]) -> list[Reply]:
    """Stops before a kernel is built, which would take most of the time."""
    with reach.seeking(request["sought"]) as found, bundle.bundling(is_held=True):
        with contextlib.suppress(bundle.Held):
            _observe(request)
    return [({"returned": ["None"], "found": found}, b"")]


def _observe_with_flags(request: Any, requests: list[dict[str, Any]]) -> list[Reply]:
    """Requests that come as one have the same flags."""
    observe = _seek if "sought" in request else _observe
    if "flags" not in requests[0]:
        return observe(request)
    try:
        with flags.setting(requests[0]["flags"]):
            return observe(request)
    except MissingError as error:
        return [(describe_failure(error, 0), b"") for _ in requests]


def _observe_guarded(request: Any) -> list[Reply]:
    """The device is idle afterwards, so that an error which comes late still names its case."""
    requests = request if isinstance(request, list) else request.get("apart", [request])
    for one in requests:
        devices.localise(one)
    environment.restore_fatal_signals()
    devices.begin(request)
    reach.attribute_to(requests if len(requests) == 1 else [])
    replies = _observe_with_flags(request, requests)
    reach.add_to(requests, [reply for reply, _ in replies])
    facts = devices.end()
    for one, (reply, _) in zip(requests, replies):
        reply.update(facts)
        if trouble := environment.find_trouble(one, reply):
            reply["trouble"] = f"the {one['lane']} lane cannot run: {trouble}"
    return replies


def serve(channel: Channel, settings: dict[str, Any], private_cache: str) -> None:
    sys.path += [os.getcwd()] if settings["loads_late"] else []
    # Some operators create files.
    os.chdir(settings["scratch"])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    torch.set_num_threads(settings["threads"])
    # The first convolution would start NNPACK, and so change what later cases do.
    torch._nnpack_available()
    setup = channel.receive()
    if "list" in setup:
        channel.send(devices.list_devices(setup["list"], lambda: _catch_up(settings)))
        return
    if "patterns" in setup:
        channel.send(patterns.list_programs())
        return
    if "outline" in setup:
        channel.send(reach.describe(setup["outline"], setup["operators"]))
        return
    environment.restore_fatal_signals()
    if setup["type"] != "cpu":
        environment.leave_signals_to_driver()
    state = devices.start(setup, settings, lambda: _catch_up(settings))
    if setup["distrusts_cache"]:
        if any(lane["builds_kernels"] for lane in settings["lanes"]):
            compat.probe_instruction_set()  # while the shared cache still holds its tests
        cache.distrust(private_cache)
    channel.send(state)
    environment.limit_memory(settings["memory_mib"])
    if "watched" in setup:
        reach.start(setup["watched"])
    while True:
        for request in channel.receive():
            for reply in _observe_guarded(request):
                channel.send(*reply)
