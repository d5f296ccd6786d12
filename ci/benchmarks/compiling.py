"""The inductor lane beside one torch.compile for each of the same cases, with empty caches."""

from __future__ import annotations

import json
import os

from program import run_python, spy_options, sweep

SECONDS = 90


def main() -> None:
    os.environ["XDG_CACHE_HOME"] = os.path.abspath("cache")
    options = ["--lanes", "inductor", "--no-reduce", "--no-triage", "--jobs", 1, "--seed", 1]
    lane = sweep(*options, "--time", f"{SECONDS}s", *spy_options("requests.log"))
    with open("requests.log") as log:
        requests = [json.loads(line) for line in dict.fromkeys(log)]
    # The shorter chains and other sizes that the judges ask for are the lane's own cost.
    cases = [request for request in requests if request["lane"] == "inductor"]
    alone = float(run_python("plain_loops.py", "compile", "requests.log")) / len(cases)
    print(f"cases: {lane.cases}")
    print(f"seconds a case: lane {1 / lane.rate:.2f}, one compilation each {alone:.2f}")
    print(f"lane against one compilation each: {alone * lane.rate:.2f}")


if __name__ == "__main__":
    main()
