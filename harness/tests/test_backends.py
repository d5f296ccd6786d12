"""Compile backends and devices of a vendor: fallbacks, the vendor's file and the table."""

import csv
import io

import pytest
from workspace import MODULES, json_lines

TOY = ("--load", MODULES / "toy_backend.py", "--lanes", "compile:Toy")
LAZY = ("--load", MODULES / "opaque_device.py", "--devices", "lazy_toy")
OPS = ("abs", "neg", "sin", "cos", "exp")
CASES = [f"aten.{op}.default(f32[4])" for op in OPS]
PATH = {"PYTHONPATH": str(MODULES)}
FALLBACK = "it fell back to PyTorch"


def table_of(workspace):
    rows = csv.DictReader(io.StringIO(workspace("report", "--format", "conformance").stdout))
    return {row["op"]: row for row in rows}


def column(table, dtype="f32"):
    return {op.split(".")[1]: row[dtype] for op, row in table.items() if op}


@pytest.fixture(scope="module")
def backend(new_workspace):
    workspace = new_workspace()
    ops = ",".join(f"aten.{op}.default" for op in OPS)
    workspace.sweep = ("run", *TOY, "--ops", ops, "--count", 4, "-j1")
    workspace.summary = workspace(*workspace.sweep, code=1).stdout
    return workspace


def test_mistake_of_a_backend_is_blamed_on_its_operator_and_reduced(backend):
    (finding,) = [row for row in backend.findings() if row["kind"] == "value"]
    fields = [finding[name] for name in ("op", "lane", "at_fault", "status")]
    assert fields == ["aten.neg.default", "compile:Toy", "compile:Toy", "confirmed"]
    assert finding["case"].count("aten.") == 1
    assert "def run_backend" in backend("repro", finding["id"]).stdout
    assert "observed" in backend.run_repro(finding, **PATH)


def test_fallback_of_a_backend_is_no_pass(backend):
    table = table_of(backend)
    assert [column(table)[op] for op in ("abs", "exp", "neg")] == ["passes", "passes", "fails"]
    assert [column(table, "result")[op] for op in ("sin", "cos")] == ["falls back", "unsupported"]
    assert "passes" not in table["aten.sin.default"].values()
    assert table["aten.neg.default"]["findings"].startswith("f32: oc-")
    assert set(table["aten.abs.default"].values()) >= {"falls back", "not tried"}
    sin = backend.ops()["aten.sin.default"]
    assert sin["compared"] == 0 and FALLBACK in [skip["reason"] for skip in sin["skips"]]
    assert table[""]["result"] == "0 of 5 core overloads pass (0%)"
    assert "compile:Toy@cpu: 0 of 5 core" in backend.summary


def test_baseline_keeps_the_letter_case_of_a_backend(backend):
    backend("report", "-o", "baseline.csv")
    done = backend(*backend.sweep, "--baseline", "baseline.csv", "--strict", "--db", "again.db")
    assert "expected" in done.stdout and "unchecked" not in done.stdout


def test_short_script_names_the_backend_and_its_options(workspace):
    workspace.triages = True
    workspace.run_cases(CASES[-1:], *TOY, "--config", "backend.error=0.5", code=1)
    (finding,) = workspace.findings()
    assert (finding["impact"], finding["public"]) == ("wrong_result", "torch.exp")
    report = workspace("repro", finding["id"], "--markdown").stdout
    assert "with the backend Toy" in report
    script = report.split("```")[1].removeprefix("python")
    eager, compiled = workspace.run_script(script, **PATH).stdout.splitlines()
    assert eager.split(":")[1] != compiled.split(":")[1]


def test_defect_of_every_operator_is_one_finding_and_hides_no_other(workspace):
    workspace.run_cases(CASES[:2] + CASES[-1:], *TOY, "--config", "backend.reuses=True", code=1)
    found = {row["op"]: row["observed"] for row in workspace.findings()}
    assert set(found) == {"aten.relu.default", "aten.neg.default"}
    assert "a later call overwrites" in found["aten.relu.default"]


@pytest.mark.slow
def test_each_fallback_to_inductor_is_seen(workspace):
    cases = [CASES[0], "aten.tanh.default(f32[4])", "aten.tanh.default(f32[4]{fill=1})"]
    workspace.run_cases(cases, *TOY, "-j1", code=0)
    (skip,) = workspace.ops()["aten.tanh.default"]["skips"]
    assert (skip["count"], skip["example"]) == (2, "Inductor compiled the graph")


