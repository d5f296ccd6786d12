"""Cuts one run of a model into overlapping programs, whose inputs hold the values of that run."""

from __future__ import annotations

from typing import Any, Callable, Iterator

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from . import record
from .real import differentiate, tensors_in
from .transcript import Call, Operand, Transcript, UnspellableError, spell_case

# A window has twice as many calls, so any run of this many lies inside one.
_STEP = 8


class Recorder(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, spell_tensor: Callable[[Any], str]) -> None:
        super().__init__()
        self.spell_tensor = spell_tensor
        self.transcript = Transcript(self._spell)
        self.calls: list[Call] = []
        self.makers: dict[int, int] = {}  # from the number of a tensor to the index of its call
        self.literals: dict[int, str] = {}
        self.used: set[int] = set()  # by something outside every window

    def _spell(self, tensor: Any, number: int) -> str:
        """Only what is an input of some window needs its values."""
        is_input = self.makers.get(number, -1) < len(self.calls) // _STEP * _STEP
        if is_input and number not in self.literals:
            self.literals[number] = self.spell_tensor(tensor)
        return self.literals.get(number, "")

    def _note_use(self, tree: Any) -> None:
        self.used.update(self.transcript.numbers.get(tensor, -1) for tensor in tensors_in(tree))

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if not isinstance(func, torch._ops.OpOverload) or str(func).startswith(record.BOOKKEEPING):
            return func(*args, **kwargs)
        try:
            call = self.transcript.begin(func, args, kwargs)
        except UnspellableError:
            call = None
        state = torch.get_rng_state()
        result = func(*args, **kwargs)
        if self.transcript.skips(func, args, result):
            return result
        # No lane repeats random or uninitialised values, so those become inputs.
        is_steady = torch.equal(state, torch.get_rng_state()) and "empty" not in str(func)
        if call and is_steady and tensors_in(result if result is not None else args):
            self.transcript.end(call, result)
            self.makers.update(dict.fromkeys(call.results, len(self.calls)))
            self.calls.append(call)
        else:
            self._note_use((args, kwargs))
            self.transcript.end(Call([], {}), result)
        return result

    def capture(self, run: Callable[[], Any], backward: bool) -> Iterator[str]:
        with self:
            outputs = run()
            self._note_use(outputs if tensors_in(outputs) else getattr(outputs, "__dict__", ()))
            leaves = _find_leaves(outputs) if backward else []
            self._note_use(differentiate(outputs, leaves) if leaves else ())
        last_read = {number: i for i, call in enumerate(self.calls) for number in call.reads()}
        for start in range(0, max(len(self.calls) - _STEP, 1), _STEP):
            end = start + 2 * _STEP
            made = [number for call in self.calls[start:end] for number in call.results]
            live = [n for n in made if n in self.used or last_read.get(n, 0) >= end]
            if made:
                yield spell_case(self.calls[start:end], [[Operand(n, "")] for n in live])


def _find_leaves(outputs: Any) -> list[Any]:
    nodes, seen = [tensor.grad_fn for tensor in tensors_in(outputs)], {}
    while nodes:
        node = nodes.pop()
        if node is not None and node not in seen:
            seen[node] = getattr(node, "variable", None)
            nodes += [following for following, _ in node.next_functions]
    return [leaf for leaf in seen.values() if leaf is not None]
