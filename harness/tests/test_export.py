"""The export and aoti lanes."""

import pytest
from workspace import MODULES, python_of

SPOILT = ("--load", MODULES / "exporting.py")
STEPS = {"neg": "torch.export.export", "sin": "save and load", "cos": "run_decompositions"}
SOUND = [
    "aten.add_.Tensor(f32[2,3][1,2], 1)",
    "aten.mul.Tensor(f32[s0:4,3], f32[s0,1])",
    "x = f32[4]; y = aten.slice.Tensor(x, 0, 1); aten.mul_.Tensor(y, 2); return x, y",
]


def test_finding_names_the_step_that_broke(workspace):
    cases = [f"aten.{op}.default(f32[4])" for op in STEPS] + SOUND
    workspace.run_cases(cases, "--lanes", "export", *SPOILT, "-j1", code=1)
    found = {row["op"].split(".")[1]: row for row in workspace.findings()}
    assert set(found) == set(STEPS)
    for op, step in STEPS.items():
        assert step in found[op]["detail"].split("The step that breaks is")[1]
    assert all(row["compared"] == 1 and not row["skips"] for row in workspace.ops().values())
    assert "observed" in workspace.run_repro(found["sin"])


@pytest.mark.slow
def test_package_is_built_loaded_and_run(workspace):
    cases = ["aten.neg.default(f32[4])", "aten.sym_numel.default(f32[4])", *SOUND]
    workspace.run_cases(cases, "--lanes", "aoti", *SPOILT, code=1)
    (finding,) = workspace.findings()
    assert (finding["op"], finding["lane"]) == ("aten.neg.default", "aoti")
    assert "observed" in workspace.run_repro(finding)


@pytest.mark.slow
def test_release_without_the_lane_skips_it(workspace):
    old = ("--python", python_of("2.5.1"))
    done = workspace("check", SOUND[0], "--lanes", "aoti", *old, code=125)
    assert "the lane needs PyTorch 2.6" in done.stderr
