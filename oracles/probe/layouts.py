"""Gives the values of a tensor another layout."""

from __future__ import annotations

from typing import Any

import torch


def lay_out(x: Any, style: str) -> Any:
    """A copy of x. What lies between its elements is not zero, so a kernel that reads it shows."""
    size, rank = list(x.shape), x.dim()
    if style == "conjugated" and x.is_complex():
        return torch.conj_physical(x.resolve_conj()).conj().detach()
    if style == "negated":
        return torch._neg_view(-x).detach()
    if style == "expanded":
        return x.flatten()[0].clone().expand(size).detach()
    if style == "transposed" and rank > 1:
        copy = x.new_ones(size[:-2] + size[:-3:-1]).transpose(-1, -2)
    elif style == "channels-last" and rank > 2:
        copy = x.new_ones(size[:1] + size[2:] + size[1:2]).movedim(-1, 1)
    elif style == "strided":
        copy = x.new_ones([*size, 2])[..., 0]
    elif style == "sliced" and rank > 0:
        copy = x.new_ones([*size[:-1], size[-1] + 1])[..., :-1]
    elif style == "shifted":
        copy = x.new_ones(x.numel() + 1)[1:].view(size)
    else:
        copy = x.new_ones(size)
    return copy.copy_(x).detach()


class LaidOut(torch.autograd.Function):
    """lay_out, through which a gradient passes as it is."""

    @staticmethod
    def forward(_: Any, x: Any, style: str) -> Any:
        return lay_out(x, style)

    @staticmethod
    def backward(_: Any, gradient: Any) -> Any:
        return gradient, None


class GradientLaidOut(torch.autograd.Function):
    """A copy of x, whose gradient reaches x in this layout."""

    @staticmethod
    def forward(context: Any, x: Any, style: str) -> Any:
        context.style = style
        return x.clone()

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return lay_out(gradient, context.style), None


class GradientExpanded(torch.autograd.Function):
    """A copy of x. It gets the expanded gradient that a sum gives, and its twin gets the rest."""

    @staticmethod
    def forward(_: Any, x: Any, twin: Any) -> Any:
        return x.clone()

    @staticmethod
    def backward(_: Any, gradient: Any) -> Any:
        part = gradient.new_full((), 0.5).expand(gradient.shape)
        return part, gradient - part
