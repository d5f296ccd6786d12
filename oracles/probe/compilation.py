"""What the lanes that compile have in common: shared graphs, guards and later calls."""

from __future__ import annotations

import itertools
import json
import operator
from typing import Any, Sequence

import torch

from . import bundle, compat, reach, shared_graph
from .describe import describe_failure
from .program import Program, Reply
from .real import RealRun, reply_together
from .shapes import ShapeReporter
from .tensors import symbolic_strides


class Compilation:
    """One graph. A runner derives from this, and says in `build` how its lane compiles."""

    owners: Sequence[int] = ()  # the case of each input of the latest graph

    def __init__(self, request: dict[str, Any], runs: list[RealRun]) -> None:
        self.request = request
        self.runs = runs
        self.function: Any = None  # the compiled code, which takes None and then the inputs
        self.results: list[Any] = []  # of the first call
        self.fakes: dict[int, Any] = {}  # by the id of the real input
        self.shape_env = None

    def build(self, function: Any, args: list[Any], dynamic: list[tuple[int, int]]) -> None:
        """Compiles and calls the function, and sets the members above."""
        raise NotImplementedError

    def reply(self, runs: list[RealRun], results: Any, **facts: Any) -> list[Reply]:
        return reply_together(runs, list(results), **facts)

    def failure(self, error: Exception) -> Reply:
        return describe_failure(compat.root_cause(error), 0), b""

    def start(self, programs: list[Program]) -> None:
        specs = enumerate((spec for program in programs for spec in program.tensors), start=1)
        dynamic = [(index, dim) for index, spec in specs for dim, _ in _dynamic_dims(spec)]
        inputs = [tensor for run in self.runs for tensor in run.inputs]
        Compilation.owners = ()
        self.build(_as_function(programs), [None, *inputs], dynamic)

    def describe_guards(self, program: Program) -> dict[str, Any]:
        if not (program.symbols and self.shape_env):
            return {}
        reporter = ShapeReporter(self.shape_env)
        symbols = {name: compat.sympy().Symbol(name, integer=True) for name in program.symbols}
        fakes = [self.fakes.get(id(tensor)) for tensor in self.runs[0].inputs]
        known = [(spec, fake) for spec, fake in zip(program.tensors, fakes) if fake is not None]
        for spec, fake in known:
            for dim, name in _dynamic_dims(spec):
                reporter.name(fake.shape[dim], name)
        for spec, fake in known:
            for stride, meaning in zip(fake.stride(), symbolic_strides(spec, symbols)):
                reporter.rename(stride, meaning)
            reporter.rename(fake.storage_offset(), spec["offset"])
        return reporter.facts()

    def call_again(self, requests: list[dict[str, Any]]) -> list[Reply]:
        """Runs the code on other inputs, and looks at the first results before and after."""
        runs = [RealRun(Program(one.get("replay", one["case"])), one) for one in requests]
        before = [run.look_at(held) for run, held in zip(runs, self.results)]
        results = self.function(None, *(tensor for run in runs for tensor in run.inputs))
        after = [run.look_at(held) for run, held in zip(runs, self.results)]
        replies = self.reply(runs, results)
        for (reply, _), held_before, held_after in zip(replies, before, after):
            reply.update(held_before=held_before, held_after=held_after)
        return replies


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


def _key(request: dict[str, Any]) -> str:
    return json.dumps({**request, "replay": None}, sort_keys=True)


