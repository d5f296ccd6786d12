"""Everything that differs between PyTorch releases."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode

if tuple(int(part) for part in torch.__version__.split(".")[:2]) < (2, 1):
    raise ImportError(f"PyTorch {torch.__version__} is older than 2.1")

# What the first fake call would import, in every worker again.
_LAZY_MODULES = (
    "torch._dynamo",
    "torch._decomp.decompositions_for_jvp",
    "torch.fx.experimental.symbolic_shapes",
    "torch.nested._internal.nested_tensor",
    "torch._custom_op.impl",
)


def describe_build() -> dict[str, str]:
    return {
        "torch_version": str(torch.__version__),
        "torch_revision": str(torch.version.git_version),
        "cpu_capability": torch.backends.cpu.get_cpu_capability(),
    }


def import_lazy_modules() -> None:
    for name in _LAZY_MODULES:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)


def new_fake_mode(shape_env: Any = None) -> Any:
    # A real kernel that stands in for a missing meta kernel would agree with eager by definition.
    mode = FakeTensorMode(allow_fallback_kernels=False, shape_env=shape_env)
    # The cache is shared by the process and ignores the dispatcher, so it ties a case to others.
    mode.cache_enabled = False
    return mode
