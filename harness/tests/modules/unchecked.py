"""Operators in the namespace `unchecked`, which eager refuses and which Inductor lowers."""

import os

import torch
from torch._inductor import lowering

library = torch.library.Library("unchecked", "DEF")


def define(name, error, lower):
    def refuse(_):
        raise error

    library.define(f"{name}(Tensor x) -> Tensor")
    library.impl(name, refuse, "CPU")
    torch.library.register_fake(f"unchecked::{name}", torch.empty_like, lib=library)
    lowering.register_lowering(getattr(torch.ops.unchecked, name).default)(lower)


negate = lowering.lowerings[torch.ops.aten.neg.default]
define("no_kernel", NotImplementedError("only for other dtypes"), negate)
define("no_memory", MemoryError(), negate)
define("aborts", ValueError("x is wrong"), lambda _: os.abort())
