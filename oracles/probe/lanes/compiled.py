"""Runs programs through torch.compile, as one graph."""

from __future__ import annotations

import contextlib
from typing import Any, Callable

import torch

from .. import bundle, compat, control, environment, flags
from ..compat import set_config
from ..compilation import Compilation, Observer
from ..program import Reply
from ..real import RealRun


def _is_traced(x: Any) -> bool:
    """PyTorch 2.1 traces plain tensors under a mode."""
    return type(x) is not torch.Tensor or torch._C._len_torch_dispatch_stack() > 0


control.define(
    "wrong_when_traced",
    CompositeImplicitAutograd=lambda x, n: x + n if _is_traced(x) else x.clone(),
)
_WRONG_LOWERING = control.define("wrong_lowering", **control.COPYING)


def configure() -> None:
    """No verdict may come from a cache of graphs or from a quiet fall back to eager."""
    for key, value in {
        "dynamo.capture_dynamic_output_shape_ops": True,
        "dynamo.capture_scalar_outputs": True,
        "dynamo.suppress_errors": False,
        "dynamo.fake_tensor_cache_enabled": False,
        "dynamo.automatic_dynamic_local_pgo": False,
        "functorch.enable_autograd_cache": False,
        "inductor.fx_graph_cache": False,
        "inductor.compile_threads": 1,
    }.items():
        with contextlib.suppress(AttributeError):
            set_config(key, value)


def run_compiled(
    f: Any, args: list[Any], backend: Any, dynamic: Any = (), reset: bool = True
) -> Any:
    if reset:
        torch._dynamo.reset()
    for index, dim in dynamic:
        torch._dynamo.maybe_mark_dynamic(args[index], dim)
    return torch.compile(f, backend=backend, fullgraph=True)(*args)


def prepare(backend: str) -> None:
    compat.import_modules(
        *compat.DYNAMIC, "torch._dynamo.backends.debugging", "torch._functorch.aot_autograd"
    )
    if backend == "inductor":
        compat.import_modules("torch._inductor.compile_fx", "torch._inductor.codegen.cpp")
        from torch._inductor.lowering import lowerings

        flags.prepare()
        lowerings[_WRONG_LOWERING] = lambda *args: lowerings[torch.ops.aten.add.Tensor](*args)


def warm(backend: str) -> None:
    """A failure shows again in each worker."""
    if backend == "inductor":
        compat.probe_instruction_set()
    with contextlib.suppress(Exception):
        # A view needs no kernel, so this starts no thread.
        torch.compile(lambda x: x.t(), backend=compat.find_backend(backend))(torch.empty(2, 3))
    torch._dynamo.reset()


class DynamoCompilation(Compilation):
    """Hands the graph to the real backend, and keeps what Dynamo would not show afterwards."""

    has_graph = False

    def hand_over(self, graph: Any, examples: list[Any]) -> Any:
        compiled = compat.find_backend(self.request["backend"])(graph, examples)
        watcher = self.runs[0].watcher
        return watcher.around(compiled) if watcher else lambda *args: compiled(*args)

    def _compile(self, graph: Any, examples: list[Any]) -> Callable[..., Any]:
        placeholders = [node for node in graph.graph.nodes if node.op == "placeholder"]
        self.fakes = {id(x): compat.fake_input(node) for node, x in zip(placeholders, examples)}
        cases = {id(x): case for case, run in enumerate(self.runs) for x in run.inputs}
        Compilation.owners = [cases.get(id(x), 0) for x in examples]
        self.shape_env = torch._guards.TracingContext.get().fake_mode.shape_env
        self.has_graph = True
        compiled: Callable[..., Any] = self.hand_over(graph, examples)
        environment.restore_fatal_signals()  # compiling imports more libraries
        return compiled

    def build(self, function: Any, args: list[Any], dynamic: list[tuple[int, int]]) -> None:
        with contextlib.suppress(bundle.Held):
            self.results = list(run_compiled(function, args, self._compile, dynamic))
        self.function = compat.without_guards(function)

    def reply(self, runs: list[RealRun], results: Any, **facts: Any) -> list[Reply]:
        facts.update({} if self.has_graph else {"uncompiled": True})
        return super().reply(runs, results, **facts)


_observer = Observer(DynamoCompilation)
observe, observe_apart, observe_together = _observer.observe, _observer.apart, _observer.together
