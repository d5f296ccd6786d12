"""What the fake lane says about operators whose fake kernels are wrong in known ways."""

import pytest
from workspace import FAULTY, op_of

KINDS = ["size", "dtype", "stride", "offset", "buffer_size", "structure", "rejects", "accepts"]
SKIPS = {
    "faulty.positive_only.default(f32[4]{fill=-1})": "eager refuses the values",
    "aten.index_select.default(f32[3], 0, i64[1]{fill=9})": "eager refuses the values",
    "aten.linalg_cholesky.default(f32[2,2]{fill=0})": "eager refuses the values",
    "faulty.float32_only.default(f64[4])": "no kernel for the dtype",
    "aten._softmax.default(i64[4], 0, False)": "no kernel for the dtype",
    "faulty.no_fake.default(f32[4])": "no meta kernel",
    "aten.nonzero.default(f32[4])": "the output depends on data",
}
AGREEING = [
    "faulty.sound.default(f32[2,3][1,2])",
    "faulty.unit_stride.default(f32[1,3])",
    "aten.mm.default(f32[2,3], f32[4,5])",
]
CHAIN = "aten.neg.default(faulty.texts.default(aten.sin.default(f32[3]), ''))"
CASES = [
    *(f"faulty.{kind}.default(f32[2,3])" for kind in KINDS),
    "faulty.size.default(f32[4,5])",
    "faulty.size.default(i64[0])",
    "faulty.size.default(f32[2,3][1,2])",
    "faulty.second_output.default(f32[3])",
    "faulty.wrong_once.default(f32[3])",
    CHAIN,
    *SKIPS,
    *AGREEING,
]


@pytest.fixture(scope="module")
def judged(new_workspace):
    workspace = new_workspace()
    workspace.run_cases(CASES, "--lanes", "fake", "--load", FAULTY, "--jobs=1", code=1)
    return workspace


@pytest.mark.parametrize("kind", KINDS)
def test_each_fault_gets_its_kind_and_no_other(judged, kind):
    (finding,) = judged.findings(f"faulty.{kind}.default")
    assert (finding["kind"], finding["lane"], finding["device"]) == (kind, "fake", "cpu")
    assert (finding["status"], finding["contract"]) == ("confirmed", "unknown")
    assert finding["dispatcher"] == "both"


def test_finding_holds_both_answers(judged):
    (finding,) = judged.findings("faulty.stride.default")
    assert (finding["expected"], finding["observed"]) == ("strides [3,1]", "strides [1,2]")


def test_rejection_names_the_class_and_the_line(judged):
    (finding,) = judged.findings("faulty.rejects.default")
    assert finding["exception"] == "ValueError"
    assert finding["observed"] == "ValueError: the fake kernel says no"
    assert "faulty.py:" in finding["source"]


def test_every_output_is_judged(judged):
    (finding,) = judged.findings("faulty.second_output.default")
    assert (finding["kind"], finding["output"]) == ("size", 1)


def test_cases_of_one_defect_are_one_finding_with_a_sample_for_each_variant(judged):
    (finding,) = judged.findings("faulty.size.default")
    (shown,) = judged.json("show", finding["id"])
    assert finding["hits"] == 4
    assert sorted(sample["variant"] for sample in shown["samples"]) == [
        "float/sized/contiguous",
        "float/sized/strided",
        "int/empty/contiguous",
    ]


def test_chain_blames_the_last_call_of_its_shortest_failing_prefix(judged):
    assert [row["op"] for row in judged.findings() if row["case"] == CHAIN] == [
        "faulty.texts.default"
    ]


def test_finding_that_a_fresh_process_does_not_repeat_is_flaky(judged):
    (finding,) = judged.findings("faulty.wrong_once.default")
    assert finding["status"] == "flaky"


@pytest.mark.parametrize("case", SKIPS, ids=op_of)
def test_case_that_cannot_be_judged_is_a_counted_skip(judged, case):
    row = judged.ops()[op_of(case)]
    assert (row["compared"], row["skipped"], row["findings"]) == (0, 1, 0)
    assert [skip["reason"] for skip in row["skips"] if skip["lane"] != "rule"] == [SKIPS[case]]


@pytest.mark.parametrize("case", AGREEING, ids=op_of)
def test_agreement_is_compared_and_no_finding(judged, case):
    row = judged.ops()[op_of(case)]
    assert (row["compared"], row["skipped"], row["findings"]) == (1, 0, 0)


def test_operator_without_a_valid_case_shows_the_refusal(judged):
    row = judged.ops()["aten.mm.default"]
    assert row["valid"] == 0
    assert "cannot be multiplied" in row["refusal"]
