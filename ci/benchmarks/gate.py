"""Whether the documented gate turns red for planted regressions, and stays green without."""

from __future__ import annotations

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from plants import PLANTS, Plant
from program import HERE, command, output_of, rows_of

RECIPE = ("run", "--count", 50, "--seed", 1)
JOBS = (1, 2, 3, 4, 8) * 2


def gate(ops: str, *options: object, **variables: str) -> tuple[int, str]:
    """The exit code, and what the run gives as its cause."""
    line = command(
        *RECIPE, "--ops", ops, "--baseline", "baseline.csv", "--no-reduce", "--no-triage", *options
    )
    done = subprocess.run(line, capture_output=True, text=True, env={**os.environ, **variables})
    causes = re.findall(r"^(new|changed|compared less):", done.stdout, re.MULTILINE)
    last_words = done.stderr.splitlines()[:1] if done.returncode > 1 else []
    return done.returncode, ", ".join(sorted(set(causes)) + last_words)


def turns_red(plant: Plant, is_listed: bool) -> bool:
    """An operator has the same cases when it runs alone."""
    status, cause = gate(
        f"aten.{plant.op}",
        *("-j", 1, "--db", f"{plant.op}.db"),
        PYTHONPATH=str(HERE / "planting"),
        OPCONFORM_PLANT=json.dumps([plant.module, plant.old, plant.new]),
    )
    remark = ", which has a listed finding" if is_listed else ""
    print(f"{plant.kind} in {plant.op}{remark}: exit {status} ({cause})", flush=True)
    # A plant that no longer applies is exit 3 too, and no catch.
    return status == 1 or (status == 3 and plant.kind == "lane" and "control case" in cause)


def main() -> None:
    ops = ",".join(f"aten.{plant.op}" for plant in PLANTS)
    output_of(*RECIPE, "--ops", ops)
    output_of("report", "-o", "baseline.csv")
    listed = {row["op"] for row in rows_of("findings")}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        red = sum(pool.map(lambda plant: turns_red(plant, f"aten.{plant.op}" in listed), PLANTS))
    print(f"red for {red} of {len(PLANTS)} planted regressions", flush=True)
    statuses = [gate(ops, "-j", jobs)[0] for jobs in JOBS]
    print(f"green {statuses.count(0)} of {len(JOBS)} times with nothing planted, at -j {JOBS}")


main()