def test_own_signal_takes_the_place_of_pytorchs(workspace):
    signal = "def opconform_fallbacks(name):\n    return ['abs'] if name == 'compile:Toy' else None"
    (workspace.folder / "signal_of_toy.py").write_text(signal)
    done = workspace("check", CASES[0], *TOY, "--load", "signal_of_toy.py", code=125)
    assert f"{FALLBACK} (PyTorch ran abs)" in done.stderr


def test_unknown_backend_is_2_and_a_broken_one_3(workspace):
    done = workspace("check", CASES[0], *TOY[:-1], "compile:toy", code=2)
    assert "unknown backend 'toy'" in done.stderr and "Toy, aot_eager" in done.stderr
    done = workspace("check", CASES[0], *TOY[:-1], "compile:broken", code=3)
    assert "the licence has expired" in done.stderr


VENDOR = """Gaps of Toy;;;;

Op;DType;Supported;RTol;Reason
aten.neg;float32;No;;the sign is lost
aten.abs;f32;no;;not yet
aten.exp;;;0,02;a table
aten.sin;i8;no;;no case has it
"""


def test_vendors_file_shows_gaps_and_says_which_are_gone(workspace):
    (workspace.folder / "toy.csv").write_text(VENDOR)
    options = (*TOY, "--config", "backend.error=0.01")
    workspace.run_cases(CASES, *options, code=1)
    assert [column(table_of(workspace))[op] for op in ("neg", "exp")] == ["fails", "fails"]
    done = workspace.run_cases(CASES, *options, "--vendor", "toy.csv", code=0)
    assert "line 5 of the vendor's file is no longer needed" in done.stdout
    assert done.stdout.count("no longer needed") == 1
    states = column(table_of(workspace))
    assert [states[op] for op in ("neg", "exp")] == ["declared unsupported", "passes"]

    moved = workspace("compare", 1, 2, "--no-replay").stdout
    assert "aten.exp.default f32: fails -> passes" in moved and "1 of 5 core" in moved
    cells = json_lines(workspace("compare", 1, 2, "--cells").stdout)
    assert {cell["op"].split(".")[1] for cell in cells} == {"abs", "neg", "exp"}

    (workspace.folder / "toy.csv").write_text(VENDOR.replace("aten.sin", "aten.sinn"))
    done = workspace.run_cases(CASES, *options, "--vendor", "toy.csv", code=2)
    assert "toy.csv:7: aten.sinn matches no operator" in done.stderr


@pytest.fixture(scope="module")
def device(new_workspace):
    workspace = new_workspace()
    ops = ",".join(f"aten.{op}.default" for op in OPS[:-1]) + ",aten.mul.Tensor"
    workspace.stderr = workspace("run", *LAZY, "--ops", ops, "--count", 30, "-j1", code=1).stderr
    return workspace


def test_mistakes_of_an_opaque_device_are_blamed_on_their_operators(device):
    assert {(row["op"], row["kind"], row["device"]) for row in device.findings()} == {
        ("aten.neg.default", "value", "lazy_toy"),
        ("aten.abs.default", "rejects", "lazy_toy"),
    }
    for finding in device.findings():
        assert "observed" in device.run_repro(finding, **PATH)
    assert device.stderr.count("testing strides, offsets and aliases is off on lazy_toy:0") == 1


def test_fallback_of_a_device_is_no_pass(device):
    assert column(table_of(device)) == {
        "abs": "fails",
        "neg": "fails",
        "sin": "falls back",
        "cos": "unsupported",
        "mul": "passes",
    }
    assert device.ops()["aten.sin.default"]["compared"] == 0


def test_wrong_copy_is_not_blamed_on_the_operator(workspace):
    large = f"i64[2]{{fill={2**40}}}"
    (finding,) = workspace.json("check", f"aten.mul.Tensor({large}, 1)", *LAZY, code=1)
    assert finding["case"] == f"aten._to_copy.default({large})"


def test_layout_that_the_device_cannot_keep_is_no_finding(workspace):
    done = workspace("check", "aten.as_strided_copy(f32[2,2][1,2], [3], [1])", *LAZY, code=125)
    assert "the device keeps no layouts" in done.stdout
