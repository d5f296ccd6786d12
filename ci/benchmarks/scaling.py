"""Measures what ten times the cases, findings or baseline rows cost, for ci/bench.

Each figure is the CPU time of the opconform process alone, without its workers, at N and at 10 N.
The program is OPCONFORM_BIN, the PyTorch is OPCONFORM_PYTHON, and files go in the current folder.
"""

from __future__ import annotations

import contextlib
import csv
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

ROWS = 1000
CASES = ROWS // 4
RUN = ["run", "--lanes", "fake", "--no-reduce", "--no-triage", "-j", "1"]


def cpu_seconds(*arguments: str) -> float:
    with open("stderr.txt", "w") as stderr:
        process = subprocess.Popen(
            [os.environ["OPCONFORM_BIN"], *arguments], stdout=subprocess.DEVNULL, stderr=stderr
        )
    # The clock of a process is there until it is reaped, and unlike rusage leaves out children.
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.clock_gettime(~process.pid << 3 | 2)  # as clock_getcpuclockid makes it
    if process.wait() not in (0, 1):
        sys.exit(f"opconform {' '.join(arguments)} failed:\n{Path('stderr.txt').read_text()}")
    return seconds


def write_cases(path: str, count: int) -> None:
    lines = (f"aten.neg.default(f32[{i % 7},2]{{seed={i}}})\n" for i in range(count))
    Path(path).write_text("".join(lines))


def finding(number: int) -> tuple[str, str, str]:
    """An id, an operator that it shares with one other finding, and a case."""
    op = f"aten.made_up{number // 2}.default"
    return f"oc-{number * 2654435761 % 16**10:010x}", op, f"{op}(f32[{number % 9},3], {number})"


def write_database(path: str, numbers: range) -> None:
    """Copies the one shard of a real run, and gives it made-up findings."""
    shutil.copy("model.db", path)
    rows = [finding(number) for number in numbers]
    statements = (
        "INSERT INTO findings (run, id, op, lane, device) VALUES (1, :id, :op, 'fake', 'cpu')",
        "INSERT INTO hits (run, id, count) VALUES (1, :id, 3)",
        "INSERT INTO samples (run, id, variant, kind, status, contract, case_text, expected,"
        " observed) VALUES (1, :id, 'v', 'size', 'confirmed', 'in', :case, '[2,3]', '[3,2]')",
        "REPLACE INTO ops (run, op, core, cases, valid, compared, skipped, allowed, allowed_valid,"
        " predicted, mispredicted) VALUES (1, :op, 0, 9, 9, 9, 0, 0, 0, 0, 0)",
    )
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.executemany(statement, (dict(zip(("id", "op", "case"), row)) for row in rows))


def write_baseline(path: str, numbers: range) -> None:
    """One row in ten is a glob, and every other glob skips."""
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "op", "case", "mark", "kind", "lane", "device", "variants"])
        for number in numbers:
            if number % 10:
                writer.writerow([*finding(number), "", "size", "fake", "cpu", "v"])
            else:
                mark = "skip" if number % 20 else "expected"
                writer.writerow(["", f"aten.made_up{number // 2}.*", "", mark])


def measure(scale: int) -> dict[str, tuple[int, float]]:
    cases, rows = CASES * scale, ROWS * scale
    write_cases("many.cases", cases)
    write_database("old.db", range(rows))
    write_database("new.db", range(rows // 2, rows // 2 + rows))
    write_baseline("baseline.csv", range(rows // 2, rows // 2 + rows))
    figures = {"cases, run": (cases, cpu_seconds(*RUN, "many.cases", "--db", f"run{scale}.db"))}
    merge = ["merge", "old.db", "--db"]
    report = ["report", "--db", "old.db", "--format"]
    judged = f"judged{scale}.db"
    commands = {
        "findings, findings": ["findings", "--db", "old.db"],
        "findings, findings --json": ["findings", "--db", "old.db", "--json"],
        **{
            f"findings, report as {to}": [*report, to]
            for to in ("csv", "html", "junit", "markdown")
        },
        "findings, compare": ["compare", "old.db", "new.db", "--no-replay"],
        "findings, merge": [*merge, f"merged{scale}.db"],
        "baseline rows, read and judge as many findings": [
            *merge,
            judged,
            "--baseline",
            "baseline.csv",
        ],
        "baseline rows, update": ["report", "--db", judged, "-o", "baseline.csv"],
        "baseline rows, run a quarter as many cases": [
            *RUN,
            "many.cases",
            "--baseline",
            "baseline.csv",
            "--db",
            f"night{scale}.db",
        ],
    }
    figures.update({label: (rows, cpu_seconds(*command)) for label, command in commands.items()})
    return figures


def main() -> None:
    write_cases("one.cases", 1)
    start = cpu_seconds(*RUN, "one.cases", "--shard", "1/1", "--db", "model.db")
    print(f"cases, run: 1 in {start:.3f} s")
    small, large = measure(1), measure(10)
    for label, (count, seconds) in small.items():
        more, longer = large[label]
        costs = f"{count} in {seconds:.3f} s, {more} in {longer:.3f} s"
        print(f"{label}: {costs}, {longer / seconds:.1f} times")


if __name__ == "__main__":
    main()
