"""What only repro scripts need. The probe never imports it: reports/repro/ cuts scripts from it.

A check takes `f`, which makes the calls of a case; `inputs`, which returns new arguments for `f`;
and `lane`, which runs `f` in the lane at fault and returns the arguments and the result.
"""

# The lines that reports/repro/ writes use what this file imports and defines.
# ruff: noqa: F401
import json
import os
import sys
from math import inf, nan
from typing import Any

import torch
from torch._subclasses import FakeTensor
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from ..compat import activate_conda, new_fake_mode, root_cause, set_config
from ..template import load_module
from ..tensors import default_values, file_values, view_of, with_lazy_bits

aten = torch.ops.aten


def strided(x: Any, stride: Any, offset: int = 0) -> Any:
    """A copy of x with this layout."""
    if x.device.type not in ("cpu", "meta") and x.numel() and not x.data_ptr():
        return x  # the device keeps no layouts
    span = 1 + sum((n - 1) * step for n, step in zip(x.shape, stride)) if x.numel() else 0
    copy = x.new_zeros(offset + span)
    copy.set_(copy.untyped_storage(), offset, x.shape, stride)
    distinct = tuple(slice(None if step else 1) for step in stride)
    copy[distinct].copy_(x[distinct])
    return copy


def empty_at(offset: int, size: Any, stride: Any, **options: Any) -> Any:
    is_empty = any(isinstance(n, int) and n == 0 for n in size)
    span = 0 if is_empty else 1 + sum((n - 1) * step for n, step in zip(size, stride))
    return torch.empty(offset + span, **options).as_strided(size, stride, offset).detach()
