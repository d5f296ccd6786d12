"""Reduction, stages, grouping and comparison, on one run of planted and real defects."""

import pytest
from workspace import MODULES, json_lines, python_of

PICKY = ("--load", MODULES / "picky.py")
RULES = "rule picky.ruled\n  x in tensor(floats, [3..9])\n"
CHAIN = (
    "a = aten.t.default(aten.sin.default(f64[7,9]{offset=2}));"
    " b = picky.strided(a, 5, f32[3]); aten.cos(b)"
)
CASES = [
    CHAIN,
    "picky.long(i16[120])",
    "picky.ruled(f32[8])",
    "picky.sevens(i32[2,4]{data=[1,2,3,4,5,7,6,8]})",
    "picky.complains(f32[3,4,5,6])",
    "picky.grumbles(f32[2,2,2])",
    "aten.copysign.Tensor(f64[8,9][1,8], f64[8,9])",
]
OPTIONS = ("--lanes", "eager,fake", "--rules", "picky.rules", "-j", 1, *PICKY)


@pytest.fixture(scope="module")
def swept(new_workspace):
    workspace = new_workspace()
    (workspace.folder / "picky.rules").write_text(RULES)
    workspace("run", workspace.write_cases(CASES), *OPTIONS, code=1)
    workspace.by_op = {row["op"].split(".")[1]: row for row in workspace.findings()}
    return workspace


def test_a_chain_becomes_one_small_call_and_says_what_matters(swept):
    finding = swept.by_op["strided"]
    assert finding["case"] == "picky.strided.default(f32[2,2][1,2])"
    assert (finding["expected"], finding["observed"]) == ("size [2,2]", "size [2,2,2]")
    assert finding["matters"].splitlines()[0] == "agrees when argument 0 is contiguous"
    assert finding["original"].startswith("a = aten.t.default(aten.sin.default(f64[7,9]")
    assert (finding["status"], finding["hits"]) == ("confirmed", 1)


@pytest.mark.parametrize(
    ("op", "argument"),
    [
        ("long", "f32[5]"),  # a threshold
        ("ruled", "f32[3]"),  # smaller inputs are out of contract
        ("sevens", "f32[1]{fill=7}"),  # one value
        ("complains", "f32[1,1,1]"),  # fewer dims give another error under the same id
    ],
)
def test_reduction_stops_where_the_defect_would_change(swept, op, argument):
    assert swept.by_op[op]["case"] == f"picky.{op}.default({argument})"


def test_show_names_the_stage_and_the_function_without_pytorch(swept):
    shown = swept("show", swept.by_op["copysign"]["id"], OPCONFORM_PYTHON="/nonexistent").stdout
    assert "stage      fake" in shown
    assert "torch/_refs/__init__.py:" in shown
    assert "(copysign)" in shown
    assert "picky.py:" in swept.by_op["long"]["answered_by"]
    assert swept.by_op["sevens"]["stage"] == "eager"


def test_findings_of_one_raising_line_are_listed_together_and_last(swept):
    complains, grumbles = swept.by_op["complains"], swept.by_op["grumbles"]
    assert list(swept.by_op)[-2:] == ["complains", "grumbles"]
    assert grumbles["cause"] == complains["cause"] == complains["id"]
    assert swept.by_op["long"]["cause"] == swept.by_op["long"]["id"]


def test_compare_calls_fixed_only_what_ran_again_and_passed(swept):
    cases = ["picky.strided(f32[2])", "picky.long(f32[2])", "picky.spoiled(f32[12])"]
    swept.run_cases(cases, *OPTIONS, "--db", "later.db", TORCHINDUCTOR_NAN_ASSERTS="1")
    result = swept("compare", 1, "later.db:1", "--json", code=1)
    changes = {row["op"].split(".")[1]: row["change"] for row in json_lines(result.stdout)}
    assert changes.pop("spoiled") == "new"
    assert changes.pop("long") == "fixed"
    assert changes.pop("strided") == "still there"
    assert set(changes.values()) == {"not exercised"}
    assert "environment.TORCHINDUCTOR_NAN_ASSERTS: unset -> 1" in result.stderr

    assert "fixed: 0" in swept("compare", 1, "later.db", "--no-replay", code=1).stdout
    assert "same settings" in swept("compare", 1, 1).stdout
    assert "no run 9" in swept("compare", 1, 9, code=2).stderr


def test_reduce_stores_only_what_a_fresh_process_shows(workspace):
    cases = ["picky.spoiled(f32[12])", "picky.long(f64[27])"]
    workspace.run_cases(cases, "--lanes", "fake", *PICKY)
    before = workspace.findings()
    assert [row["original"] for row in before] == [None, None]
    workspace("reduce", *[row["id"] for row in before])
    assert [row["case"] for row in workspace.findings()] == [
        "picky.long.default(f32[5])",
        "picky.spoiled.default(f32[12])",
    ]


def test_a_later_lane_is_traced_to_the_stage_that_goes_wrong_first(workspace):
    case = "aten.addmv.default(f64[1]{fill=2}, f64[0,0], f64[0], alpha=3)"
    (finding,) = workspace.json("reduce", case, "--lanes", "decomp", "--python", python_of("2.5.1"))
    assert finding["case"] == "aten.addmv.default(f32[1], f32[0,0], f32[0])"
    assert finding["stages"].splitlines()[-1].startswith("decomp: goes wrong (size), by torch/")
    assert finding["stage"] == "fake"
    assert finding["answered_by"].startswith("torch/_decomp/decompositions.py:")


def test_a_sound_case_has_nothing_to_reduce(workspace):
    result = workspace("reduce", "aten.relu(f32[3])", "--lanes", "eager", code=2)
    assert "nothing to reduce" in result.stderr
