"""A worker's device: pinning, guarded memory, synchronisation and reading tensors back."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
from typing import Any

import torch

from . import hooks
from .channel import clean_text
from .program import MissingError, find_operator

_TESTED_BYTES = 16


class _State:
    kind = "cpu"
    backend: Any = None  # torch.cuda or torch.xpu, in a worker that is pinned
    reads_through_driver = False
    poisons = (0, 0)


def _explain(error: BaseException) -> str:
    return clean_text(f"{type(error).__name__}: {error}".strip().split("\n")[0])


def list_devices(kind: str) -> dict[str, Any]:
    """What PyTorch sees. This initialises the driver, so the process must not fork afterwards."""
    if not _is_built_for(kind):
        return {"is_built": False}
    backend = getattr(torch, kind)
    try:
        backend.init()
        found = [backend.get_device_properties(i) for i in range(backend.device_count())]
    except Exception as error:
        return {"is_built": True, "failure": _explain(error)}
    devices = [{"name": str(one.name), "uuid": str(getattr(one, "uuid", ""))} for one in found]
    return {"is_built": True, "devices": devices}


def _is_built_for(kind: str) -> bool:
    if kind == "cuda":
        return getattr(torch.version, "cuda", None) is not None
    return bool(getattr(torch._C, "_has_xpu", False))


def _keep_full_precision() -> None:
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = False
    if _State.kind == "xpu" and hasattr(torch.backends.mkldnn, "allow_tf32"):
        torch.backends.mkldnn.allow_tf32 = False


def _plug_allocator(library: str) -> str | None:
    memory = getattr(_State.backend, "memory", None)
    pluggable = getattr(memory, f"{_State.kind.upper()}PluggableAllocator", None)
    if memory is None or pluggable is None:
        return "this release has no pluggable allocator"
    try:
        memory.change_current_allocator(pluggable(library, "oc_hook_allocate", "oc_hook_free"))
    except Exception as error:
        return _explain(error)
    return None


def _half_filled(device: str) -> torch.Tensor:
    hooks.call("begin", _State.poisons[0])
    tensor = torch.empty(_TESTED_BYTES, dtype=torch.uint8, device=device)
    tensor[: _TESTED_BYTES // 2].fill_(1)
    synchronize()
    return tensor


def _test_guard(device: str) -> str | None:
    tensor = _half_filled(device)
    return hooks.call("test", device != "cpu", tensor.data_ptr(), _TESTED_BYTES)


def _test_read_back(device: str) -> str | None:
    tensor, half = _half_filled(device), _TESTED_BYTES // 2
    seen = ctypes.create_string_buffer(half)
    trouble = hooks.call("read", seen, tensor.data_ptr(), half)
    return trouble or (None if seen.raw == b"\1" * half else "the driver reads other bytes")


def _start_gpu(settings: dict[str, Any]) -> dict[str, Any]:
    _State.backend = getattr(torch, _State.kind)
    uuid = ctypes.create_string_buffer(37)
    unjoined = hooks.call("attach", _State.kind.encode(), uuid)
    if not uuid.value:
        return {"failure": unjoined}
    is_guarded = settings["guarded_memory"]
    unguarded = (unjoined or _plug_allocator(settings["hooks"])) if is_guarded else None
    _keep_full_precision()
    _State.backend.init()
    synchronize()
    device = local_name(_State.kind)
    unread = unjoined or _test_read_back(device)
    _State.reads_through_driver = unread is None
    if is_guarded:
        unguarded = unguarded or _test_guard(device)
    return {"uuid": uuid.value.decode(), "unguarded": unguarded, "unread": unread}


def start(setup: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Readies a new worker, and says what does not work in it."""
    os.environ.update(setup["environment"])
    _State.kind, _State.poisons = setup["type"], settings["poisons"]
    try:
        if _State.kind != "cpu":
            return _start_gpu(settings)
        return {"unguarded": _test_guard("cpu") if settings["guarded_memory"] else None}
    except Exception as error:
        return {"failure": _explain(error)}


def local_name(device: str) -> str:
    """A pinned worker sees one device. Without an index, a fake tensor would ask the driver."""
    return device if device == "cpu" else f"{device.split(':')[0]}:0"


def _takes_only_a_device(name: str) -> bool:
    try:
        arguments = find_operator(name)._schema.arguments
    except MissingError:
        return False
    has_device = any(argument.name == "device" and argument.kwarg_only for argument in arguments)
    return has_device and not any("Tensor" in str(argument.type) for argument in arguments)


def localise(request: dict[str, Any]) -> None:
    """Names the device as this process does, and sends factories there unless they name one."""
    if request["device"] == "cpu":
        return
    request["device"] = local_name(request["device"])
    for case in filter(None, (request["case"], request.get("replay"))):
        for name, _, keywords in case["calls"]:
            if keywords.get("device") is None and _takes_only_a_device(name):
                keywords["device"] = request["device"]


def generators() -> list[Any]:
    on_device = _State.backend.default_generators[:1] if _State.backend else ()
    return [torch.default_generator, *on_device]


def seed(number: int) -> None:
    for generator in generators():
        generator.manual_seed(number)


def synchronize() -> None:
    if _State.backend:
        _State.backend.synchronize()


def read(storage: Any) -> bytes:
    """Through the driver where it can, so that no copy of PyTorch's stands between."""
    count = storage.nbytes()
    if _State.reads_through_driver and storage.device.type == _State.kind:
        synchronize()
        copy = ctypes.create_string_buffer(count)
        if hooks.call("read", copy, storage.data_ptr(), count) is None:
            return copy.raw
    storage = storage.cpu()
    return ctypes.string_at(storage.data_ptr(), count)


def begin(request: Any) -> None:
    hooks.call("begin", _State.poisons["other_poison" in request or "other_luck" in request])


def end() -> dict[str, Any]:
    """What the guard and the driver saw since begin()."""
    if _State.backend:
        with contextlib.suppress(Exception):  # the driver's account follows
            synchronize()
    text = hooks.call("end")
    return json.loads(text) if text else {}
