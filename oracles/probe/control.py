"""Defines operators that are wrong by design, with which harness/workers/control.c tests lanes."""

from __future__ import annotations

from typing import Any

import torch

NAMESPACE = "_opconform"
_library = torch.library.Library(NAMESPACE, "DEF")
# The kernels of an operator that is right until a runner gives it a wrong entry in some table.
COPYING = {
    "CompositeExplicitAutograd": lambda x, _: x.clone(),
    "Meta": lambda x, _: torch.empty_like(x),
}


def define(name: str, **kernels: Any) -> Any:
    """Makes _opconform.NAME(x, amount) from a kernel for each dispatch key."""
    _library.define(f"{name}(Tensor x, int amount) -> Tensor")
    for key, kernel in kernels.items():
        _library.impl(name, kernel, key)
    return getattr(getattr(torch.ops, NAMESPACE), name).default
