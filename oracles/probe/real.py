"""Runs a program on real tensors, and notes what became of its inputs."""

from __future__ import annotations

import contextlib
import ctypes
from typing import Any, Iterator

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten

from . import compat, devices
from .describe import Describer, describe_error
from .program import Program, Reply
from .tensors import build_real, default_values


class Watcher(TorchDispatchMode):
    """Notes the kernels that run, and the tensors that one operator receives."""

    def __init__(self, watched: str) -> None:
        super().__init__()
        self.watched = watched
        self.kernels: list[str] = []
        self.received: list[Any] = []

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not compat.is_view(func):
            self.kernels.append(str(func))
        if str(func) == self.watched:
            self.received += map(Describer(False).result, tensors_in((args, kwargs)))
        return func(*args, **(kwargs or {}))


class Decomposer(TorchDispatchMode):
    """Goes one level deep, so that a faulty decomposition shows under its own operator."""

    def __init__(self, table: dict[Any, Any]) -> None:
        super().__init__()
        self.table = table
        self.decomposed = 0

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in self.table:
            # A mode ignores lazy conjugation and negation, which a traced graph does not.
            for key in map(torch._C._dispatch_key_parse, ("Conjugate", "Negative")):
                torch._C._dispatch_tls_set_dispatch_key_excluded(key, False)
            result = self.table[func](*args, **(kwargs or {}))
            if result is not NotImplemented:
                self.decomposed += 1
                return result
        return func(*args, **(kwargs or {}))


def tensors_in(tree: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_flatten(tree)[0] if isinstance(leaf, torch.Tensor)]


class RealRun:
    def __init__(self, program: Program, request: dict[str, Any]) -> None:
        self.inputs = [build_real(spec, request["device"]) for spec in program.tensors]
        self.watcher = Watcher(request["watched"]) if "watched" in request else None
        has_backward = request["lane"] in ("eager", "aot", "inductor")
        self._leaves = [tensor for tensor in self.inputs if has_backward and tensor.requires_grad]
        self._describer = Describer(with_values=True)
        self._before = self._describer.result(self.inputs)

    def watching(self) -> Any:
        return self.watcher or contextlib.nullcontext()

    def describe(self, result: Any, **facts: Any) -> Reply:
        describe = self._describer.result
        facts.update(before=self._before, inputs=describe(self.inputs), returned=describe(result))
        if self.watcher:
            facts.update(kernels=self.watcher.kernels, received=["list", *self.watcher.received])
        return facts, self._describer.raw

    def reply(self, result: Any, **facts: Any) -> Reply:
        return reply_together([self], [result], **facts)[0]


def reply_together(runs: list[RealRun], results: list[Any], **facts: Any) -> list[Reply]:
    """The runs of one graph have one backward pass. Its failure is raised unless it names a run."""
    replies = [run.describe(result, **facts) for run, result in zip(runs, results)]
    if not any(run._leaves for run in runs):
        return replies
    try:
        gradients = iter(_differentiate(results, [leaf for run in runs for leaf in run._leaves]))
        for run, (reply, _) in zip(runs, replies):
            reply["gradients"] = run._describer.result([next(gradients) for _ in run._leaves])
    except Exception as error:
        if len(runs) > 1:
            raise
        replies[0][0]["backward"] = describe_error(compat.root_cause(error))
    return replies


def _differentiate(results: list[Any], leaves: list[torch.Tensor]) -> list[Any]:
    outputs = [output for output in tensors_in(results) if output.requires_grad]
    weights = [
        default_values(out.shape, out.dtype, 100).to(out.device, copy=True) for out in outputs
    ]
    found = torch.autograd.grad(outputs, leaves, weights, allow_unused=True) if outputs else ()
    # No gradient and a gradient of zeros say the same.
    return [
        torch.zeros_like(leaf) if gradient is None else gradient
        for leaf, gradient in zip(leaves, found or [None] * len(leaves))
    ]


@contextlib.contextmanager
def _other_luck() -> Iterator[None]:
    """Changes what random operators draw and what uninitialised memory holds."""
    devices.seed(1)
    torch._C._set_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch._C._set_deterministic_algorithms(False)


def _random_state() -> bytes:
    states = [generator.get_state() for generator in devices.generators()]
    return b"".join(ctypes.string_at(state.data_ptr(), len(state)) for state in states)


def run_eager(program: Program, request: dict[str, Any]) -> Reply:
    run = RealRun(program, request)
    with _other_luck() if "other_luck" in request else contextlib.nullcontext(), run.watching():
        state = _random_state()
        result = program.run(run.inputs)
        facts = {} if _random_state() == state else {"drew": True}
    return run.reply(result, **facts)


def run_decomposed(program: Program, request: dict[str, Any]) -> Reply:
    run = RealRun(program, request)
    with Decomposer(compat.decompositions(of_inductor="alternate" in request)) as decomposer:
        result = program.run(run.inputs)
    return run.reply(result, decomposed=decomposer.decomposed)
