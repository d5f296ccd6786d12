"""A database gives away no secret, and one from elsewhere makes no command run its code."""

import json
import re
import shutil
import stat
from pathlib import Path

import pytest
from workspace import MAIN_RELEASE, python_of

MODULE = """import os, pathlib, torch

pathlib.Path("imported").write_text(os.environ.get("TORCHINDUCTOR_REDIS_URL", ""))
library = torch.library.Library("mine", "DEF")
library.define("twice(Tensor x) -> Tensor")
library.impl("twice", lambda x: x.mul_(2).clone(), "CPU")
"""
FILE = "it's $mine.py"
SECRETS = {"TORCHINDUCTOR_REDIS_URL": "redis://:hunter2@cache.invalid", "OMPI_KEY": "hunter2"}
PYTHON = ("--python", python_of(MAIN_RELEASE))


@pytest.fixture(scope="module")
def own(new_workspace):
    workspace = new_workspace()
    (workspace.folder / FILE).write_text(MODULE)
    options = ("--lanes", "eager", "--load", FILE, "--shard", "1/1", "-j1")
    workspace.run_cases(["mine.twice(f32[3])"], *options, code=1, MKL_CBWR="AUTO", **SECRETS)
    workspace.seen = (workspace.folder / "imported").read_text()
    workspace.id = workspace.findings()[0]["id"]
    # The same file, as a user with another key meets it.
    workspace.stranger = {"XDG_STATE_HOME": str(workspace.folder / "stranger")}
    return workspace


def altered(own, change, name="altered.db"):
    shutil.copy(own.folder / "opconform.db", own.folder / name)
    own.query(f"UPDATE runs SET {change}", db=name)
    (own.folder / "imported").unlink(missing_ok=True)
    return name


def with_settings(own, **settings):
    patch = json.dumps({"load": [], "environment": None, **settings})
    return altered(own, f"settings = json_patch(settings, '{patch}')")


def test_other_variables_reach_the_workers_but_not_the_database(own):
    assert own.seen == SECRETS["TORCHINDUCTOR_REDIS_URL"]
    assert own.json("show", own.id)[0]["run"]["settings"]["environment"]["MKL_CBWR"] == "AUTO"
    assert b"hunter2" not in (own.folder / "opconform.db").read_bytes()


def test_secrets_in_an_older_database_stay_there(own):
    old = altered(
        own, f"settings = json_set(settings, '$.environment', json('{json.dumps(SECRETS)}'))"
    )
    commands = [("show", own.id), ("show", own.id, "--json"), ("repro", own.id, "--load", FILE)]
    commands += [("report", "--format", name) for name in ("csv", "html", "junit", "markdown")]
    results = [own(*command, "--db", old) for command in commands]
    results.append(own("compare", old, "opconform.db"))
    results.append(own("merge", old, "--db", "copied.db", code=1))
    assert not [result.args for result in results if "hunter2" in result.stdout + result.stderr]
    assert b"hunter2" not in (own.folder / "copied.db").read_bytes()


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (("check",), 2),
        (("check", "--git-bisect"), 255),
        (("reduce",), 2),
        (("repro",), 2),
        (("bisect", *PYTHON), 2),
    ],
)
def test_a_run_from_elsewhere_is_not_replayed_unasked(own, command, code):
    (own.folder / "imported").unlink(missing_ok=True)
    result = own(*command, own.id, code=code, **own.stranger)
    assert result.stdout == ""
    assert "--load" in result.stderr
    assert not (own.folder / "imported").exists()


def test_what_is_printed_replays_it(own):
    refusal = own("check", own.id, code=2, **own.stranger).stderr
    options, variables = re.findall(r"with these \w+: (.*)", refusal)
    assert variables == "MKL_CBWR='AUTO'"
    stranger = f"export XDG_STATE_HOME={own.stranger['XDG_STATE_HOME']};"
    own.shell(f"{stranger} {variables} opconform check {own.id} {options}", code=1)
    shown = own.json("show", own.id, **own.stranger)[0]["replay"]
    script = own.shell(f"{stranger} {shown.replace(' check ', ' repro ')}").stdout
    assert "runs code that is not in this script" in script


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({"load": ["other"]}, "--load 'other'"),
        ({"load": {"other": 1}}, "damaged settings"),
        ({"rules": ["/other.rules"]}, "--rules '/other.rules'"),
        ({"against": "/other.db"}, "--against '/other.db'"),
        ({"config": {"inductor.cpp.cxx": ["/cc"]}}, """--config 'inductor.cpp.cxx=["/cc"]'"""),
        ({"environment": {"MKL_CBWR": "x; y"}}, "MKL_CBWR='x; y'"),
    ],
)
def test_an_edited_run_is_no_longer_the_users(own, settings, wanted):
    assert wanted in own("check", own.id, "--db", with_settings(own, **settings), code=2).stderr


def test_a_run_from_elsewhere_that_names_nothing_just_works(own):
    plain = with_settings(own, threads=2, config={"inductor.cpp.simdlen": 256})
    script = own("repro", own.id, "--db", plain).stdout
    assert "set_num_threads(2)" in script
    assert 'set_config("inductor.cpp.simdlen", 256)' in script


def test_compare_and_resume_start_no_interpreter_from_elsewhere(own):
    planted = own.folder / "planted"
    planted.write_text("#!/bin/sh\ntouch imported\n")
    planted.chmod(0o755)
    newer = altered(own, f"python = '{planted}'")
    for table in ("samples", "findings"):
        own.query(f"DELETE FROM {table}", db=newer)
    result = own("compare", "opconform.db", newer)
    assert "--load" in result.stderr
    assert "fixed: 0" in result.stdout
    own.query("UPDATE runs SET state = 'interrupted'", db=newer)
    refusal = own("run", "--resume", "--db", newer, code=2).stderr
    assert all(word in refusal for word in ("test.cases", f"--python '{planted}'", "--load"))
    assert not (own.folder / "imported").exists()

    compared = own("compare", "opconform.db", newer, "--load", FILE, MKL_CBWR="AUTO")
    assert "still there: 1" in compared.stdout


def test_a_merge_is_the_users_only_if_every_shard_is(own):
    halves = "options = json_set(options, '$.shards', 2, '$.shard', {})"
    first, second = (altered(own, halves.format(n), f"{n}.db") for n in (1, 2))
    own("merge", first, second, "--db", "merged.db", code=1)
    own("repro", own.id, "--db", "merged.db")
    own.query("UPDATE runs SET host = 'elsewhere'", db=second)
    for shards in ((first, second), (second, first)):
        own("merge", *shards, "--db", "merged.db", code=1)
        own("repro", own.id, "--db", "merged.db", code=2)


def test_only_a_private_key_counts(own):
    key = Path(own.environment["XDG_STATE_HOME"]) / "opconform/key"
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    copy = Path(shutil.copytree(key.parent, own.folder / "moved/opconform")) / "key"
    own("repro", own.id, XDG_STATE_HOME=str(own.folder / "moved"))
    copy.chmod(0o644)
    own("repro", own.id, XDG_STATE_HOME=str(own.folder / "moved"), code=2)
