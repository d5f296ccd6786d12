"""Makes the one call of a case through another form of its operator."""

from __future__ import annotations

from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .program import NotApplicable, find_operator
from .real import tensors_in


class Substitute(TorchFunctionMode):
    """Gives `replacement` the arguments of a call, apart from its out= tensors, and then those."""

    def __init__(self, replacement: Any) -> None:
        super().__init__()
        self.replacement = replacement

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not isinstance(func, torch._ops.OpOverload):
            return func(*args, **(kwargs or {}))
        parameters = func._schema.arguments
        given = {**{p.name: arg for p, arg in zip(parameters, args)}, **(kwargs or {})}
        values = [given.get(p.name, p.default_value) for p in parameters if not is_out(p)]
        return self.replacement(values, [given[p.name] for p in parameters if is_out(p)])


def is_out(parameter: Any) -> bool:
    return bool(parameter.kwarg_only and parameter.alias_info and parameter.alias_info.is_write)


def call_with(op: str, values: list[Any]) -> Any:
    pairs = list(zip(find_operator(op)._schema.arguments, values))
    named = {p.name: value for p, value in pairs if p.kwarg_only}
    return find_operator(op)(*[value for p, value in pairs if not p.kwarg_only], **named)


def as_sibling(f: Any, args: Any, op: str) -> Any:
    with Substitute(lambda values, _: call_with(op, values)):
        return f(*args)


def as_in_place(f: Any, args: Any, op: str) -> Any:
    with Substitute(lambda values, _: call_with(op, [values[0].clone(), *values[1:]])):
        return f(*args)


def as_out(f: Any, args: Any, op: str) -> Any:
    outs = [torch.ones_like(y).contiguous() for y in tensors_in(f(*[x.clone() for x in args]))]
    with Substitute(lambda values, _: call_with(op, values + outs)):
        return f(*args)


def as_functional(f: Any, args: Any, op: str) -> Any:
    def compute_and_copy(values: list[Any], outs: list[Any]) -> Any:
        targets, results = outs or values[:1], tensors_in(call_with(op, values))
        for target, result in zip(targets, results):
            if outs and target.dtype != result.dtype:
                raise NotApplicable("the dtype of out= may decide how the result is computed")
            (target if target.shape == result.shape else target.resize_(result.shape)).copy_(result)
        return tuple(targets) if len(targets) > 1 else targets[0]

    with Substitute(compute_and_copy):
        return f(*args)


def as_foreach(f: Any, args: Any, op: str) -> Any:
    def in_lists(values: list[Any], _: Any) -> Any:
        if any(type(x) is not torch.Tensor and "Tensor" in kind for x, kind in zip(values, kinds)):
            raise NotApplicable("a list of tensors takes no number")
        return call_with(op, [[x] if isinstance(x, torch.Tensor) else x for x in values])[0]

    kinds = [str(parameter.type) for parameter in find_operator(op)._schema.arguments]
    with Substitute(in_lists):
        return f(*args)


def as_loop(f: Any, args: Any, op: str) -> Any:
    def one_by_one(values: list[Any], _: Any) -> Any:
        places = range(len(values[0]))
        results = [call_with(op, [x[i] if type(x) is list else x for x in values]) for i in places]
        return None if find_operator(op)._schema.is_mutable else results

    with Substitute(one_by_one):
        return f(*args)


def with_scalars_as_tensors(f: Any, args: Any, op: str) -> Any:
    def convert(parameter: Any, value: Any) -> Any:
        if value is None or isinstance(value, torch.Tensor) or "Tensor" not in str(parameter.type):
            return value
        dtype = torch.result_type(next((x for x in args if x.dtype != torch.bool), args[0]), value)
        tensor = torch.tensor(value, dtype=torch.complex128 if dtype.is_complex else torch.float64)
        if tensor.to(dtype).item() != value:
            raise NotApplicable("the dtype does not hold the scalar")
        return tensor.to(args[0].device, dtype)

    parameters = find_operator(op)._schema.arguments
    with Substitute(lambda values, _: call_with(op, list(map(convert, parameters, values)))):
        return f(*args)
