"""opconform.check: one example call and its relatives, in every lane that applies."""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

from . import _program, _results, _spelling
from ._results import ConformanceError

# Those of oracles/lanes/table.c, which must be warmed here before the program starts.
DEFAULT_LANES = (
    *("eager", "fake", "symbolic", "unbacked", "equiv", "grad", "decomp"),
    *("aot", "export", "inductor"),
)
# The lanes that do the work of each of opcheck's tests.
_TEST_UTILS = {
    "test_schema": ("eager",),
    "test_autograd_registration": ("grad", "aot"),
    "test_faketensor": ("fake", "symbolic", "unbacked"),
    "test_aot_dispatch_dynamic": ("aot",),
    "test_aot_dispatch_static": ("aot", "export"),
}
_MOST_JOBS = 4

# The `reference` lane finds this in a fork.
opconform_references: dict[str, Callable[..., Any]] = {}


def _find_overload(op: Any) -> Any:
    import torch

    op = getattr(op, "_opoverload", op) if not isinstance(op, torch._ops.OpOverloadPacket) else op
    if isinstance(op, torch._ops.OpOverloadPacket):
        overloads = [getattr(op, name) for name in op.overloads()]
        if len(overloads) > 1:
            raise ValueError(f"{op} has several overloads; pass one, such as {overloads[0]}")
        op = overloads[0]
    if not isinstance(op, torch._ops.OpOverload):
        raise TypeError(
            f"op must be an operator, such as torch.ops.aten.neg.default or the result of "
            f"torch.library.custom_op, and not a {type(op).__name__}"
        )
    return op


def as_names(names: str | Sequence[str]) -> list[str]:
    return [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]


def _choose_tests(test_utils: str | Sequence[str] | None) -> list[str]:
    if test_utils is None:
        return list(_TEST_UTILS)[:-1]
    tests = list(_TEST_UTILS) if test_utils == "ALL" else as_names(test_utils)
    if not tests or not set(tests) <= set(_TEST_UTILS):
        raise ValueError(f"test_utils={test_utils!r}: expected some of {', '.join(_TEST_UTILS)}")
    return tests


def _lanes_that_apply(operator: Any) -> Sequence[str]:
    """Export and Inductor do no more than call an operator that they know nothing about."""
    import torch

    compat = _program.probe("compat")
    _program.probe("host").warm([("decomposed", None)])  # which imports Inductor's tables
    is_composite = torch._C._dispatch_has_kernel_for_dispatch_key(
        operator.name(), "CompositeImplicitAutograd"
    )
    is_rewritten = is_composite or compat.has_lowering(operator) or compat.is_decomposed(operator)
    if is_rewritten or operator.namespace == "aten" or operator._schema.is_mutable:
        return DEFAULT_LANES
    return [lane for lane in DEFAULT_LANES if lane not in ("export", "inductor")]


def tolerance_options(atol: float | None, rtol: float | None) -> list[str]:
    return [f"--{name}={value!r}" for name, value in (("atol", atol), ("rtol", rtol)) if value]


def sweep_options(cases: Path, database: Path) -> list[object]:
    jobs = min(len(os.sched_getaffinity(0)), _MOST_JOBS)
    return ["run", cases, "--relatives", "--no-triage", "--db", database, f"-j{jobs}"]


def _write_references(folder: Path) -> Path:
    try:
        pickled = pickle.dumps(opconform_references)
    except (pickle.PicklingError, AttributeError) as error:
        raise ValueError(f"a new interpreter cannot import the reference: {error}") from None
    path = folder / "opconform_references.py"
    path.write_text(f"import pickle\nopconform_references = pickle.loads({pickled!r})\n")
    return path


def _summarise(result: _results.OperatorResult, tests: list[str], ran: list[str]) -> dict[str, Any]:
    failed = {*result.gaps, *(finding.lane for finding in result.findings)}
    covered = {lane for test in tests for lane in _TEST_UTILS[test]}
    groups = {test: _TEST_UTILS[test] for test in tests}
    groups.update({lane: (lane,) for lane in sorted(failed - covered)})
    summary: dict[str, Any] = {}
    for name, lanes in groups.items():
        own = _results.OperatorResult(
            [finding for finding in result.findings if finding.lane in lanes],
            {lane: gap for lane, gap in result.gaps.items() if lane in lanes},
            {},
        )
        idle = [result.idle.get(lane) for lane in lanes if lane in ran]
        if own.explain():
            summary[name] = ConformanceError(own.explain(), own.findings)
        elif idle and all(idle):
            summary[name] = f"SKIPPED: {idle[0]}"
        else:
            summary[name] = "SUCCESS"
    return summary


def check(
    op: Any,
    args: Sequence[Any],
    kwargs: Mapping[str, Any] | None = None,
    *,
    reference: Callable[..., Any] | None = None,
    test_utils: str | Sequence[str] | None = None,
    raise_exception: bool = True,
    atol: float | None = None,
    rtol: float | None = None,
    lanes: str | Sequence[str] | None = None,
    load: Sequence[str | os.PathLike[str]] | None = None,
) -> dict[str, Any]:
    """Tests op(*args, **kwargs) and its relatives. Takes what torch.library.opcheck takes.

    `reference` is a plain function of the same arguments that gives the right values. With `load`,
    the test runs in a new interpreter that imports those modules or files, with guarded memory.
    Raises ConformanceError, an AssertionError, for findings and for what could not be tested.
    """
    __tracebackhide__ = True
    operator, kwargs, tests = _find_overload(op), dict(kwargs or {}), _choose_tests(test_utils)
    if not isinstance(args, (tuple, list)):
        raise TypeError(f"args must be a tuple of arguments, and not a {type(args).__name__}")
    if reference is not None and not callable(reference):
        raise TypeError(f"reference must be a function, and not a {type(reference).__name__}")
    if lanes is None and test_utils not in (None, "ALL"):
        lanes = list(dict.fromkeys(lane for test in tests for lane in _TEST_UTILS[test]))
    elif lanes is None:
        lanes = DEFAULT_LANES if test_utils else _lanes_that_apply(operator)
    chosen = as_names(lanes) + ["reference"] * bool(reference)
    tests = [test for test in tests if not set(_TEST_UTILS[test]).isdisjoint(chosen)]
    caller = sys._getframe(1).f_globals.get("__name__", "")

    # A failure that is only returned leaves the folder as an error too, to keep the files it names.
    returning: Any = (
        contextlib.nullcontext() if raise_exception else contextlib.suppress(ConformanceError)
    )
    with returning, _spelling.scratch_folder() as folder:
        cases, database = folder / "example.cases", folder / "opconform.db"
        try:
            cases.write_text(_spelling.spell_call(operator, args, kwargs, folder), "utf-8")
        except _program.probe("transcript").UnspellableError as error:
            raise TypeError(f"{operator} cannot be tested with {error} as an argument") from None
        command = [*sweep_options(cases, database), *tolerance_options(atol, rtol)]
        device = _spelling.device_of((args, kwargs))
        opconform_references.update({str(operator): reference} if reference else {})
        try:
            reply = _program.run_cases(
                *command,
                lanes=chosen,
                device=device,
                operators=[str(operator)],
                callers=[caller],
                load=load,
                write_modules=lambda: [_write_references(folder)] if reference else [],
            )
        except ValueError as error:
            raise ValueError(str(error).replace(f"{cases}:1: ", "")) from None
        finally:
            opconform_references.clear()
        result = _results.read_run(reply, database)[str(operator)]
        if result.explain():
            raise ConformanceError(f"{operator} fails:\n\n{result.explain()}", result.findings)
    return _summarise(result, tests, chosen)
