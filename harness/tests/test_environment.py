"""A blind lane or a broken machine is exit 3, and a damaged cache heals."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest
from workspace import MODULES

CASE = "aten.erf.default(f32[4])"
INDUCTOR = ("--lanes", "inductor")
# Each line spoils a lane in the probe. All of them go into one module.
BLINDNESS = {
    "fake": "fake.observe = eager.observe",
    "symbolic": "traced.observe = lambda _, request: 1 / ('unbacked' in request) and meta.item()",
    "unbacked": "meta = torch.empty(1, device='meta')",
    "decomp": "decomposed.Decomposer.__torch_dispatch__ = lambda _, op, __, args, kw=0: op(*args)",
    "aot": "compat.find_backend = lambda _: lambda graph, _: graph.forward",
    "inductor": "compiled.warm = compat.probe_instruction_set = lambda *_: None  # as aot",
}
# A compiler that does what the file `mode` says, once that exists.
COMPILER = """#!/bin/sh
case "$(cat {folder}/mode 2>/dev/null) $*" in
full*.cpp*) echo 'error writing to /tmp/cc.s: No space left on device' >&2; exit 1 ;;
gone*) exit 127 ;;
headless*main.cpp*) echo 'fatal error: Python.h: No such file or directory' >&2; exit 1 ;;
esac
exec {compiler} "$@"
"""
# The lanes pass their control cases first, and then eager's run of the case breaks the compiler.
BREAKER = """import pathlib, faulty
def set_mode(x, mode):
    (faulty.WORKSPACE / "mode").write_text(mode)
    return x.clone()
faulty.define("set_mode", set_mode, lambda x, _: x.clone(), "(Tensor x, str mode) -> Tensor")
"""


def test_every_blind_lane_is_named(workspace):
    lines = [
        "import torch",
        "from opconform_probe import compat",
        "from opconform_probe.lanes import compiled, decomposed, eager, fake, traced",
        *BLINDNESS.values(),
    ]
    (workspace.folder / "blind.py").write_text("\n".join(lines))
    result = workspace("check", CASE, "--git-bisect", "--load", "blind.py", code=125)
    assert re.findall(r"the (\w+) lane misses the fault", result.stderr) == list(BLINDNESS)


def test_blind_lane_fails_a_run_before_it_starts(workspace):
    module = "from opconform_probe import describe\ndescribe._MOST_RAW_BYTES = 0\n"
    (workspace.folder / "blind.py").write_text(module)
    result = workspace.run_cases([CASE], "--lanes", "eager", "--load", "blind.py", code=3)
    assert "the eager lane misses the fault of its control case on cpu" in result.stderr


def test_control_operators_are_in_no_sweep(workspace):
    result = workspace("run", "--ops", "_opconform.*", "--lanes", "eager", code=2)
    assert "matches no operator" in result.stderr


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        pytest.param("full", "No space left on device", marks=pytest.mark.slow),
        ("gone", "the C++ compiler does not work"),
        pytest.param("headless", "the toolchain has stopped working", marks=pytest.mark.slow),
    ],
)
def test_compiler_that_breaks_during_a_run_is_no_finding(workspace, mode, cause):
    # Under the same name, so that the precompiled headers serve.
    name = os.environ.get("CXX", "g++")
    script = COMPILER.format(folder=workspace.folder, compiler=shutil.which(name))
    wrapper = workspace.write_program(os.path.basename(name), script)
    (workspace.folder / "breaker.py").write_text(BREAKER)
    variables = {
        "CXX": wrapper.name,
        "PATH": f"{workspace.folder}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(MODULES),
    }
    case = f"aten.add.Tensor(faulty.set_mode(f32[4], '{mode}'), {new_constant()})"
    result = workspace.run_cases([case], *INDUCTOR, "--load", "breaker.py", code=3, **variables)
    assert cause in result.stderr
    assert workspace.findings() == []


def new_constant():
    """Makes a kernel that no other test has in the cache."""
    return random.randrange(1 << 20, 1 << 23)


def cached(pattern, constant):
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    sources = (home / "opconform/compiled").glob(f"*/??/{pattern}")
    return next(path for path in sources if f"{constant}.0" in path.read_text())


@pytest.mark.slow
def test_damaged_cache_heals_and_confirms_nothing(workspace):
    # Gradients keep the two cases out of one graph.
    first, second = new_constant(), new_constant()
    cases = [f"aten.add.Tensor(f32[4], {first})", f"aten.rsub.Scalar(f32[4]{{grad}}, {second})"]
    workspace.run_cases(cases, *INDUCTOR, "-j", 1, code=0)
    emptied, swapped = (cached("*.cpp", one).with_suffix(".so") for one in (first, second))
    wrong = emptied.read_bytes()
    for prefix in ("", "sum-"):  # as if the compiler had made the wrong kernel
        shutil.copy(*(path.with_name(prefix + path.name) for path in (emptied, swapped)))
    emptied.write_bytes(b"")
    cached("*.py", first).write_text("")

    workspace.run_cases(cases, *INDUCTOR, "-j", 1, code=0)
    rows = workspace.ops()
    assert (rows["aten.add.Tensor"]["compared"], rows["aten.add.Tensor"]["skipped"]) == (1, 0)
    (skip,) = rows["aten.rsub.Scalar"]["skips"]
    assert skip["reason"] == "a mismatch, but not when compiled alone"
    assert swapped.read_bytes() != wrong
