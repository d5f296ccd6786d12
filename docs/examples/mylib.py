"""A custom operator whose fake kernel is wrong, for docs/guides/your-own-operator.md."""

import torch


@torch.library.custom_op("mylib::downsample", mutates_args=())
def downsample(x: torch.Tensor, step: int) -> torch.Tensor:
    """Every `step`th element of the last dim, from the first."""
    return x[..., ::step].clone(memory_format=torch.contiguous_format)


@downsample.register_fake
def _(x: torch.Tensor, step: int) -> torch.Tensor:
    torch._check(x.dim() > 0 and step > 0)
    # The mistake: this rounds down, and the real kernel keeps the start of a partial last step.
    length = x.shape[-1] // step
    return x.new_empty((*x.shape[:-1], length))
