"""Operators that are wrong by design, with which harness/workers/control.c tests the lanes."""

from __future__ import annotations

from typing import Any

import torch

from . import compat

NAMESPACE = "_opconform"
_library = torch.library.Library(NAMESPACE, "DEF")


def _copy(x: Any, _: int) -> Any:
    return x.clone()


def _shift(x: Any, amount: int) -> Any:
    return x + amount


def _define(name: str, **kernels: Any) -> None:
    _library.define(f"{name}(Tensor x, int amount) -> Tensor")
    for key, kernel in kernels.items():
        _library.impl(name, kernel, key)


def define() -> None:
    _define("writes", CompositeExplicitAutograd=lambda x, amount: x.add_(amount).clone())
    _define("wrong_fake", CompositeExplicitAutograd=_copy, Meta=lambda x, _: x.new_empty(1))
    _define(
        "wrong_when_traced",
        CompositeImplicitAutograd=lambda x, n: (_copy if type(x) is torch.Tensor else _shift)(x, n),
    )
    for name in ("wrong_decomposition", "wrong_lowering"):
        _define(name, CompositeExplicitAutograd=_copy, Meta=lambda x, _: torch.empty_like(x))


def plant(lanes: list[str]) -> None:
    """The faults that live in the tables of a lane, which must have been imported."""
    operators = getattr(torch.ops, NAMESPACE)
    if "decomp" in lanes:
        compat.add_decomposition(operators.wrong_decomposition.default, _shift)
    if "inductor" in lanes:
        compat.lower_as(operators.wrong_lowering.default, torch.ops.aten.add.Tensor)
