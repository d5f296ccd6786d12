"""Makes a CPU build of PyTorch pass for a CUDA one, over the test libcuda.

Its "CUDA" tensors are in host memory. The operators in the namespace `gpu` misbehave only in a
worker that is pinned to a device.
"""

import ctypes
import os
import types
from pathlib import Path

import torch
from opconform_probe import devices

WORKSPACE = Path.cwd()
library = torch.library.Library("gpu", "DEF")


def pinned_to():
    pin = os.environ.get("CUDA_VISIBLE_DEVICES", "")
    return int(pin[-2:], 16) if pin.startswith("GPU-") else None


def set_sticky_error(code):
    ctypes.c_uint.in_dll(ctypes.CDLL("libcuda.so.1"), "test_gpu_sticky_error").value = code


def pretend():
    def describe(index):
        return types.SimpleNamespace(name=f"Pretended {index}", uuid="")

    def start():
        torch.cuda.device_count = lambda: 2
        torch.cuda.get_device_properties = describe

    devices._is_built_for = lambda kind: kind == "cuda"
    devices.local_name = lambda device: "cpu"
    torch.cuda.init = start
    torch.cuda.synchronize = lambda: None


def define(on_gpu):
    def kernel(x):
        return x.clone() if pinned_to() is None else on_gpu(x.clone())

    library.define(f"{on_gpu.__name__}(Tensor x) -> Tensor")
    library.impl(on_gpu.__name__, kernel, "CPU")
    torch.library.register_fake(f"gpu::{on_gpu.__name__}", torch.empty_like, lib=library)


pretend()


@define
def sound(x):
    assert not torch.backends.cudnn.allow_tf32
    return x


@define
def adds_its_index(x):
    return x + pinned_to()


@define
def shorter(x):
    return x[1:].clone()


@define
def transposed(x):
    return x.t().contiguous().t()


@define
def illegal_address(x):
    set_sticky_error(700)
    return x


@define
def asserts(x):
    set_sticky_error(710)
    return x


@define
def greedy(x):
    hooks = Path(os.environ["OPCONFORM_BIN"]).parent / "lib/opconform/libopconform-hooks.so"
    ctypes.CDLL(str(hooks)).oc_hook_allocate(ctypes.c_size_t(1 << 30), 0, None)
    set_sticky_error(700)  # as a kernel would that is given the null pointer
    return x


@define
def breaks_loudly(x):
    (WORKSPACE / "broken").touch()
    set_sticky_error(719)
    return x


@define
def breaks_quietly(x):
    (WORKSPACE / "broken").touch()
    return x + 1
