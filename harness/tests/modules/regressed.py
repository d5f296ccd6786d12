"""For --load: Inductor's avg_pool2d ignores its last argument, divisor_override."""

import torch
from torch._inductor import lowering

aten = torch.ops.aten

pool = lowering.lowerings[aten.avg_pool2d.default]
lowering.lowerings[aten.avg_pool2d.default] = lambda *args: pool(*args[:6])
