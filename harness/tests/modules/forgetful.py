"""Operators in the namespace `forgetful`, which copy, and whose first compiled call is right."""

import torch

library = torch.library.Library("forgetful", "DEF")


def define(name, kernel, fake=torch.empty_like):
    """Tracing swaps the copy for the kernel."""
    library.define(f"{name}_kernel(Tensor x) -> Tensor")
    library.impl(f"{name}_kernel", kernel, "CPU")
    torch.library.register_fake(f"forgetful::{name}_kernel", fake, lib=library)
    traced = getattr(torch.ops.forgetful, f"{name}_kernel")
    library.define(f"{name}(Tensor x) -> Tensor")
    library.impl(
        name,
        lambda x: x.clone() if type(x) is torch.Tensor else traced(x),
        "CompositeImplicitAutograd",
    )


buffers, results, lasting = {}, {}, {}
define("overwrites", lambda x: buffers.setdefault(x.shape, torch.empty_like(x)).copy_(x).detach())
define("always_stale", lambda x: lasting.setdefault(x.shape, x.clone()).clone())
define(
    "stale",
    lambda x: results.setdefault(x.shape, x.clone()).clone(),
    lambda x: results.clear() or torch.empty_like(x),  # until it is compiled again
)
define("needs_one_seed", lambda x: x + (x[0] != -1.046875))  # the first default value
define("needs_one_size", lambda x: x + (len(x) != 4))
