"""A run gives one result whether it is whole, sharded, killed, stopped or out of disk space."""

import resource
import shutil
import signal
import subprocess

import pytest
from workspace import MAIN_RELEASE, MODULES, PATIENCE_S, python_of, wait_until

OPS = "nights.always,nights.spreading,nights.sound,aten.copysign.Tensor,aten.addmv.default"
LOAD = ("--load", MODULES / "nights.py")
SWEEP = ("run", *LOAD, "--lanes", "fake,symbolic", "--ops", OPS, "--count", 21, "--seed", 3)
CASES = [
    *["nights.always(f32[3])", "nights.sound(f32[3])"] * 10,
    "nights.stalling(f32[3])",
    *["nights.always(i64[3])", "nights.mended(f32[3])"] * 10,
]


def results(workspace, database):
    latest = "WHERE run = (SELECT max(id) FROM runs) ORDER BY 1, 2, 3"
    statements = (
        "SELECT id, variant, status, contract, count FROM samples JOIN hits USING (run, id)",
        "SELECT op, cases, valid, compared, skipped FROM ops",
        "SELECT op, lane, reason, count FROM skips",
    )
    return [workspace.query(f"{statement} {latest}", db=database) for statement in statements]


@pytest.fixture(scope="module")
def sharded(new_workspace):
    workspace = new_workspace()
    workspace(*SWEEP, "--db", "whole.db", "-j2", code=1)
    for number in (1, 2, 3):
        workspace(*SWEEP, "--shard", f"{number}/3", "--db", f"{number}.db", "-j1", code=(0, 1))
    return workspace


def test_merged_shards_equal_the_whole_run_however_often_they_are_merged(sharded):
    for shards in (("1.db", "2.db", "3.db"), ("3.db", "1.db", "2.db", "1.db")):
        sharded("merge", *shards, "--db", "merged.db", code=1)
        assert results(sharded, "merged.db") == results(sharded, "whole.db")
        assert sharded.query("SELECT id, state FROM runs", db="merged.db") == [(1, "finished")]


def test_a_merge_keeps_what_was_learnt_about_a_shard_or_an_earlier_merge(sharded):
    shutil.copy(sharded.folder / "1.db", sharded.folder / "bisected.db")
    note = "INSERT INTO bisections SELECT run, {}(id), '{}', '2.5.1' FROM findings"
    sharded.query(note.format("min", "2.6.0"), db="bisected.db")
    merge = ("merge", "bisected.db", "2.db", "3.db", "--db", "learnt.db")
    sharded(*merge, code=1)
    sharded.query(note.format("max", "2.7.0"), db="learnt.db")
    sharded.query(
        "REPLACE INTO triage (run, id, impact, oddity) SELECT run, max(id), 'wrong_result', -1"
        " FROM findings",
        db="learnt.db",
    )
    sharded(*merge, code=1)
    bisections = sharded.query("SELECT first_bad FROM bisections ORDER BY id", db="learnt.db")
    assert bisections == [("2.6.0",), ("2.7.0",)]
    assert sharded.query("SELECT count(*) FROM triage WHERE oddity = -1", db="learnt.db") == [(1,)]


def test_missing_shards_are_named_and_never_pass(sharded):
    refusal = sharded("merge", "2.db", "--db", "part.db", code=2).stderr
    assert "shard 1/3 is missing, shard 3/3 is missing" in refusal
    assert not (sharded.folder / "part.db").exists()
    sharded("merge", "2.db", "--db", "part.db", "--partial", code=1)
    (sharded.folder / "all.csv").write_text("id,op,mark\n,*,expected\n")
    sharded("merge", "2.db", "--db", "part.db", "--partial", "--baseline", "all.csv", code=3)
    sharded("merge", "1.db", "2.db", "3.db", "--db", "part.db", "--baseline", "all.csv")
    assert sharded.query("SELECT id, state FROM runs", db="part.db") == [(1, "finished")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("seed = 4", "differ in --seed (3 and 4)"),
        ("torch_version = '2.5.1'", "differ in PyTorch"),
        ("options = json_set(options, '$.count', 22)", "differ in --count (21 and 22)"),
        ("options = json_set(options, '$.code.named', 'x')", "differ in the content of --load"),
        ("options = json_set(options, '$.shard', 1)", "each hold a shard 1/3"),
        ("options = json_remove(options, '$.shard')", "other.db holds no shard"),
        ("state = 'running'", "shard 3/3 in other.db is unfinished"),
    ],
)
def test_a_shard_that_does_not_belong_is_refused(sharded, change, message):
    shutil.copy(sharded.folder / "3.db", sharded.folder / "other.db")
    sharded.query(f"UPDATE runs SET {change}", db="other.db")
    assert message in sharded("merge", "1.db", "2.db", "other.db", "--db", "no.db", code=2).stderr


def test_a_shard_that_lost_a_device_fails_the_merge_as_it_failed_itself(sharded):
    shutil.copy(sharded.folder / "1.db", sharded.folder / "lost.db")
    columns = "devices (run, device, memory_bytes, problem)"
    sharded.query(f"INSERT INTO {columns} VALUES (1, 'cuda:0', 0, 'retired: gone')", db="lost.db")
    merged = sharded("merge", "lost.db", "2.db", "3.db", "--db", "retired.db", code=3)
    assert "cuda:0 was retired: gone" in merged.stderr


