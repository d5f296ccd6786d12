"""Which rows of the regression corpus a 20-minute sweep finds on the release that has them."""

from __future__ import annotations

import csv
import os
import re
import subprocess
import time
from typing import Any

from program import ROOT, check_status, progress_of, rows_of, start_sweep

SECONDS, PERIOD_S = 1200, 10


def read_corpus() -> list[dict[str, str]]:
    with open(ROOT / "harness/tests/corpus.tsv", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def _base(operator: str) -> str:
    return operator.split(".")[1].rstrip("_")


def candidates(row: dict[str, str], findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The findings of the row's lane and kind in any form of an operator that its case calls."""
    lane, _, device = row["lane"].partition("@")
    called = {_base(operator) for operator in re.findall(r"(\w+\.\w+\.\w+)\(", row["case"])}
    return [
        finding
        for finding in findings
        if (finding["lane"], finding["device"], finding["kind"])
        == (lane, device or "cpu", row["kind"])
        and finding["status"] != "flaky"
        and _base(finding["op"]) in called
    ]


def search(release: str, lanes: str, rows: list[dict[str, str]]) -> int:
    """Ends the sweep early once every row is found, and returns how many are."""
    install = [str(ROOT / "ci/install-torch"), release]
    os.environ["OPCONFORM_PYTHON"] = subprocess.check_output(install, text=True).strip()
    database = f"{release}{lanes}.db"
    options = ["--lanes", lanes] if lanes else []
    process = start_sweep("--time", f"{SECONDS}s", "--seed", 1, "--db", database, *options)
    missing = list(rows)
    is_running = True
    while missing and is_running:
        time.sleep(PERIOD_S)
        is_running = process.poll() is None
        if is_running and not os.path.exists(database):
            continue  # PyTorch is still being imported
        findings = rows_of("findings", "--db", database)
        for row in [row for row in missing if candidates(row, findings)]:
            missing.remove(row)
            case = candidates(row, findings)[0]["case"]
            print(f"{row['name']} within {progress_of(database)[1]:.0f} s: {case}", flush=True)
    process.terminate()
    check_status(process.wait())
    print(f"not found on {release}:", *[row["name"] for row in missing] or ["none"])
    return len(rows) - len(missing)


def main() -> None:
    corpus = read_corpus()
    # A sweep covers a device only where it is asked to.
    sweeps: dict[tuple[str, str], list[dict[str, str]]] = {}
    for row in corpus:
        sweeps.setdefault((row["present"], row["lane"] if "@" in row["lane"] else ""), []).append(
            row
        )
    found = sum(search(release, lanes, rows) for (release, lanes), rows in sweeps.items())
    print(f"rows found: {found} of {len(corpus)}")


if __name__ == "__main__":
    main()
