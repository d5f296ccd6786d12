"""Spells real tensors in the notation of cases, with the values that they hold."""

from __future__ import annotations

import contextlib
import ctypes
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Iterator

from ._program import probe
from ._results import ConformanceError

_MOST_LISTED = 256
# A file holds only float64.
_MOST_LISTED_OTHERS = 4096


def clear_folder(folder: Path, failures: str) -> None:
    """Keeps only the files that a failure names."""
    kept = [path for path in folder.iterdir() if str(path) in failures]
    for path in set(folder.iterdir()).difference(kept):
        path.unlink()
    if not kept:
        shutil.rmtree(folder)


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    folder, message = Path(tempfile.mkdtemp(prefix="opconform-")), ""
    try:
        yield folder
    except ConformanceError as error:
        message = str(error)
        raise
    finally:
        clear_folder(folder, message)


def _spell_values(tensor: Any, folder: Path) -> str | None:
    import torch

    values = tensor.detach().resolve_conj().resolve_neg().cpu().reshape(-1)
    is_huge = values.dtype == torch.int64 and bool((values.double().abs() >= 2**53).any())
    if len(values) <= (_MOST_LISTED_OTHERS if values.is_complex() or is_huge else _MOST_LISTED):
        return f"data={values.tolist()}"
    if values.is_complex():
        return None
    wide = values.to(torch.float64).contiguous()
    with tempfile.NamedTemporaryFile(suffix=".f64", dir=folder, delete=False) as file:
        file.write(ctypes.string_at(wide.data_ptr(), 8 * len(wide)))
    return f"file={json.dumps(file.name, ensure_ascii=False)}"


def spell_tensor(tensor: Any, folder: Path, *, grad: bool, device: str) -> str:
    """`device` is where the case runs."""
    import torch

    transcript = probe("transcript")
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter):
        raise transcript.UnspellableError(f"a {type(tensor).__name__}")
    if tensor.is_meta:
        raise transcript.UnspellableError("a meta tensor")
    head = transcript.spell_layout(tensor)
    attributes = [
        f"offset={tensor.storage_offset() % 64}",
        tensor.numel() and _spell_values(tensor, folder),
        grad and tensor.requires_grad and "grad",
        tensor.is_conj() and "conj",
        tensor.is_neg() and "neg",
        tensor.device.type != device and "device=cpu",
    ]
    return f"{head}{{{','.join(str(text) for text in attributes if text)}}}"


def device_of(arguments: Any) -> str:
    kinds = {tensor.device.type for tensor in probe("real").tensors_in(arguments)} - {"cpu"}
    return str(min(kinds, default="cpu"))


def spell_call(operator: Any, args: Any, kwargs: dict[str, Any], folder: Path) -> str:
    """An input of a case is a leaf, which autograd lets no operator write."""
    transcript, device = probe("transcript"), device_of((args, kwargs))
    grad = not operator._schema.is_mutable
    spelled = transcript.Transcript(lambda x, _: spell_tensor(x, folder, grad=grad, device=device))
    return str(transcript.spell_call(spelled.begin(operator, args, kwargs)))