def test_prune_keeps_the_latest_and_the_young(sharded):
    shutil.copy(sharded.folder / "whole.db", sharded.folder / "old.db")
    sharded("merge", "1.db", "2.db", "3.db", "--db", "old.db", code=1)
    sharded("merge", "1.db", "--partial", "--db", "old.db", code=1)
    sharded.query("UPDATE runs SET started = '2001-01-01T00:00:00Z' WHERE id != 2", db="old.db")
    prune = ("prune", "--db", "old.db")
    assert sharded(*prune, "--keep", 1, "--dry-run").stdout.count("would delete") == 2
    assert sharded(*prune, "--older-than", 30).stdout == "deleted run 1\n"
    assert sharded.query("SELECT DISTINCT run FROM samples", db="old.db") == [(2,), (3,)]


def start_and_stall(workspace, *arguments):
    (workspace.folder / "stall").touch()
    (workspace.folder / "stalled").unlink(missing_ok=True)
    harness = workspace.start("run", *arguments)
    wait_until(lambda: (workspace.folder / "stalled").exists() or harness.poll() is not None)
    assert harness.poll() is None, harness.communicate()
    return harness


def test_a_run_that_is_killed_and_stopped_counts_each_case_once(workspace):
    (workspace.folder / "baseline.csv").write_text("id,op,mark\n,nights.always,expected\n")
    options = (*LOAD, "--lanes", "fake", "--timeout", 600, "--baseline", "baseline.csv")
    harness = start_and_stall(workspace, workspace.write_cases(CASES), *options, "-j1", "--resume")
    wait_until(workspace.findings)
    report = workspace("report", "--format", "csv")
    assert "nights.always" in report.stdout
    assert "still going" in report.stderr
    assert "run 1 of opconform.db is still going" in workspace("run", "--resume", code=2).stderr
    harness.kill()
    harness.wait()
    assert workspace.query("PRAGMA integrity_check") == [("ok",)]

    harness = start_and_stall(workspace, "--resume", "-j1")
    harness.send_signal(signal.SIGTERM)
    assert "the run is incomplete" in harness.communicate(timeout=PATIENCE_S)[1]
    assert harness.returncode == 3
    assert "differ in --seed (0 and 9)" in workspace("run", "--resume", "--seed", 9, code=2).stderr

    (workspace.folder / "stall").unlink()
    assert "1 new" in workspace("run", "test.cases", *options, "--resume", code=1).stdout
    assert [row["cases"] for row in workspace.json("ops")] == [20, 10, 10, 1]
    assert [row["hits"] for row in workspace.findings()] == [20, 10]
    assert workspace.query("SELECT id, state FROM runs") == [(1, "finished")]


def test_only_the_code_that_began_a_run_may_finish_it(workspace):
    def refusal(**variables):
        return workspace("run", "--resume", code=2, **variables).stderr

    def write_interpreter(name):
        script = f'#!/bin/sh\nexec "{python_of(MAIN_RELEASE)}" "$@"\n'
        return str(workspace.write_program(name, script))

    workspace.environment["OPCONFORM_PYTHON"] = write_interpreter("first")
    # Stands in for an editable checkout, whose files change under one version.
    checkout = workspace.folder / "checkout"
    checkout.mkdir()
    (checkout / "lowering.py").write_text("right")
    shutil.copy(MODULES / "nights.py", workspace.folder)
    module, imported = workspace.folder / "mine.py", workspace.folder / "nights.py"
    module.write_text(f"import nights, torch\ntorch.__file__ = '{checkout}/__init__.py'\n")
    cases = workspace.write_cases([*["nights.sound(f32[3])"] * 40, "nights.stalling(f32[3])"])
    options = (cases, "--load", "mine", "--lanes", "fake", "--timeout", 600, "-j1", "--resume")
    harness = start_and_stall(workspace, *options)
    harness.send_signal(signal.SIGTERM)
    assert "the run is incomplete" in harness.communicate(timeout=PATIENCE_S)[1]
    assert harness.returncode == 3
    (workspace.folder / "stall").unlink()

    assert "differ in the interpreter" in refusal(OPCONFORM_PYTHON=write_interpreter("second"))
    original = imported.read_text()
    imported.write_text(original + "# edited\n")
    assert "differ in the code that --load brings in" in refusal()
    imported.write_text(original)
    (checkout / "added.py").touch()
    assert "differ in the files of PyTorch" in refusal()
    (checkout / "added.py").unlink()
    assert "resuming run 1" in workspace("run", "--resume", OPCONFORM_PYTHON="").stderr

    assert "has already finished" in refusal()
    imported.write_text(original.replace('"sound", lambda _: False', '"sound", lambda _: True'))
    assert "Run 2" in workspace("run", *options, code=1).stdout


@pytest.mark.slow
def test_a_database_that_cannot_grow_stays_sound_and_the_run_resumes(sharded):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    shutil.copy(sharded.folder / "1.db", sharded.folder / "full.db")
    command = [str(word) for word in (sharded.program, *SWEEP, "--db", "full.db")]
    stopped = subprocess.run(
        command,
        cwd=sharded.folder,
        env=sharded.environment,
        preexec_fn=limit_files,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
    )
    assert stopped.returncode == 3, stopped.stderr
    assert "full.db: disk I/O error" in stopped.stderr
    assert sharded.query("PRAGMA integrity_check", db="full.db") == [("ok",)]
    assert "resuming run 2" in sharded("run", "--resume", "--db", "full.db", code=1).stderr
    assert results(sharded, "full.db") == results(sharded, "whole.db")
