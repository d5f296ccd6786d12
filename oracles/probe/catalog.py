"""The schemas and tags of the operators that this build registers."""

from __future__ import annotations

from typing import Any

import torch

from . import compat, control
from .program import MissingError, find_operator

# Schemas hold these defaults as the integers of C++ enums.
_ENUM_DEFAULTS = {
    "MemoryFormatType": {0: "contiguous_format", 1: "preserve_format"},
    "ScalarTypeType": {3: "int32", 4: "int64", 6: "float32", 7: "float64"},
    "LayoutType": {0: "strided"},
}
_KERNEL_KEYS = ("CompositeImplicitAutograd",)


def _type_kinds(schema_type: Any) -> list[str]:
    """From the outside in, such as ["ListType", "OptionalType", "TensorType"]."""
    kind = schema_type.kind()
    if kind in ("OptionalType", "ListType"):
        return [kind, *_type_kinds(schema_type.getElementType())]
    return [kind]


def _describe_parameter(parameter: Any) -> dict[str, Any]:
    kinds = _type_kinds(parameter.real_type)
    described: dict[str, Any] = {"name": parameter.name, "type": kinds}
    if parameter.has_default_value():
        value = parameter.default_value
        name = _ENUM_DEFAULTS.get(kinds[-1], {}).get(value) if isinstance(value, int) else None
        described["default"] = f"torch.{name}" if name else repr(value)
    if parameter.N:
        described["length"] = parameter.N
    if parameter.kwarg_only:
        described["keyword_only"] = True
    if parameter.alias_info:
        described["aliases"] = "|".join(sorted(parameter.alias_info.before_set))
        described["written"] = parameter.alias_info.is_write
    return described


def _describe_operator(name: str, operator: Any) -> dict[str, Any]:
    schema = operator._schema
    registered = schema.name + ("." + schema.overload_name if schema.overload_name else "")
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    in_dispatcher = torch._C._dispatch_has_kernel(registered)
    return {
        "name": name,
        "schema": str(schema),
        "tags": [tag.name for tag in operator.tags],
        "kernels": [key for key in _KERNEL_KEYS if in_dispatcher and has_kernel(registered, key)],
        "lowered": compat.has_lowering(operator),
        "decomposed": compat.is_decomposed(operator),
        "parameters": [_describe_parameter(parameter) for parameter in schema.arguments],
        "returns": [_describe_parameter(result) for result in schema.returns],
    }


def _stem(name: str) -> str:
    """What the in-place, out=, _copy and _foreach_ forms of an operator have in common."""
    packet = name.rpartition(".")[0].replace("._foreach_", ".").rstrip("_")
    return packet[: -len("_copy")] if packet.endswith("_copy") else packet


def list_names() -> list[str]:
    return [
        (name if "." in name else name + ".default").replace("::", ".")
        for name in torch._C._dispatch_get_all_op_names()
        if not name.startswith(f"{control.NAMESPACE}::")
    ]


def describe(names: list[str] | None) -> list[dict[str, Any]]:
    """Describes those of `names` that exist and their other forms, or else every operator."""
    registered = list_names()
    if names is not None:
        stems = set(map(_stem, names))
        registered = list(dict.fromkeys(names + [n for n in registered if _stem(n) in stems]))
    described = []
    for name in registered:
        try:
            described.append(_describe_operator(name, find_operator(name)))
        except MissingError:
            continue
    return described
