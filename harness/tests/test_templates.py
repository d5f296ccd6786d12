"""The scheduler templates run the real program, under stand-ins for sbatch and GitHub's runner."""

import contextlib
import fnmatch
import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
import yaml
from workspace import MODULES, PATIENCE_S, ROOT, wait_until

TEMPLATES = ROOT / "ci/templates"
WORKFLOW = yaml.safe_load((TEMPLATES / "github-nightly.yml").read_text())
SBATCH = """
import json, sys
with open("queue", "a") as queue:
    print(json.dumps(sys.argv[1:]), file=queue)
print("7;cluster")
"""
OPS = "nights.sound,nights.stalling"
SWEEP = ["--ops", OPS, "--load", MODULES / "nights.py", "--lanes", "eager"]
SWEEP += ["--rules", MODULES / "nights.rules"]


def add_program(workspace, name, text):
    folder = workspace.folder / "bin"
    folder.mkdir(exist_ok=True)
    workspace.write_program(folder / name, text)
    workspace.environment["PATH"] = f"{folder}{os.pathsep}{workspace.environment['PATH']}"


def start(workspace, command, **variables):
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=workspace.folder,
        env={**workspace.environment, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    workspace.started.append(process)
    return process


def finish(process, code):
    log = process.communicate(timeout=PATIENCE_S)[0]
    assert process.returncode == code, log
    return log


def submit(workspace, **variables):
    """Returns sbatch's options and the command of each job, by its role."""
    add_program(workspace, "sbatch", f"#!{sys.executable}\n{SBATCH}")
    workspace.environment.update(SHARDS="2", COUNT="10", TMPDIR=str(workspace.folder), **variables)
    finish(start(workspace, [TEMPLATES / "slurm-nightly", "submit", "night", *SWEEP]), 0)
    jobs = {}
    for words in map(json.loads, (workspace.folder / "queue").read_text().splitlines()):
        script = words.index(str(TEMPLATES / "slurm-nightly"))
        jobs[words[script + 1]] = words[:script], words[script:]
    return jobs


def start_shard(workspace, number, **variables):
    slurm = {"SLURM_ARRAY_TASK_ID": str(number), "SLURM_CPUS_PER_TASK": "1"}
    return start(workspace, workspace.jobs["shard"][1], **slurm, **variables)


@contextlib.contextmanager
def stalled_shard(workspace, **variables):
    (workspace.folder / "stall").touch()
    job = start_shard(workspace, 1, **variables)
    try:
        wait_until(lambda: (workspace.folder / "stalled").exists() or job.poll() is not None)
        assert job.poll() is None, job.stdout.read()
        yield job
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(job.pid, signal.SIGKILL)
    for name in ("stall", "stalled"):
        (workspace.folder / name).unlink()


@pytest.fixture(scope="module")
def night(new_workspace):
    """Shard 1 loses its node, then meets its time limit, then finishes. Shard 2 just runs."""
    workspace = new_workspace()
    workspace.jobs = submit(workspace)
    saved = workspace.folder / "night/shard-1.db"
    with stalled_shard(workspace, SAVE_SECONDS="1") as job:
        saved.unlink(missing_ok=True)
        wait_until(saved.exists)
        os.killpg(job.pid, signal.SIGKILL)
        finish(job, -signal.SIGKILL)
    with stalled_shard(workspace) as job:
        job.terminate()
        workspace.logs = [finish(job, 3)]
    shutil.copy(saved, workspace.folder / "unfinished.db")
    workspace.logs.append(finish(start_shard(workspace, 1), 0))
    finish(start_shard(workspace, 2), 0)
    return workspace


@pytest.mark.parametrize(("time", "minutes"), [("30m", 90), ("8h", 540), ("600", 70)])
def test_every_slurm_job_has_a_limit_that_fits_it(workspace, time, minutes):
    jobs = submit(workspace, EXPLORE_TIME=time)
    for role, limit in {"shard": "2:00:00", "merge": 30, "explore": minutes}.items():
        assert {f"--time={limit}", "--requeue", "--open-mode=append"} <= set(jobs[role][0])
    assert "--dependency=afterany:7" in jobs["merge"][0]


def test_a_requeued_shard_resumes_and_a_finished_one_is_not_run_again(night):
    for log in night.logs:
        assert "resuming run 1" in log
        assert "starts again" not in log
    saved = night.folder / "night/shard-1.db"
    before = saved.read_bytes()
    finish(start_shard(night, 1), 0)
    assert saved.read_bytes() == before


def test_exploring_keeps_its_corpus_outside_the_night(workspace):
    jobs = submit(workspace, EXPLORE_TIME="1s")
    finish(start(workspace, jobs["explore"][1], SLURM_JOB_ID="9", SLURM_CPUS_PER_TASK="1"), 0)
    (file,) = workspace.folder.glob("corpus/*.cases")
    assert "nights.s" in file.read_text()


def merge_on_slurm(night, workspace, change, code):
    folder = shutil.copytree(night.folder / "night", workspace.folder / "night")
    workspace.shell(f"cd night && {change}")
    command = [TEMPLATES / "slurm-nightly", "merge", folder]
    finish(start(workspace, command, SHARDS="2"), code)
    return (folder / "report.md").read_text()


def test_the_slurm_merge_counts_each_case_once(night, workspace):
    assert "did not finish" not in merge_on_slurm(night, workspace, "true", 0)
    assert sum(op["cases"] for op in workspace.json("ops", "--db", "night/opconform.db")) == 20


@pytest.mark.parametrize(
    "change", ["rm shard-2.*", ": >shard-2.db; rm *2.exit", "echo 3 >shard-2.exit"]
)
def test_the_slurm_merge_reports_a_night_that_lacks_a_shard(night, workspace, change):
    assert "did not finish: 2\n" in merge_on_slurm(night, workspace, change, 3)
    for ending in ("html", "xml", "csv"):
        assert (workspace.folder / f"night/report.{ending}").stat().st_size


def test_a_slurm_night_without_any_shard_is_not_taken_for_findings(night, workspace):
    assert "no result" in merge_on_slurm(night, workspace, "rm shard-*", 3)


def step_of(job, word):
    (step,) = (s for s in WORKFLOW["jobs"][job]["steps"] if word in s.get("name", s.get("uses")))
    return step


def expand(text, context):
    return re.sub(r"\$\{\{ (.*?) }}", lambda match: str(context[match[1]]), str(text))


def attempt_context(build, attempt=1, shard=1):
    output = WORKFLOW["jobs"]["prepare"]["outputs"]["build"]
    return {
        "needs.prepare.outputs.build": expand(output, {"github.run_attempt": build}),
        "github.run_attempt": attempt,
        "matrix.shard": shard,
        "strategy.job-total": 2,
    }


def run_step(workspace, step, context, code, **variables):
    """Returns the job's summary."""
    summary = workspace.folder / "summary.md"
    summary.touch()
    variables = {
        **{
            name: str(value)
            for name, value in WORKFLOW["env"].items()
            if name != "OPCONFORM_PYTHON"
        },
        **{name: expand(value, context) for name, value in step.get("env", {}).items()},
        "GITHUB_STEP_SUMMARY": str(summary),
        "GITHUB_RUN_ID": "5",
        "GITHUB_RUN_ATTEMPT": str(context["github.run_attempt"]),
        **variables,
    }
    finish(start(workspace, ["bash", "-eo", "pipefail", "-c", step["run"]], **variables), code)
    return summary.read_text()


def run_gate(workspace, uploads, code, build=1, result="success"):
    """`uploads` maps a build, a shard and an attempt to the database that was uploaded."""
    context = {**attempt_context(build), "needs.shard.result": result}
    pattern = expand(step_of("gate", "download-artifact")["with"]["pattern"], context)
    name = step_of("shard", "upload-artifact")["with"]["name"]
    artifacts = {expand(name, attempt_context(b, a, s)): (b, s, a) for b, s, a in uploads}
    assert len(artifacts) == len(uploads), "an upload under a name that is taken fails"
    assert not fnmatch.filter(["explore-reports", "gate-reports"], pattern)
    for key in map(artifacts.get, fnmatch.filter(artifacts, pattern)):
        shutil.copy(uploads[key], workspace.folder / f"shard-{key[1]}-{key[2]}.db")
    return run_step(workspace, step_of("gate", "Merge"), context, code)


@pytest.fixture
def shards(night, workspace):
    """The databases of both shards. The cache holds an earlier night, which passed."""
    databases = [night.folder / f"night/shard-{number}.db" for number in (1, 2)]
    workspace("merge", *databases)
    return databases


def test_the_gate_takes_the_latest_attempt_of_each_shard(night, workspace, shards):
    uploads = {
        (1, 1, 9): night.folder / "unfinished.db",
        (1, 1, 10): shards[0],
        (1, 2, 1): shards[1],
    }
    assert "Warning" not in run_gate(workspace, uploads, 0)


def test_the_gate_takes_no_shard_of_an_earlier_build(workspace, shards):
    uploads = {(1, 1, 1): shards[0], (1, 2, 1): shards[1], (2, 1, 2): shards[0]}
    assert "shard 2/2 is missing" in run_gate(workspace, uploads, 3, build=2)


@pytest.mark.parametrize("left", [{}, {(1, 2, 1): os.devnull}], ids=["nothing", "an empty file"])
def test_the_gate_reports_a_night_that_lacks_a_shard(workspace, shards, left):
    summary = run_gate(workspace, {(1, 1, 1): shards[0], **left}, 3, result="failure")
    assert "**Warning:**" in summary
    assert "shard 2/2 is missing" in summary
    assert len(list((workspace.folder / "reports").iterdir())) == 3


def test_the_gate_fails_with_a_shard_that_finished_but_failed(workspace, shards):
    run_gate(workspace, {(1, 1, 1): shards[0], (1, 2, 1): shards[1]}, 3, result="failure")


def test_findings_fail_both_gates_after_the_reports(night, workspace, shards):
    script = f'#!/bin/sh\n"{workspace.program}" "$@" || exit\n[ "$1" != merge ]\n'
    add_program(workspace, "opconform", script)
    assert "| PyTorch |" in merge_on_slurm(night, workspace, "true", 1)
    assert "| PyTorch |" in run_gate(workspace, {(1, 1, 1): shards[0], (1, 2, 1): shards[1]}, 1)


def test_the_gate_never_shows_an_earlier_night_as_its_own(workspace, shards):
    assert "no result" in run_gate(workspace, {}, 3, result="failure")
    assert not (workspace.folder / "reports").exists()


def test_a_damaged_cache_does_not_fail_the_gate(workspace, shards):
    (workspace.folder / "opconform.db").write_text("damaged")
    run_gate(workspace, {(1, 1, 1): shards[0], (1, 2, 1): shards[1]}, 0)


@pytest.mark.parametrize("job", ["shard", "explore"])
@pytest.mark.parametrize(("ending", "code"), [("exit 1", 0), ("exit 3", 3), ("wait", 124)])
def test_a_sweep_step_ends_in_time_and_keeps_its_results(night, workspace, job, ending, code):
    # A run that leaves a real database, and has findings when it is stopped.
    script = f"""#!/bin/bash
        [[ $1 == run ]] || exec "{workspace.program}" "$@"
        [[ $* =~ --db\\ (.*) ]]
        cp "{night.folder}/unfinished.db" "${{BASH_REMATCH[1]:-opconform.db}}"
        sleep 60 &>/dev/null &
        trap 'kill $!' EXIT
        trap 'exit 1' TERM
        {ending}"""
    add_program(workspace, "opconform", script)
    limit = "1" if ending == "wait" else "5m"
    context = attempt_context(1, attempt=2)
    summary = run_step(workspace, step_of(job, "Sweep"), context, code, SWEEP_LIMIT=limit)
    paths = step_of(job, "upload-artifact")["with"]["path"].split()
    uploaded = [file.name for path in paths for file in workspace.folder.glob(path)]
    assert uploaded == (["shard-1-2.db"] if job == "shard" else ["report.html", "opconform.db"])
    assert ("Warning" in summary) == (job == "explore")


def test_every_workflow_job_ends_before_github_cancels_it():
    sweep_minutes = 60 * int(WORKFLOW["env"]["SWEEP_LIMIT"].removesuffix("h"))
    assert all(job["timeout-minutes"] < 360 for job in WORKFLOW["jobs"].values())
    for job in ("shard", "explore"):
        busy = step_of(job, "Install")["timeout-minutes"] + sweep_minutes
        assert WORKFLOW["jobs"][job]["timeout-minutes"] >= busy + 20


def test_a_private_source_repository_gets_a_token():
    assert "secrets.OPCONFORM_TOKEN" in step_of("prepare", "checkout")["with"]["token"]
