"""A new lane is one row of the table and one runner file, and all commands then know it."""

import csv
import shutil
import subprocess

import pytest
from workspace import ROOT

ROW = """{
    .name = "toy:", .in_words = "in the toy lane", .builds_on = "eager",
    .output = OC_YIELDS_VALUES, .tracks = TRACK(CALLS) | TRACK(FLOOR),
    .runner = "toy", .timeout_factor = 1, .reduction_cost = 4,
    .control_case = "_opconform.wrong_toy.default(f32[4], 3)", .control_kind = "value",
},
{0},"""
RUNNER = '''"""Gets wrong the operator that the lane's name ends in."""

from typing import Any

from torch.utils._python_dispatch import TorchDispatchMode

from .. import compat, control
from ..real import RealRun

control.define("wrong_toy", **control.COPYING)


class Spoiler(TorchDispatchMode):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.names = (name, "wrong_toy")

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        return result.add_(1) if func.overloadpacket.__name__ in self.names else result


def run_toy(f: Any, args: Any, backend: str) -> Any:
    with Spoiler(backend):
        return f(*args)


def prepare(_: str) -> None:
    compat.import_modules("torch._dynamo")  # or each worker's first mode would


def observe(program: Any, request: Any) -> Any:
    run = RealRun(program, request)
    return run.reply(run_toy(program, run.inputs, request["backend"]))
'''
LANE = "toy:neg"
SWEEP = ("run", "--ops", "aten.neg.default,aten.abs.default", "--lanes", LANE, "--count", 6, "-j1")


def build_with_toy(built, folder):
    """The linker prefers this table to the one in the library."""
    for tree in ("share", "lib"):
        shutil.copytree(built / tree, folder / tree)
    (folder / "share/opconform/probe/lanes/toy.py").write_text(RUNNER)
    table = (ROOT / "oracles/lanes/table.c").read_text()
    (folder / "table.c").write_text(table.replace("{0},", ROW))
    packages = ["pkg-config", "--cflags", "--libs", "glib-2.0", "jansson", "sqlite3"]
    command = [
        *("cc", f"-I{ROOT}", "-o", folder / "opconform", folder / "table.c"),
        built / "harness/CMakeFiles/opconform.dir/main.c.o",
        *(built / name / f"liboc_{name}.a" for name in ("harness", "reports", "oracles", "cases")),
        *subprocess.check_output(packages, text=True).split(),
        *("-lcsv", "-lm"),
    ]
    subprocess.run(command, check=True)
    return folder / "opconform"


@pytest.fixture(scope="module")
def swept(new_workspace):
    workspace = new_workspace()
    workspace.program = build_with_toy(workspace.program.parent, workspace.folder)
    workspace(*SWEEP, code=1)
    (workspace.finding,) = workspace.findings()
    return workspace


def test_toy_finding_is_confirmed_and_reduced(swept):
    fields = [swept.finding[name] for name in ("op", "lane", "kind", "status")]
    assert fields == ["aten.neg.default", LANE, "value", "confirmed"]
    assert swept.finding["case"] == "aten.neg.default(f32[1])" != swept.finding["original"]
    assert swept.ops()["aten.abs.default"]["compared"] > 0


def test_toy_finding_is_reported_and_a_baseline_accepts_it(swept):
    for name in ("found.csv", "found.html"):
        swept("report", "-o", name)
    with open(swept.folder / "found.csv") as file:
        assert [row["lane"] for row in csv.DictReader(file) if row["id"]] == [LANE]
    assert "def run_toy" in (swept.folder / "found.html").read_text()
    swept(*SWEEP, "--baseline", "found.csv", "--db", "second.db", code=0)


def test_toy_script_embeds_the_runner_and_follows_the_name(swept):
    script = swept("repro", swept.finding["id"]).stdout
    assert "def run_toy(f, args, backend):\n    with Spoiler(backend):" in script
    assert "def observe" not in script
    for backend, code in (("neg", 1), ("abs", 0)):
        renamed = script.replace('="neg"', f'="{backend}"')
        assert "observed" in swept.run_script(renamed, code=code).stdout


def test_family_needs_a_name(swept):
    refused = swept("check", "aten.neg(f32[2])", "--lanes", "toy:", code=2)
    assert "toy:NAME" in refused.stderr
