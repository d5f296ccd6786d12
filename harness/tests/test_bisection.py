"""`bisect` over interpreters, and `check --git-bisect` under the real `git bisect`."""

import pytest
from workspace import MAIN_RELEASE, json_lines, python_of

OPERATOR = """import torch

library = torch.library.Library("mine", "DEF")
library.define("twice(Tensor x) -> Tensor")
library.impl("twice", lambda x: {}, "CPU")
"""
SOUND, WRITES, ALIASES, BROKEN = "x * 2", "x.mul_(2).clone()", "x.view(x.shape)", "x * ("
HISTORY = [SOUND, SOUND, SOUND, BROKEN, ALIASES, WRITES, WRITES, SOUND, SOUND]
CASE = "mine.twice(f32[3])"
GIT = "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false"


@pytest.fixture(scope="module")
def repository(new_workspace):
    """Has a tag vN for each commit, and the finding of v6 in its database."""
    workspace = new_workspace()
    workspace.shell("git init -q .")
    for number, body in enumerate(HISTORY):
        (workspace.folder / "mine.py").write_text(f"{OPERATOR.format(body)}# {number}\n")
        workspace.shell(f"git add mine.py && {GIT} commit -qm v{number} && git tag v{number}")
    workspace.shell("git checkout -q v6")
    workspace.run_cases([CASE], "--lanes", "eager", "--load", "mine.py", code=1)
    (finding,) = workspace.findings()
    workspace.finding = finding["id"]
    return workspace


def git_bisect(repository, older, newer, arguments):
    repository.shell(f"git bisect start {newer} {older}")
    try:
        repository.shell(f"git bisect run opconform check {arguments}")
        blamed = repository.shell("git log -1 --format=%s refs/bisect/bad").stdout.strip()
        return blamed, repository.shell("git bisect log").stdout
    finally:
        repository.shell("git bisect reset")


def test_git_finds_the_commit_past_one_that_does_not_import_and_another_mismatch(repository):
    blamed, log = git_bisect(repository, "v0", "v6", f"{repository.finding} --git-bisect")
    assert blamed == "v5"
    assert "git bisect skip" in log


def test_invert_finds_the_fix(repository):
    arguments = f"'{CASE}' --lanes eager --load mine.py --git-bisect --invert"
    assert git_bisect(repository, "v5", "v8", arguments)[0] == "v7"


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "mine.twice(f32[3]", "--git-bisect"],
        ["check", "aten.relu(f32[3], 1)", "--lanes", "eager", "--git-bisect"],
        ["check", "oc-0000000000", "--git-bisect"],
        ["check", "--git-bisect"],
        ["check", CASE, "--git-bisect", "--lanez", "eager"],
        ["check", CASE, "--git-bisect", "--lanes", "eagre"],
        ["check", CASE, "--git-bisect", "--kind", "mutaton"],
        ["check", CASE, "--git-bisect", "--python", "/nonexistent"],
        ["check", CASE, "--gti-bisect"],
        ["check", CASE, "--invert"],
        ["chekc", CASE, "--git-bisect"],
    ],
)
def test_a_mistyped_command_stops_git(repository, arguments):
    assert repository(*arguments, code=255).stderr.startswith("opconform: ")


def test_a_missing_operator_skips_the_commit(repository):
    result = repository("check", CASE, "--lanes", "eager", "--git-bisect", code=125)
    assert "no operator mine.twice" in result.stdout


def builds(repository, *tags):
    """Interpreters that each check out their commit first."""
    options = []
    for tag in tags:
        script = f'#!/bin/sh\ngit checkout -q {tag} && exec "{python_of(MAIN_RELEASE)}" "$@"\n'
        options += ["--python", repository.write_program(f"python-{tag}", script)]
    return options


def test_bisect_follows_a_defect_that_comes_and_goes(repository):
    pythons = builds(repository, "v5", "v3", "v4", "v6")
    rows = json_lines(repository("bisect", repository.finding, *pythons, "--all", "--json").stdout)
    assert [(row["verdict"], row["change"]) for row in rows] == [
        ("bad", "first bad"),
        ("skipped", None),
        ("good", "first fixed"),
        ("bad", "bad again"),
    ]
    assert rows[2]["note"].startswith("another mismatch: alias")


def test_bisect_stops_at_the_first_fix_of_a_real_defect(workspace):
    case = "aten.rrelu_with_noise.default(f32[4]{fill=-1}, f32[4]{fill=0}, 0.1, 0.4, True)"
    releases = ("2.5.1", "2.6.0", MAIN_RELEASE)
    pythons = [word for release in releases for word in ("--python", python_of(release))]
    shown = workspace("bisect", case, "--lanes", "eager", *pythons).stdout
    assert "first bad: 2.5.1" in shown
    assert "first fixed: 2.6.0" in shown
    assert MAIN_RELEASE not in shown


@pytest.mark.slow
def test_a_report_names_the_release_that_a_bisection_found(workspace):
    case = "aten.constant_pad_nd.default(f32[3,s0:5], [1,2])"
    workspace.run_cases([case], "--lanes", "symbolic", "-j1", code=1)
    (finding,) = workspace.findings()
    pythons = ("--python", python_of("2.5.1"), "--python", python_of(MAIN_RELEASE))
    workspace("bisect", finding["id"], *pythons)
    report = workspace("repro", finding["id"], "--markdown").stdout
    assert f"first bad  {MAIN_RELEASE}\nlast good  2.5.1\n" in report


def test_bisect_checks_its_interpreters_before_it_starts(workspace):
    python = ("--python", python_of(MAIN_RELEASE))
    assert "--python" in workspace("bisect", CASE, code=2).stderr
    assert workspace("bisect", CASE, *python, "--python", "/nonexistent", code=3).stdout == ""
