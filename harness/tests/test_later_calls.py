"""Compiled code is called again, on other values and at other sizes."""

import pytest
from workspace import MODULES

FAULTS = {
    "overwrites": "f32[4]",
    "stale": "f32[4]",
    "always_stale": "f32[4]",
    "needs_one_seed": "f32[4]",
    "needs_one_size": "f32[s0:4]",
}
SOUND = [
    "aten.rand_like.default(f32[4])",
    "aten.empty_like.default(f32[4])",
    "aten.sort.default(i64[40])",
    "aten.add_.Tensor(f32[3]{data=[1,2,3]}, f32[3])",
    "aten.mul.Tensor(f32[3]{grad}, f32[3])",
    "aten.bucketize.Tensor(f32[4], f32[3]{data=[-1,0,1]})",
    "aten.nonzero.default(bool[9])",
]


@pytest.fixture(scope="module")
def swept(new_workspace):
    cases = [f"forgetful.{name}.default({tensor})" for name, tensor in FAULTS.items()]
    workspace = new_workspace()
    options = "--lanes", "aot", "--load", MODULES / "forgetful.py", "-j", 1
    workspace.run_cases(SOUND + cases, *options, code=1)
    return workspace


def test_each_fault_is_one_wrong_value_and_sound_cases_are_silent(swept):
    seen = sorted((row["op"], row["kind"], row["status"]) for row in swept.findings())
    assert seen == sorted((f"forgetful.{name}.default", "value", "confirmed") for name in FAULTS)


@pytest.mark.parametrize(
    ("name", "part"), [("needs_one_seed", "{seed="), ("needs_one_size", "s0:")]
)
def test_case_of_a_finding_spells_what_fails(swept, name, part):
    (finding,) = swept.findings(f"forgetful.{name}.default")
    assert part in finding["case"]
    assert f"({FAULTS[name]})" not in finding["case"]


def test_code_that_is_right_when_compiled_anew_has_a_witness(swept):
    (finding,) = swept.findings("forgetful.stale.default")
    assert finding["case"] == "forgetful.stale.default(f32[4])"
    assert finding["observed"].endswith("in a later call")


@pytest.mark.parametrize(
    ("name", "words"),
    [("overwrites", "later call overwrites"), ("always_stale", "in a later call")],
)
def test_repro_makes_the_later_call(swept, name, words):
    (finding,) = swept.findings(f"forgetful.{name}.default")
    assert words in finding["observed"]
    assert "observed" in swept.run_repro(finding)


@pytest.mark.slow
def test_dynamic_cases_that_are_built_together_keep_their_own_verdicts(workspace):
    """The quotient is wrong only on decimals, which a later call brings."""
    ops = [
        "neg.default(f32[s0:5])",
        "floor_divide.default(f32[s0:9], f32[s0])",
        "abs.default(i64[s0:3])",
    ]
    workspace.run_cases([f"aten.{op}" for op in ops], "--lanes", "inductor", "-j", 1, code=1)
    (finding,) = workspace.findings()
    assert (finding["op"], finding["kind"]) == ("aten.floor_divide.default", "value")
    assert "data=" in finding["case"]
    assert [row["compared"] for row in workspace.ops().values()] == [1, 1, 1]
