"""Describes results and errors as JSON. oracles/protocol/observation.c reads them."""

from __future__ import annotations

import os
import traceback
from typing import Any, Callable

import torch

from . import devices
from .channel import clean_text
from .compat import is_machinery

_PACKAGES = os.path.dirname(os.path.dirname(torch.__file__)) + os.sep
_SCALAR_TYPES = (
    ("bool", (bool, torch.SymBool)),
    ("int", (int, torch.SymInt)),
    ("float", (float, torch.SymFloat)),
    ("complex", (complex,)),
)
_MOST_RAW_BYTES = 64 << 20


class Describer:
    """Describes the tensors of one reply, numbering their storages and gathering their bytes."""

    def __init__(self, with_values: bool, encode_size: Callable[[Any], Any] | None = None) -> None:
        self.with_values = with_values
        self.encode_size = encode_size
        self.raw = bytearray()
        self._numbers: dict[int, int] = {}
        self._starts: dict[bytes, int] = {}
        self._storages: list[Any] = []  # held, so that no address is used twice

    def result(self, result: Any) -> list[Any]:
        if isinstance(result, torch.Tensor):
            return self._tensor(result)
        if isinstance(result, (tuple, list)):
            return ["tuple" if isinstance(result, tuple) else "list", *map(self.result, result)]
        for name, types in _SCALAR_TYPES:
            if isinstance(result, types):
                return [name, repr(result)] if self.with_values else [name]
        return ["None" if result is None else type(result).__name__]

    def _sizes(self, sizes: Any) -> Any:
        return [self.encode_size(size) for size in sizes] if self.encode_size else sizes

    def _tensor(self, tensor: torch.Tensor) -> list[Any]:
        layout = "nested" if tensor.is_nested else str(tensor.layout)[len("torch.") :]
        head = ["tensor", str(tensor.dtype)[len("torch.") :], tensor.device.type, layout]
        if layout != "strided":
            return [*head, [] if layout == "nested" else self._sizes(tensor.shape)]
        if self.with_values and devices.is_opaque() and tensor.device.type not in ("cpu", "meta"):
            return [*head, *self._tensor(tensor.detach().cpu())[len(head) :]]
        storage = tensor.untyped_storage()
        self._storages.append(storage)
        return [
            *head,
            self._sizes(tensor.shape),
            self._sizes(tensor.stride()),
            *self._sizes((tensor.storage_offset(), storage.nbytes())),
            # By its first tensor, so the numbers of inputs stay theirs even if some share one.
            self._numbers.setdefault(storage._cdata, len(self._storages) - 1),
            self._append_bytes(tensor, storage) if self.with_values else None,
            tensor.is_conj(),
            tensor.is_neg(),
        ]

    def _append_bytes(self, tensor: torch.Tensor, storage: Any) -> int | None:
        """Returns where the storage starts in the raw bytes, which hold equal contents once."""
        if storage.nbytes() > _MOST_RAW_BYTES or tensor._is_zerotensor() or tensor.is_meta:
            return None
        content = devices.read(storage) if storage.nbytes() else b""
        if content not in self._starts and len(self.raw) + len(content) <= _MOST_RAW_BYTES:
            self._starts[content] = len(self.raw)
            self.raw += content
        return self._starts.get(content)


def source_line(filename: str, line: int | None) -> str:
    short = filename[len(_PACKAGES) :] if filename.startswith(_PACKAGES) else filename
    return clean_text(f"{short}:{line}")


def describe_error(error: BaseException) -> dict[str, Any]:
    described = {"raised": type(error).__name__, "message": clean_text(str(error))}
    for frame, line in traceback.walk_tb(error.__traceback__):
        filename = frame.f_code.co_filename
        if not is_machinery(filename):
            described["source"] = source_line(filename, line)
    return described


def describe_failure(error: BaseException, call: int | None) -> dict[str, Any]:
    """A name that the probe itself misses in some release is the failure of no call."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    is_own = isinstance(error, (AttributeError, KeyError, NameError, ImportError)) and any(
        last.startswith(os.path.dirname(__file__) + os.sep) for last in files[-1:]
    )
    return {**describe_error(error), "call": None if is_own else call}
