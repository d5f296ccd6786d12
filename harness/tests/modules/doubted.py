"""Operators in the namespace `doubted`, whose kernels or derivatives are off in one way, and their
mended twins in `mended`."""

import torch
from torch._decomp import decomposition_table

libraries = {name: torch.library.Library(name, "DEF") for name in ("doubted", "mended")}


def define(name, wrong, right, signature="(Tensor x) -> Tensor", key="CPU", **options):
    for library, kernel in zip(libraries.values(), (wrong, right)):
        library.define(name + signature, **options)
        library.impl(name, kernel, key)


def in_storage_order(x):
    return x.as_strided([x.numel()], [1]).view(x.shape) if 0 not in x.stride() else x


def add_up_in_place(x):
    total = x.new_zeros(())
    for element in x.flatten():
        total += element
    return total


def doubled_in_tail(x):
    return x * (2 if x.numel() < 16 else 3)


def nan_only_in_one_row(x):
    return x.nan_to_num() if x.dim() == 2 and len(x) == 1 else x.clone()


define("strides", lambda x: in_storage_order(x) * 2, lambda x: x * 2)
define("offset", lambda x: x.as_strided(x.shape, x.stride(), 0) * 2, lambda x: x * 2)
define("narrow_sum", add_up_in_place, lambda x: x.sum())
define("tail", doubled_in_tail, lambda x: x * 2, tags=(torch.Tag.pointwise,))
define("rows", nan_only_in_one_row, torch.clone)
define("threads", lambda x: x * torch.get_num_threads(), torch.clone)
define("library", lambda x: x * (1 + torch.backends.mkldnn.enabled), torch.clone)
define("raises", lambda x: x.view(-1) * 2, lambda x: x.reshape(-1) * 2)
define("form", lambda x: x + 1, lambda x: x + 1)
define("form_", lambda x: x.add_(2), lambda x: x.add_(1), "(Tensor(a!) x) -> Tensor(a!)")
define("batched", torch.clone, torch.clone)
torch.library.register_vmap("doubted::batched", lambda _, dims, x: (x.flip(dims[0]) * 2, dims[0]))
define("decomposed", torch.clone, torch.clone)
decomposition_table[torch.ops.doubted.decomposed.default] = lambda x: x + 1
decomposition_table[torch.ops.doubted.strides.default] = lambda x: x * 2


def define_formula(name, function, wrong, right):
    """As most users do it, with no formula for forward mode."""
    for space, formula in (("doubted", wrong), ("mended", right)):
        op = torch.library.custom_op(
            f"{space}::{name}", function, mutates_args=(), schema="(Tensor x) -> Tensor"
        )
        op.register_autograd(
            lambda context, gradient, formula=formula: formula(*context.saved_tensors, gradient),
            setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
        )


define_formula("backward", torch.sin, lambda x, g: g * x.sin(), lambda x, g: g * x.cos())
define_formula("second", torch.sin, lambda x, g: g * x.cos().detach(), lambda x, g: g * x.cos())
define_formula(
    "gradient_layout", lambda x: x * 2, lambda x, g: in_storage_order(g) * 2, lambda x, g: g * 2
)
