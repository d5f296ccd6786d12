"""A program's finding is named after its defect, whatever calls stand around it."""

import pytest
from workspace import MODULES, json_lines

OPTIONS = ("--lanes", "aot", "--load", MODULES / "staged.py", "-j1")
# On 2.14.1 a write through these windows spoils the elements between them.
WINDOWS = "x = i64[2,6]; v = aten.unfold.default(x, 1, 1, 5)"
PROGRAMS = [
    f"{WINDOWS}; aten.add_.Scalar(v, 1); aten.sum.default(aten.abs.default(x))",
    f"{WINDOWS}; w = aten.flip.default(x, [0]); aten.mul_.Scalar(v, 3); return w, x",
    "a = staged.aot.default(aten.abs.default(f32[4])); aten.sum.default(aten.abs_.default(a))",
    "a = staged.aot.default(aten.t.default(f32[2,2])); aten.sum.default(a)",
]


def calls_of(finding):
    return [word.split("(")[0] for word in finding["case"].split() if "(" in word]


@pytest.fixture(scope="module")
def named(new_workspace):
    workspace = new_workspace()
    workspace("run", workspace.write_cases(PROGRAMS), *OPTIONS, code=1)
    workspace("report", "-o", "baseline.csv")
    return workspace


def test_programs_with_one_defect_share_an_id_and_the_last_call_does_not_count(named):
    assert sorted((row["op"], row["hits"]) for row in named.findings()) == [
        ("aten.neg_.default", 2),
        ("staged.aot.default", 1),
    ]


def test_a_named_finding_replays_from_a_baseline_and_by_its_id(named):
    (finding,) = named.findings("aten.neg_.default")
    assert "unfold" in finding["case"]
    assert [row["id"] for row in named.json("check", finding["id"], code=1)] == [finding["id"]]
    options = (*OPTIONS, "--baseline", "baseline.csv", "--db", "gate.db", "--json")
    result = named.run_cases(["aten.neg_.default(f32[2])"], *options, code=0)
    assert [(row["id"], row["standing"]) for row in json_lines(result.stdout)] == [
        (finding["id"], "expected")
    ]


def test_a_counted_sweep_finds_a_defect_inside_its_programs(workspace):
    options = ("--count", 24, "--ops", "staged.aot", "--no-reduce")
    workspace("run", *OPTIONS, *options, code=1)
    assert {calls_of(row)[-1] for row in workspace.findings()} == {"staged.aot.default"}
