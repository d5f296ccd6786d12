"""Databases, a baseline, case files and a rule file that release 0.1.0 wrote or read still open.

opconform.db and baseline.csv come from nights.cases. checks.db has a finding of every check that
the release could make, on mendable.py and rare.py. The .json files hold what it listed for the two.
"""

import json
import shutil
from pathlib import Path

import pytest
from workspace import MODULES, json_lines

RELEASED = Path(__file__).parent / "released"
OPTIONS = ("--lanes", "fake", "--load", MODULES / "nights.py", "-j1")
CLAIM = ("check", "expected", "observed", "place", "subject", "role", "index", "alternate")
PLAIN = (None, None, None, None, None, "output", 0, 0)
REFUSAL = 'ValueError: no "'
# For each operator, its claim in the order of CLAIM, up to where the rest is as in PLAIN.
CLAIMS = {
    "accepts": ("accepts", REFUSAL, "f32[2,3]"),
    "alias": ("alias", None, "0"),
    "any_order": ("sorted_values", "-3.609375", "-2.609375", "0"),
    "asserts": ("input_constraint", "f32[5]", "10 <= u0", None, "assertion"),
    "backward": ("backward", None, REFUSAL),
    "compiled_missing": ("guard_missing", "eager's values", "other values", "s0=2"),
    "crash": ("crash", None, "killed by SIGABRT"),
    "dispatched": ("size", "[3]", "[4]", None, None, "output", 0, 1),
    "dtype": ("dtype", "i8", "f64"),
    "gradient": ("values", "3.859375", "-3.859375", "[0]", None, "gradient"),
    "hang": ("hang", None, "no answer within 1 s"),
    "inductors": ("values", "-1.046875", "-0.046875", "[0]", None, "output", 0, 1),
    "is_none": ("is_none", None, "f32[3]", None, None, "output", 1),
    "is_tensor": ("is_tensor", None, "None", None, None, "output", 1),
    "leak": ("guard_leak", None, "s0 < 10", "s0=10"),
    "length": ("length", "1", "2"),
    "magnitude": ("magnitudes", "3.609375", "7.21875", "[1]"),
    "missing": ("guard_missing", "size [6]", "size [7]", "s0=7"),
    "number": ("result", "1", "2"),
    "offset": ("offset", "0", "1"),
    "overrun": ("overrun", "12", "1", "12"),
    "path_kernels": ("path", "aten.mul.Tensor", "aten.add.Tensor"),
    "path_values": ("path_values",),
    "pin": ("pin", None, "Eq(s0, 5)", "s0=4"),
    "predicted": ("size", "[3]", "[]"),
    "question": ("question", None, "u0 >= 10"),
    "range": ("output_constraint", "f32[4]", "u0' <= 3", None, "range"),
    "receives": ("received", "f32[2,3][1,2]", "f32[2,3]", None, "mendable.receives.default"),
    "rejects": ("rejects", "f32[0,3]", REFUSAL),
    "reshapes": ("input_metadata", "f32[3]", "f32[1,3]", None, None, "input"),
    "skips_write": ("input_write", "written", "unchanged", None, None, "input"),
    "storage": ("storage", "6", "1"),
    "stride": ("strides", "[3,1]", "[1,2]"),
    "structure": ("structure", "[tensor@cpu, tensor@cpu]", "[tensor@cpu]"),
    "unwritten": ("unwritten", None, "1", "0", "3"),
    "value": ("values", "-1.046875", "-1.046775", "[0]"),
    "views": ("schema_alias", None, None, None, "x"),
    "writes": ("schema_write", None, "values", None, "x"),
    "written_value": ("values", "-0.046875", "0.953125", "[0]", None, "input"),
}
LAST_RUN = 5


@pytest.fixture
def released(workspace):
    shutil.copytree(RELEASED, workspace.folder, dirs_exist_ok=True)
    return workspace


