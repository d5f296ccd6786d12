"""Each mistake gets one line that names its cause, and the documented exit code."""

import shlex
import sys

import pytest

RELU = "aten.relu.default(f32[3])"


def refusal(workspace, *arguments, code):
    result = workspace(*arguments, code=code)
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    assert line.startswith("opconform: ")
    assert not (workspace.folder / "opconform.db").exists()
    return line


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("sweep", 2, "unknown command 'sweep'"),
        ("finding", 2, "did you mean findings?"),
        ("help sweep", 2, "unknown command 'sweep'"),
        ("--db other.db findings", 2, "expected a command before '--db'"),
        ("run 'aten.relu(f32[3])'", 2, "'opconform check' takes a single case"),
        ("run --nonsense", 2, "--nonsense"),
        ("run --time soon", 2, "expected a duration"),
        ("run --time 0s", 2, "expected a duration"),
        ("run --time 5s --count 3", 2, "not both"),
        ("run --count 0", 2, "--count must be at least 1"),
        ("run -j 0", 2, "-j must be from 1"),
        ("run --timeout 0", 2, "--timeout must be above 0"),
        ("run --lanes faek", 2, "unknown lane 'faek'"),
        ("run --devices tpu", 2, "unknown device 'tpu'"),
        ("run --load missing.py", 2, "missing.py: no such file"),
        ("run missing.cases", 2, "missing.cases: cannot read"),
        ("run .", 2, "found a directory"),
        ("run --python ./missing", 3, "no Python interpreter at './missing'"),
        ("run --python false", 3, "before it had imported PyTorch"),
        ("check", 2, "check needs CASE|ID"),
        ("check a b", 2, "unexpected argument 'b'"),
        ("check 'aten.relu(f32[2 3])'", 2, "<case>:1:17: expected ',' or ']'"),
        ("check oc-0123456789", 2, "opconform.db"),
        ("findings", 2, "opconform.db"),
        ("report --format docx", 2, "docx"),
        # These need PyTorch; the eager lane starts it fastest.
        ("run --lanes eager --ops 'aten.zzz*'", 2, "--ops 'aten.zzz*' matches no operator"),
        ("run --lanes eager --load no_such_module", 3, "cannot import no_such_module"),
        ("check --lanes eager 'aten.rellu(f32[3])'", 125, "did you mean aten.relu.default"),
        ("check --lanes eager 'aten.mm(f32[3,3])'", 2, "missing argument 'mat2'"),
        ("check --lanes eager 'aten.add(f32[3], f32[3])'", 2, "did you mean aten.add.Tensor"),
        ("check --lanes eager 'mine.op(f32[3])'", 125, "is a --load missing?"),
    ],
)
def test_mistake_on_the_command_line(workspace, line, code, words):
    assert words in refusal(workspace, *shlex.split(line), code=code)


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("aten.relu(f32[2 3])", ":3:17: expected ',' or ']'"),
        ("aten.relu(f32[" + "1," * 65 + "])", "at most 64 dims"),
        ("aten.relu(" + "[" * 100_000, "at most 64 levels of nesting"),
        ("aten.relu(f32[1000000000,1000000000])", "at most 1 GiB of tensors"),
        ("aten.relu(" + " " * (2 << 20) + "f32[3])", "a line of at most 1 MiB"),
        ("aten.add.tensor(f32[3], 1)", "did you mean aten.add.Tensor"),
    ],
    ids=["syntax", "rank", "nesting", "bytes", "length", "operator"],
)
def test_mistake_in_a_file_names_its_line(workspace, case, words):
    cases = workspace.write_cases([RELU, "# a comment", case])
    line = refusal(workspace, "run", cases, "--lanes", "eager", code=2)
    assert line.startswith("opconform: test.cases:3:")
    assert words in line


def test_file_in_place_of_a_case(workspace):
    line = refusal(workspace, "check", workspace.write_cases([RELU]), code=2)
    assert "'opconform run' takes files" in line


def test_help_takes_a_command(workspace):
    assert workspace("help", "capture").stdout == workspace("capture", "--help").stdout


def test_report_names_the_format_that_the_ending_chose(workspace):
    workspace.run_cases([RELU], "--lanes", "eager", code=0)
    assert "to R.HTML as html" in workspace("report", "-o", "R.HTML").stderr
    assert "<html" in (workspace.folder / "R.HTML").read_text()
    assert "to r.txt as csv" in workspace("report", "-o", "r.txt").stderr


@pytest.mark.parametrize("text", [b"SQLite format 3\0", b"import torch\n", b"# notes\n"])
def test_capture_replaces_only_a_file_of_cases(workspace, text):
    (workspace.folder / "train.py").touch()
    (workspace.folder / "mine").write_bytes(text)
    assert "mine is left alone" in workspace("capture", "-o", "mine", "train.py", code=2).stderr
    assert (workspace.folder / "mine").read_bytes() == text


def test_capture_accepts_an_earlier_capture(workspace):
    (workspace.folder / "train.py").touch()
    cases = workspace.write_cases([RELU])
    result = workspace("capture", "-o", cases, "--python", "true", "train.py", code=2)
    assert "made no operator call" in result.stderr


def test_file_without_a_case(workspace):
    assert "holds no case" in refusal(workspace, "run", workspace.write_cases(["# none"]), code=2)


def test_no_command_prints_the_usage(workspace):
    assert workspace(code=2).stderr.startswith("Usage: opconform")


def test_python_without_torch(workspace):
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -I -S -B "$@"\n'
    bare = workspace.write_program("python", script)
    assert "cannot import torch" in refusal(workspace, "run", "--python", bare, code=3)


def test_foreign_database_is_left_untouched(workspace):
    notes = workspace.folder / "notes.txt"
    notes.write_text("not a database\n" * 100)
    arguments = ("run", workspace.write_cases([RELU]), "--lanes", "eager", "--db", notes)
    assert "notes.txt" in refusal(workspace, *arguments, code=2)
    assert notes.read_text() == "not a database\n" * 100


def test_untidy_file_reads_like_a_clean_one(workspace):
    untidy = f"\ufeff{RELU}\r\n\r\n \t aten.relu ( f32[ 2 , 2 ] )  # again\r\n"
    (workspace.folder / "untidy.cases").write_bytes(untidy.encode())
    workspace("run", "untidy.cases", "--lanes", "eager", code=0)
    assert workspace.ops()["aten.relu.default"]["valid"] == 2


def test_comparing_nothing_is_never_a_pass(workspace):
    case = "aten._softmax.default(i64[4], 0, False)"
    assert "compared nothing" in workspace.run_cases([case], "--lanes", "eager", code=3).stderr
    assert "skipped eager@cpu" in workspace("check", case, "--lanes", "eager", code=125).stderr