class Observer:
    """Gives a runner its three ways to observe."""

    def __init__(self, kind: type[Compilation]) -> None:
        self.kind = kind
        # The latest request that was compiled alone, and the latest that were compiled apart.
        self.latest: dict[str, Compilation | Reply] = {}
        self.batch: dict[str, Compilation | Reply] = {}

    def _run_shared(self, cases: list[list[dict[str, Any]]]) -> list[list[Reply]]:
        programs = [Program(case[0]["case"]) for case in cases]
        runs = [RealRun(program, case[0]) for program, case in zip(programs, cases)]
        graph = self.kind(cases[0][0], runs)
        reach.attribute_to([case[0] for case in cases])
        with bundle.bundling():
            graph.start(programs)
            first = graph.reply(runs, graph.results)
        replies = [[] if "replay" in case[0] else [reply] for case, reply in zip(cases, first)]
        replays = [[request for request in case if "replay" in request] for case in cases]
        for turn in itertools.zip_longest(*replays):
            later = graph.call_again([request or case[0] for request, case in zip(turn, cases)])
            for own, request, reply in zip(replies, turn, later):
                own += [reply] if request else []
        return replies

    def _observe_cases(self, cases: list[list[dict[str, Any]]]) -> list[list[Reply]]:
        """A graph that fails loses its suspect, or else is halved."""
        if len(cases) == 1:
            return [[self.observe(Program(request["case"]), request) for request in cases[0]]]
        try:
            return self._run_shared(cases)
        except Exception as error:
            suspect = shared_graph.find_suspect(error, Compilation.owners)
        if suspect is None or suspect >= len(cases):
            return self._observe_halves(cases)
        (own,), others = self._observe_cases([cases[suspect]]), [*cases]
        del others[suspect]
        # Wrong guesses would cost a graph for each case.
        was_right = any("raised" in reply or "backward" in reply for reply, _ in own)
        replies = (self._observe_cases if was_right else self._observe_halves)(others)
        replies.insert(suspect, own)
        return replies

    def _observe_halves(self, cases: list[list[dict[str, Any]]]) -> list[list[Reply]]:
        halves = cases[: len(cases) // 2], cases[len(cases) // 2 :]
        return [own for half in halves if half for own in self._observe_cases(half)]

    def together(self, requests: list[dict[str, Any]]) -> list[Reply]:
        """Compiles static cases as one graph. The replays of a case follow its own request."""
        groups = itertools.groupby(requests, lambda request: json.dumps(request["case"]))
        cases = [list(case) for _, case in groups]
        return [reply for own in self._observe_cases(cases) for reply in own]

    def _trace(self, request: dict[str, Any]) -> tuple[Compilation | Reply, dict[str, Any]]:
        reach.attribute_to([request])
        program = Program(request["case"])
        graph = self.kind(request, [RealRun(program, request)])
        try:
            graph.start([program])
            return graph, graph.describe_guards(program)
        except Exception as error:
            return graph.failure(error), {}

    def _finish(self, request: dict[str, Any], graph: Compilation | Reply, facts: Any) -> Reply:
        reach.attribute_to([request])
        self.batch[_key(request)] = graph
        if not isinstance(graph, Compilation):
            return graph
        run = RealRun(Program(request["case"]), request)
        try:
            graph.results = list(graph.function(None, *run.inputs))
            return graph.reply([run], graph.results, **facts)[0]
        except Exception as error:
            self.batch[_key(request)] = failure = graph.failure(error)
            return failure

    def apart(self, requests: list[dict[str, Any]]) -> list[Reply]:
        """Compiles each case as a graph of its own, and builds the kernels of all at once."""
        self.batch.clear()
        firsts = [request for request in requests if "replay" not in request]
        with bundle.bundling(is_held=True):
            traces = {_key(request): self._trace(request) for request in firsts if len(firsts) > 1}
        return [
            self._finish(one, *traces.pop(_key(one)))
            if _key(one) in traces
            else self.observe(Program(one["case"]), one)
            for one in requests
        ]

    def _run_alone(self, program: Program, request: dict[str, Any]) -> Reply:
        """Without a bundle, so that a confirmation builds what a user would."""
        self.latest.clear()
        self.latest[_key(request)] = graph = self.kind(request, [])
        try:
            graph.runs = [RealRun(program, request)]
            graph.start([program])
            return graph.reply(graph.runs, graph.results, **graph.describe_guards(program))[0]
        except Exception as error:
            self.latest[_key(request)] = failure = graph.failure(error)
            return failure

    def observe(self, program: Program, request: dict[str, Any]) -> Reply:
        reach.attribute_to([request])
        key = _key(request)
        if "replay" not in request:
            return self._run_alone(program, request)
        if key not in self.latest and key not in self.batch:
            self._run_alone(program, request)
        kept = self.latest.get(key) or self.batch[key]
        if not isinstance(kept, Compilation):
            return kept
        try:
            return kept.call_again([request])[0]
        except Exception as error:
            return kept.failure(error)
