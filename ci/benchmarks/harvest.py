"""The findings of a five-minute sweep and whether their repros hold."""

from __future__ import annotations

import collections
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from program import ROOT, findings, output_of, run_python, sweep

SECONDS = 300
JOBS = os.cpu_count() or 1


def _run_plainly(script: str) -> int:
    line = [os.environ["OPCONFORM_PYTHON"], script]
    return subprocess.run(line, capture_output=True, check=False).returncode


def _run_forked(scripts: list[str]) -> dict[str, int]:
    """Spares each script the import of PyTorch."""
    os.environ["MENDED_IN_TURN"] = "0"
    runner = str(ROOT / "harness/tests/modules/fork_scripts.py")
    return {script: ends[0] for script, ends in json.loads(run_python(runner, *scripts)).items()}


def _dies(row: dict[str, Any]) -> bool:
    """The witness of another kind may crash too."""
    return row["kind"] in ("crash", "hang") or row["observed"].startswith("killed by")


def failed_repros(rows: list[dict[str, Any]]) -> list[str]:
    for row in rows:
        Path(f"{row['id']}.py").write_text(output_of("repro", row["id"]))
    deaths = [f"{row['id']}.py" for row in rows if _dies(row)]
    others = [f"{row['id']}.py" for row in rows if not _dies(row)]
    with ThreadPoolExecutor(JOBS) as pool:
        parts = list(pool.map(_run_forked, [others[i::JOBS] for i in range(JOBS)]))
        survived = [
            s for s, code in zip(deaths, pool.map(_run_plainly, deaths)) if code in (0, 125)
        ]
    return [script for part in parts for script, code in part.items() if code != 1] + survived


def main() -> None:
    cases = sweep("--time", f"{SECONDS}s", "--seed", 1).cases
    rows = findings()
    inside = [row for row in rows if row["contract"] == "in"]
    print(f"cases: {cases}")
    print(f"confirmed findings: {len(rows)}, in contract {len(inside)}")
    print("causes of those:", len({row["cause"] for row in inside}))
    print("by lane:", dict(collections.Counter(row["lane"] for row in inside).most_common()))
    failed = failed_repros(rows)
    print(f"repros that hold: {len(rows) - len(failed)} of {len(rows)}", *failed)


if __name__ == "__main__":
    main()
