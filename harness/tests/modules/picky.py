"""Operators in the namespace `picky`, whose faults need something of their input, for --load."""

import os

import torch

library = torch.library.Library("picky", "DEF")
# Any variable that a run stores would do.
MENDED = ["long"] if os.environ.get("TORCHINDUCTOR_NAN_ASSERTS") else []
seen = []


def define(name, is_wrong, signature="(Tensor x) -> Tensor"):
    def fake(x, *rest):
        is_faulty = name not in MENDED and is_wrong(x, *rest)
        return x.new_empty((*x.shape, 2) if is_faulty else x.shape)

    library.define(name + signature)
    library.impl(name, lambda x, *_: x.clone(memory_format=torch.contiguous_format), "CPU")
    torch.library.register_fake(f"picky::{name}", fake, lib=library)


def is_large_or_familiar(x):
    """A process that has seen a large input goes wrong on small ones too."""
    seen.append(x.numel())
    return max(seen) >= 12


define(
    "strided", lambda x, *_: not x.is_contiguous(), "(Tensor x, int n=1, Tensor? y=None) -> Tensor"
)
define("long", lambda x: x.numel() >= 5)
define("ruled", lambda x: True)
define("spoiled", is_large_or_familiar)


def erases_sevens(x):
    x[x == 7] = 0
    return x.clone()


def two_complaints(x):
    raise ValueError("too many dims" if x.dim() > 2 else "another matter")


library.define("sevens(Tensor x) -> Tensor")
library.impl("sevens", erases_sevens, "CPU")
torch.library.register_fake("picky::sevens", torch.empty_like, lib=library)
for overload in ("complains", "grumbles"):
    library.define(f"{overload}(Tensor x) -> Tensor")
    library.impl(overload, torch.clone, "CPU")
    torch.library.register_fake(f"picky::{overload}", two_complaints, lib=library)
