"""Runs programs through torch.compile, as one graph."""

from __future__ import annotations

import contextlib
import itertools
import json
import operator
from typing import Any, Callable, Sequence

import torch

from .. import bundle, compat, control, environment, shared_graph
from ..compat import set_config
from ..describe import describe_failure
from ..program import Program, Reply
from ..real import RealRun, reply_together
from ..shapes import ShapeReporter
from ..tensors import symbolic_strides

control.define(
    "wrong_when_traced",
    CompositeImplicitAutograd=lambda x, n: x.clone() if type(x) is torch.Tensor else x + n,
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

        lowerings[_WRONG_LOWERING] = lambda *args: lowerings[torch.ops.aten.add.Tensor](*args)


def warm(backend: str) -> None:
    """A failure shows again in each worker."""
    if backend == "inductor":
        compat.probe_instruction_set()
    with contextlib.suppress(Exception):
        # A view needs no kernel, so this starts no thread.
        torch.compile(lambda x: x.t(), backend=compat.find_backend(backend))(torch.empty(2, 3))
    torch._dynamo.reset()


class _Backend:
    """Hands the graph to the real backend, and keeps what Dynamo would not show afterwards."""

    owners: Sequence[int] = ()  # the case of each input of the latest graph

    def __init__(self, name: str, runs: list[RealRun]) -> None:
        self.name = name
        self.runs = runs
        self.compiled: Any = None
        self.function: Any = None
        self.results: list[Any] = []  # of the first call
        self.fakes: dict[int, Any] = {}
        self.shape_env = None

    def compile(self, graph: Any, examples: list[Any]) -> Callable[..., Any]:
        placeholders = [node for node in graph.graph.nodes if node.op == "placeholder"]
        self.fakes = {id(x): compat.fake_input(node) for node, x in zip(placeholders, examples)}
        cases = {id(x): case for case, run in enumerate(self.runs) for x in run.inputs}
        _Backend.owners = [cases.get(id(x), 0) for x in examples]
        self.shape_env = torch._guards.TracingContext.get().fake_mode.shape_env
        self.compiled = compat.find_backend(self.name)(graph, examples)
        environment.restore_fatal_signals()  # compiling imports more libraries
        watcher = self.runs[0].watcher
        return watcher.around(self.compiled) if watcher else lambda *args: self.compiled(*args)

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
    return torch.fx.GraphModule(torch.nn.Module(), graph).forward.__func__  # its `self` is unused


def _dynamic_dims(spec: dict[str, Any]) -> list[tuple[int, str]]:
    return [(dim, name) for dim, name in enumerate(spec.get("symbols", ())) if name]


def _run(programs: list[Program], backend: _Backend) -> None:
    specs = enumerate((spec for program in programs for spec in program.tensors), start=1)
    dynamic = [(index, dim) for index, spec in specs for dim, _ in _dynamic_dims(spec)]
    function = _as_function(programs)
    inputs = [tensor for run in backend.runs for tensor in run.inputs]
    with contextlib.suppress(bundle.Held):
        backend.results = list(run_compiled(function, [None, *inputs], backend.compile, dynamic))
    backend.function = compat.without_guards(function)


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


def _call_again(backend: _Backend, requests: list[dict[str, Any]]) -> list[Reply]:
    """Runs what was compiled on other inputs, and looks at the first results before and after."""
    runs = [RealRun(Program(one.get("replay", one["case"])), one) for one in requests]
    before = [run.look_at(held) for run, held in zip(runs, backend.results)]
    results = backend.function(None, *(tensor for run in runs for tensor in run.inputs))
    after = [run.look_at(held) for run, held in zip(runs, backend.results)]
    replies = reply_together(runs, list(results))
    for (reply, _), held_before, held_after in zip(replies, before, after):
        reply.update(held_before=held_before, held_after=held_after)
    return replies


def _run_dynamic(requests: list[dict[str, Any]]) -> tuple[_Backend, list[Reply]]:
    (request,) = requests
    program = Program(request["case"])
    backend = _Backend(request["backend"], [RealRun(program, request)])
    _run([program], backend)
    facts: dict[str, Any] = _describe_guards(program, backend) if backend.shape_env else {}
    return backend, reply_together(backend.runs, backend.results, **facts, **backend.facts())


def _run_static(requests: list[dict[str, Any]]) -> tuple[_Backend, list[Reply]]:
    programs = [Program(request["case"]) for request in requests]
    runs = [RealRun(program, request) for program, request in zip(programs, requests)]
    backend = _Backend(requests[0]["backend"], runs)
    # A case that runs alone, as in a confirmation, is built as it would be for a user.
    with bundle.bundling() if len(requests) > 1 else contextlib.nullcontext():
        _run(programs, backend)
        return backend, reply_together(runs, backend.results, **backend.facts())


def _run_shared(cases: list[list[dict[str, Any]]]) -> list[list[Reply]]:
    backend, first = _run_static([case[0] for case in cases])
    replies = [[] if "replay" in case[0] else [reply] for case, reply in zip(cases, first)]
    replays = [[request for request in case if "replay" in request] for case in cases]
    for turn in itertools.zip_longest(*replays):
        later = _call_again(backend, [request or case[0] for request, case in zip(turn, cases)])
        for own, request, reply in zip(replies, turn, later):
            own += [reply] if request else []
    return replies


def _observe_cases(cases: list[list[dict[str, Any]]]) -> list[list[Reply]]:
    """A graph that fails loses its suspect, or else is halved."""
    if len(cases) == 1:
        return [[observe(Program(request["case"]), request) for request in cases[0]]]
    try:
        return _run_shared(cases)
    except Exception as error:
        suspect = shared_graph.find_suspect(error, _Backend.owners)
    if suspect is None or suspect >= len(cases):
        half = len(cases) // 2
        return _observe_cases(cases[:half]) + _observe_cases(cases[half:])
    replies = _observe_cases(cases[:suspect] + cases[suspect + 1 :])
    replies.insert(suspect, *_observe_cases([cases[suspect]]))
    return replies


def _trace(request: dict[str, Any]) -> tuple[_Backend | Reply, dict[str, Any]]:
    program = Program(request["case"])
    backend = _Backend(request["backend"], [RealRun(program, request)])
    try:
        _run([program], backend)
        is_dynamic = program.symbols and backend.shape_env
        return backend, _describe_guards(program, backend) if is_dynamic else {}
    except Exception as error:
        return _failure(error), {}


def _finish(request: dict[str, Any], traced: _Backend | Reply, facts: dict[str, Any]) -> Reply:
    _batch[_key(request)] = traced
    if not isinstance(traced, _Backend):
        return traced
    run = RealRun(Program(request["case"]), request)
    try:
        traced.results = list(traced.function(None, *run.inputs))
        return reply_together([run], traced.results, **facts, **traced.facts())[0]
    except Exception as error:
        _batch[_key(request)] = failure = _failure(error)
        return failure


def observe_apart(requests: list[dict[str, Any]]) -> list[Reply]:
    """Compiles each case as a graph of its own, and builds the kernels of all at once."""
    _batch.clear()
    firsts = [request for request in requests if "replay" not in request]
    with bundle.bundling(is_held=True):
        traces = {_key(request): _trace(request) for request in firsts if len(firsts) > 1}
    return [
        _finish(one, *traces.pop(_key(one)))
        if _key(one) in traces
        else observe(Program(one["case"]), one)
        for one in requests
    ]


def observe_together(requests: list[dict[str, Any]]) -> list[Reply]:
    """Compiles static cases as one graph. The replays of a case follow its own request."""
    groups = itertools.groupby(requests, lambda request: json.dumps(request["case"]))
    return [reply for own in _observe_cases([list(case) for _, case in groups]) for reply in own]


def _failure(error: Exception) -> Reply:
    return describe_failure(compat.root_cause(error), 0), b""


# The latest request that was compiled alone, and the latest that were compiled apart, each with its
# backend or its failure.
_latest: dict[str, Any] = {}
_batch: dict[str, Any] = {}


def _key(request: dict[str, Any]) -> str:
    return json.dumps({**request, "replay": None}, sort_keys=True)


def observe(program: Program, request: dict[str, Any]) -> Reply:
    key = _key(request)
    if "replay" not in request or (key not in _latest and key not in _batch):
        _latest.clear()
        try:
            _latest[key], (reply,) = (_run_dynamic if program.symbols else _run_static)([request])
        except Exception as error:
            _latest[key] = reply = _failure(error)
        if "replay" not in request:
            return reply
    kept: _Backend | Reply = _latest.get(key) or _batch[key]
    try:
        return _call_again(kept, [request])[0] if isinstance(kept, _Backend) else kept
    except Exception as error:
        return _failure(error)
