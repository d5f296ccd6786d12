"""How long the documented gate takes for all of aten, from an even sample of its overloads."""

from __future__ import annotations

import os

from program import rows_of, sweep

EVERY = 30


def main() -> None:
    sweep("--lanes", "eager", "--time", "0.1s", "--no-reduce", "--no-triage")
    ops = [row["op"] for row in rows_of("ops")]
    sample = ops[EVERY // 2 :: EVERY]
    # A nightly build finds no kernel of its own in the cache.
    os.environ["XDG_CACHE_HOME"] = os.path.abspath("cache")
    done = sweep("--count", 50, "--seed", 1, "--ops", ",".join(sample))
    print(f"{len(sample)} of {len(ops)} overloads: {done.cases} cases in {done.seconds:.0f} s")
    print(f"all of them: {done.seconds * len(ops) / len(sample) / 60:.0f} min")


main()
