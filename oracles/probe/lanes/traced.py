"""Runs a program on fake tensors, with dynamic or unbacked sizes."""

from __future__ import annotations

import functools
import json
from typing import Any, Container

import torch

from .. import compat
from ..compat import new_fake_mode
from ..describe import Describer, describe_failure
from ..program import Program, Reply
from ..real import RealRun, tensors_in
from ..shapes import ShapeReporter
from ..tensors import build_inputs, build_symbolic
from .fake import run_fake


class Trace:
    """Fake inputs that `build` makes from a symbol for each of `values`. `ints` are no sizes."""

    def __init__(
        self, env: Any, build: Any, values: Any, ints: Container[str], unbacked: bool
    ) -> None:
        from torch._dynamo.source import LocalSource
        from torch.fx.experimental.symbolic_shapes import DimDynamic, _constrain_range_for_size

        self.env, self.mode, self.values, self.symbols = env, new_fake_mode(env), values, {}
        for name, value in values.items():
            if unbacked and name.startswith("u"):
                self.symbols[name] = env.create_unbacked_symint()
                getattr(env, "pending_fresh_unbacked_symbols", []).clear()
                if name not in ints:
                    _constrain_range_for_size(self.symbols[name])
            else:
                create = env.create_unspecified_symbol if name in ints else env.create_symbol
                symbol = create(value, LocalSource(name), DimDynamic.DYNAMIC)
                self.symbols[name] = env.create_symintnode(symbol, hint=value)
        with self.mode, env.suppress_guards():
            self.inputs = build(**self.symbols)


def run_traced(f: Any, args: Trace, alternate: bool = False) -> Any:
    return run_fake(f, args.inputs, args.mode, alternate)


def prepare(_: str | None) -> None:
    compat.import_modules(*compat.DYNAMIC)


def _start(program: Program, request: dict[str, Any]) -> Trace:
    def build(**symbols: Any) -> list[Any]:
        return build_inputs(
            program.tensors, lambda x: build_symbolic(x, request["device"], symbols), symbols
        )

    ints = set(program.symbols).difference(*(spec.get("symbols", ()) for spec in program.tensors))
    env = compat.questioning_shape_env()()
    return Trace(env, build, program.symbols, ints, "unbacked" in request)


def _watch_sizes(mode: Any) -> list[Any]:
    """Fills with the size of every tensor made from now on, inside decompositions too."""
    sizes: list[Any] = []
    dispatch = mode.dispatch

    def watching(*args: Any, **kwargs: Any) -> Any:
        result = dispatch(*args, **kwargs)
        sizes.extend(size for x in tensors_in(result) if not x.is_nested for size in x.shape)
        return result

    mode.dispatch = watching
    return sizes


def observe(program: Program, request: dict[str, Any]) -> Reply:
    if "replay" in request:
        return _replay(request)
    trace = _start(program, request)
    reporter = ShapeReporter(trace.env)
    for name, symbol in trace.symbols.items():
        reporter.name(symbol, name)
    sizes = _watch_sizes(trace.mode) if "watched" in request else []
    try:
        result = run_traced(lambda *x: program.run(x, trace.symbols), trace, "alternate" in request)
    except Exception as error:
        reply = {**describe_failure(error, program.running_call), **reporter.facts()}
        if trace.env.question is not None:
            reply["question"] = reporter.expression(trace.env.question)
        return reply, b""
    # Before the outputs, since asking a tensor about itself may add a guard.
    facts = reporter.facts()
    if sizes:
        facts["derived_sizes"] = [reporter.size(size) for size in sizes]
    return {"traced": Describer(False, reporter.size).result(result), **facts}, b""


@functools.lru_cache(maxsize=1)
def _trace_graph(request_text: str) -> Any:
    from torch.fx.experimental.proxy_tensor import make_fx

    request = json.loads(request_text)
    program = Program(request["case"])
    trace = _start(program, request)
    record = make_fx(lambda inputs, sizes: program.run(inputs, dict(zip(trace.symbols, sizes))))
    sizes = list(trace.symbols.values())
    return run_traced(lambda *inputs: record(list(inputs), sizes), trace, "alternate" in request)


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
