"""A PrivateUse1 backend named `toy`, in host memory, whose `neg` is wrong.

After `toy::breaks` its additions are wrong in every process, and after `toy::fails_late` its next
synchronisation raises.
"""

from pathlib import Path

import torch
from torch.utils import backend_registration
from torch.utils._pytree import tree_map

BROKEN = Path.cwd() / "broken"
CPU_KERNEL = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
aten = torch.ops.aten
kept = []  # storages that are made from an address do not own it
pending = []


class Module(backend_registration._DummyBackendModule):
    def synchronize(self):
        if pending:
            raise RuntimeError(pending.pop())


backend_registration._setup_privateuseone_for_python_backend("toy", Module())


def relabel(tensor, blank):
    """Makes `blank` a tensor of its own device over the memory of `tensor`."""
    storage = tensor.untyped_storage()
    kept.append(storage)
    same = torch._C._construct_storage_from_data_pointer(
        storage.data_ptr(), blank.device, storage.nbytes()
    )
    layout = (tensor.storage_offset(), tensor.shape, tensor.stride())
    return aten.set_.source_Storage_storage_offset.redispatch(CPU_KERNEL, blank, same, *layout)


def to_host(value):
    if isinstance(value, torch.device):
        return torch.device("cpu")
    if isinstance(value, torch.Tensor) and value.device.type == "toy":
        return relabel(value, torch.empty(0, dtype=value.dtype))
    return value


def to_toy(value):
    if isinstance(value, torch.Tensor):
        return relabel(value, torch._C._acc.create_empty_tensor((0,), value.dtype))
    return value


def run_on_host(op, *args, **kwargs):
    result = op(*tree_map(to_host, args), **tree_map(to_host, kwargs))
    if op is aten.neg.default:
        result = result.abs()
    if op is aten.add.Tensor and BROKEN.exists():
        result = result + 1
    return args[0] if op._schema.is_mutable else tree_map(to_toy, result)


def implement(op, kernel):
    kernels.impl(op, lambda *args, **kwargs: kernel(op, *args, **kwargs), "PrivateUse1")


kernels = torch.library.Library("aten", "IMPL")
for op in (
    aten.empty.memory_format,
    aten.empty_strided.default,
    aten.copy_.default,
    aten.fill_.Scalar,
    aten.zero_.default,
    aten.add.Tensor,
    aten.add_.Tensor,
    aten.mul.Tensor,
    aten.neg.default,
):
    implement(op, run_on_host)
for op in (
    aten.set_.source_Storage,
    aten.set_.source_Storage_storage_offset,
    aten.view.default,
    aten.as_strided.default,
):
    implement(op, lambda op, *args: op.redispatch(CPU_KERNEL, *args))

own = torch.library.Library("toy", "DEF")
for name, effect in (("breaks", BROKEN.touch), ("fails_late", lambda: pending.append("lost"))):
    own.define(f"{name}(Tensor x) -> Tensor")
    own.impl(name, torch.clone, "CPU")
    own.impl(name, lambda x, effect=effect: effect() or x + x, "PrivateUse1")
