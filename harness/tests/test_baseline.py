"""Two nights of one job: the first writes a baseline, people edit it, the second is held to it."""

import csv
import shutil

import pytest
from workspace import MAIN_RELEASE, MODULES, json_lines, python_of

OPTIONS = ("--lanes", "fake", "--load", MODULES / "nights.py", "-j1")
NAMES = ("always", "mended", "broken", "wavering", "ignored", "spreading", "shrinking")
FIRST = [f"nights.{name}({dtype}[3])" for name in NAMES for dtype in ("f32", "i64")]
# None of these shows what was fixed, so only a replay can.
SECOND = [
    *(case for case in FIRST if "mended" not in case and "shrinking" not in case),
    *(f"nights.{name}(f32[5])" for name in ("mended", "shrinking", "unreached")),
]
REASON = '=1+1, "so" they say;\nzweite Zeile: \u00fc'


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return {row["op"]: row for row in csv.DictReader(file) if row["op"]}


def edit_in_a_spreadsheet(path):
    rows = read_rows(path)
    rows["nights.always.default"].update(mark="Expected", reason=REASON, link="/7", Owner="kernels")
    rows["nights.wavering.default"].update(mark="FLAKY")
    rows["glob"] = {"op": "nights.ign*", "mark": "skip", "reason": "too slow"}
    columns = list(rows["nights.always.default"])[::-1]
    with open(path, "w", newline="", encoding="utf-16") as file:
        file.write("Known findings\r\n\r\n")
        writer = csv.DictWriter(file, columns, delimiter=";")
        writer.writerow({name: name.title() for name in columns})
        writer.writerows(reversed(rows.values()))


def standings(workspace, *options):
    every = "regression,new,newly-found,fixed,flaky,expected,unchecked"
    rows = workspace.json("findings", "--standing", every, *options)
    return {row["op"].split(".")[1]: row["standing"] for row in rows}


@pytest.fixture(scope="module")
def job(new_workspace):
    workspace = new_workspace()
    workspace.run_cases(FIRST, *OPTIONS, code=1)
    workspace("report", "--format", "csv", "-o", "baseline.csv")
    edit_in_a_spreadsheet(workspace.folder / "baseline.csv")
    shutil.copy(workspace.folder / "baseline.csv", workspace.folder / "edited.csv")
    workspace.second = workspace.run_cases(
        SECOND, *OPTIONS, "--baseline", "baseline.csv", code=1, NIGHT="2"
    )
    workspace("report", "--format", "csv", "-o", "baseline.csv")
    return workspace


def test_each_finding_gets_its_standing(job):
    assert standings(job, "--run", 2) == {
        "always": "expected",
        "shrinking": "expected",
        "broken": "new",
        "unreached": "new",
        "spreading": "new",
        "mended": "fixed",
        "wavering": "unchecked",
    }
    assert "3 new, 1 fixed" in job.second.stdout
    assert "listed, but not for int/sized/contiguous" in job.second.stdout
    assert "nights.always" not in job.second.stdout


def test_a_skipped_operator_is_counted_with_its_reason(job):
    (ignored,) = job.json("ops", "--run", 2, "--ops", "nights.ignored")
    assert ignored["cases"] == 0
    assert [(skip["count"], skip["example"]) for skip in ignored["skips"]] == [(2, "too slow")]


def test_an_update_keeps_edits_and_drops_what_is_fixed(job):
    rows = read_rows(job.folder / "baseline.csv")
    assert list(rows) == ["nights.ign*"] + [
        f"nights.{name}.default"
        for name in ("always", "broken", "shrinking", "spreading", "unreached", "wavering")
    ]
    always = rows["nights.always.default"]
    assert (always["mark"], always["link"], always["Owner"]) == ("expected", "/7", "kernels")
    assert always["reason"] == "'" + REASON
    assert rows["nights.shrinking.default"]["variants"] == "float/sized/contiguous"
    before = (job.folder / "baseline.csv").read_bytes()
    job("report", "--format", "csv", "--run", 2, "-o", "baseline.csv")
    assert (job.folder / "baseline.csv").read_bytes() == before


def test_a_run_passes_against_its_own_baseline(job):
    options = ("--baseline", "baseline.csv", "--strict", "--json")
    result = job.run_cases(SECOND, *OPTIONS, *options, code=0, NIGHT="2")
    assert {row["standing"] for row in json_lines(result.stdout)} == {"expected"}


def test_a_fix_fails_only_under_strict_and_is_judged_at_the_merge(job):
    options = ("--baseline", "edited.csv", "--shard", "1/1", "--db", "shard.db")
    job.run_cases(["nights.mended(f32[5])"], *OPTIONS, *options, code=0, NIGHT="2")
    assert standings(job, "--db", "shard.db")["mended"] == "unchecked"
    assert "0 new, 1 fixed" in job("merge", "shard.db", "--db", "merged.db").stdout
    job("merge", "shard.db", "--db", "merged.db", "--strict", code=1)
    assert standings(job, "--db", "merged.db")["always"] == "unchecked"


def test_only_regressions_fail_with_an_old_build(job):
    script = f'#!/bin/sh\nNIGHT=1 exec "{python_of(MAIN_RELEASE)}" "$@"\n'
    old = job.write_program("yesterday", script)
    options = (*OPTIONS, "--baseline", "edited.csv", "--baseline-python", old)
    job.run_cases(SECOND, *options, code=1, NIGHT="2")
    found = standings(job)
    assert (found["broken"], found["spreading"]) == ("regression", "regression")
    assert found["unreached"] == "newly found"
    # The deadline of a timed sweep must not also end the replays.
    timed = job("run", "--ops", "nights.unreached", "--time", 1, *options, code=0, NIGHT="2")
    assert "1 newly found" in timed.stdout


def test_a_drop_in_valid_cases_fails_a_run_without_findings(workspace):
    (workspace.folder / "baseline.csv").write_text("id,op,sweep\n,,100% valid in files\n")
    cases = ["nights.sound(f32[3])", "nights.refusing(f32[3])"] * 10
    options = ("--lanes", "eager", "--load", MODULES / "nights.py", "--baseline", "baseline.csv")
    result = workspace.run_cases(cases, *options, code=1, NIGHT="2")
    assert "50% of cases, a sharp drop from 100%" in result.stdout
    assert workspace.findings() == []


def test_a_damaged_baseline_is_neither_used_nor_overwritten(job):
    text = "id,op,mark\n,aten.add,skip\n,aten.mul,flakey\n"
    (job.folder / "typo.csv").write_text(text)
    for command in (("run", "--baseline"), ("report", "--format", "csv", "--run", 1, "-o")):
        assert "typo.csv:3: unknown mark 'flakey'" in job(*command, "typo.csv", code=2).stderr
    assert (job.folder / "typo.csv").read_text() == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "--strict"), "--strict needs --baseline"),
        (("run", "--baseline", "absent.csv"), "absent.csv: cannot read"),
        (("run", "--shard", "0/4"), "I from 1 to N"),
        (("run", "--resume"), "no run to resume"),
        (("merge", "absent.db"), "no database at absent.db"),
        (("prune",), "--keep N or --older-than DAYS"),
    ],
)
def test_bad_usage_names_its_cause_and_makes_no_database(workspace, arguments, message):
    assert message in workspace(*arguments, code=2).stderr
    assert not (workspace.folder / "opconform.db").exists()
