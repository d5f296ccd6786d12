"""Red zones and poison, on real PyTorch on the CPU."""

import pytest
from workspace import MODULES

CARELESS = ("--load", MODULES / "careless.py", "--lanes", "eager", "--jobs=1")
TOO_FAR = "careless.one_too_far.default(f32[5])"
SHORT = "careless.one_short.default(f32[5])"
SOUND = [
    "careless.writes_the_poison.default(u8[4])",
    "careless.with_padding.default(f32[4])",
    "aten.empty_like.default(f32[4])",
    "aten.resize_.default(f32[2], [9])",
    "aten.clone.default(aten.empty.memory_format([3]))",
    "aten.cat.default([f32[2], aten.new_empty.default(f32[1], [2])])",
]
CASES = [
    TOO_FAR,
    f"aten.clone.default({SHORT})",
    "aten.neg.default(careless.before_scratch.default(f32[3]))",
    "careless.adds_to_nothing.default(f32[3])",
    "careless.allocates.default(f32[3])",
    "careless.greedy.default(f32[3])",
    *SOUND,
]


@pytest.fixture(scope="module")
def judged(new_workspace):
    workspace = new_workspace()
    assert "is off" not in workspace.run_cases(CASES, *CARELESS, code=1).stderr
    return workspace


def test_only_the_careless_calls_are_blamed(judged):
    assert {(row["op"], row["kind"], row["status"]) for row in judged.findings()} == {
        ("careless.one_too_far.default", "overrun", "confirmed"),
        ("careless.before_scratch.default", "overrun", "confirmed"),
        ("careless.one_short.default", "uninitialized", "confirmed"),
        ("careless.adds_to_nothing.default", "uninitialized", "confirmed"),
    }


def test_findings_say_where(judged):
    observed = {row["op"].split(".")[1]: row["observed"] for row in judged.findings()}
    assert observed["one_too_far"] == "4 bytes changed outside it, the nearest at offset 20"
    assert observed["before_scratch"] == "4 bytes changed outside it, the nearest at offset -1"
    assert observed["one_short"] == "1 of 5 never written, the first at row-major index 4"


@pytest.mark.parametrize(
    "name, reason",
    [
        ("allocates", "no rule says whether the output may be unwritten"),
        ("greedy", "out of memory"),
    ],
)
def test_what_cannot_be_judged_is_a_skip(judged, name, reason):
    assert [skip["reason"] for skip in judged.ops()[f"careless.{name}.default"]["skips"]] == [
        reason
    ]


def test_the_setting_is_stored_and_can_be_turned_off(judged):
    (finding,) = judged.findings("careless.one_short.default")
    (shown,) = judged.json("show", finding["id"])
    assert shown["run"]["settings"]["guarded_memory"] is True
    rows = judged.json("check", finding["id"], "--guard", "off", code=(0, 1))
    assert "uninitialized" not in [row["kind"] for row in rows]


def test_a_bad_value_is_refused(workspace):
    assert "expected on or off" in workspace("run", "--guard", "maybe", code=2).stderr
