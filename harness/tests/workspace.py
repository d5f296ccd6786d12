"""Runs the program as a user does: in a folder of its own, on a real PyTorch."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

MAIN_RELEASE = "2.14.1"
REQUIRED_RELEASES = (MAIN_RELEASE, "2.5.1", "2.6.0")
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
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return self._finish(self._spawn(["sh", "-c", line], {}, **pipes), code)

    def json(self, *arguments, **options):
        return json_lines(self(*arguments, "--json", **options).stdout)

    def write_cases(self, cases):
        (self.folder / "test.cases").write_text("".join(f"{case}\n" for case in cases))
        return "test.cases"

    def run_cases(self, cases, *arguments, code=(0, 1), **options):
        """Findings keep the cases as they are given."""
        file = self.write_cases(cases)
        return self("run", file, "--no-reduce", *arguments, code=code, **options)

    def findings(self, op=None):
        """Those of the latest run, in or out of contract."""
        return [row for row in self.json("findings", "--all") if op in (None, row["op"])]

    def ops(self):
        return {row["op"]: row for row in self.json("ops")}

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
