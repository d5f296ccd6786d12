"""The value, alias, mutation and path judges, on planted operators, in eager and decomp."""

import pytest
from workspace import MODULES

INTEGERS = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"]
FLOATS = ["f16", "bf16", "f32", "f64"]
FLOATS += ["f8e4m3fn", "f8e5m2", "f8e4m3fnuz", "f8e5m2fnuz", "f8e8m0fnu"]
# The data, then the right and the wrong last element as a finding prints them.
PLANTED = {
    "bool": ("0,1,1,1,1,1", "True", "False"),
    **dict.fromkeys(INTEGERS + FLOATS, ("1,2,2,2,2,2", "2", "1")),
    **dict.fromkeys(["c32", "c64", "c128"], ("(2+1j),2,2,2,2,(2-1j)", "(2-1j)", "(2+1j)")),
}
WRONG_VALUES = {
    "last_bit": (f"i64[2]{{fill={2**62}}}", f"{2**62} at [1]", f"{2**62 + 1} at [1]", "1 of 2"),
    "slightly": ("f32[2]{fill=0}", "0 at [1]", "9.9999997e-05 at [1]", "1 of 2"),
    "narrow_only": ("f32[1]{fill=1}", "1 at [0]", "1.0009766 at [0]", "1 of 1"),
    "several": ("f32[4]{fill=1}", "1 at [2]", "6 at [2]", "3 of 4"),
    "loses_nan": ("f32[2]{data=[1,nan]}", "nan at [1]", "0 at [1]", "1 of 2"),
    "wrong_magnitude": ("f32[1]{fill=3}", "3 in magnitude at [0]", "6 in magnitude at [0]", "1 of"),
    "no_tie": ("f32[3]{data=[1,2,3]}", "2 at []", "0 at []", "1 of 1"),
}
WRONG_SHARING = {
    "writes": ("eager", "mutation", "'x' has new values"),
    "reshapes": ("eager", "mutation", "'x' has new metadata"),
    "views": ("eager", "alias", "the storage of 'x'"),
    "skips_copy": ("decomp", "alias", "the storage of input 0"),
    "skips_write": ("decomp", "mutation", "input 0 is unchanged"),
    "adds_write": ("decomp", "mutation", "input 0 is written"),
}
SOUND = {
    "rounds": "f32[8]{fill=0.3}",
    "amplifies": "f32[8]{fill=1}",
    "draws": "f32[8]",
    "uninitialised": "i64[8]",
    "any_order": "f32[8]",
    "magnitude": "f32[8]",
    "tie": "f32[3]{data=[2,1,2]}",
    "writes_openly": "f32[4]",
    "writes_by_tag": "f32[4]",
    "views_openly": "f32[4]",
    "ignores_idle_stride": "f32[1,4]",
}


def op_named(name):
    return f"decomposed.{name}.default"


@pytest.fixture(scope="module")
def swept(new_workspace):
    inputs = {
        **{f"one_off_{t}": f"{t}[2,3][1,2]{{data=[{row[0]}]}}" for t, row in PLANTED.items()},
        **{name: row[0] for name, row in WRONG_VALUES.items()},
        **dict.fromkeys(WRONG_SHARING, "f32[4]"),
        **SOUND,
        "reads_idle_stride": "f32[1,4]",
    }
    workspace = new_workspace()
    workspace.run_cases(
        [f"{op_named(name)}({tensor})" for name, tensor in inputs.items()],
        *("--lanes", "eager,decomp", "--load", MODULES / "decomposed.py"),
        *("--rules", MODULES / "decomposed.rules"),
        code=1,
    )
    return workspace


def assert_wrong_value(finding, expected, observed, count):
    assert (finding["lane"], finding["kind"], finding["output"]) == ("decomp", "value", 0)
    assert (finding["expected"], finding["observed"]) == (expected, observed)
    assert finding["detail"].startswith(count)


@pytest.mark.parametrize("dtype", PLANTED)
def test_one_wrong_element_is_caught_in_every_dtype(swept, dtype):
    _, right, wrong = PLANTED[dtype]
    finding = swept.confirmed(op_named(f"one_off_{dtype}"))
    assert_wrong_value(finding, f"{right} at [1,2]", f"{wrong} at [1,2]", "1 of 6 elements")


@pytest.mark.parametrize("name", WRONG_VALUES)
def test_finding_gives_the_worst_element_and_the_count(swept, name):
    assert_wrong_value(swept.confirmed(op_named(name)), *WRONG_VALUES[name][1:])


@pytest.mark.parametrize("name", WRONG_SHARING)
def test_alias_and_mutation_are_held_against_the_schema_and_against_eager(swept, name):
    finding = swept.confirmed(op_named(name))
    assert (finding["lane"], finding["kind"], finding["observed"]) == WRONG_SHARING[name]


@pytest.mark.parametrize("name", SOUND)
def test_rounding_loose_results_and_declared_sharing_are_no_finding(swept, name):
    assert swept.ops()[op_named(name)]["valid"] == 1
    assert swept.findings(op_named(name)) == []


def test_uninitialised_result_without_a_rule_is_a_counted_skip(swept):
    skips = swept.ops()[op_named("uninitialised")]["skips"]
    assert {skip["lane"]: skip["reason"] for skip in skips} == {
        "eager": "no rule says whether the output may be unwritten",
        "decomp": "eager's own values vary",
    }


def test_result_that_depends_on_an_idle_stride(swept):
    finding = swept.confirmed(op_named("reads_idle_stride"))
    assert (finding["kind"], finding["observed"]) == ("path", "other values")
    assert finding["witness"].startswith("decomposed.reads_idle_stride.default(f32[1,4][")


def test_views_of_one_large_storage_are_all_compared(workspace):
    workspace.run_cases(["aten.unbind.int(f32[100,5000])"], "--lanes", "decomp", code=0)
    row = workspace.ops()["aten.unbind.int"]
    assert (row["compared"], row["skips"]) == (1, [])


def test_values_too_large_to_read_are_a_counted_skip(workspace):
    workspace.run_cases(["aten.neg.default(f64[9000000]{fill=1})"], "--lanes", "decomp", code=0)
    (skip,) = workspace.ops()["aten.neg.default"]["skips"]
    assert skip["reason"] == "the values cannot be read"


def test_wide_result_of_a_program_may_carry_the_rounding_of_a_narrow_call(workspace):
    case = f"aten.mul.Tensor({op_named('rounds')}({SOUND['rounds']}), f64[8])"
    workspace.run_cases([case], "--lanes", "decomp", "--load", MODULES / "decomposed.py", code=0)
    assert workspace.ops()["aten.mul.Tensor"]["compared"] == 1


def test_so_may_it_that_of_a_call_which_makes_float32_of_integers(workspace):
    case = f"aten.mul.Tensor({op_named('promotes')}(i64[8]), f64[8]{{fill=1000}})"
    workspace.run_cases([case], "--lanes", "decomp", "--load", MODULES / "decomposed.py", code=0)
    assert workspace.ops()["aten.mul.Tensor"]["compared"] == 1
