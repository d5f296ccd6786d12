"""A forked process that answers each request of a batch in turn, so that a death names one."""

from __future__ import annotations

import os
import resource
from typing import Any

import torch

from . import compat
from .channel import Channel
from .describe import describe_error
from .lanes import LANES
from .program import Program


def prepare(settings: dict[str, Any]) -> None:
    """Runs once, in the template."""
    if any(lane != "eager" for lane in settings["lanes"]):
        compat.import_lazy_modules()


def _limit_memory(extra_bytes: int) -> None:
    # RLIMIT_DATA counts what is allocated; RLIMIT_AS would also count what a GPU driver reserves.
    with open("/proc/self/statm") as statm:
        limit = int(statm.read().split()[5]) * resource.getpagesize() + extra_bytes
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if ceiling == resource.RLIM_INFINITY or limit < ceiling:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))


def _observe(request: dict[str, Any]) -> dict[str, Any]:
    program = Program(request["case"])
    torch.default_generator.manual_seed(0)
    torch._C._set_grad_enabled(True)
    try:
        return LANES[request["lane"]](program, request)
    except Exception as error:
        return {**describe_error(error), "call": program.running_call}


def serve(channel: Channel, settings: dict[str, Any]) -> None:
    # Some operators create files.
    os.chdir(settings["scratch"])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    torch.set_num_threads(settings["threads"])
    _limit_memory(settings["memory_mib"] << 20)
    while True:
        for request in channel.receive():
            channel.send(_observe(request))
