"""Sets a derivative of a program beside its difference quotients, all in float64.

The program becomes a function from one real vector to another. A second derivative is the first
one of such a function, which is itself a gradient or a tangent.
"""

from __future__ import annotations

from typing import Any

import torch
from torch.autograd import forward_ad

from .. import compat, control
from ..describe import Describer
from ..program import NotApplicable, Program, Reply
from ..real import tensors_in
from ..tensors import build_inputs, build_real, default_values, widen

control.define(
    "wrong_derivative", CompositeImplicitAutograd=lambda x, amount: x + amount * x.detach()
)

# oracles/judges/eager/derivatives.c knows these steps.
STEPS = 2.0**-20, -(2.0**-20), 2.0**-14, -(2.0**-14)
STAIR = 4.0


def run_derivative(f: Any, args: Any, spelling: Any) -> Any:
    function, outputs, groups = spelling
    return function(Flattened(f, args, outputs, groups))


def flat(tensors: Any) -> Any:
    reals = [torch.view_as_real(x.resolve_conj()) if x.is_complex() else x for x in tensors]
    # The product gives each piece a gradient of its own, at no offset, as view_as_real needs.
    return torch.cat([x.reshape(-1) * 1 if x.requires_grad else x.reshape(-1) for x in reals])


def pattern_like(vector: Any, seed: int) -> Any:
    return default_values(vector.shape, torch.float64, seed).to(vector.device) / 4


def keep_structure(x: Any, direction: Any) -> Any:
    """An operator may count on a matrix being Hermitian or triangular, so it stays that."""
    if x.dim() < 2 or x.shape[-1] != x.shape[-2]:
        return direction
    if torch.equal(x, x.mH.resolve_conj()):
        direction = (direction + direction.mH) / 2
    for triangle in (torch.tril, torch.triu):
        direction = triangle(direction) if torch.equal(x, triangle(x)) else direction
    return direction


class Flattened:
    """f as a function of its `grad` inputs. With several groups, each gets its own direction."""

    def __init__(self, f: Any, args: Any, outputs: list[int], groups: int) -> None:
        self.f, self.groups, self.outputs = f, groups, outputs
        self.args = [widen(x.detach()).resolve_conj().resolve_neg() for x in args]
        self.chosen = [i for i, x in enumerate(args) if x.requires_grad]
        self.point = flat([self.args[i] for i in self.chosen])
        try:
            self.results(self.point)
        except Exception as error:
            raise NotApplicable("the case does not run in float64") from error
        results = self.results(self.point.clone().requires_grad_())
        wide = torch.float64, torch.complex128
        self.outputs = [i for i, y in zip(outputs, results) if y.requires_grad and y.dtype in wide]
        if not self.outputs:
            raise NotApplicable("no output has a derivative in float64")
        self.is_finite = all(x.isfinite().all() for x in [*self.args, self(self.point)])

    def split(self, vector: Any) -> list[Any]:
        inputs = [self.args[i] for i in self.chosen]
        pieces = vector.split([x.numel() * (1 + x.is_complex()) for x in inputs])
        return [
            torch.complex(y[::2], y[1::2]).view(x.shape) if x.is_complex() else y.view(x.shape)
            for x, y in zip(inputs, pieces)
        ]

    def results(self, point: Any) -> list[Any]:
        moved = dict(zip(self.chosen, self.split(point)))
        inputs = [moved.get(i, x).clone() for i, x in enumerate(self.args)]
        leaves = tensors_in(self.f(*inputs))
        return [leaves[i] for i in self.outputs]

    def __call__(self, point: Any) -> Any:
        return flat(self.results(point))

    def structured(self, direction: Any) -> Any:
        own, rest = direction[: len(self.point)], direction[len(self.point) :]
        return flat([*map(keep_structure, self.split(self.point), self.split(own)), rest])

    def directions(self, point: Any, seed: int) -> list[Any]:
        """A step must neither cross zero nor get lost beside a large number."""
        size = point.abs()
        scale = torch.where(size < 1, size, (size / 1024).clamp(min=1)).masked_fill(size == 0, 1)
        whole = pattern_like(point, seed) * scale.nan_to_num(0, 0)
        count = max(1, min(self.groups, len(point)))
        group = torch.arange(len(point), device=point.device) % count
        return [self.structured(whole * (group == k)) for k in range(count)]

    def ignores_a_triangle(self) -> bool:
        """Its derivative is then that for the Hermitian or triangular matrix which it assumes."""
        inputs = self.split(self.point)
        for i, x in enumerate(inputs):
            if x.dim() < 2 or x.shape[-1] != x.shape[-2] or torch.equal(x, x.mH.resolve_conj()):
                continue
            for part in (x.tril(), x.triu()):
                without = sample(self, flat([*inputs[:i], part, *inputs[i + 1 :]]), None)
                if not torch.equal(x, part) and (without == self(self.point)).all():
                    return True
        return False


def sample(g: Any, point: Any, base: Any) -> Any:
    """g(point) - base. Beyond the edge of its domain an operator may raise, or change its size."""
    try:
        return g(point).detach() - (0 if base is None else base)
    except RuntimeError:
        return point.new_full(() if base is None else base.shape, torch.nan)


