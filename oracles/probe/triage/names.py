"""Lists the public functions of this build, and tells which of them may be behind an operator."""

from __future__ import annotations

import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

import torch

_NAMESPACES = {
    "torch": "",
    "torch.linalg": "linalg_",
    "torch.fft": "fft_",
    "torch.special": "special_",
    "torch.nn.functional": "",
    "torch.Tensor": "",
}
_NOISE = {"", "native", "legit", "functional", "forward", "backward", "data", "with", "no", "for"}
_NOISE |= {"impl", "interface", "ex", "slow", "mkldnn", "thnn", "cpu", "nd", "copy", "unsafe"}
_SYNONYMS = {"upsample": "interpolate", "sampler": "sample", "convolution": "conv"}
_SYNONYMS.update(col2im="fold", im2col="unfold", unique2="unique", logsigmoid="sigmoid")
_MOST_CANDIDATES = 10


class Function(NamedTuple):
    name: str
    call: Any
    overloads: tuple[Any, ...]  # of the operator that has its name
    words: frozenset[str]
    is_documented: bool


def words_of(name: str) -> frozenset[str]:
    words = re.sub(r"(\dd)$", r"_\1", name.strip("_")).split("_")
    return frozenset(_SYNONYMS.get(word, word) for word in words) - _NOISE or frozenset([name])


def _are_related(words: frozenset[str], others: frozenset[str]) -> bool:
    return any(
        not word[0].isdigit() and word not in ("linalg", "special") for word in words & others
    )


def _overloads(name: str) -> tuple[Any, ...]:
    packet = getattr(torch.ops.aten, name, None)
    if not isinstance(packet, torch._ops.OpOverloadPacket):
        return ()
    found = [getattr(packet, overload) for overload in packet.overloads()]
    return tuple(op for op in found if torch._C._dispatch_has_kernel(op.name()))


def _called_by_layers() -> set[str]:
    """Layers and optimizers pass a user's tensors straight to some undocumented functions."""
    home = Path(torch.__file__).parent
    files = [*home.glob("optim/*.py"), *home.glob("nn/utils/*.py"), *home.glob("nn/modules/*.py")]
    text = "".join(file.read_text("utf-8") for file in [*files, home / "nn/functional.py"])
    imported = " ".join(re.findall(r"from torch import (.*)", text))
    return {
        *re.findall(r"(?:= torch|torch(?=\.\w+\()|_VF)\.(\w+)", text),
        *re.findall(r"\w+", imported),
    }


@functools.lru_cache(maxsize=None)
def _functions() -> list[Function]:
    """Only functions on tensors, since each may be called with arguments that are guesses."""
    on_tensors = {id(f) for fs in torch.overrides.get_overridable_functions().values() for f in fs}
    inner, found = _called_by_layers(), []
    for space, prefix in _NAMESPACES.items():
        owner = functools.reduce(getattr, space.split(".")[1:], torch)
        for name in sorted(vars(owner) if space != "torch.Tensor" else dir(owner)):
            call = getattr(owner, name)
            is_listed = not name.startswith("_") or name.startswith("_foreach_")
            is_documented = is_listed and bool(call.__doc__)
            if not callable(call) or not (is_documented or (space == "torch" and name in inner)):
                continue
            overloads = _overloads(prefix + name)
            if overloads or id(call) in on_tensors:
                words = words_of(prefix + name)
                found.append(Function(f"{space}.{name}", call, overloads, words, is_documented))
    return found


@functools.lru_cache(maxsize=None)
def candidates(operator: Any) -> list[Function]:
    """The likeliest first."""
    name = operator.overloadpacket.__name__
    words = words_of(name)

    def distance(function: Function) -> tuple[bool, bool, float]:
        shared = len(words & function.words) / len(words | function.words)
        return not function.is_documented, operator not in function.overloads, -shared

    related = [
        function
        for function in _functions()
        if _are_related(words, function.words) and function.name.endswith("_") == name.endswith("_")
    ]
    ranked = sorted(related, key=distance)
    inner = [function for function in ranked if not function.is_documented]
    return [f for f in ranked if f.is_documented][:_MOST_CANDIDATES] + inner[:3]
