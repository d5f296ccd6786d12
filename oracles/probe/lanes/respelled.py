"""Runs a program in eager, spelled another way. oracles/lanes/respelling.c lists the ways."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_map_only, tree_unflatten

from .. import control
from ..forms import (  # noqa: F401
    as_foreach,
    as_functional,
    as_in_place,
    as_loop,
    as_out,
    as_sibling,
    with_scalars_as_tensors,
)
from ..layouts import GradientExpanded, GradientLaidOut, LaidOut
from ..program import NotApplicable, Program, Reply
from ..real import RealRun
from ..tensors import default_values, widen

control.define("ignores_strides", CompositeExplicitAutograd=lambda x, amount: x * x.stride(0))

# More than the vectors of any CPU hold, and no multiple of their width.
COPIES = 33


def run_respelled(f: Any, args: Any, spelling: Any) -> Any:
    function, *options = spelling
    return function(f, args, *options)


def write_back(args: Any, copies: Any) -> None:
    """Some operators write where their schema does not say so, so this takes every input."""
    for x, copy in zip(args, copies):
        if copy is not x and 0 not in x.stride():
            (x if x.shape == copy.shape else x.resize_(copy.shape)).data.copy_(copy.detach())


def in_layout(f: Any, args: Any, index: int, style: str) -> Any:
    copies = [LaidOut.apply(x, style) if i == index else x for i, x in enumerate(args)]
    result = f(*copies)
    write_back(args, copies)
    return result


def all_in_layout(f: Any, args: Any, style: str) -> Any:
    copies = [LaidOut.apply(x, style) for x in args]
    result = f(*copies)
    write_back(args, copies)
    return result


def with_gradient_in_layout(f: Any, args: Any, style: str) -> Any:
    outputs, tree = tree_flatten(f(*args))
    is_split = style == "expanded"
    twins = tree_flatten(f(*[x.clone() for x in args]))[0] if is_split else [style] * len(outputs)
    relay = GradientExpanded.apply if is_split else GradientLaidOut.apply
    # The two parts of a split gradient are rounded to the dtype of the output.
    finest = min((torch.finfo(x.dtype).eps for x in args if x.requires_grad), default=1)
    for i, y in enumerate(outputs):
        if getattr(y, "requires_grad", False) and not (
            is_split and torch.finfo(y.dtype).eps > finest
        ):
            outputs[i] = relay(y, twins[i])
    return tree_unflatten(outputs, tree)


def flattened(args: Any) -> Any:
    """The common size, and the operands as vectors. One without dims stays, for type promotion."""
    size = torch.broadcast_shapes(*[x.shape for x in args])
    return size, [x.expand(size).flatten() if x.dim() or not size else x for x in args]


def join(results: Any, size: Any = None) -> Any:
    columns = zip(*[tree_flatten(result)[0] for result in results])
    joined = [torch.cat(c) if size is None else torch.cat(c).view(size) for c in columns]
    return tree_unflatten(joined, tree_flatten(results[0])[1])


def by_elements(f: Any, args: Any) -> Any:
    size, vectors = flattened(args)
    places = range(size.numel())
    return join([f(*[x[i : i + 1] if x.dim() else x for x in vectors]) for i in places], size)


def in_a_long_vector(f: Any, args: Any) -> Any:
    size, vectors = flattened(args)
    result = f(*[x.repeat(8 * COPIES // size.numel() + 1) if x.dim() else x for x in vectors])
    return tree_map_only(torch.Tensor, lambda y: y[: size.numel()].view(size), result)


def by_rows(f: Any, args: Any) -> Any:
    rows = len(args[0])
    has_rows = [x.dim() == args[0].dim() and len(x) == rows for x in args]
    pieces = [[x[i : i + 1] if has else x for x, has in zip(args, has_rows)] for i in range(rows)]
    return join([f(*piece) for piece in pieces])


def among_copies(f: Any, args: Any, dim: int) -> Any:
    def repeat(x: Any) -> Any:
        is_single = x.dim() == args[0].dim() and x.shape[dim] == 1
        return torch.cat([x] * COPIES, dim) if is_single else x

    def first(y: Any) -> Any:
        return y[tuple(slice(1 if n == COPIES else None) for n in y.shape)]

    return tree_map_only(torch.Tensor, first, f(*map(repeat, args)))


def under_vmap(f: Any, args: Any, which: str, dim: int) -> Any:
    """The inputs are the second of three samples."""
    # A sample that is out of the operator's domain would spoil the gradient of a shared input.
    factors = (1, 1) if any(x.requires_grad for x in args) else (0.5, 0.25)
    others = [
        [x.detach() * k if x.is_floating_point() else x.detach() for x in args] for k in factors
    ]
    chosen = {"every input": range(len(args)), "input 0": [0]}.get(which, range(1, len(args)))
    dims = [dim if i in chosen else None for i in range(len(args))]
    batches = [
        x if d is None else torch.stack([a, x, b], d) for x, a, b, d in zip(args, *others, dims)
    ]
    try:
        for sample in others:
            f(*[(x if d is None else y).detach().clone() for x, y, d in zip(args, sample, dims)])
    except Exception as error:
        raise NotApplicable("the loop fails too") from error
    result = torch.vmap(f, tuple(dims))(*batches)
    write_back(args, [x if d is None else x.select(d, 1) for x, d in zip(batches, dims)])
    return tree_map_only(torch.Tensor, lambda y: y[1] if len(y) == 3 else y, result)


def in_wide_dtypes(f: Any, args: Any, integers: str, nudge: int) -> Any:
    """A nudge moves each float by a few of its last places: up, down, or in both ways."""

    def convert(position: int, x: Any) -> Any:
        if x.is_floating_point() or x.is_complex():
            signs = default_values(x.shape, torch.float64, position + nudge).sign().to(x.device)
            step = widen(x).detach().abs().nan_to_num(0, 0, 0) * 2 * torch.finfo(x.dtype).eps
            return widen(x) + step * {1: 1, 2: -1}.get(nudge, signs) if nudge else widen(x).clone()
        if integers == "float64" and x.dtype != torch.bool:
            return x.double()
        return x.long() if integers == "int64" and x.dtype == args[0].dtype else x

    return f(*[convert(position, x) for position, x in enumerate(args)])


def on_other_threads(f: Any, args: Any) -> Any:
    threads = torch.get_num_threads()
    torch.set_num_threads(3 if threads == 1 else 1)
    try:
        return f(*args)
    finally:
        torch.set_num_threads(threads)


def library_switches() -> list[tuple[Any, bool]]:
    """The setter of each library that this PyTorch can do without, and whether it is on."""
    names = "mkldnn", "cudnn", "nnpack"
    setters = [getattr(torch._C, f"_set_{name}_enabled", None) for name in names]
    return [(s, getattr(torch._C, f"_get_{n}_enabled")()) for n, s in zip(names, setters) if s]


def without_libraries(f: Any, args: Any) -> Any:
    switches = library_switches()
    try:
        for switch, _ in switches:
            switch(False)
        return f(*args)
    finally:
        for switch, was_on in switches:
            switch(was_on)


def observe(program: Program, request: dict[str, Any]) -> Reply:
    run = RealRun(program, request)
    name, *options = request["spelling"]
    with program.owning_errors():
        result = run_respelled(program, run.inputs, [globals()[name], *options])
    return run.reply(result)
