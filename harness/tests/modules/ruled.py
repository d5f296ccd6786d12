"""Operators in the namespace `ruled`, whose faults only a rule or a seed puts in their place."""

import torch

library = torch.library.Library("ruled", "DEF")


def define(schema, real, fake):
    name = library.define(schema)
    library.impl(name, real, "CPU")
    torch.library.register_fake(f"ruled::{name}", fake, lib=library)


def grown_if(condition, x):
    return x.new_empty(x.numel() + 1 if condition else x.shape)


def copied(x, *_):
    return x.clone(memory_format=torch.contiguous_format)


def refusing(x):
    raise ValueError("never")


define("vectors(Tensor x) -> Tensor", copied, lambda x: grown_if(x.dim() == 1, x))
define("matrices(Tensor x) -> Tensor", copied, lambda x: grown_if(x.dim() == 2, x))
define("sound(Tensor x) -> Tensor", copied, copied)
define("refusing(Tensor x) -> Tensor", refusing, refusing)
define("keyed(Tensor x, str mode) -> Tensor", copied, lambda x, m: grown_if(m == "bilinear-ish", x))
define(
    "saving(Tensor x) -> (Tensor, Tensor)",
    lambda x: (copied(x), x.new_zeros(2)),
    lambda x: (copied(x), x.new_empty(0)),
)
