"""Runs programs through torch.export, a save and load, and run_decompositions."""

from __future__ import annotations

import contextlib
import io
from typing import Any

import torch

from .. import compat, environment
from ..compilation import Compilation, Observer

STEPS = 3
kept: dict[str, Any] = {}


def export(f: Any, args: list[Any], dynamic: Any) -> Any:
    model = type("Model", (torch.nn.Module,), {"forward": lambda _, *inputs: f(*inputs)})()
    dims = tuple(
        {dim: torch.export.Dim.AUTO for index, dim in dynamic if index == i} or None
        for i in range(len(args))
    )
    shapes = (dims,) if dynamic else None
    return torch.export.export(model, tuple(args), dynamic_shapes=shapes, strict=False)


def process(program: Any, steps: int) -> Any:
    if steps > 1:
        file = io.BytesIO()
        torch.export.save(program, file)
        program = torch.export.load(io.BytesIO(file.getvalue()))
    return (program.run_decompositions() if steps > 2 else program).module()


def run_exported(f: Any, args: list[Any], dynamic: Any = (), reset: bool = True) -> Any:
    if reset:
        kept["module"] = process(export(f, args, dynamic), STEPS)
    return kept["module"](*args)


def prepare(_: None) -> None:
    compat.import_modules(*compat.DYNAMIC, "torch._export.serde.serialize")


def warm(_: None) -> None:
    with contextlib.suppress(Exception):
        # A view needs no kernel, so this starts no thread.
        process(export(lambda x: x.t(), [torch.empty(2, 3)], ()), STEPS)


class Export(Compilation):
    first_release = (2, 5)

    def finish(self, program: Any) -> Any:
        return process(program, self.request.get("steps", STEPS))

    def build(self, function: Any, args: list[Any], dynamic: list[tuple[int, int]]) -> None:
        compat.require_release(self.first_release)
        inputs = args[1:]
        program = export(lambda *x: function(None, *x), inputs, [(i - 1, d) for i, d in dynamic])
        names = program.graph_signature.user_inputs
        traced = {node.name: node.meta.get("val") for node in program.graph.nodes}
        self.fakes = {id(x): traced[name] for name, x in zip(names, inputs)}
        for fake in self.fakes.values():
            self.shape_env = fake.fake_mode.shape_env
        code = self.finish(program)
        environment.restore_fatal_signals()
        self.function = lambda _, *x: code(*x)
        self.results = list(code(*inputs))


_observer = Observer(Export)
observe, observe_apart, observe_together = _observer.observe, _observer.apart, _observer.together