def is_staircase(g: Any, point: Any, direction: Any, value: Any) -> Any:
    """Whether g is as flat a long step away, but on another level."""
    found = torch.zeros_like(value, dtype=torch.bool)
    for far in (point + STAIR * direction, point - STAIR * direction):
        rise = sample(g, far, value)
        is_level = rise.abs() < 1e-9 * (1 + value.abs())
        found |= ~is_level & (rise == sample(g, far + STEPS[2] * direction, value))
    return found


def tabulate(case: Flattened, g: Any, point: Any, derive: Any, is_reverse: bool) -> Any:
    """The rows that derivatives.c reads, and whether all numbers were finite. A column belongs to
    a direction in reverse mode, and to an element of the result in forward mode."""
    value = g(point).detach()
    is_usable = value.isfinite()
    parts = case.directions(point, 3)
    directions: list[Any] = [*parts, sum(parts)] if len(parts) > 1 else parts
    weights = pattern_like(value, 100) * is_usable
    derived = derive(g, point, weights if is_reverse else directions[-1]).detach()
    rises = [[sample(g, point + t * d, value) / t for t in STEPS] for d in directions]
    slopes = torch.stack([torch.stack(rise) for rise in rises]).where(is_usable, 0)
    stairs = torch.zeros_like(slopes[:, 0])
    for k, d in enumerate(directions if case.groups > 1 else ()):
        stairs[k] = (slopes[k] == 0).all(0) & is_staircase(g, point, d, value)
    centred = (slopes[:, 0] + slopes[:, 1]) / 2
    added = torch.cat([centred[:-1], centred[: len(parts)].sum(0, keepdim=True)])
    size = value.abs().where(is_usable, 0)
    if is_reverse:
        along = torch.stack([(derived * d).where(d != 0, 0).sum() for d in directions])
        bulk = (size @ weights.abs()).expand_as(along)
        table = torch.stack([along, *(slopes @ weights).T, added @ weights, bulk, stairs.sum(1)])
        units = [d[d.abs().argmax()] if d.any() else d.new_ones(()) for d in directions]
        table = table / torch.stack(units)
    else:
        table = torch.stack([derived.where(is_usable, 0), *slopes[-1], added[-1], size, stairs[-1]])
    return table, case.is_finite


def pull_back(g: Any, point: Any, weights: Any, is_differentiable: bool = False) -> Any:
    point = point if point.requires_grad else point.clone().requires_grad_()
    value = g(point)
    if not value.requires_grad:
        raise NotImplementedError("the gradient is not differentiable")
    options = {"create_graph": is_differentiable, "allow_unused": True}
    (gradient,) = torch.autograd.grad(value, point, weights, **options)
    return torch.zeros_like(point) if gradient is None else gradient


def push_forward(g: Any, point: Any, direction: Any) -> Any:
    with forward_ad.dual_level():
        tangent = forward_ad.unpack_dual(g(forward_ad.make_dual(point, direction))).tangent
    if tangent is None:
        raise NotImplementedError("the result has no tangent")
    return tangent


def push_forward_nested(g: Any, point: Any, direction: Any) -> Any:
    return torch.func.jvp(g, (point,), (direction,))[1]


def gradient_of(case: Flattened) -> tuple[Any, Any]:
    """As a function of the inputs and of the incoming gradient; and the point of both."""
    count, value = len(case.point), case(case.point)

    def gradient(both: Any) -> Any:
        return pull_back(case, both[:count], both[count:], is_differentiable=True)

    return gradient, torch.cat([case.point, pattern_like(value, 50)])


def by_backward(case: Flattened) -> Any:
    return tabulate(case, case, case.point, pull_back, True)


def by_forward_mode(case: Flattened) -> Any:
    return tabulate(case, case, case.point, push_forward, False)


def by_reverse_over_reverse(case: Flattened) -> Any:
    return tabulate(case, *gradient_of(case), pull_back, True)


def by_forward_over_reverse(case: Flattened) -> Any:
    return tabulate(case, *gradient_of(case), push_forward, False)


def by_forward_over_forward(case: Flattened) -> Any:
    direction = sum(case.directions(case.point, 7))

    def tangent(point: Any) -> Any:
        return push_forward_nested(case, point, direction)

    return tabulate(case, tangent, case.point, push_forward_nested, False)


def prepare(_: str | None) -> None:
    compat.import_modules("torch._decomp.decompositions_for_jvp", "torch._dynamo")


def observe(program: Program, request: dict[str, Any]) -> Reply:
    inputs = build_inputs(program.tensors, lambda x: build_real(x, request["device"]))
    name, outputs, groups = request["spelling"]
    with program.owning_errors():
        case = Flattened(program, inputs, outputs, groups)
        table, is_finite = globals()[name](case)
    describer = Describer(with_values=True)
    facts = {"finite": is_finite, "ignores_triangle": groups > 1 and case.ignores_a_triangle()}
    return {"returned": describer.result(table), **facts}, describer.raw
