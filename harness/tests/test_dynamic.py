"""The guard judge and data-dependent outputs, on planted operators and on sound real ones."""

import pytest
from workspace import MODULES, op_of

GUARDED = ["missing", "necessary", "needless", "pinned", "threshold", "unreadable", "counted"]
SOUND = [
    "aten.topk.default(f32[s0:9], 4)",
    "aten.mm.default(f32[s0:5,s1:3], f32[s1,s2:4])",
    "aten.add.Tensor(f32[10,6], f32[s0:5,10,6])",
    "aten.view.default(f32[s0:6,4], [-1,8])",
    "aten.max_pool2d_with_indices.default(f32[1,2,s0:9,7], [3,3], [2,2], [1,1], [1,1], True)",
    "aten.avg_pool2d.default(f32[1,2,s0:9,7], [3,3], [2,2], [1,1], True)",
    "aten.split.Tensor(f32[s0:9], 4)",
    "aten.group_norm.default(f32[2,s0:2,3], 2)",
    "guarded.shortens.default(f32[s0:2])",
    "parts = aten.unbind.int(f32[s0:3,2]); return parts[0]",
]
FFT = "aten.fft_rfft.default(f32[s0:9], 8)"
CONVOLUTION = (
    "aten.convolution.default(f32[1,3,8,s0:8], f32[2,3,3,3], None, [1,1], [0,0], [1,1], False, "
    "[0,0], 1)"
)
MASKS = ["bool[4]{fill=0}", "bool[4]{fill=1}", "bool[0]", "bool[4]{data=[1,0,1,1]}"]
SELECTIONS = {
    "guarded.selects.default": "{}",
    "aten.nonzero.default": "{}",
    "aten.masked_select.default": "f32[1], {}",
    "aten._unique2.default": "{}",
}


def mask_used_twice(op):
    return f"m = {MASKS[-1]}; a = {op}(m); aten.logical_not_.default(m); b = {op}(m); return a, b"


@pytest.fixture(scope="module")
def swept(new_workspace):
    cases = [f"guarded.{name}.default(f32[s0:5])" for name in GUARDED]
    cases += ["guarded.accepts.default(f32[s0:5])", *SOUND, FFT, CONVOLUTION]
    cases += [f"guarded.{name}.default(f32[u0:5])" for name in ("needless", "counted")]
    cases += [f"guarded.asserts.default(f32[u0:{size}])" for size in (1, 5, 7)]
    cases += ["aten.mm.default(f32[2,u0:3], f32[4,2])", "guarded.demands.default(f32[u0:7])"]
    cases += ["guarded.accepts.default(f32[u0:5])", "guarded.pins_shortens.default(f32[s0:2])"]
    cases += [f"{op}({form.format(mask)})" for op, form in SELECTIONS.items() for mask in MASKS]
    cases += [f"guarded.never_all.default({mask})" for mask in MASKS if mask != "bool[0]"]
    cases += ["guarded.at_least_three.default(bool[4]{data=[1,0,1,0]})"]
    cases += [mask_used_twice(op) for op in ("guarded.stale.default", "aten.nonzero.default")]
    workspace = new_workspace()
    options = ("--lanes", "symbolic,unbacked", "--load", MODULES / "guarded.py")
    workspace.run_cases(cases, *options, code=1)
    return workspace


def only_finding(swept, name, lane="symbolic"):
    return swept.confirmed(f"guarded.{name}.default", lane)


def assert_judged_and_silent(swept, op):
    row = swept.ops()[op]
    assert (row["compared"], row["skips"]) == (row["cases"], [])
    assert swept.findings(op) == []


def test_compiled_lane_gives_the_same_three_verdicts(workspace):
    expected = {"branches": ["guard_missing"], "needless": ["guard_leak"], "necessary": []}
    cases = [f"guarded.{name}.default(f32[s0:5])" for name in expected]
    workspace.run_cases(cases, "--lanes", "aot", "--load", MODULES / "guarded.py", code=1)
    for name, kinds in expected.items():
        assert [row["kind"] for row in workspace.findings(f"guarded.{name}.default")] == kinds


def test_missing_guard_has_a_witness_that_the_guards_admit(swept):
    finding = only_finding(swept, "missing")
    assert finding["kind"] == "guard_missing"
    assert finding["witness"] == "guarded.missing.default(f32[s0:7])"
    assert (finding["expected"], finding["observed"]) == ("size [6] at s0=7", "size [7] at s0=7")


def test_needless_guard_has_a_witness_and_the_line_that_made_it(swept):
    finding = only_finding(swept, "needless")
    assert (finding["kind"], finding["observed"]) == ("guard_leak", "guard Ne(s0, 10)")
    assert finding["witness"] == "guarded.needless.default(f32[s0:10])"
    path, _, line = finding["source"].rpartition(":")
    assert path.endswith("guarded.py")
    assert "bool(question" in (MODULES / "guarded.py").read_text().splitlines()[int(line) - 1]
    shown = " ".join(swept("show", finding["id"]).stdout.split())
    assert "turns away s0=10, where eager gives f32[10], just as traced" in shown


