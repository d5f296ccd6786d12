"""The eager and fake lanes beside a bare loop and CrossRefFakeMode, on the same cases."""

from __future__ import annotations

from program import core_operators, run_python, spy_options, sweep

COUNT = 60


def main() -> None:
    options = ["--lanes", "eager,fake", "--no-reduce", "--no-triage", "--count", COUNT]
    options += ["--ops", ",".join(core_operators())]
    sweep(*options, *spy_options("requests.log"))
    one, two = sweep(*options, "-j", 1), sweep(*options, "-j", 2)
    bare = one.cases / float(run_python("plain_loops.py", "bare", "requests.log"))
    crossref = one.cases / float(run_python("plain_loops.py", "crossref", "requests.log"))
    print(f"cases: {one.cases}")
    print(f"cases a second: bare loop {bare:.0f}, CrossRefFakeMode {crossref:.0f},", end=" ")
    print(f"one worker {one.rate:.0f}, two workers {two.rate:.0f}")
    print(f"one worker against the bare loop: {one.rate / bare:.2f}")
    print(f"two workers against one: {two.rate / one.rate:.2f}")
    print(f"two workers against CrossRefFakeMode: {two.rate / crossref:.2f}")
    print(f"supervisor's microseconds of CPU a case: {two.supervisor_cpu_s / two.cases * 1e6:.0f}")


if __name__ == "__main__":
    main()
