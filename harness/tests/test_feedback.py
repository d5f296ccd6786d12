"""--corpus and --changed, on real PyTorch."""

import contextlib
import re
import runpy
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest
from workspace import MAIN_RELEASE, python_of, wait_until

make_patched = runpy.run_path(Path(__file__).parents[2] / "ci/benchmarks/patched_build.py")["make"]
SWEEP = ("--ops", "aten.kthvalue,aten.roll", "--no-reduce", "-j", 1)
QUICK = (*SWEEP, "--lanes", "fake,decomp", "--time", "2s")
META = "_meta_registrations.py"


def entries(workspace):
    files = (workspace.folder / "corpus").glob("corpus-*.cases")
    return [line for file in files for line in file.read_text().splitlines() if line[0] != "#"]


def places(workspace):
    return {word for line in entries(workspace) for word in line.split("  # track ")[1].split()[1:]}


@pytest.fixture(scope="module")
def grown(new_workspace):
    workspace = new_workspace()
    workspace("run", *QUICK, "--corpus", "corpus", code=(0, 1))
    return workspace


@pytest.fixture
def inherited(grown, workspace):
    shutil.copytree(grown.folder / "corpus", workspace.folder / "corpus")
    return workspace


def test_corpus_is_a_case_file_that_says_what_each_case_reached(grown):
    (file,) = (grown.folder / "corpus").iterdir()
    assert len(entries(grown)) < sum(row["cases"] for row in grown.ops().values()) / 2
    for line in entries(grown):
        assert "aten.kthvalue" in line or f"{META}:kthvalue_meta" not in line
    assert {f"{META}:kthvalue_meta", "_refs/__init__.py:roll"} <= places(grown)
    grown("run", file, "--lanes", "eager", "--db", "plain.db", code=(0, 1))


def test_next_run_prunes_and_joins_and_keeps_what_it_could_not_run(inherited):
    folder = inherited.folder / "corpus"
    (first,) = folder.iterdir()
    heading = "".join(first.read_text().splitlines(keepends=True)[:2])
    idle = f"aten.roll.default(f32[{','.join(['1'] * 5)}], [12345], [0])"
    absent = "aten.gone.default(f32[2])  # track calls gone.py:gone"
    compiled = "aten.roll.default(f32[2], [1])  # track kernels _inductor/ir.py:View.create"
    others = f"{idle}  # track calls _refs/__init__.py:roll\n{absent}\n{compiled}\n"
    (folder / "corpus-of-another-shard.cases").write_text(heading + others)
    (folder / "Mine.CASES").write_text("aten.neg(f32[3])\r\n")
    before = places(inherited)
    result = inherited("run", *QUICK, "--corpus", "corpus", "--seed", 1, code=(0, 1))
    assert int(re.search(r"of which (\d+) ran again", result.stdout)[1]) > 10
    assert len(list(folder.iterdir())) == 2 and (folder / "Mine.CASES").exists()
    assert {absent, compiled} <= set(entries(inherited))
    assert not any("12345" in line for line in entries(inherited))
    assert before <= places(inherited)


def test_kill_leaves_a_whole_corpus(workspace):
    process = workspace.start(
        "run", *SWEEP, "--lanes", "fake", "--time", "5m", "--corpus", "corpus"
    )
    wait_until(lambda: list(workspace.folder.glob("corpus/*.cases")))
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert f"{META}:kthvalue_meta" in places(workspace)


def test_a_line_in_a_shared_graph_goes_to_its_own_case(workspace):
    cases = ["aten.cat([f32[2], f32[3]])", "aten.flip(f32[3], [0])", "aten.fmod.Scalar(f32[3], 2)"]
    (workspace.folder / "corpus").mkdir()
    (workspace.folder / "corpus/a.cases").write_text(
        "".join(f"{c}  # track kernels\n" for c in cases)
    )
    options = "--ops", "aten.cat,aten.flip,aten.fmod", "--lanes", "inductor", "--no-reduce", "-j", 1
    process = workspace.start("run", *options, "--time", "5m", "--corpus", "corpus")
    wait_until(lambda: "lowering.py:fmod" in "".join(entries(workspace)))
    process.kill()
    owners = {
        function: [line for line in entries(workspace) if f"lowering.py:{function}" in line][0]
        for function in ("cat", "rev", "fmod")
    }
    assert [line.split(".")[1] for line in owners.values()] == ["cat", "flip", "fmod"]


