"""Builds the input tensors of a case, real or fake."""

from __future__ import annotations

import functools
import math
from typing import Any, Callable, Container

import torch
from torch._subclasses.fake_tensor import FakeTensor

from . import devices
from .program import decode, find_constant

_PERIOD = 251


@functools.lru_cache(maxsize=None)
def _two_periods(dtype: torch.dtype) -> torch.Tensor:
    """A frozen formula for test values, before the shift by the seed."""
    k = (torch.arange(2 * _PERIOD) % _PERIOD) ** 3 % _PERIOD
    real = (2 * k - _PERIOD) / 64
    if dtype.is_complex:
        values = torch.complex(real, (2 * (250 - 3 * k % _PERIOD) - _PERIOD) / 64)
    elif dtype.is_floating_point:
        values = real if torch.finfo(dtype).min < 0 else real.abs()
    elif dtype == torch.bool:
        values = k % 2
    else:
        values = k % 19 - (9 if dtype.is_signed else 0)
    return values.to(dtype)


def default_values(size: Any, dtype: torch.dtype, seed: int) -> torch.Tensor:
    count = math.prod(size)
    start = (17 * seed + 7) % _PERIOD
    values = _two_periods(dtype)
    if count > _PERIOD:
        values = values.repeat(count // (2 * _PERIOD) + 2)
    return values[start : start + count].view(size)


def file_values(path: str, size: Any, dtype: torch.dtype) -> torch.Tensor:
    """The file holds float64 numbers, which repeat as often as needed."""
    count = math.prod(size)
    with open(path, "rb") as file:
        values = torch.frombuffer(bytearray(file.read(8 * count)), dtype=torch.float64)
    return values.repeat(count // len(values) + 1)[:count].view(size).to(dtype, copy=True)


def widen(x: Any) -> Any:
    """Floats in 64 bits, and other tensors as they are."""
    return x.cdouble() if x.is_complex() else x.double() if x.is_floating_point() else x


def _logical_values(spec: dict[str, Any], dtype: torch.dtype) -> torch.Tensor:
    if "fill" in spec:
        return torch.tensor(decode(spec["fill"], {}), dtype=dtype).expand(spec["size"])
    if "data" in spec:
        return torch.tensor(decode(spec["data"], {}), dtype=dtype).view(spec["size"])
    if "file" in spec:
        return file_values(spec["file"], spec["size"], dtype)
    return default_values(spec["size"], dtype, spec["seed"])


def with_lazy_bits(tensor: torch.Tensor, bits: Container[str]) -> torch.Tensor:
    if "conj" in bits:
        torch._C._set_conj(tensor, True)
    if "neg" in bits:
        torch._C._set_neg(tensor, True)
    return tensor


def _lay_out(storage: torch.Tensor, spec: dict[str, Any]) -> torch.Tensor:
    # Not as_strided: an input that is a view of something behaves differently under autograd.
    return storage.set_(storage.untyped_storage(), spec["offset"], spec["size"], spec["stride"])


def device_of(spec: dict[str, Any], device: str) -> torch.device:
    if "stays_on_cpu" in spec or device == "cpu":
        return torch.device("cpu")
    # Without an index, a fake tensor asks the driver for the current device.
    return torch.device(device if ":" in device else f"{device}:0")


def view_of(base: Any, size: Any, stride: Any, offset: int, detached: bool = False) -> Any:
    """A detached view shares only the storage, and neither autograd's history nor lazy bits."""
    view = base.as_strided(size, stride, offset)
    if detached:
        view = view.detach()
        torch._C._set_conj(view, False)
        torch._C._set_neg(view, False)
    return view


def build_inputs(
    specs: list[dict[str, Any]],
    build: Callable[[dict[str, Any]], torch.Tensor],
    symbols: dict[str, Any] | None = None,
) -> list[torch.Tensor]:
    """`build` makes those that have a storage of their own."""
    inputs: list[torch.Tensor] = []
    for spec in specs:
        if "base" not in spec:
            inputs.append(build(spec))
            continue
        size = _symbolic_sizes(spec, symbols) if symbols else spec["size"]
        stride = symbolic_strides(spec, symbols) if symbols else spec["stride"]
        base = decode(spec["base"], {"input": inputs})
        view = view_of(base, size, stride, spec["offset"], "detached" in spec)
        inputs.append(with_lazy_bits(view, spec).requires_grad_("grad" in spec))
    return inputs


def build_real(spec: dict[str, Any], device: str) -> torch.Tensor:
    dtype = find_constant(spec["dtype"])
    place = device_of(spec, device)
    if place.type != "cpu" and devices.is_opaque():
        values = build_real(spec, "cpu").detach().resolve_conj().resolve_neg().contiguous()
        return values.to(place).requires_grad_("grad" in spec)
    storage = torch.zeros(spec["storage"], dtype=dtype, device=place)
    tensor = with_lazy_bits(_lay_out(storage, spec), spec)
    if 0 not in spec["size"]:
        target, values = tensor, _logical_values(spec, dtype)
        if 0 in spec["stride"]:
            first = tuple(slice(None if stride else 1) for stride in spec["stride"])
            target, values = target[first], values[first]
        target.copy_(values)
    return tensor.requires_grad_() if "grad" in spec else tensor


def build_fake(spec: dict[str, Any], device: str, mode: Any) -> torch.Tensor:
    storage = torch.empty(spec["storage"], dtype=find_constant(spec["dtype"]), device="meta")
    meta = with_lazy_bits(_lay_out(storage, spec), spec)
    return FakeTensor(mode, meta.requires_grad_("grad" in spec), device_of(spec, device))


def _symbolic_sizes(spec: dict[str, Any], symbols: dict[str, Any]) -> list[Any]:
    names = spec.get("symbols") or [None] * len(spec["size"])
    return [symbols[name] if name else size for name, size in zip(names, spec["size"])]


def symbolic_strides(spec: dict[str, Any], symbols: dict[str, Any]) -> list[Any]:
    """Follows the recipe of cases/model/resize.h, by which the harness lays out other sizes."""
    size, stride = _symbolic_sizes(spec, symbols), list(spec["stride"])
    for dim, inner, factor, padding, remainder in spec.get("recipe", ()):
        stride[dim] = stride[inner] * (size[inner] * factor + padding) + remainder
    return stride


def build_symbolic(spec: dict[str, Any], device: str, symbols: dict[str, Any]) -> torch.Tensor:
    """Needs an active FakeTensorMode."""
    size, stride = _symbolic_sizes(spec, symbols), symbolic_strides(spec, symbols)
    placement = {"dtype": find_constant(spec["dtype"]), "device": device_of(spec, device)}
    if spec["offset"]:
        span = 1 + spec["offset"] + sum((n - 1) * step for n, step in zip(size, stride))
        storage = torch.empty(spec["storage"] if 0 in spec["size"] else span, **placement)
        tensor = storage.as_strided(size, stride, spec["offset"]).detach()
    elif "has_default_strides" in spec:
        tensor = torch.empty(size, **placement)
    else:
        tensor = torch.empty_strided(size, stride, **placement)
    return with_lazy_bits(tensor, spec).requires_grad_("grad" in spec)
