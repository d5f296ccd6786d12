"""The check of latency.py as a user would write it. Exits 1 on a mismatch."""

import sys

import torch
from torch._subclasses.fake_tensor import FakeTensorMode


def observe() -> object:
    result = torch.ops.aten.copysign.Tensor(torch.ones(3, 2).t(), torch.ones(2, 3))
    return result.shape, result.stride(), result.dtype


real = observe()
with FakeTensorMode():
    fake = observe()
sys.exit(real != fake)