def test_a_new_case_is_cut_down_to_what_its_lines_need(workspace):
    start = "aten.flip(aten.cat([f32[2], f32[3]]), [0])"
    cases = [start, "aten.mode(f32[2])", f"aten.flip(aten.kthvalue({start}, 2, 0, True)[0], [0])"]
    (workspace.folder / "corpus").mkdir()
    (workspace.folder / "corpus/a.cases").write_text("  # track calls\n".join([*cases, ""]))
    options = "--ops", "aten.flip,aten.mode,aten.kthvalue", "--lanes", "fake", "--no-reduce"
    process = workspace.start("run", *options, "-j1", "--time", "5m", "--corpus", "corpus")
    wait_until(lambda: entries(workspace))
    process.kill()
    kept = [line for line in entries(workspace) if "kthvalue_meta" in line]
    assert any(re.search(r"kthvalue.default\(f32\[5\].*, 2, 0, True\)", line) for line in kept)
    assert not any("aten.cat" in line for line in kept)


def test_lines_that_run_at_import_count_as_reached(grown):
    query = "SELECT reached FROM reach WHERE file = ? AND function = 'register_meta'"
    with contextlib.closing(sqlite3.connect(grown.folder / "opconform.db")) as connection:
        assert connection.execute(query, [META]).fetchone()[0] != "[]"


def test_old_python_goes_on_without_feedback(inherited):
    before = entries(inherited)
    options = "--python", python_of("2.5.1"), "--corpus", "corpus"
    result = inherited("run", *QUICK, *options, code=(0, 1))
    assert "Python before 3.12 lacks sys.monitoring" in result.stderr
    assert entries(inherited) == before


def patch(workspace, old, new):
    return make_patched(python_of(MAIN_RELEASE), workspace.folder / "patched", META, old, new)


def test_changed_finds_what_a_patch_broke_and_lists_what_it_missed(workspace):
    new = "shape.insert(0, 1)\n        if dim > 99:\n            shape = []"
    python, diff = patch(workspace, "shape.insert(dim, 1)", new)
    # As if the build were some commits ahead of the diff.
    text = re.sub(r"\+(\d+),", lambda found: f"+{int(found[1]) - 40},", diff.read_text())
    diff.write_text(text + "--- a/aten/x.cpp\n+++ b/aten/x.cpp\n@@ -1 +1 @@\n-a\n+b\n")
    options = "--lanes", "fake", "--time", "3s", "--no-reduce", "-j", 1, "--python", python
    old = "--baseline-python", python_of(MAIN_RELEASE)
    result = workspace("run", *options, "--changed", diff, *old, code=1)
    assert workspace.findings("aten.kthvalue.default")[0]["kind"] == "size"
    cases = {op: row["cases"] for op, row in workspace.ops().items()}
    assert sum(n for op, n in cases.items() if "kthvalue" in op) > sum(cases.values()) / 3
    assert "2 of 3 lines in functions were reached" in result.stdout
    (line,) = re.findall(rf"unreached  torch/{META}:(\d+) \(kthvalue_meta\)", result.stdout)
    source = (workspace.folder / "patched/torch" / META).read_text().splitlines()
    assert source[int(line) - 1].strip() == "shape = []"
    assert "unwatched  aten/x.cpp" in result.stdout

    refused = workspace("run", "--changed", diff, "--lanes", "eager", code=2)
    assert f"torch/{META} of the build under test does not have this change" in refused.stderr


def test_a_git_range_that_nothing_reaches_cannot_pass(workspace):
    python, _ = patch(
        workspace, "        shape.insert(dim, 1)\n", "        shape.insert(dim, 1)  # \n"
    )
    git = "git -c user.name=t -c user.email=t@example.invalid -c commit.gpgsign=false"
    workspace.shell(
        f"{git} init -q && cp patched/torch/{META} new.py && mkdir torch"
        f" && sed 's/^ *shape.insert(dim, 1)  # $/&\\n        pass/' new.py >torch/{META}"
        f" && {git} add torch && {git} commit -qm old && cp new.py torch/{META}"
    )
    options = "--ops", "aten.neg", "--lanes", "eager", "--time", "1s", "--python", python
    result = workspace("run", *options, "--changed", "HEAD", code=3)
    assert "no case reached the patch" in result.stderr and "(kthvalue_meta)" in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--corpus", "c", "--count", 3), "--corpus is for a sweep by --time"),
        (("--corpus", "bad"), "bad/a.cases:2:"),
        (("--changed", "bad/a.cases"), "no change in unified diff format"),
        (("--changed", "cut.diff"), "cut.diff:2: the hunk is cut short"),
        (("--changed", "native.diff"), "it changes no Python function"),
        (("--changed", "missing.diff"), "no such file, and no git range"),
    ],
)
def test_bad_input_names_its_cause(workspace, options, message):
    (workspace.folder / "bad").mkdir()
    (workspace.folder / "bad/a.cases").write_text("\naten.neg(f32[\n")
    (workspace.folder / "cut.diff").write_text("+++ b/x.cpp\n@@ -1,2 +1,2 @@\n-a\n")
    (workspace.folder / "native.diff").write_text("+++ b/x.cpp\n@@ -1 +1 @@\n-a\n+b\n")
    assert message in workspace("run", "--lanes", "eager", *options, code=2).stderr
    assert not (workspace.folder / "opconform.db").exists()
