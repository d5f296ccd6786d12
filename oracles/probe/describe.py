"""Describes results and errors as JSON. oracles/observation.c reads them."""

from __future__ import annotations

import os
import traceback
from typing import Any

import torch

from .channel import clean_text

_PACKAGES = os.path.dirname(os.path.dirname(torch.__file__)) + os.sep
_PROBE = os.path.dirname(__file__)
# These only pass an error on; the caller is the one that found the fault.
_RELAYS = ("torch/__init__.py", "torch/_ops.py", "torch/utils/_stats.py")
_SCALAR_TYPES = (
    ("bool", (bool, torch.SymBool)),
    ("int", (int, torch.SymInt)),
    ("float", (float, torch.SymFloat)),
)


def _describe_tensor(tensor: torch.Tensor) -> list[Any]:
    layout = "nested" if tensor.is_nested else str(tensor.layout)[len("torch.") :]
    head = ["tensor", str(tensor.dtype)[len("torch.") :], tensor.device.type, layout]
    if layout == "nested":
        return [*head, []]
    if layout != "strided":
        return [*head, tensor.shape]
    storage_bytes = tensor.untyped_storage().nbytes()
    return [*head, tensor.shape, tensor.stride(), tensor.storage_offset(), storage_bytes]


def describe_result(result: Any) -> list[Any]:
    if isinstance(result, torch.Tensor):
        return _describe_tensor(result)
    if isinstance(result, (tuple, list)):
        return ["tuple" if isinstance(result, tuple) else "list", *map(describe_result, result)]
    for name, types in _SCALAR_TYPES:
        if isinstance(result, types):
            return [name]
    return ["None" if result is None else type(result).__name__]


def source_line(filename: str, line: int | None) -> str:
    short = filename[len(_PACKAGES) :] if filename.startswith(_PACKAGES) else filename
    return f"{short}:{line}"


def describe_error(error: BaseException) -> dict[str, Any]:
    described = {"raised": type(error).__name__, "message": clean_text(str(error))}
    for frame, line in traceback.walk_tb(error.__traceback__):
        filename = frame.f_code.co_filename
        if not filename.startswith(_PROBE) and not filename.endswith(_RELAYS):
            described["source"] = clean_text(source_line(filename, line))
    return described
