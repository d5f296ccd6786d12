"""Runs opconform for the benchmarks, in the current folder."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


@dataclass
class Sweep:
    cases: int
    seconds: float  # without PyTorch's start
    supervisor_cpu_s: float  # with its own start

    @property
    def rate(self) -> float:
        return self.cases / self.seconds


def command(*arguments: object) -> list[str]:
    return [os.environ["OPCONFORM_BIN"], *map(str, arguments)]


def check_status(status: int) -> None:
    """Exit code 1 only says that there are findings."""
    if status not in (0, 1):
        sys.exit(f"a command failed with status {status}")


def output_of(*arguments: object) -> str:
    done = subprocess.run(command(*arguments), stdout=subprocess.PIPE, text=True)
    check_status(done.returncode)
    return done.stdout


def rows_of(*arguments: object) -> list[dict[str, Any]]:
    return [json.loads(line) for line in output_of(*arguments, "--json").splitlines()]


def progress_of(database: str = "opconform.db") -> tuple[int, float]:
    """The cases and seconds of the latest run so far."""
    with contextlib.closing(sqlite3.connect(database)) as connection:
        cases, swept_ms = connection.execute(
            "SELECT (SELECT total(cases) FROM ops WHERE run = id), swept_ms"
            " FROM runs ORDER BY id DESC"
        ).fetchone()
    return int(cases), swept_ms / 1000


def start_sweep(*arguments: object) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command("run", *arguments), stdout=subprocess.DEVNULL)


def sweep(*arguments: object) -> Sweep:
    process = start_sweep(*arguments)
    # Until it is reaped, a process still shows its CPU time apart from its children's.
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    check_status(process.wait())
    return Sweep(*progress_of(), (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"))


def core_operators() -> list[str]:
    """A run lists every operator, however soon it ends."""
    sweep("--lanes", "eager", "--time", "0.1s", "--no-reduce", "--no-triage")
    return [row["op"] for row in rows_of("ops") if row["core"]]


def findings() -> list[dict[str, Any]]:
    return [row for row in rows_of("findings") if row["status"] == "confirmed"]


def serious_findings(database: str = "opconform.db") -> list[dict[str, Any]]:
    """The first of each cause of wrong results and crashes."""
    rows = rows_of("findings", "--impact", "wrong_result,crash", "--db", database)
    confirmed = [row for row in rows if row["status"] == "confirmed"]
    return list({row["cause"]: row for row in reversed(confirmed)}.values())


def seconds_of(line: list[str]) -> float:
    started = time.perf_counter()
    check_status(subprocess.run(line, stdout=subprocess.DEVNULL, check=False).returncode)
    return time.perf_counter() - started


def spy_options(log: str) -> list[object]:
    os.environ["OPCONFORM_SPY"] = os.path.abspath(log)
    return ["--load", HERE / "spy.py"]


def python_line(script: str, *arguments: object) -> list[str]:
    return [os.environ["OPCONFORM_PYTHON"], str(HERE / script), *map(str, arguments)]


def run_python(script: str, *arguments: object) -> str:
    line = python_line(script, *arguments)
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{script} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout
