"""Memory, rate and the database's size over a 30-minute sweep that starts a corpus."""

from __future__ import annotations

import contextlib
import glob
import os
import re
import time
from pathlib import Path

from program import check_status, findings, progress_of, start_sweep

SECONDS, PERIOD_S, LOOKS, SEED = 1800, 300, 30, 811


def _children(pid: int) -> list[int]:
    found: list[int] = []
    for path in glob.glob(f"/proc/{pid}/task/*/children"):
        with contextlib.suppress(OSError):
            found += map(int, Path(path).read_text().split())
    return found


def _resident_mb(pid: int) -> float:
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGESIZE") / 1e6


def _peak_mb(pid: int) -> float:
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) * 1024 / 1e6 if peak else 0


def main() -> None:
    process = start_sweep("--time", f"{SECONDS}s", "--seed", SEED, "--corpus", "corpus")
    cases_before, seconds_before = 0, 0.0
    for _ in range(SECONDS // PERIOD_S):
        supervisor = worker = 0.0
        for _ in range(LOOKS):
            time.sleep(PERIOD_S / LOOKS)
            workers = [pid for template in _children(process.pid) for pid in _children(template)]
            supervisor = max(supervisor, _resident_mb(process.pid))
            worker = max([worker, *map(_resident_mb, workers)])
        cases, seconds = progress_of()
        rate = (cases - cases_before) / (seconds - seconds_before)
        cases_before, seconds_before = cases, seconds
        print(
            f"minute {seconds / 60:.0f}: {cases} cases, {rate:.0f} a second,"
            f" {len(findings())} findings, database {os.path.getsize('opconform.db') / 1e6:.1f} MB,"
            f" supervisor {supervisor:.0f} MB and {_peak_mb(process.pid):.0f} at its peak,"
            f" largest worker {worker:.0f} MB",
            flush=True,
        )
    check_status(process.wait())


if __name__ == "__main__":
    main()