def test_trace_of_a_call_that_eager_refuses_is_shown_with_its_symbols(swept):
    finding = only_finding(swept, "accepts")
    assert (finding["kind"], finding["observed"]) == ("accepts", "f32[s0]")


def test_pinned_size_is_a_leak(swept):
    finding = only_finding(swept, "pinned")
    assert (finding["kind"], finding["observed"]) == ("guard_leak", "guard Eq(s0, 5)")


@pytest.mark.parametrize("op", ["guarded.necessary.default", *map(op_of, SOUND)])
def test_needed_guards_are_no_finding(swept, op):
    assert_judged_and_silent(swept, op)


def test_guard_that_the_graph_needs_and_the_sizes_do_not_is_no_finding(swept):
    """At 5 the traced size is right and the graph wrong, which needs s0 > 8 as much as s0 >= 8."""
    assert_judged_and_silent(swept, op_of(FFT))


def test_what_decides_the_number_of_outputs_may_be_guarded_and_is_a_skip_if_demanded(swept):
    (skip,) = swept.ops()["guarded.counted.default"]["skips"]
    assert (skip["lane"], skip["reason"]) == ("unbacked", "the output depends on data")
    assert swept.findings("guarded.counted.default") == []


def test_pin_at_every_size_is_a_leak_even_where_a_derived_size_is_one(swept):
    assert only_finding(swept, "pins_shortens")["kind"] == "guard_leak"


def test_precondition_must_be_asserted_and_not_demanded(swept):
    finding = only_finding(swept, "demands", "unbacked")
    assert finding["kind"] == "data_dependent"
    assert finding["witness"] == "guarded.demands.default(f32[u0:6])"


def test_assertion_that_fails_at_run_time_is_a_refusal(swept):
    assert_judged_and_silent(swept, "guarded.asserts.default")
    assert only_finding(swept, "accepts", "unbacked")["kind"] == "accepts"


def test_tuning_threshold_is_listed_only_with_all(swept):
    finding = only_finding(swept, "threshold")
    assert (finding["kind"], finding["contract"]) == ("guard_leak", "out")
    listed = {row["op"] for row in swept.json("findings")}
    assert not listed & {finding["op"], op_of(CONVOLUTION)}
    assert swept.ops()[op_of(CONVOLUTION)]["compared"] == 1


def test_unknown_expression_is_a_counted_skip(swept):
    (skip,) = swept.ops()["guarded.unreadable.default"]["skips"]
    assert (skip["reason"], skip["count"]) == ("an expression that cannot be evaluated", 1)
    assert "sin" in skip["example"]
    assert swept.findings("guarded.unreadable.default") == []


def test_needless_question_about_an_unbacked_size(swept):
    finding = only_finding(swept, "needless", "unbacked")
    assert finding["kind"] == "data_dependent"
    assert finding["witness"] == "guarded.needless.default(f32[u0:10])"


@pytest.mark.parametrize("op", SELECTIONS)
def test_sound_selection_is_silent_on_every_mask(swept, op):
    assert_judged_and_silent(swept, op)


def test_size_above_the_declared_range_shows_with_the_all_true_mask_alone(swept):
    finding = only_finding(swept, "never_all", "unbacked")
    assert (finding["kind"], finding["hits"]) == ("size", 1)
    assert "fill=1" in finding["case"] or "fill=True" in finding["case"]
    assert "<= 3" in finding["observed"]


def test_size_below_the_declared_range(swept):
    finding = only_finding(swept, "at_least_three", "unbacked")
    assert finding["kind"] == "size"
    assert ">= 3" in finding["observed"]


def test_memo_that_outlives_a_change_of_the_mask(swept):
    finding = only_finding(swept, "stale", "unbacked")
    assert (finding["kind"], finding["output"]) == ("size", 1)
    assert (finding["expected"], finding["observed"]) == ("size [1]", "size [3]")


def test_guards_of_a_large_case_are_judged_or_counted_as_skipped(workspace):
    cases = [
        "guarded.pinned.default(f32[s0:300000])",
        "guarded.needless.default(f32[s0:5,70000])",
        "aten.neg.default(f32[s0:5,1000000])",
    ]
    workspace.run_cases(cases, "--lanes", "symbolic", "--load", MODULES / "guarded.py", code=1)
    assert only_finding(workspace, "pinned")["kind"] == "guard_leak"
    for op in map(op_of, cases[1:]):
        (skip,) = workspace.ops()[op]["skips"]
        assert skip["reason"] == "the case is too large to resize"
