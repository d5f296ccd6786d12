"""Operators in the namespace `careless`, which misuse memory, for --load."""

import ctypes

import torch

library = torch.library.Library("careless", "DEF")


def define(kernel):
    library.define(f"{kernel.__name__}(Tensor x) -> Tensor")
    for device in ("CPU", "CUDA", "XPU"):
        library.impl(kernel.__name__, kernel, device)
    torch.library.register_fake(f"careless::{kernel.__name__}", torch.empty_like, lib=library)
    return kernel


@define
def one_too_far(x):
    result = torch.empty_like(x)
    ctypes.memmove(result.data_ptr(), x.data_ptr(), (x.numel() + 1) * x.element_size())
    return result


def zero_at(address, count, device):
    storage = torch._C._construct_storage_from_data_pointer(address, device, count)
    torch.empty(0, dtype=torch.uint8, device=device).set_(storage).zero_()


@define
def fills_too_far(x):
    result = torch.empty_like(x)
    zero_at(result.data_ptr(), (x.numel() + 1) * x.element_size(), x.device)
    return result


@define
def wild(x):
    zero_at(1 << 12, 64, x.device)
    return x.clone()


@define
def before_scratch(x):
    scratch = torch.empty(8)
    ctypes.memset(scratch.data_ptr() - 4, 0, 4)
    return x.clone()


@define
def one_short(x):
    result = torch.empty_like(x)
    result[:-1] = x[:-1]
    return result


@define
def adds_to_nothing(x):
    result = torch.zeros_like(x)
    result[0] = torch.empty_like(x)[0] + x[0]
    return result


@define
def allocates(x):
    return torch.empty_like(x)


@define
def writes_the_poison(x):
    return torch.full_like(x, 0x7B)


@define
def with_padding(x):
    return torch.empty(2 * len(x))[::2].copy_(x)


@define
def greedy(x):
    return x.new_empty(1 << 40)
