"""Operators with a wrong result or a crash, as opconform, OpInfo and NNSmith find them.

Each gets the same CPU time. A failure counts if it shows again in a new interpreter that runs plain
PyTorch, and counts for the operator at which it first shows, with all its forms as one.
"""

from __future__ import annotations

import collections
import os
import re
import signal
import subprocess
import sys

from harvest import failed_repros
from program import python_line, serious_findings, sweep

SECONDS, SEED = 600, 821
NNSMITH = "nnsmith==0.1.0"


def family(operator: str) -> str:
    """add, _foreach_add_ and add_backward are one."""
    name = operator.split(".")[1] if operator.startswith("aten.") else operator.split(".")[-1]
    return re.sub(r"^_*(foreach_)?|(_backward|_copy)?_*$|(?<=[a-z])\dd", "", name).lower()


def report(name: str, trials: str, operators: list[str]) -> int:
    families = sorted(set(map(family, operators)))
    print(f"{name}: {trials}; {len(families)} operators:", *families, flush=True)
    return len(families)


def run_peer(*arguments: object) -> subprocess.CompletedProcess[str]:
    line = python_line("plain_peer.py", *arguments)
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if done.returncode > 0:
        sys.exit(done.stderr[-2000:])
    return done


def search(name: str) -> dict[int, str]:
    """The outcome of each trial. A new interpreter goes on after a crash."""
    outcomes: dict[int, str] = {}
    left = SECONDS
    while True:
        done = run_peer("search", name, len(outcomes), left)
        trials = re.findall(r"^trial (\d+) (\d+) ([a-z]*)", done.stdout, re.MULTILINE)
        death = "slow" if done.returncode == -signal.SIGALRM else "crashed"
        outcomes.update((int(number), outcome or death) for number, _, outcome in trials)
        if done.returncode == 0:
            return outcomes
        left -= int(trials[-1][1])


def try_peer(name: str) -> int:
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.path.abspath(name)
    outcomes, operators = search(name), []
    for number in (n for n, outcome in outcomes.items() if outcome in ("wrong", "crashed")):
        last = run_peer("again", name, number).stdout.splitlines()[-1]
        print(f"{name}'s trial {number}: {outcomes[number]} at {last or 'nothing again'}")
        operators += last.split()
    counts = collections.Counter(outcomes.values())
    return report(name, ", ".join(f"{n} {outcome}" for outcome, n in counts.items()), operators)


def try_opconform() -> int:
    """Only the first finding of a cause counts, so a cause in several operators counts once."""
    os.environ["XDG_CACHE_HOME"] = os.path.abspath("cache")
    cases = sweep("--time", f"{SECONDS}s", "--jobs", 1, "--seed", SEED).cases
    rows = [row for row in serious_findings() if row["contract"] == "in"]
    failed = failed_repros(rows)
    held = [row["op"] for row in rows if f"{row['id']}.py" not in failed]
    return report("opconform", f"{cases} cases, {len(held)} causes", held)


def install_nnsmith() -> None:
    os.environ["PYTHONPATH"] = os.path.abspath("site")
    pip = [os.environ["OPCONFORM_PYTHON"], "-m", "pip", "install", "--quiet", "--target", "site"]
    subprocess.run([*pip, NNSMITH], stdout=sys.stderr, check=True)


if __name__ == "__main__":
    own = try_opconform()
    install_nnsmith()
    best = max(try_peer("OpInfo"), try_peer("NNSmith"), 1)
    print(f"opconform against the best peer: {own / best:.1f}")
