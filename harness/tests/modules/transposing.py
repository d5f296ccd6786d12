"""Gives an operator a fake result that is column-major, while compiled code stays right."""

import torch
from torch._subclasses.fake_impls import register_op_impl


@register_op_impl(torch.ops.aten.hardswish.default)
def _(mode, func, x):
    with mode:
        return x.new_empty(x.shape[::-1]).t()
