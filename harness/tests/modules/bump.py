"""The operator of the corpus row fixed-stride-order, for --load. It has no fault of its own."""

import torch


def bump(x):
    x.add_(1)


library = torch.library.Library("demo", "DEF")
library.define("bump(Tensor(a!) x) -> ()", tags=[torch.Tag.needs_fixed_stride_order])
library.impl("bump", bump, "CPU")
library.impl("bump", lambda _: None, "Meta")
