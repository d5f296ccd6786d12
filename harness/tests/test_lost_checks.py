"""Cases that eager refuses, in compiled code."""

import pytest
from workspace import MODULES

LOST = {
    "aten.clamp.default": "(i8[4], None, 1000)",
    "aten.rsub.Scalar": "(bool[4], 1)",
    "aten.binary_cross_entropy.default": "(f32[2]{fill=0.5}, f32[2]{fill=1.5})",
}
KEPT = {
    "aten.mm.default": "(f32[2,3], f32[4,5])",
    "aten.linalg_cholesky.default": "(f32[2,2]{fill=0})",
}
SKIPPED = {
    "unchecked.no_kernel.default": "eager refuses the case",
    "unchecked.no_memory.default": "eager refuses the case",
    "unchecked.aborts.default": "compiled code dies on what eager refuses",
}


@pytest.fixture(scope="module")
def swept(new_workspace):
    cases = [op + arguments for op, arguments in {**LOST, **KEPT}.items()]
    cases += [f"{op}(f32[4])" for op in SKIPPED]
    workspace = new_workspace()
    options = "--lanes", "fake,inductor", "--load", MODULES / "unchecked.py", "-j", 1
    workspace.run_cases(cases, *options, code=1)
    return workspace


def test_only_lost_checks_are_findings_whatever_fake_tensors_accept(swept):
    rows = [row for row in swept.findings() if row["lane"] == "inductor"]
    seen = {(row["op"], row["kind"], row["status"]) for row in rows}
    assert seen == {(op, "accepts", "confirmed") for op in LOST}


@pytest.mark.parametrize("op", [*KEPT, *SKIPPED])
def test_two_refusals_agree_and_the_rest_is_skipped(swept, op):
    reasons = [skip["reason"] for skip in swept.ops()[op]["skips"] if skip["lane"] == "inductor"]
    assert reasons == ([SKIPPED[op]] if op in SKIPPED else [])


@pytest.mark.slow
def test_repro_shows_a_lost_check(swept):
    (finding,) = [row for row in swept.findings("aten.rsub.Scalar") if row["lane"] == "inductor"]
    assert "observed: [(torch.int64, (4,))]" in swept.run_repro(finding)
