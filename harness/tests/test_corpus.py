"""Real defects in real releases: corpus.tsv has one a row, with a release that lacks it.

A row for a release outside ci/test's is run where OPCONFORM_TORCH_X_Y_Z names its interpreter.
`load` names a file in modules/ with the custom operator of a case.
"""

import csv
import functools
import re
from pathlib import Path

import pytest
from workspace import MODULES, python_of

with open(Path(__file__).with_name("corpus.tsv"), newline="") as table:
    ROWS = {
        row["name"]: row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
    }


def operators(name):
    return set(re.findall(r"(\w+\.\w+\.\w+)\(", ROWS[name]["case"]))


def could_be_confused(name, other):
    return ROWS[name]["kind"] == ROWS[other]["kind"] and operators(name) & operators(other)


def batch_of(name, release):
    """The rows that share this row's run, in which a finding's operator and kind name its row."""
    batches = []
    for other, row in ROWS.items():
        if row["lane"] != ROWS[name]["lane"] or release not in (row["present"], row["absent"]):
            continue
        for batch in batches:
            if not any(could_be_confused(other, member) for member in batch):
                batch.append(other)
                break
        else:
            batches.append([other])
    return next(tuple(batch) for batch in batches if name in batch)


@pytest.fixture(scope="module")
def findings_of(new_workspace):
    @functools.cache
    def run(batch, release):
        workspace = new_workspace()
        options = ("--lanes", ROWS[batch[0]]["lane"], "--python", python_of(release))
        loads = [f"--load={MODULES / ROWS[name]['load']}" for name in batch if ROWS[name]["load"]]
        workspace.run_cases([ROWS[name]["case"] for name in batch], *options, *loads)
        return workspace.findings(), workspace.ops()

    def of_row(name, release):
        findings, ops = run(batch_of(name, release), release)
        assert any(ops[op]["compared"] for op in operators(name) & ops.keys()), "it was skipped"
        return [
            finding
            for finding in findings
            if finding["op"] in operators(name) and finding["kind"] == ROWS[name]["kind"]
        ]

    return of_row


def with_marks(name):
    """The guard judge compiles such a case at many sizes."""
    is_slow = (ROWS[name]["lane"], ROWS[name]["kind"]) == ("inductor", "guard_leak")
    return pytest.param(name, marks=[pytest.mark.slow] * is_slow)


@pytest.mark.parametrize("name", [with_marks(name) for name in ROWS])
def test_defect_shows_in_the_release_that_has_it(findings_of, name):
    findings = findings_of(name, ROWS[name]["present"])
    assert {finding["lane"] for finding in findings} == {ROWS[name]["lane"].split("@")[0]}
    assert "flaky" not in {finding["status"] for finding in findings}


@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if row["absent"]])
def test_defect_does_not_show_in_the_release_that_lacks_it(findings_of, name):
    assert findings_of(name, ROWS[name]["absent"]) == []


def test_finding_names_the_only_dispatcher_that_shows_it(findings_of):
    (finding,) = findings_of("pad-negative", "2.5.1")
    assert finding["dispatcher"] == "python"
    assert finding["expected"] == "strides [12,1,4]"


def test_each_wrong_output_is_a_finding(findings_of):
    findings = findings_of("layer-norm-stats", "2.5.1")
    assert sorted(finding["output"] for finding in findings) == [1, 2]
