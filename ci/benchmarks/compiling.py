"""The inductor lane beside one torch.compile for each of the same cases, with empty caches."""

from __future__ import annotations

import json
import os
import random

from program import run_python, spy_options, sweep

SECONDS, SAMPLE = 90, 150


def write_sample(log: str, sample: str) -> int:
    """Some of the cases that were compiled, each with its eager request. Returns how many."""
    with open(log) as lines:
        requests = [json.loads(line) for line in dict.fromkeys(lines)]
    eager = {json.dumps(one["case"]): one for one in requests if one["lane"] == "eager"}
    compiled = {json.dumps(one["case"]): one for one in requests if one["lane"] == "inductor"}
    cases = random.Random(0).sample(sorted(compiled.keys() & eager.keys()), SAMPLE)
    with open(sample, "w") as file:
        for case in cases:
            compiled[case].pop("replay", None)
            print(json.dumps(eager[case]), json.dumps(compiled[case]), sep="\n", file=file)
    return len(cases)


def main() -> None:
    os.environ["XDG_CACHE_HOME"] = os.path.abspath("cache")
    options = ["--lanes", "inductor", "--no-reduce", "--no-triage", "--jobs", 1, "--seed", 1]
    # Naming the flag's default keeps the sweep from trying others, which the plain loop lacks.
    options += ["--config", "inductor.cpp.vec_isa_ok=None"]
    lane = sweep(*options, "--time", f"{SECONDS}s", *spy_options("requests.log"))
    count = write_sample("requests.log", "sample.log")
    alone = float(run_python("plain_loops.py", "compile", "sample.log")) / count
    print(f"cases: {lane.cases}")
    print(f"seconds a case: lane {1 / lane.rate:.2f}, one compilation each {alone:.2f}")
    print(f"lane against one compilation each: {alone * lane.rate:.2f}")


if __name__ == "__main__":
    main()
