"""Runs a program on real tensors, and notes what became of its inputs."""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten

from .compat import is_view, root_cause
from .describe import Describer, describe_error
from .program import Program, Reply
from .tensors import build_inputs, build_real, default_values


class Watcher(TorchDispatchMode):
    """Notes the kernels that run, and the tensors that one operator receives."""

    def __init__(self, watched: str, describe: Callable[[Any], Any]) -> None:
        super().__init__()
        self.watched, self.describe = watched, describe
        self.kernels: list[str] = []
        self.received: list[Any] = []

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not is_view(func):
            self.kernels.append(str(func))
        if str(func) == self.watched:
            self.received += map(self.describe, tensors_in((args, kwargs)))
        return func(*args, **(kwargs or {}))

    def around(self, function: Any) -> Callable[..., Any]:
        def watched(*args: Any) -> Any:
            with self:
                return function(*args)

        return watched


def tensors_in(tree: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_flatten(tree)[0] if isinstance(leaf, torch.Tensor)]


class RealRun:
    def __init__(self, program: Program, request: dict[str, Any]) -> None:
        self.inputs = build_inputs(program.tensors, lambda x: build_real(x, request["device"]))
        watched, has_backward = request.get("watched"), "differentiates" in request
        self.watcher = None if watched is None else Watcher(watched, Describer(False).result)
        self._leaves = [tensor for tensor in self.inputs if has_backward and tensor.requires_grad]
        self.around_backward: Any = None
        self._describer = Describer(with_values=True)
        self._before = self._describer.result(self.inputs)

    def differentiate(self, result: Any) -> list[Any]:
        return differentiate(result, self._leaves) if self._leaves else []

    def look_at(self, result: Any) -> list[Any]:
        """What a result holds now, as a fact for this run's reply."""
        return self._describer.result(result)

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
        leaves = [leaf for run in runs for leaf in run._leaves]
        gradients = iter(differentiate(results, leaves, runs[0].around_backward))
        has_history = any(x.requires_grad for x in tensors_in(results))
        for run, (reply, _) in zip(runs, replies):
            reply["has_history"] = has_history
            reply["gradients"] = run._describer.result([next(gradients) for _ in run._leaves])
    except Exception as error:
        if len(runs) > 1:
            raise
        replies[0][0]["backward"] = describe_error(root_cause(error))
    return replies


def differentiate(results: Any, leaves: list[torch.Tensor], around: Any = None) -> list[Any]:
    outputs = [output for output in tensors_in(results) if output.requires_grad]
    weights = [
        default_values(out.shape, out.dtype, 100).to(out.device, copy=True) for out in outputs
    ]
    grad = around(torch.autograd.grad) if around else torch.autograd.grad
    found = grad(outputs, leaves, weights, allow_unused=True) if outputs else ()
    # No gradient and a gradient of zeros say the same.
    return [
        torch.zeros_like(leaf) if gradient is None else gradient
        for leaf, gradient in zip(leaves, found or [None] * len(leaves))
    ]
