"""Operators in the namespace `rare`, for the checks that no operator of mendable.py calls for."""

import torch
from torch._decomp import decomposition_table
from torch._inductor.decomposition import decompositions

library = torch.library.Library("rare", "DEF")


def define(name, real=torch.clone, fake=torch.empty_like, returns="Tensor", tags=()):
    library.define(f"{name}(Tensor x) -> {returns}", tags=tags)
    library.impl(name, real, "CompositeExplicitAutograd")
    torch.library.register_fake(f"rare::{name}", fake, lib=library)
    return getattr(torch.ops.rare, name).default


def differing_on_xpu(name, usual, on_xpu, returns):
    define(name, usual, lambda x: (on_xpu if x.device.type == "xpu" else usual)(x), returns)


def asserting(x):
    if not isinstance(x.shape[0], int):
        torch._check(x.shape[0] >= 10)
    return torch.empty_like(x)


decomposition_table[define("any_order")] = lambda x: x + 1
decomposition_table[define("magnitude")] = lambda x: x * -2
decompositions[define("inductors")] = lambda x: x + 1
tags = [torch.Tag.data_dependent_output]
decomposition_table[define("number", lambda _: 1, lambda _: 1, "int", tags)] = lambda _: 2
define("asserts", fake=asserting)
differing_on_xpu("predicted", torch.clone, torch.sum, "Tensor")
differing_on_xpu("length", lambda x: [x + 1], lambda x: [x + 1, x + 2], "Tensor[]")
differing_on_xpu("is_tensor", lambda x: (x + 1, x + 2), lambda x: (x + 1, None), "(Tensor, Tensor)")
differing_on_xpu("is_none", lambda x: (x + 1, None), lambda x: (x + 1, x + 2), "(Tensor, Tensor)")
