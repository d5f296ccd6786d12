"""The part of checking.py that needs PyTorch."""

from __future__ import annotations

import importlib
import time
import warnings
from statistics import median
from typing import Any

import torch

ROUNDS = 3


def measure(check: Any, namespace: str) -> tuple[set[str], list[float]]:
    """The operators that fail, and the seconds of each in the best round."""
    failing, seconds = set(), []
    for name, args in importlib.import_module("mistakes").examples().items():
        rounds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            results = check(
                getattr(getattr(torch.ops, namespace), name), args, raise_exception=False
            )
            rounds.append(time.perf_counter() - start)
        failing |= {name} if any(r != "SUCCESS" for r in results.values()) else set()
        seconds.append(min(rounds))
    return failing, seconds


def main() -> None:
    warnings.simplefilter("ignore")
    checks = {"opcheck": torch.library.opcheck, "check": importlib.import_module("opconform").check}
    for label, check in checks.items():
        found, _ = measure(check, "wrong")
        false, seconds = measure(check, "right")
        print(f"{label} finds {len(found)} of 10: {', '.join(sorted(found))}")
        print(f"{label} fails {len(false)} of the mended ten")
        print(f"{label}, milliseconds for a warm call: median {median(seconds) * 1000:.0f}")


if __name__ == "__main__":
    main()
