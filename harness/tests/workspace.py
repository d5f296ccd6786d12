"""Runs the program as a user does: in a folder of its own, on a real PyTorch."""

import contextlib
import json
import os
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

MAIN_RELEASE = "2.14.1"
REQUIRED_RELEASES = (MAIN_RELEASE, "2.5.1", "2.6.0")
ROOT = Path(__file__).resolve().parents[2]
MODULES = Path(__file__).parent / "modules"
FAULTY = MODULES / "faulty.py"
# Only ever ends a test that would hang.
PATIENCE_S = 180


def from_environment(name):
    return os.environ.get(name) or pytest.fail(f"{name} is not set; run the tests with ci/test")


def python_of(release):
    name = "OPCONFORM_TORCH_" + release.replace(".", "_")
    if release not in REQUIRED_RELEASES and name not in os.environ:
        pytest.skip(f"{name} is not set")
    return from_environment(name)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def op_of(case):
    """The operator of the first call."""
    return case.partition("(")[0].split()[-1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Workspace:
    """Keyword arguments in capitals are environment variables. `code` is the expected exit code."""

    def __init__(self, folder):
        self.folder = folder
        self.program = Path(from_environment("OPCONFORM_BIN")).resolve()
        self.environment = {
            **{name: value for name, value in os.environ.items() if name != "NO_COLOR"},
            "OPCONFORM_PYTHON": python_of(MAIN_RELEASE),
            "PATH": f"{self.program.parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": "1",
            "TERM": "xterm",
            # The key that marks a user's own runs.
            "XDG_STATE_HOME": str(folder.parent / "state"),
        }
        self.started = []
        # Triage compiles each finding, which only its own tests have the time for.
        self.triages = False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            with process:
                process.kill()

    def start(self, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
        command = [str(argument) for argument in (self.program, *arguments)]
        if command[1:2] in (["run"], ["repro"]) and not self.triages:
            command.insert(2, "--no-triage")
        return self._spawn(command, variables, stdout=stdout, stderr=stderr)

    def __call__(self, *arguments, code=0, **options):
        return self._finish(self.start(*arguments, **options), code)

    def shell(self, line, code=0):
        return self._call(["sh", "-c", line], code, {})

    def python(self, *arguments, code=0, release=MAIN_RELEASE, **variables):
        return self._call([python_of(release), *map(str, arguments)], code, variables)

    def run_script(self, text, **options):
        return self.python(self.write("repro.py", text), **options)

    def run_repro(self, finding, **options):
        """Returns what the finding's script prints, which must say that the defect is there."""
        return self.run_script(self("repro", finding["id"]).stdout, code=1, **options).stdout

    def json(self, *arguments, **options):
        return json_lines(self(*arguments, "--json", **options).stdout)

    def query(self, statement, *values, db="opconform.db"):
        with contextlib.closing(sqlite3.connect(self.folder / db)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def write_program(self, name, text):
        path = self.folder / self.write(name, text)
        path.chmod(0o755)
        return path

    def write_cases(self, cases):
        return self.write("test.cases", "".join(f"{case}\n" for case in cases))

    def run_cases(self, cases, *arguments, code=(0, 1), **options):
        """Findings keep the cases as they are given."""
        file = self.write_cases(cases)
        return self("run", file, "--no-reduce", *arguments, code=code, **options)

    def findings(self, op=None):
        """Those of the latest run, in or out of contract."""
        return [row for row in self.json("findings", "--all") if op in (None, row["op"])]

    def confirmed(self, op, lane=None):
        """The only finding of the operator."""
        (finding,) = (row for row in self.findings(op) if lane in (None, row["lane"]))
        assert finding["status"] == "confirmed"
        return finding

    def ops(self):
        return {row["op"]: row for row in self.json("ops")}

    def _call(self, command, code, variables):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return self._finish(self._spawn(command, variables, **pipes), code)

    def _spawn(self, command, variables, **streams):
        process = subprocess.Popen(
            command,
            cwd=self.folder,
            env={**self.environment, **variables},
            stdin=subprocess.DEVNULL,
            text=True,
            **streams,
        )
        self.started.append(process)
        return process

    def _finish(self, process, code):
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE_S)
        finally:
            process.kill()
        assert process.returncode in (code if isinstance(code, tuple) else (code,)), (
            f"{process.args}\n{stdout}\n{stderr}"
        )
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
