"""Results that are not unique: what is unique is compared, and the rest is a counted skip."""

import json

import pytest
from workspace import MODULES, op_of

OPTIONS = ("--lanes", "decomp", "--load", MODULES / "ambiguous.py", "-j", 1)
TIED = "f32[4]{data=[3,1,1,2]}"
SQUARE = "f32[2,2]{data=[1,2,-1,3]}"
# The arguments, the output at fault, and the invariant that shows it.
PLANTED = {
    "sort": ("f32[513]", 1, "values_at_indices(x0, 513, 1)"),
    "topk": ("f32[2,4]{fill=1}, 3, 1, True, False", 1, "repeated_indices(3, 1)"),
    "kthvalue": (f"{TIED}, 1", 1, "out_of_range(0, 3)"),
    "mode": (TIED, 1, "values_at_indices(x0, 4, 1)"),
    "adaptive_max_pool2d": ("f32[1,1,4]{data=[1,1,2,2]}, [1,2]", 1, "values_at_indices(x0, 4, 1)"),
    "linalg_eig": ("f32[3,3]", 1, "eig_residual(x0)"),
    "_linalg_eigh": ("c64[2,3,3]", 1, "eigh_product()"),
    "linalg_lu_factor_ex": ("f32[2,2]{data=[1,2,-1.5,3]}", 0, "lu_product(0)"),
    "linalg_lu": (SQUARE, 1, "upper_triangle()"),
    "linalg_qr": ("f64[4,3]", 0, "gram_matrix()"),
    "_linalg_svd": ("f32[5,3], True", 2, "svd_product(0)"),
}
CASES = [f"aten.{name}.default({row[0]})" for name, row in PLANTED.items()]


@pytest.fixture(scope="module")
def swept(new_workspace):
    workspace = new_workspace()
    workspace.run_cases(CASES, *OPTIONS, code=1)
    workspace.found = {(row["op"], row["output"]): row for row in workspace.findings()}
    for name, (_, output, _) in PLANTED.items():
        script = workspace("repro", workspace.found[f"aten.{name}.default", output]["id"]).stdout
        (workspace.folder / f"repro_{name}.py").write_text(script)
    scripts = [f"repro_{name}.py" for name in PLANTED]
    workspace.endings = json.loads(workspace.python(MODULES / "fork_scripts.py", *scripts).stdout)
    return workspace


@pytest.fixture(scope="module")
def mended(new_workspace):
    workspace = new_workspace()
    workspace.run_cases(CASES, *OPTIONS, "--all", code=0, MENDED="1")
    return workspace


@pytest.mark.parametrize("name", PLANTED)
def test_wrong_result_breaks_an_invariant_and_its_script_holds(swept, name):
    _, output, invariant = PLANTED[name]
    finding = swept.found[f"aten.{name}.default", output]
    assert (finding["kind"], finding["status"]) == ("value", "confirmed")
    assert finding["observed"].endswith(f" of {invariant}")
    log = (swept.folder / f"repro_{name}.py.0.log").read_text()
    assert swept.endings[f"repro_{name}.py"] == [1, 0], log


def test_other_right_result_is_neither_a_finding_nor_a_skip(mended):
    rows = mended.ops().values()
    assert [(row["compared"], row["skips"]) for row in rows] == [(1, [])] * len(PLANTED)


def test_what_cannot_be_compared_is_a_counted_skip(workspace):
    tie = f"aten.sort.default({TIED})"
    reasons = {
        "aten.empty_like.default(f32[3])": ["the values are not unique"],
        "aten.normal.float_float(0.0, 1.0, [3])": ["the values are random"],
        f"aten.mode.default(aten.clone.default({TIED}))": ["the values are not unique"],
        f"aten.neg.default({tie}[1])": ["the values are not unique"],
        f"aten.abs.default({tie}[0])": [],
    }
    workspace.run_cases(list(reasons), *OPTIONS, code=0, MENDED="1", CI="true")
    rows = workspace.ops()
    for case, expected in reasons.items():
        assert [skip["reason"] for skip in rows[op_of(case)]["skips"]] == expected, case


def test_check_says_what_it_left_out(workspace):
    result = workspace("check", "aten.empty_like.default(f32[3])", "--lanes", "fake,decomp")
    assert "No finding." not in result.stdout
    assert result.stdout.split()[-6:] == "decomp@cpu the values are not unique".split()
    assert "output 0: f32[3]" in result.stderr
