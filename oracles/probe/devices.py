"""A worker's device: pinning, guarded memory, synchronisation and reading tensors back."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
from typing import Any, Callable

import torch

from . import hooks
from .channel import clean_text
from .program import MissingError, find_operator

_TESTED_BYTES = 16


class _State:
    kind = "cpu"
    index = 0  # not 0 only where no variable pins the process to one device
    backend: Any = None  # such as torch.cuda, in a worker that has a device
    has_driver = True
    fault: str | None = None  # without a driver, what synchronising raised
    reads_through_driver = False
    is_opaque = False  # its tensors have no storage that can be read, and no real strides
    poisons = (0, 0)


def _explain(error: BaseException) -> str:
    return clean_text(f"{type(error).__name__}: {error}".strip().split("\n")[0])


def find_gpu_type() -> str | None:
    return next(filter(_is_built_for, ("cuda", "xpu")), None)


def hide_gpus(assignments: list[str]) -> None:
    """A driver that has started no longer reads its variable, and fails in every fork."""
    os.environ.update(pair.partition("=")[::2] for pair in assignments)
    for module in (getattr(torch, kind, None) for kind in ("cuda", "xpu") if assignments):
        if module:
            module.is_available = lambda: False
            module.device_count = lambda: 0


def list_devices(request: dict[str, Any], load: Callable[[], None]) -> dict[str, Any]:
    """What PyTorch sees. This initialises the driver, so the process must not fork afterwards."""
    kind = request["type"]
    load()
    if not _is_device_type(kind) or not _is_built_for(kind):
        names = {*vars(torch), *map(str.lower, torch._C._autograd.DeviceType.__members__)}
        return {"is_built": False, "known": ", ".join(sorted(filter(_is_device_type, names)))}
    try:
        _State.kind, _State.backend = kind, getattr(torch, kind, None)
        _call_backend("init")
        count = _call_backend("device_count")
        indices = range(1 if count is None else count)
        found = [_call_backend("get_device_properties", i) for i in indices]
        if request["checked"] >= 0:
            _start_without_driver(request["checked"])
    except Exception as error:
        return {"failure": _explain(error)}
    return {
        "devices": [
            {"name": str(getattr(one, "name", kind)), "uuid": str(getattr(one, "uuid", ""))}
            for one in found
        ]
    }


def _is_device_type(name: str) -> bool:
    """It has a module such as torch.cuda, or else a kernel that makes tensors."""
    try:
        if name == "meta" or torch.device(name).type != name:
            return False
        if hasattr(getattr(torch, name, None), "device_count"):
            return True
        key = torch._C._dispatch_key_for_device(name)
    except RuntimeError:
        return False
    with contextlib.suppress(Exception):  # a backend may register its kernels on first use
        torch.empty(0, device=name)
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key("aten::empty.memory_format", key))


def _is_built_for(kind: str) -> bool:
    if kind == "cuda":
        return getattr(torch.version, "cuda", None) is not None
    return kind != "xpu" or bool(getattr(torch._C, "_has_xpu", False))


def _call_backend(name: str, *arguments: object) -> Any:
    """PyTorch leaves it to a backend which of these functions its module has."""
    function = getattr(_State.backend, name, None)
    return function(*arguments) if function else None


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
    if not tensor.data_ptr():  # a pluggable allocator cannot raise
        raise MemoryError("the device is out of memory")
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


def _has_real_storage(tensor: torch.Tensor) -> bool:
    try:
        storage = tensor.untyped_storage()
        view = torch.zeros(1, device=tensor.device).set_(storage, 1, (2, 2), (1, 2))
        return bool(tensor.data_ptr() and view.stride() == (1, 2) and read(storage))
    except Exception:
        return False


def is_opaque() -> bool:
    return _State.is_opaque


def _start_without_driver(index: int) -> None:
    _State.index, _State.has_driver = index, False
    _call_backend("init")
    _call_backend("set_device", index)
    numbers = torch.arange(_TESTED_BYTES, dtype=torch.float32)
    there = numbers.to(local_name(_State.kind))
    _State.is_opaque = not _has_real_storage(there)
    doubled = there + there
    synchronize()
    if not torch.equal(doubled.cpu(), 2 * numbers):
        raise RuntimeError("device fault: a small addition came back wrong")


def _start_gpu(settings: dict[str, Any], load: Callable[[], None]) -> dict[str, Any]:
    uuid = ctypes.create_string_buffer(37)
    unjoined = hooks.call("attach", _State.kind.encode(), uuid)
    if not uuid.value or (unjoined and unjoined.startswith("out of memory")):
        return {"failure": unjoined}
    is_guarded = settings["guarded_memory"]
    unguarded = (unjoined or _plug_allocator(settings["hooks"])) if is_guarded else None
    load()
    _keep_full_precision()
    _State.backend.init()
    synchronize()
    device = local_name(_State.kind)
    unread = unjoined or _test_read_back(device)
    _State.reads_through_driver = unread is None
    if is_guarded:
        unguarded = unguarded or _test_guard(device)
    return {"uuid": uuid.value.decode(), "unguarded": unguarded, "unread": unread}


def start(
    setup: dict[str, Any], settings: dict[str, Any], load: Callable[[], None]
) -> dict[str, Any]:
    """Readies a new worker, and says what does not work in it."""
    os.environ.update(pair.split("=", 1) for pair in setup["environment"])
    _State.kind, _State.poisons = setup["type"], settings["poisons"]
    is_guarded = settings["guarded_memory"]
    try:
        if _State.kind == "cpu":
            return {"unguarded": _test_guard("cpu") if is_guarded else None}
        _State.backend = getattr(torch, _State.kind, None)
        if setup["has_driver"]:
            return _start_gpu(settings, load)
        _start_without_driver(setup["index"])
        reason = "opconform has no driver for this type of device"
        return {
            "unguarded": reason if is_guarded else None,
            "unread": reason,
            "opaque": "its tensors have no storage to look at" if _State.is_opaque else None,
        }
    except Exception as error:
        return {"failure": _explain(error)}


def local_name(device: str) -> str:
    """A pinned worker sees one device. Without an index, a fake tensor would ask the driver."""
    return device if device == "cpu" else f"{device.split(':')[0]}:{_State.index}"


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
    on_device = getattr(_State.backend, "default_generators", ())[_State.index : _State.index + 1]
    return [torch.default_generator, *on_device]


def seed(number: int) -> None:
    for generator in generators():
        generator.manual_seed(number)
    if not _State.has_driver:
        _call_backend("manual_seed_all", number)


def synchronize() -> None:
    try:
        _call_backend("synchronize")
    except Exception as error:
        _State.fault = None if _State.has_driver else _explain(error)
        raise


def read(storage: Any) -> bytes:
    """Through the driver where it can, so that no copy of PyTorch's stands between."""
    count = storage.nbytes()
    synchronize()
    if _State.reads_through_driver and storage.device.type == _State.kind:
        copy = ctypes.create_string_buffer(count)
        if hooks.call("read", copy, storage.data_ptr(), count) is None:
            return copy.raw
    storage = storage.cpu()
    return ctypes.string_at(storage.data_ptr(), count)


def begin(request: Any) -> None:
    hooks.call("begin", _State.poisons["other_poison" in request or "other_luck" in request])


def end() -> dict[str, Any]:
    """What the guard and the driver saw since begin()."""
    with contextlib.suppress(Exception):  # the driver's account follows, or the noted fault
        synchronize()
    text = hooks.call("end")
    facts = json.loads(text) if text else {}
    facts.update({"opaque": True} if _State.is_opaque else {})
    return {**facts, "fault": {"text": _State.fault}} if _State.fault else facts
