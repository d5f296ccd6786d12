"""What turns the nightly job red, besides a finding that the baseline does not list."""

import pytest
from workspace import MODULES, json_lines

OPTIONS = ("--lanes", "fake", "--load", MODULES / "nights.py", "-j1")
NAMES = ("always", "reshaped", "creeping", "fading", "sound")
CASES = [f"nights.{name}(f32[{size}])" for name in NAMES for size in (3, 4)]


@pytest.fixture(scope="module")
def job(new_workspace):
    workspace = new_workspace()
    workspace.run_cases(CASES, *OPTIONS, code=1)
    workspace("report", "-o", "baseline.csv")
    workspace.second = workspace.run_cases(
        CASES, *OPTIONS, "--baseline", "baseline.csv", code=1, NIGHT="2"
    )
    return workspace


def test_a_listed_finding_that_changed_or_spread_is_shown_with_the_case_that_tells(job):
    changed = job.json("findings", "--run", 2, "--standing", "changed")
    assert [(row["case"], row["observed"]) for row in changed] == [
        ("nights.creeping.default(f32[4])", "size [5]"),
        ("nights.reshaped.default(f32[3])", "size [5]"),
    ]
    assert "0 new, 2 changed, 0 fixed, 1 expected" in job.second.stdout
    assert "### Changed (2)" in job("report", "--run", 2, "--format", "markdown").stdout


def test_a_lost_meta_kernel_alone_fails_the_job_and_its_merge(job):
    cases = [case for case in CASES if "fading" in case or "sound" in case]
    options = (*OPTIONS, "--baseline", "baseline.csv", "--shard", "1/1", "--db", "shard.db")
    job.run_cases(cases, *options, code=0, NIGHT="2")
    merged = job("merge", "shard.db", "--db", "merged.db", code=1)
    assert (
        "compared less: nights.fading.default in fake@cpu: 0 of 4 comparisons made, against 4 of 4;"
        " 2 skipped: no meta kernel"
    ) in merged.stdout
    assert "less than in the baseline for 1 of 2" in merged.stdout
    assert 'errors="1"' in job("report", "--db", "merged.db", "--format", "junit").stdout


def test_an_update_accepts_all_that(job):
    job("report", "--run", 2, "-o", "accepted.csv")
    result = job.run_cases(CASES, *OPTIONS, "--baseline", "accepted.csv", code=0, NIGHT="2")
    assert "for 0 of 5" in result.stdout


def test_other_cases_are_not_taken_for_a_spread(job):
    cases = ["nights.always(f32[7])", "nights.creeping(f32[7])"]
    result = job.run_cases(cases, *OPTIONS, "--baseline", "baseline.csv", code=0, NIGHT="2")
    assert "2 had other cases" in result.stdout


def test_the_smallest_count_finds_a_lowering_that_ignores_an_optional_argument(workspace):
    options = ("--count", 1, "--ops", "aten.avg_pool2d.default", "--lanes", "inductor", "-j1")
    load = ("--load", MODULES / "regressed.py", "--no-reduce", "--json")
    result = workspace("run", *options, *load, code=1)
    assert [(row["kind"], row["lane"]) for row in json_lines(result.stdout)] == [
        ("value", "inductor")
    ]
