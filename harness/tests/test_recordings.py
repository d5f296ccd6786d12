"""run --record and run --against, on real PyTorch on the CPU."""

import pytest
from workspace import FAULTY, python_of

STRIDE = "faulty.stride.default(f32[2,3])"
CASES = [
    STRIDE,
    "faulty.accepts.default(f32[2,3])",
    "aten.neg.default(faulty.size.default(aten.sin.default(f32[3])))",
    "aten.index_select.default(f32[3], 0, i64[1]{fill=9})",
    "aten.add.Tensor(f32[2], f32[2])",
    "aten.mul.Tensor(f32[2], f32[2])",
]
ADD = "aten.add.Tensor"


@pytest.fixture(scope="module")
def recorded(new_workspace):
    """The recording of the sum is then changed, which shows whether eager really comes from it."""
    workspace = new_workspace()
    options = ("--lanes", "eager", "--load", FAULTY, "--record", "--db", "gpu.db", "--jobs=1")
    workspace.run_cases(CASES, *options)
    workspace.query(
        "UPDATE recordings SET reply = replace(reply, 'float32', 'int32')"
        " WHERE case_text LIKE 'aten.add.%'",
        db="gpu.db",
    )
    return workspace


def test_fake_is_held_against_the_recorded_cases(recorded):
    done = recorded("run", "--against", "gpu.db", "--load", FAULTY, "--jobs=1", code=1)
    assert "the recording is of" not in done.stderr
    findings = recorded.findings()
    assert {(row["op"], row["kind"], row["lane"], row["status"]) for row in findings} == {
        ("faulty.stride.default", "stride", "fake", "confirmed"),
        ("faulty.accepts.default", "accepts", "fake", "confirmed"),
        ("faulty.size.default", "size", "fake", "confirmed"),
        (ADD, "dtype", "fake", "confirmed"),
    }
    assert all("from a recording" in row["detail"] for row in findings)
    assert sum(row["cases"] for row in recorded.ops().values()) == len(CASES)


def test_another_release_is_called_out_and_what_is_missing_is_skipped(recorded):
    cases = [CASES[4], "aten.cos.default(f32[7])"]
    done = recorded.run_cases(cases, "--against", "gpu.db", "--python", python_of("2.5.1"), code=1)
    assert "the recording is of PyTorch 2.14.1" in done.stderr
    assert "another build, PyTorch 2.14.1" in recorded.findings(ADD)[0]["detail"]
    (skip,) = recorded.ops()["aten.cos.default"]["skips"]
    assert skip["reason"] == "not in the recording"


@pytest.mark.parametrize(
    "arguments, words",
    [
        (("--against", "gpu.db", "--lanes", "fake@cuda"), "can judge fake@cpu, but not fake@cuda"),
        (("--against", "gpu.db", "--lanes", "decomp"), "but not decomp@cpu"),
        (("--against", "gpu.db", "--record"), "not both"),
        (("--against", "missing.db"), "missing.db"),
    ],
)
def test_bad_usage_names_its_cause(recorded, arguments, words):
    assert words in recorded("run", *arguments, code=2).stderr
