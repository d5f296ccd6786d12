"""The commands that read a run and replay its findings, and what a terminal shows."""

import contextlib
import csv
import os
import pty
import re

import pytest
from workspace import FAULTY, json_lines, python_of

COMMANDS = (
    "run check findings show reduce triage repro bisect compare ops report import capture devices "
    "merge prune learn locate"
).split()
COPYSIGN = "aten.copysign.Tensor(f32[2,3][1,2], f32[2,3])"
QUOTED = "faulty.texts.default(f32[3], '\"; touch spilled; $(touch spilled) `x` \\', =1')"
CASES = [COPYSIGN, QUOTED, "faulty.wrong_under_settings(f32[3])", "aten.relu(f32[3])"]


@pytest.fixture(scope="module")
def stored(new_workspace):
    workspace = new_workspace()
    options = ("--lanes", "fake", "--load", FAULTY, "--threads", 3, "--all", "--json")
    workspace.result = workspace.run_cases(CASES, *options, code=1, TORCHINDUCTOR_NAN_ASSERTS="1")
    return workspace


def show(stored, op):
    (finding,) = stored.findings(op)
    return stored.json("show", finding["id"])[0]


def test_version(workspace):
    assert re.fullmatch(r"opconform \d+\.\d+\.\d+\n", workspace("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_the_command_and_gives_examples(workspace, command):
    assert f"\n  {command} " in workspace("--help").stdout
    examples = workspace(command, "--help").stdout.split("Examples:\n")[1].splitlines()
    place = 1 if command == "locate" else 0  # it starts from a capture
    assert examples[place].startswith(f"  opconform {command}")


def test_run_prints_only_json_on_stdout_when_asked(stored):
    assert json_lines(stored.result.stdout) == stored.findings()
    assert "Run 1: PyTorch 2.14.1" in stored.result.stderr
    assert "\r" not in stored.result.stderr


def test_json_has_the_promised_fields(stored):
    fields = set("id op kind lane device status contract case expected observed".split())
    assert [fields <= finding.keys() for finding in stored.findings()] == [True] * 3
    row = stored.ops()["aten.relu.default"]
    assert (row["core"], row["cases"], row["valid"]) == (True, 1, 1)


@pytest.mark.parametrize(
    ("option", "value", "ops"),
    [
        ("--kind", "stride", ["aten.copysign.Tensor"]),
        ("--ops", "faulty.t*", ["faulty.texts.default"]),
        ("--lanes", "eager", []),
    ],
)
def test_findings_can_be_filtered(stored, option, value, ops):
    assert [row["op"] for row in stored.json("findings", "--all", option, value)] == ops


def test_listings_for_people_name_every_row(stored):
    findings, ops = stored("findings", "--all").stdout, stored("ops").stdout
    assert all(finding["id"] in findings for finding in stored.findings())
    assert all(op in ops for op in stored.ops())


def test_report_has_a_row_for_each_finding(stored):
    stored("report", "--format", "csv", "--all", "-o", "report.csv")
    with open(stored.folder / "report.csv", newline="") as report:
        rows = {row["id"]: row["case"] for row in csv.DictReader(report) if row["id"]}
    assert rows == {finding["id"]: finding["case"] for finding in stored.findings()}
    assert QUOTED in rows.values()


def test_run_records_where_and_how_it_ran(stored):
    run = show(stored, "aten.copysign.Tensor")["run"]
    assert run["torch_version"].startswith("2.14.1")
    assert run["torch_revision"] and run["host"] and run["state"] == "finished"
    assert (run["settings"]["threads"], run["settings"]["load"]) == (3, [str(FAULTY)])
    assert run["settings"]["environment"]["TORCHINDUCTOR_NAN_ASSERTS"] == "1"


def test_replay_by_id_restores_modules_threads_and_variables(stored):
    finding = show(stored, "faulty.wrong_under_settings.default")
    line = stored("show", finding["id"]).stdout.splitlines()[-1]
    assert line.strip() == finding["replay"]
    assert finding["id"] in stored.shell(line, code=1).stdout


def test_given_option_wins_over_the_stored_setting(stored):
    finding = show(stored, "faulty.wrong_under_settings.default")
    assert "No finding." in stored("check", finding["id"], "--threads", 1).stdout


def test_replay_by_text_keeps_the_case_away_from_the_shell(stored):
    (sample,) = show(stored, "faulty.texts.default")["samples"]
    shown = stored.shell(sample["replay"], code=1).stdout
    assert shown.startswith(QUOTED + "\n")
    assert re.search(r"eager@cpu +f32\[3\]\n +fake@cpu +f32\[4\]\n", shown)
    assert sample["id"] in shown
    assert not (stored.folder / "spilled").exists()


def test_replay_of_a_hang_keeps_its_timeout(workspace):
    options = ("--load", FAULTY, "--lanes", "eager", "--timeout", 0.5)
    workspace.run_cases(["faulty.hang(f32[3])"], *options, code=1)
    (sample,) = show(workspace, "faulty.hang.default")["samples"]
    assert " --timeout 0.5" in sample["replay"]


def test_id_is_the_same_in_another_release(stored):
    options = ("--lanes", "fake", "--python", python_of("2.5.1"))
    (older,) = stored.json("check", COPYSIGN, *options, code=1)
    assert older["id"] == show(stored, "aten.copysign.Tensor")["id"]


def on_terminal(workspace, *arguments, **variables):
    ours, theirs = pty.openpty()
    process = workspace.start(*arguments, stdout=theirs, stderr=theirs, **variables)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0, shown
    return shown.decode()


def test_colour_is_for_terminals_whose_user_wants_it(stored):
    assert "\x1b[" in on_terminal(stored, "findings")
    assert "\x1b" not in on_terminal(stored, "findings", NO_COLOR="1")
    assert "\x1b" not in on_terminal(stored, "findings", TERM="dumb")
    assert "\x1b" not in stored("findings").stdout


def test_progress_is_redrawn_in_place_on_a_terminal(workspace):
    options = ("--lanes", "eager", "--ops", "aten.relu.default", "--time", "1s", "--jobs=1")
    shown = on_terminal(workspace, "run", *options, NO_COLOR="1")
    assert re.search(r"\r\d+ of 1 s: \d+ cases, \d+ valid, 0 findings +\r", shown)
    assert "\x1b" not in shown


@pytest.mark.slow
def test_progress_is_plain_lines_elsewhere(workspace):
    cases = workspace.write_cases(["faulty.hang(f32[1])"])
    harness = workspace.start("run", cases, "--lanes", "eager", "--load", FAULTY, "--timeout", 60)
    assert re.fullmatch(r"\d+ s: 0 of 1 cases, 0 valid, 0 findings\n", harness.stderr.readline())
