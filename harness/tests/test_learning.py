"""Valid inputs are learnt from one example of each operator."""

import struct

import pytest
from workspace import MODULES

LOAD = ("--load", MODULES / "particular.py")
EXAMPLES = [
    "particular.score(f32[3,4]{data=[0,0,2,2,1,1,3,5,2,0,4,1]}, f32[3], 0.5)",
    "particular.lookup(f32[7,6], i64[2]{data=[6,1]}, 3)",
    "particular.stack([f32[3,3], f32[3,3]], f32[3], 'sum')",
    "particular.unchecked(f32[5], f32[5])",
]


@pytest.fixture(scope="module")
def learnt(new_workspace):
    workspace = new_workspace()
    workspace.rules = workspace("learn", workspace.write_cases(EXAMPLES), *LOAD).stdout
    return workspace


@pytest.mark.parametrize(
    "clause",
    [
        "boxes in tensor(f32 | f64, [extent, 4])",
        "weights in tensor(boxes.dtype, [boxes.size[0]])",
        "[positive, at_least(0, 3)], layout='contiguous')",
        "values rows in 0..table.size[0] - 1",
        "require squares[1].size[1] == squares[0].size[0]",
        "bias in None | tensor(squares[0].dtype, [squares[0].size[0]])",
        "y in tensor(x.dtype, x.size + [])",
    ],
)
def test_clause_is_learnt(learnt, clause):
    assert clause in learnt.rules


def test_saved_rules_vouch_for_findings(learnt):
    (learnt.folder / "particular.rules").write_text(learnt.rules)
    options = (
        "--rules",
        "particular.rules",
        "--ops",
        "particular.*",
        "--lanes",
        "fake",
        "--count",
        60,
    )
    learnt("run", *LOAD, *options, code=1)
    assert {row["contract"] for row in learnt.findings() if row["kind"] == "size"} == {"in"}
    assert all(row["allowed_valid"] >= 0.9 * row["allowed"] > 0 for row in learnt.ops().values())


def test_sweep_learns_and_says_how_far_a_finding_is(learnt):
    learnt("run", *LOAD, "--seeds", "test.cases", "--lanes", "fake", "--count", 100, code=1)
    for row in learnt.ops().values():
        assert row["valid"] >= 0.85 * row["cases"], row
    (finding,) = learnt.findings()
    assert finding["case"].startswith("particular.score.default(f32[0,4]")
    assert finding["contract"] == "unknown"
    assert "differs from the nearest example in the sizes of boxes" in finding["detail"]


def test_values_come_from_a_file(workspace):
    (workspace.folder / "x.f64").write_bytes(struct.pack("3d", 0, 7, 0))
    shown = workspace("check", "aten.nonzero(i64[8]{file='x.f64'})", "--lanes", "eager").stdout
    assert "i64[3,1]" in shown
    refused = workspace("check", "aten.neg(f32[2]{file='lost.f64'})", "--lanes", "eager", code=2)
    assert "lost.f64: expected a file of float64 numbers" in refused.stderr