def claims(workspace, database, run=0, more=()):
    """By operator, from the given run or else the latest that has it."""
    columns = ", ".join([*(f"claim_{name}" for name in CLAIM), *more])
    rows = workspace.query(
        f"SELECT op, {columns} FROM samples JOIN findings USING (run, id)"
        f" WHERE {run} IN (0, run) ORDER BY run",
        db=database,
    )
    return {op.split(".")[1]: tuple(claim) for op, *claim in rows}


@pytest.mark.parametrize(
    ("database", "listing"), [("opconform.db", "findings.json"), ("checks.db", "checks.json")]
)
def test_a_database_opens_whole(released, database, listing):
    runs = {}
    for row in json_lines((RELEASED / listing).read_text()):
        runs.setdefault(row.pop("run", 1), {})[row["id"]] = row
    assert len(runs[1]) > 1
    for run, listed in runs.items():
        found = released.json("findings", "--all", "--db", database, "--run", run)
        assert {row["id"]: {key: row[key] for key in listed[row["id"]]} for row in found} == listed
    assert released.query("PRAGMA integrity_check", db=database) == [("ok",)]


def test_each_old_finding_gets_its_claim_and_a_script(released):
    for run in range(1, LAST_RUN + 1):
        page = released("report", "--db", "checks.db", "--run", run, "--format", "html").stdout
        data = page.split('type="application/json">')[1].split("</script>")[0]
        present = [row for row in json.loads(data)["findings"] if "absent" not in row]
        assert present
        assert [row["op"] for row in present if "repro" not in row] == []
    derived = claims(released, "checks.db")
    assert {name: derived[name] for name in CLAIMS} == {
        name: claim + PLAIN[len(claim) :] for name, claim in CLAIMS.items()
    }


def test_old_cases_and_rules_give_the_same_ids_claims_and_sentences(released):
    load = ("--load", MODULES / "mendable.py", "--load", MODULES / "rare.py")
    options = ("--rules", "rare.rules", "--lanes", "unbacked,decomp,fake@xpu", "--no-reduce", "-j1")
    released("run", "checks.cases", *load, *options, "--db", "fresh.db", code=1)
    released("findings", "--db", "checks.db")
    more = ("id", "expected", "observed", "detail")
    fresh = claims(released, "fresh.db", more=more)
    assert len(fresh) == (RELEASED / "checks.cases").read_text().count("(f32")
    assert fresh == claims(released, "checks.db", LAST_RUN, more)


@pytest.mark.parametrize(
    ("kind", "sentence", "claim"),
    [
        ("value", "nan at [] of gradient 12", ("values", "nan", "nan", "[]", None, "gradient", 12)),
        (
            "mutation",
            "input 2 ends as f32[]",
            ("input_metadata", *["f32[]"] * 2, None, None, "input", 2),
        ),
        ("buffer_size", "size [0]", ("size", "[0]", "[0]")),
        ("rejects", "é $a | (\n", ("rejects", "é $a | (\n", "é $a | (\n")),
    ],
)
def test_other_sentences_are_read_too(released, kind, sentence, claim):
    change = "UPDATE samples SET kind = ?1, expected = ?2, observed = ?2"
    released.query(change, kind, sentence)
    released("findings")
    assert set(claims(released, "opconform.db").values()) == {claim + PLAIN[len(claim) :]}


def test_a_sample_with_unknown_sentences_is_kept_without_a_script(released):
    released.query("UPDATE samples SET expected = 'edited by hand'")
    found = released.json("findings", "--all")
    assert {row["expected"] for row in found} == {"edited by hand"}
    page = released("report", "--format", "html").stdout
    assert f"{found[0]['id']} does not hold what a script" in page


def test_a_baseline_still_gates(released):
    options = (*OPTIONS, "--baseline", "baseline.csv", "--no-reduce")
    result = released("run", "nights.cases", *options, code=0)
    assert "not judged; write the baseline again" in result.stdout
    assert "1 new" in released("run", "nights.cases", *options, code=1, NIGHT="2").stdout
