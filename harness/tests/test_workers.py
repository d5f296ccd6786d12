"""An operator that misbehaves costs one case, and no process outlives the harness."""

import contextlib
import os
import signal
import sqlite3
from pathlib import Path

import pytest
from workspace import FAULTY, MODULES, wait_until

DEATHS = {
    "segfault": ("eager", "crash", "killed by SIGSEGV"),
    "abort": ("eager", "crash", "killed by SIGABRT"),
    "exit": ("eager", "crash", "exited with status 7"),
    "hang": ("eager", "hang", "no answer within 2 s"),
    "disguised": ("eager", "crash", "killed by SIGFPE"),
    "fake_abort": ("fake", "crash", "killed by SIGABRT"),
}
STRICT_RULE = """namespace faulty
rule size
  x in tensor(floats, shape(2))
  return out(x.dtype, x.size)
"""
MISBEHAVING = [*DEATHS, "abort_once", "hang_once", "killed_once", "hoard", "chatter"]


@pytest.fixture(scope="module")
def survived(new_workspace):
    workspace = new_workspace()
    cases = [f"faulty.{op}(f32[3])" for name in MISBEHAVING for op in (name, "sound")]
    cases.insert(cases.index("faulty.disguised(f32[3])"), "faulty.installs_handler(f32[3])")
    limits = ("--timeout", 2, "--memory", 256, "--jobs=1")
    workspace.result = workspace.run_cases(
        cases, "--lanes", "fake", "--load", FAULTY, *limits, code=1
    )
    return workspace


@pytest.mark.parametrize("name", DEATHS)
def test_death_is_recorded_with_its_cause_and_the_end_of_stderr(survived, name):
    (finding,) = survived.findings(f"faulty.{name}.default")
    assert (finding["lane"], finding["kind"], finding["observed"]) == DEATHS[name]
    assert finding["status"] == "confirmed"
    assert "filler\nlast words \ufffd" in finding["detail"]
    assert len(finding["detail"]) < 4096


def test_sweep_goes_on_after_each(survived):
    row = survived.ops()["faulty.sound.default"]
    assert (row["valid"], row["compared"]) == (len(MISBEHAVING), len(MISBEHAVING))
    assert (row["skipped"], row["findings"]) == (0, 0)


def test_lack_of_memory_is_a_skip(survived):
    row = survived.ops()["faulty.hoard.default"]
    assert row["findings"] == 0
    assert "out of memory" in [skip["reason"] for skip in row["skips"]]


@pytest.mark.parametrize(("name", "kind"), [("abort_once", "crash"), ("hang_once", "hang")])
def test_crash_or_hang_that_is_seen_once_is_flaky(survived, name, kind):
    (finding,) = survived.findings(f"faulty.{name}.default")
    assert (finding["kind"], finding["status"]) == (kind, "flaky")
    assert "died" not in survived.result.stdout


def test_check_reports_a_crash_that_is_seen_once(workspace):
    options = ("--lanes", "eager", "--load", FAULTY)
    (finding,) = workspace.json("check", "faulty.abort_once(f32[3])", *options, code=1)
    assert (finding["kind"], finding["status"]) == ("crash", "flaky")


def test_case_of_a_worker_that_is_killed_from_outside_runs_again(survived):
    row = survived.ops()["faulty.killed_once.default"]
    assert (row["compared"], row["skipped"], row["findings"]) == (1, 0, 0)
    assert "killed by SIGKILL from outside" in survived.result.stderr


def test_second_kill_from_outside_fails_the_run(workspace):
    options = ("--lanes", "eager", "--load", FAULTY)
    result = workspace.run_cases(["faulty.killed(f32[3])"], *options, code=3)
    assert "killed by SIGKILL from outside" in result.stderr
    assert workspace.findings() == []


def test_kill_during_the_import_is_no_commit_to_skip(workspace):
    (workspace.folder / "doomed.py").write_text("import os\nos.kill(os.getpid(), 9)\n")
    options = ("--git-bisect", "--load", "doomed.py")
    result = workspace("check", "aten.neg.default(f32[3])", *options, code=255)
    assert "killed from outside by SIGKILL" in result.stderr


def test_findings_out_of_contract_are_counted(workspace):
    (workspace.folder / "strict.rules").write_text(STRICT_RULE)
    options = ("--lanes", "fake", "--load", FAULTY, "--rules", "strict.rules")
    note = "1 out of contract (1 size); --all shows it"
    summary = workspace.run_cases(["faulty.size(f32[3])"], *options, code=0).stdout
    assert note in summary and "none" not in summary
    assert note in workspace("findings").stderr
    assert "out of contract" not in workspace("findings", "--kind", "crash").stderr
    assert "left out" not in workspace("findings", "--all").stderr


