"""Sweeps with an empty corpus beside the same sweeps without, which share the cores with them."""

from __future__ import annotations

import os

from program import check_status, progress_of, serious_findings, start_sweep

SEEDS = (811, 812, 813)


def compare(seed: int) -> None:
    options = "--time", "20m", "--seed", seed, "--jobs", max((os.cpu_count() or 1) // 2, 1)
    sides = {"with": ("--corpus", f"corpus-{seed}"), "without": ()}
    sweeps = [start_sweep(*options, "--db", f"{side}-{seed}.db", *sides[side]) for side in sides]
    for process in sweeps:
        check_status(process.wait())
    for side in sides:
        database = f"{side}-{seed}.db"
        cases, causes = progress_of(database)[0], len(serious_findings(database))
        print(f"seed {seed}, {side} feedback: {causes} serious causes in {cases} cases", flush=True)


if __name__ == "__main__":
    for seed in SEEDS:
        compare(seed)
