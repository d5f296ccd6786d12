"""What replacing a crashed worker costs beside a cold start, and `check` beside a plain script."""

from __future__ import annotations

from pathlib import Path
from statistics import median

from program import ROOT, command, python_line, seconds_of, sweep

CASE = "aten.copysign.Tensor(f32[2,3][1,2], f32[2,3])"
CRASHES, ROUNDS = 200, 7


def seconds_with_crashes(count: int) -> float:
    Path("crashes.cases").write_text(
        "".join(f"faulty.segfault(f32[{n + 2}])\n" for n in range(count))
    )
    module = ROOT / "harness/tests/modules/faulty.py"
    options = ["--lanes", "eager,fake", "--load", module, "--no-reduce", "--no-triage", "--jobs", 1]
    return sweep("crashes.cases", *options).seconds


def main() -> None:
    lines = command("check", CASE, "--lanes", "fake"), python_line("plain_check.py")
    rounds = [[seconds_of(line) for line in lines] for _ in range(ROUNDS)]
    check, plain = map(median, zip(*rounds))
    print(f"seconds for one case: check {check:.2f}, plain script {plain:.2f}")
    print(f"check against the plain script: {check / plain:.2f}")
    # Both runs confirm one crash in a new interpreter, which the difference leaves out.
    replacement = (seconds_with_crashes(CRASHES + 1) - seconds_with_crashes(1)) / CRASHES
    print(f"milliseconds for a crash, a new worker and its first case: {replacement * 1000:.0f}")
    print(f"that against a cold start of the plain script: 1/{plain / replacement:.0f}")


if __name__ == "__main__":
    main()