def test_timeout_on_a_large_case_is_no_hang(workspace):
    options = ("--lanes", "fake", "--load", FAULTY, "--timeout", 0.5)
    workspace.run_cases(["faulty.hang(f32[40000])", "faulty.sound(f32[3])"], *options, code=0)
    (skip,) = workspace.ops()["faulty.hang.default"]["skips"]
    assert skip["reason"] == "a large case timed out"


def test_leaking_worker_is_replaced_before_it_runs_out_of_memory(workspace):
    cases = [f"faulty.leak(f32[{size}])" for size in range(1, 1301)]
    options = ("--lanes", "fake", "--load", FAULTY, "--memory", 1024, "--jobs=1")
    workspace.run_cases(cases, *options, code=0)
    row = workspace.ops()["faulty.leak.default"]
    assert (row["valid"], row["skipped"]) == (len(cases), 0)


def test_noise_reaches_neither_the_verdict_nor_the_user(survived):
    row = survived.ops()["faulty.chatter.default"]
    assert (row["compared"], row["skipped"], row["findings"]) == (1, 0, 0)
    assert "noise" not in survived.result.stdout + survived.result.stderr


def test_escape_sequences_from_a_worker_are_shown_as_text(survived):
    (finding,) = survived.findings("faulty.abort.default")
    shown = survived("show", finding["id"]).stdout
    assert "\\x1b[31m" in shown
    assert "\x1b" not in shown


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@contextlib.contextmanager
def announced_processes(workspace, harness):
    """The ids that faulty.announce writes. They must all end by the end of the block."""
    path = workspace.folder / "pids"
    wait_until(lambda: path.exists() or harness.poll() is not None)
    assert path.exists(), harness.communicate()
    pids = [int(pid) for pid in path.read_text().split()]
    assert all(map(is_running, pids))
    try:
        yield pids
        wait_until(lambda: not any(map(is_running, pids)))
    finally:
        for pid in filter(is_running, pids):
            os.kill(pid, signal.SIGKILL)


def start_hanging(workspace, lane, before=(), **variables):
    hang = f"faulty.announce_and_hang(f32[1], '{workspace.folder}/pids')"
    options = ("--lanes", lane, "--load", FAULTY, "--timeout", 600, "--jobs=1")
    return workspace.start("run", workspace.write_cases([*before, hang]), *options, **variables)


def state_of_run(workspace):
    with contextlib.closing(sqlite3.connect(workspace.folder / "opconform.db")) as database:
        return database.execute("SELECT state FROM runs").fetchone()[0]


def test_hung_worker_and_its_child_end_when_the_harness_is_killed(workspace):
    scratch = workspace.folder / "tmp"
    scratch.mkdir()
    harness = start_hanging(workspace, "eager", TMPDIR=str(scratch))
    with announced_processes(workspace, harness):
        harness.kill()
    assert list(scratch.glob("opconform-*")) == []
    assert state_of_run(workspace) == "running"


def test_hung_import_ends_when_the_harness_is_killed(workspace):
    module = workspace.folder / "stuck.py"
    module.write_text("import os, faulty\nfaulty.announce('pids', os.getpid())\nfaulty.deadlock()")
    variables = {"PYTHONPATH": str(MODULES), "TMPDIR": str(workspace.folder)}
    harness = workspace.start("run", "--lanes", "eager", "--load", module, **variables)
    with announced_processes(workspace, harness):
        harness.kill()


def test_loss_of_the_forking_process_fails_the_run(workspace):
    harness = start_hanging(workspace, "eager")
    with announced_processes(workspace, harness) as (template, _, _):
        os.kill(template, signal.SIGTERM)
    assert "the process that forks workers has died" in harness.communicate()[1]
    assert harness.returncode == 3
    assert state_of_run(workspace) == "failed"


def test_ctrl_c_keeps_what_was_found(workspace):
    # More than a batch lies between the two, so the finding is in before the hang starts.
    before = ["faulty.size(f32[3])", *["faulty.sound(f32[3])"] * 40]
    harness = start_hanging(workspace, "fake", before)
    with announced_processes(workspace, harness):
        harness.send_signal(signal.SIGINT)
    stdout, stderr = harness.communicate()
    assert harness.returncode == 1
    assert "interrupted" in stderr
    assert "faulty.size.default" in stdout
    assert [finding["op"] for finding in workspace.findings()] == ["faulty.size.default"]
    assert state_of_run(workspace) == "interrupted"
