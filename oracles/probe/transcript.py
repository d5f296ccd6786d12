"""Spells calls that really ran as the text of one case, with a name for each tensor."""

from __future__ import annotations

import itertools
import json
import numbers
from typing import Any, Callable, Iterable, NamedTuple, Sequence, Union

import torch
from torch.fx.graph import dtype_abbrs
from torch.utils.weak import WeakIdKeyDictionary

_MOST_LISTED_VALUES = 128
_LITERALS = (type(None), bool, torch.dtype, torch.layout, torch.memory_format)
# NumPy's numbers and the members of an IntEnum print as no case has them.
_NUMBERS: dict[Any, Any] = {numbers.Integral: int, numbers.Real: float, numbers.Complex: complex}


class UnspellableError(Exception):
    """A case has no way to say this."""


class Operand(NamedTuple):
    number: int  # of the tensor, until a call writes it
    literal: str  # for a case in which no call makes it


Word = Union[str, Operand]


class Call(NamedTuple):
    words: list[Word]
    results: dict[int, str]  # from the number of each tensor to its index, such as "" or "[1]"

    def reads(self) -> set[int]:
        return {word.number for word in self.words if isinstance(word, Operand)}


def spell_layout(tensor: torch.Tensor) -> str:
    if tensor.is_nested or tensor.layout != torch.strided or tensor.dtype not in dtype_abbrs:
        raise UnspellableError(f"a tensor of {tensor.dtype} and {tensor.layout}")
    return f"{dtype_abbrs[tensor.dtype]}{list(tensor.shape)}{list(tensor.stride())}"


def _spell_tensor(tensor: torch.Tensor, _: int) -> str:
    text = spell_layout(tensor)
    # Indices decide whether a call is valid, and a lone number is mostly a constant.
    keeps_values = tensor.dim() == 0 or tensor.dtype in (torch.int64, torch.int32)
    if not keeps_values or type(tensor) is not torch.Tensor or tensor.is_meta or not tensor.numel():
        return text
    if 1 < tensor.numel() <= _MOST_LISTED_VALUES:
        return f"{text}{{data={tensor.reshape(-1).tolist()}}}"
    return f"{text}{{fill={tensor[(0,) * tensor.dim()].item()}}}"


class Transcript:
    """Tells tensors apart without keeping them alive."""

    def __init__(self, spell_tensor: Callable[[Any, int], str] = _spell_tensor) -> None:
        self.spell_tensor = spell_tensor
        self.numbers = WeakIdKeyDictionary()
        self.counter = itertools.count()

    def spell(self, value: Any) -> list[Word]:
        if isinstance(value, torch.Tensor):
            number = self.numbers.setdefault(value, next(self.counter))
            return [Operand(number, self.spell_tensor(value, number))]
        if isinstance(value, (list, tuple)):
            return ["[", *_join(map(self.spell, value)), "]"]
        if isinstance(value, torch.device):
            return ["'cpu'"]
        if isinstance(value, str):
            return [json.dumps(value, ensure_ascii=False)]
        if isinstance(value, _LITERALS):
            return [repr(value)]
        for kind, plain in _NUMBERS.items():
            if isinstance(value, kind):
                return [repr(plain(value))]
        raise UnspellableError(f"a {type(value).__name__}")

    def begin(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Call:
        """Comes before the call runs, since that may change its arguments."""
        keywords = [[f"{key}=", *self.spell(value)] for key, value in kwargs.items()]
        return Call([f"{func}(", *_join([*map(self.spell, args), *keywords]), ")"], {})

    def end(self, call: Call, result: Any, index: str = "") -> None:
        if isinstance(result, torch.Tensor):
            self.numbers[result] = next(self.counter)
            call.results[self.numbers[result]] = index
        for place, item in enumerate(result if isinstance(result, (list, tuple)) else ()):
            self.end(call, item, f"{index}[{place}]")

    def skips(self, func: Any, args: Any, result: Any) -> bool:
        """Factories and autograd detach tensors, which then stand for the same value."""
        if func is not torch.ops.aten.detach.default:
            return False
        self.numbers[result] = self.numbers.setdefault(args[0], next(self.counter))
        return True


def _join(items: Iterable[Sequence[Word]]) -> list[Word]:
    return [word for item in items for word in (", ", *item)][1:]


def spell_call(call: Call) -> str:
    """Only a tensor that is passed twice needs a name."""
    if len(call.reads()) < sum(isinstance(word, Operand) for word in call.words):
        return spell_case([call])
    return "".join(word if isinstance(word, str) else word.literal for word in call.words)


def spell_case(calls: Iterable[Call], returned: Sequence[list[Word]] = ()) -> str:
    """Without `returned`, the case returns what its last call does."""
    statements: list[str] = []
    names: dict[int, str] = {}

    def spell(word: Word) -> str:
        if isinstance(word, str):
            return word
        if word.number not in names:
            names[word.number] = f"x{len(statements)}"
            statements.append(f"{names[word.number]} = {word.literal}")
        return names[word.number]

    for call in calls:
        text = "".join(map(spell, call.words))
        name = f"v{len(statements)}"
        statements.append(f"{name} = {text}" if call.results else text)
        names.update({number: name + index for number, index in call.results.items()})
    if returned:
        statements.append("return " + "".join(map(spell, _join(returned))))
    return "; ".join(statements)
