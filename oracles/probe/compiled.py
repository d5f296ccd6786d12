"""Runs programs through torch.compile, as one graph."""

from __future__ import annotations

import contextlib
import functools
import json
import operator
from typing import Any, Callable

import torch

from . import compat, environment, shared_graph
from .describe import describe_failure
from .program import Program, Reply
from .real import RealRun, reply_together
from .shapes import ShapeReporter
from .tensors import symbolic_strides


class _Backend:
    """Hands the graph to the real backend, and keeps what Dynamo would not show afterwards."""

    def __init__(self, lane: str, runs: list[RealRun]) -> None:
        self.lane = lane
        self.runs = runs
        self.compiled: Any = None
        self.function: Any = None
        self.fakes: dict[int, Any] = {}
        self.shape_env = None

    def compile(self, graph: Any, examples: list[Any]) -> Callable[..., Any]:
        placeholders = [node for node in graph.graph.nodes if node.op == "placeholder"]
        self.fakes = {id(x): compat.fake_input(node) for node, x in zip(placeholders, examples)}
        self.shape_env = compat.tracing_shape_env()
        self.compiled = compat.find_backend(self.lane)(graph, examples)
        environment.restore_fatal_signals()  # compiling imports more libraries

        def run(*args: Any) -> Any:
            with self.runs[0].watching():
                return self.compiled(*args)

        return run

    def facts(self) -> dict[str, Any]:
        return {} if self.compiled else {"uncompiled": True}


def _as_function(programs: list[Program]) -> Any:
    """An FX graph turns the calls into code for Dynamo without ever reading case text as Python."""
    graph = torch.fx.Graph()
    tracer = torch.fx.proxy.GraphAppendingTracer(graph)
    names = iter(range(1 << 30))
    inputs = [
        [torch.fx.Proxy(graph.placeholder(f"x{next(names)}"), tracer) for _ in program.tensors]
        for program in programs
    ]
    results: list[Any] = []

    def call(target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        name = shared_graph.call_name(len(results)) if len(programs) > 1 else None
        return tracer.create_proxy("call_function", target, args, kwargs, name)

    for program, tensors in zip(programs, inputs):
        symbols = dict(program.symbols)
        for spec, tensor in reversed(list(zip(program.tensors, tensors))):
            for dim, name in _dynamic_dims(spec):
                symbols[name] = call(operator.getitem, (tensor.size(), dim), {})
        results.append(program.run(tensors, symbols, call))
    graph.output(tracer.create_arg(tuple(results)))
    return functools.partial(torch.fx.GraphModule(torch.nn.Module(), graph).forward.__func__, None)


def _dynamic_dims(spec: dict[str, Any]) -> list[tuple[int, str]]:
    return [(dim, name) for dim, name in enumerate(spec.get("symbols", ())) if name]


def _run(programs: list[Program], backend: _Backend) -> Any:
    torch._dynamo.reset()
    for program, run in zip(programs, backend.runs):
        for spec, tensor in zip(program.tensors, run.inputs):
            for dim, _ in _dynamic_dims(spec):
                torch._dynamo.maybe_mark_dynamic(tensor, dim)
    partial = backend.function = _as_function(programs)
    function = torch.compile(partial.func, backend=backend.compile, fullgraph=True)
    return function(*partial.args, *(tensor for run in backend.runs for tensor in run.inputs))


def _describe_guards(program: Program, backend: _Backend) -> dict[str, Any]:
    reporter = ShapeReporter(backend.shape_env)
    symbols = {name: compat.sympy().Symbol(name, integer=True) for name in program.symbols}
    fakes = [backend.fakes.get(id(tensor)) for tensor in backend.runs[0].inputs]
    known = [(spec, fake) for spec, fake in zip(program.tensors, fakes) if fake is not None]
    for spec, fake in known:
        for dim, name in _dynamic_dims(spec):
            reporter.name(fake.shape[dim], name)
    for spec, fake in known:
        for stride, meaning in zip(fake.stride(), symbolic_strides(spec, symbols)):
            reporter.rename(stride, meaning)
        reporter.rename(fake.storage_offset(), spec["offset"])
    return reporter.facts()


_last_dynamic: dict[str, Any] = {}


def _run_dynamic(request: dict[str, Any]) -> Reply:
    program = Program(request["case"])
    backend = _Backend(request["lane"], [RealRun(program, request)])
    (result,) = _run([program], backend)
    _last_dynamic.clear()
    _last_dynamic[json.dumps(request)] = compat.without_guards(backend.function.func)
    facts: dict[str, Any] = _describe_guards(program, backend) if backend.shape_env else {}
    return backend.runs[0].reply(result, **facts, **backend.facts())


def _replay(request: dict[str, Any]) -> Reply:
    """Runs what was compiled for one case on the inputs of another."""
    other = Program(request.pop("replay"))
    if json.dumps(request) not in _last_dynamic:
        _run_dynamic(request)
    run = RealRun(other, request)
    (result,) = _last_dynamic[json.dumps(request)](None, *run.inputs)
    return run.reply(result)


def _run_static(requests: list[dict[str, Any]]) -> list[Reply]:
    programs = [Program(request["case"]) for request in requests]
    runs = [RealRun(program, request) for program, request in zip(programs, requests)]
    backend = _Backend(requests[0]["lane"], runs)
    with contextlib.ExitStack() as stack:
        if len(requests) > 1:
            stack.enter_context(compat.ordering_schedule(shared_graph.gather_kernels))
        return reply_together(runs, list(_run(programs, backend)), **backend.facts())


def run_together(requests: list[dict[str, Any]]) -> list[Reply]:
    """Compiles static cases as one graph. One that fails loses its suspect, or else is halved."""
    try:
        return _run_static(requests)
    except Exception as error:
        if len(requests) == 1:
            return [_failure(error)]
        suspect = shared_graph.find_suspect(error)
    if suspect is None or suspect >= len(requests):
        half = len(requests) // 2
        return run_together(requests[:half]) + run_together(requests[half:])
    replies = run_together(requests[:suspect] + requests[suspect + 1 :])
    replies.insert(suspect, *run_together([requests[suspect]]))
    return replies


def _failure(error: Exception) -> Reply:
    return describe_failure(compat.root_cause(error), 0), b""


def run_compiled(program: Program, request: dict[str, Any]) -> Reply:
    if not program.symbols:
        return run_together([request])[0]
    try:
        return _replay(request) if "replay" in request else _run_dynamic(request)
    except Exception as error:
        return _failure(error)
