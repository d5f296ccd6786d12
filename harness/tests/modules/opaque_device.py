"""A PrivateUse1 backend named `lazy_toy`, whose tensors have no data pointer and no real strides.

Its `neg` is wrong and its `abs` raises. A copy to it cuts int64 to 32 bits. Operators that it
has no kernel for go to the CPU, except `cos`. It cannot be used in a fork of a process that has.
"""

import os

import torch
from torch.utils import backend_registration
from torch.utils._pytree import tree_map

aten = torch.ops.aten
started = []
backend_registration._setup_privateuseone_for_python_backend("lazy_toy")


def to_device(value):
    if not isinstance(value, torch.Tensor):
        return value
    started.append(os.getpid())
    assert started[0] == os.getpid(), "the runtime was started before a fork"
    tensor = torch._C._acc.create_empty_tensor(tuple(value.shape), value.dtype)
    values[tensor.untyped_storage()._cdata] = value.detach().contiguous().clone()
    return tensor


def to_host(value):
    if isinstance(value, torch.device):
        return torch.device("cpu")
    is_own = isinstance(value, torch.Tensor) and value.device.type == "lazy_toy"
    return values[value.untyped_storage()._cdata] if is_own else value


def compute(op, *args, **kwargs):
    if op.overloadpacket in (aten.cos, aten.set_):
        raise NotImplementedError(f"no {op}")
    if op is aten.abs.default:
        raise RuntimeError("the kernel has a bad day")
    result = op(*tree_map(to_host, args), **tree_map(to_host, kwargs))
    if op is aten.copy_.default and result.dtype == torch.int64:
        result.copy_(result.int())
    if op._schema.is_mutable:
        return kwargs.get("out", args[0])
    return tree_map(to_device, -result if op is aten.neg.default else result)


values = {}
kernels, rest = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
for op in (
    aten.empty.memory_format,
    aten.empty_strided.default,
    aten.copy_.default,
    aten.add.Tensor,
    aten.add_.Tensor,
    aten.mul.Tensor,
    aten.neg.default,
    aten.abs.default,
):
    kernels.impl(op, lambda *args, op=op, **kwargs: compute(op, *args, **kwargs), "PrivateUse1")
rest.fallback(compute, "PrivateUse1")
