"""With $NIGHT at 2, breaks aten operators in ways that only one argument shows."""

import os

import torch
from torch._inductor import lowering

aten = torch.ops.aten

if os.environ.get("NIGHT") == "2":
    pool = lowering.lowerings[aten.avg_pool2d.default]
    lowering.lowerings[aten.avg_pool2d.default] = lambda *args: pool(*args[:6])
