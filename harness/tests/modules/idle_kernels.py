"""Under the stand-in CUDA runtime, the CPU does the work of the few kernels that the harness's own
self-tests and inputs need. PyTorch imports this as a device extension."""

import ctypes

import torch

_library = torch.library.Library("aten", "IMPL")


def on_host(x):
    if not isinstance(x, torch.Tensor) or not x.is_cuda:
        return x
    if x.numel() == 0:
        return torch.empty(x.shape, dtype=x.dtype)
    storage = x.untyped_storage()
    memory = (ctypes.c_char * storage.nbytes()).from_address(storage.data_ptr())
    view = torch.empty(0, dtype=x.dtype)
    view.set_(
        torch.frombuffer(memory, dtype=torch.uint8).untyped_storage(),
        x.storage_offset(),
        x.shape,
        x.stride(),
    )
    torch._C._set_conj(view, x.is_conj())
    torch._C._set_neg(view, x.is_neg())
    return view


def in_place(operator):
    def kernel(x, *args, **kwargs):
        operator(on_host(x), *map(on_host, args), **kwargs)
        return x

    return kernel


def install():
    aten = torch.ops.aten
    for operator in (aten.copy_.default, aten.fill_.Scalar, aten.add_.Tensor, aten.zero_.default):
        _library.impl(operator, in_place(operator), "CUDA")
