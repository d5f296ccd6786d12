"""Makes a CPU build of PyTorch pass for a CUDA one, or one of $PRETENDED, over the test drivers.

Its "GPU" tensors are in host memory. The operators in the namespace `gpu` misbehave only in a
worker that is pinned to a device.
"""

import ctypes
import os
import time
import types
from pathlib import Path

import torch
from opconform_probe import devices

KIND = os.environ.get("PRETENDED", "cuda")
library = torch.library.Library("gpu", "DEF")


def pinned_to():
    if KIND == "xpu":
        return int(os.environ["ZE_AFFINITY_MASK"]) if "ZE_AFFINITY_MASK" in os.environ else None
    pin = os.environ.get("CUDA_VISIBLE_DEVICES", "")
    return int(pin[-2:], 16) if pin.startswith("GPU-") else None


def set_sticky_error(code):
    ctypes.c_uint.in_dll(ctypes.CDLL("libcuda.so.1"), "test_gpu_sticky_error").value = code


def pretend():
    def describe(index):
        return types.SimpleNamespace(name=f"Pretended {index}", uuid="")

    def start():
        module.device_count = lambda: 2
        module.get_device_properties = describe

    module = getattr(torch, KIND)
    devices._is_built_for = lambda kind: kind == KIND
    devices.local_name = lambda device: "cpu"
    module.init = start
    module.synchronize = lambda: None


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
    Path(os.environ["TEST_GPU_BROKEN"]).touch()
    set_sticky_error(719)
    return x


@define
def breaks_quietly(x):
    Path(os.environ["TEST_GPU_BROKEN"]).touch()
    return x + 1


runs = []


@define
def races(x):
    runs.append(x)
    return x + (1 if len(runs) % 3 else 2)


@define
def loads_a_library(x):
    for _ in range(0 if runs else 15):
        runs.append(bytearray(b"1") * (4 << 20))
        time.sleep(0.1)
    return x


@define
def hangs(x):
    time.sleep(600)


@define
def aborts_in_an_assertion(x):
    os.write(2, b"Indexing.h:6: global id: [0,0,0], local id: [0,0,0] Assertion `i < n` failed.")
    os.abort()


@define
def needs_float64(x):
    raise RuntimeError("Required aspect fp64 is not supported on the device")


@define
def falls_back(x):
    return torch.ops.aten._to_cpu([x])[0]


@torch.library.custom_op("gpu::finds_the_compiler_warm", mutates_args=())
def finds_the_compiler_warm(x: torch.Tensor) -> torch.Tensor:
    has_compiled = repr(torch._dynamo.bytecode_transformation._unique_id_counter) != "count(0)"
    assert has_compiled == (pinned_to() is None) == (os.environ["CUDA_VISIBLE_DEVICES"] == "")
    return x.clone()


finds_the_compiler_warm.register_fake(lambda x: torch.empty_like(x))
