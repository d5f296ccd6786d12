"""Runs a program on fake tensors, with static, dynamic or unbacked sizes."""

from __future__ import annotations

import contextlib
import functools
import json
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher

from . import compat
from .describe import Describer, describe_failure
from .program import Program, Reply
from .real import RealRun, tensors_in
from .shapes import ShapeReporter
from .tensors import build_fake, build_symbolic

# A mode costs as much to make as a small case to run. One that saw an error is not used again.
_clean_modes: list[Any] = []


def _dispatcher(request: dict[str, Any]) -> Any:
    return enable_python_dispatcher() if "alternate" in request else contextlib.nullcontext()


def run_fake(program: Program, request: dict[str, Any]) -> Reply:
    mode = _clean_modes.pop() if _clean_modes else compat.new_fake_mode()
    inputs = [build_fake(spec, request["device"], mode) for spec in program.tensors]
    with mode, _dispatcher(request):
        result = program.run(inputs)
    _clean_modes.append(mode)
    describe = Describer(with_values=False).result
    return {"inputs": describe(inputs), "returned": describe(result)}, b""


class _Tracing:
    def __init__(self, program: Program, request: dict[str, Any]) -> None:
        self.env = compat.new_shape_env()
        self.mode = compat.new_fake_mode(self.env)
        self.reporter = ShapeReporter(self.env)
        sizes = {name for spec in program.tensors for name in spec.get("symbols", ())}
        self.symbols = {}
        for name, value in program.symbols.items():
            if request["lane"] == "unbacked" and name.startswith("u"):
                self.symbols[name] = compat.new_unbacked_symbol(self.env, is_size=name in sizes)
            else:
                self.symbols[name] = compat.new_symbol(self.env, name, value, is_size=name in sizes)
            self.reporter.name(self.symbols[name], name)
        with self.mode, self.env.suppress_guards():
            self.inputs = [
                build_symbolic(spec, request["device"], self.symbols) for spec in program.tensors
            ]

    def watch_sizes(self) -> list[Any]:
        """Fills with the size of every tensor made from now on, inside decompositions too."""
        sizes: list[Any] = []
        dispatch = self.mode.dispatch

        def watching(*args: Any, **kwargs: Any) -> Any:
            result = dispatch(*args, **kwargs)
            sizes.extend(size for x in tensors_in(result) if not x.is_nested for size in x.shape)
            return result

        self.mode.dispatch = watching
        return sizes


def run_symbolic(program: Program, request: dict[str, Any]) -> Reply:
    if "replay" in request:
        return _replay(request)
    tracing = _Tracing(program, request)
    sizes = tracing.watch_sizes() if "watched" in request else []
    try:
        with tracing.mode, _dispatcher(request):
            result = program.run(tracing.inputs, tracing.symbols)
    except Exception as error:
        reply = {**describe_failure(error, program.running_call), **tracing.reporter.facts()}
        if tracing.env.question is not None:
            reply["question"] = tracing.reporter.expression(tracing.env.question)
        return reply, b""
    # Before the outputs, since asking a tensor about itself may add a guard.
    facts = tracing.reporter.facts()
    if sizes:
        facts["derived_sizes"] = [tracing.reporter.size(size) for size in sizes]
    return {"traced": Describer(False, tracing.reporter.size).result(result), **facts}, b""


@functools.lru_cache(maxsize=1)
def _trace_graph(request_text: str) -> Any:
    request = json.loads(request_text)
    program = Program(request["case"])
    tracing = _Tracing(program, request)
    names = list(tracing.symbols)

    def function(inputs: list[Any], sizes: list[Any]) -> Any:
        return program.run(inputs, dict(zip(names, sizes)))

    with tracing.mode, _dispatcher(request):
        return compat.make_fx(function, tracing.inputs, list(tracing.symbols.values()))


class _SizeRecorder(torch.fx.Interpreter):
    def __init__(self, graph: Any) -> None:
        super().__init__(graph)
        self.sizes: list[int] = []

    def run_node(self, node: Any) -> Any:
        result = super().run_node(node)
        self.sizes += [size for tensor in tensors_in(result) for size in tensor.shape]
        return result


def _replay(request: dict[str, Any]) -> Reply:
    """Runs the graph traced from one case on the inputs of another, with no guard."""
    other = Program(request.pop("replay"))
    recorder = _SizeRecorder(_trace_graph(json.dumps(request)))
    run = RealRun(other, request)
    result = recorder.run(run.inputs, list(other.symbols.values()))
    return run.reply(result, inner_sizes=recorder.sizes)
