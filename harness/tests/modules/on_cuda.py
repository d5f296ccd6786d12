"""Operators for a real CUDA build over the stand-in runtime. Importing this starts the GPU, as
many extensions do."""

import ctypes
import os

import torch

CAPABILITY = torch.cuda.get_device_capability()
library = torch.library.Library("on_cuda", "DEF")


def define(kernel):
    library.define(f"{kernel.__name__}(Tensor x) -> Tensor")
    library.impl(kernel.__name__, kernel, "CompositeExplicitAutograd")
    torch.library.register_fake(f"on_cuda::{kernel.__name__}", torch.empty_like, lib=library)


@define
def wild(x):
    result = x.clone()
    if x.is_cuda and "MENDED" not in os.environ:
        ctypes.c_uint.in_dll(ctypes.CDLL("libcuda.so.1"), "test_gpu_sticky_error").value = 700
    return result


@define
def asks_the_allocator(x):
    if x.is_cuda:
        torch.cuda.memory_stats()
    return x.clone()


@define
def sees_its_own_device(x):
    assert torch.cuda.is_available() == x.is_cuda
    return x.clone()
