"""Describes the operator calls of a script or of OpInfo, as lines that cases/import/ reads."""

from __future__ import annotations

import contextlib
import functools
import os
import runpy
import sys
import warnings
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

_LOG_DESCRIPTOR = 3
_MOST_LISTED_VALUES = 128
_LITERALS = (type(None), bool, int, float, complex, str)
_CONSTANTS = (torch.dtype, torch.layout, torch.memory_format)
# These pass through the dispatcher but compute nothing.
BOOKKEEPING = ("prim.", "profiler.")


def _describe_values(tensor: torch.Tensor, with_floats: bool) -> str:
    """Indices, lengths and masks decide whether a call is valid."""
    is_real = type(tensor) is torch.Tensor and not tensor.is_meta
    if is_real and with_floats and tensor.dtype.is_floating_point:
        is_short = tensor.numel() <= _MOST_LISTED_VALUES
        return f", data={tensor.reshape(-1).tolist()}" if is_short else ""
    if not is_real or tensor.dtype not in (torch.int64, torch.int32, torch.bool):
        return ""
    if tensor.numel() <= _MOST_LISTED_VALUES:
        return f", data={tensor.reshape(-1).tolist()}"
    return f", first={tensor[(0,) * tensor.dim()].item()}"


def _describe_storage(tensor: torch.Tensor) -> str:
    """A subclass may wrap other tensors and have no storage to speak of."""
    is_plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and torch._C._has_storage(tensor)
    return f", storage={tensor.untyped_storage()._cdata}" if is_plain else ""


def _describe_tensor(tensor: torch.Tensor, with_floats: bool) -> str:
    if tensor.is_nested or tensor.layout != torch.strided:
        kind = "nested" if tensor.is_nested else str(tensor.layout)[len("torch.") :]
        return f"Opaque('{kind} tensor')"
    return (
        f"T({list(tensor.shape)}, {tensor.dtype}, {tensor.stride()}, {tensor.storage_offset()}, "
        f"conj={tensor.is_conj()}, neg={tensor.is_neg()}"
        f"{_describe_values(tensor, with_floats)}{_describe_storage(tensor)})"
    )


def _describe(value: Any, with_floats: bool) -> str:
    if isinstance(value, torch.Tensor):
        return _describe_tensor(value, with_floats)
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(_describe(item, with_floats) for item in value)}]"
    if isinstance(value, torch.device):
        return f"device('{value.type}')"
    if isinstance(value, torch.Generator):
        return "None"
    if isinstance(value, _LITERALS + _CONSTANTS):
        return repr(value)
    return f"Opaque({type(value).__name__!r})"


class Recorder(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self) -> None:
        super().__init__()
        os.set_inheritable(_LOG_DESCRIPTOR, False)
        self.log = os.fdopen(_LOG_DESCRIPTOR, "w", encoding="utf-8")
        # A data loader's workers would mix their lines with ours.
        os.register_at_fork(after_in_child=self.log.close)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        is_operator = isinstance(func, torch._ops.OpOverload)
        if is_operator and not self.log.closed and not str(func).startswith(BOOKKEEPING):
            # No rule says what the floats of a custom operator stand for.
            describe = functools.partial(_describe, with_floats=func.namespace != "aten")
            positional = "".join(f"{describe(value)}, " for value in args)
            keywords = ", ".join(f"{key!r}: {describe(value)}" for key, value in kwargs.items())
            # Before the call, which may change its arguments or end the process.
            self.log.write(f"Operator: {func}\ncnt: 1, (({positional}), {{{keywords}}})\n")
            self.log.flush()
        return func(*args, **kwargs)


def run_script(recorder: Recorder) -> None:
    sys.path.insert(0, os.path.dirname(os.path.realpath(sys.argv[0])))
    with recorder:
        runpy.run_path(sys.argv[0], run_name="__main__")


def _run_samples(recorder: Recorder, entry: Any) -> None:
    dtypes = entry.supported_dtypes("cpu")
    dtype = torch.float32 if torch.float32 in dtypes else max(dtypes, key=str, default=None)
    for sample in entry.sample_inputs("cpu", dtype) if dtype else ():
        with contextlib.suppress(Exception), recorder:
            entry(sample.input, *sample.args, **sample.kwargs)


def _run_opinfo(recorder: Recorder) -> None:
    warnings.simplefilter("ignore")
    try:
        from torch.testing._internal.common_methods_invocations import op_db
    except ImportError as error:
        sys.exit(f"cannot import OpInfo, which needs expecttest and numpy: {error}")
    torch.set_num_threads(1)
    for entry in op_db:
        torch.manual_seed(0)
        try:
            _run_samples(recorder, entry)
        except Exception as error:
            print(f"OpInfo cannot make the samples of {entry.name}: {error!r}", file=sys.stderr)


def main() -> None:
    """The arguments are a script and its own, or none for OpInfo."""
    del sys.argv[:2]
    if sys.argv:
        run_script(Recorder())
    else:
        sys.argv.append("opinfo")
        _run_opinfo(Recorder())
