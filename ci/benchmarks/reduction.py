"""How small and how fast 100 findings outside the compiled lanes are reduced."""

from __future__ import annotations

import math
import re
import statistics

from program import findings, rows_of, sweep

_SIZES = re.compile(r"\b(?:bool|(?:[iufc]|bf)\d+\w*)\[([^\]]*)\]")


def largest_tensor(case: str) -> int:
    symbols = dict(re.findall(r"\b([su]\d+):(\d+)", case))
    shapes = [[size.split(":")[0] for size in sizes.split(",")] for sizes in _SIZES.findall(case)]
    counts = [math.prod(int(symbols.get(size, size or 1)) for size in shape) for shape in shapes]
    return max(counts, default=0)


def spread(values: list[float]) -> str:
    ninetieth = sorted(values)[math.ceil(0.9 * len(values)) - 1]
    return f"median {statistics.median(values):g}, 90% within {ninetieth:g}, most {max(values):g}"


def main() -> None:
    lanes = "eager,fake,symbolic,unbacked,decomp"
    sweep("--time", "40s", "--seed", 1, "--no-reduce", "--no-triage", "--lanes", lanes)
    # Ids are hashes, so the first in their order are a fair sample.
    rows = rows_of("reduce", *sorted(row["id"] for row in findings())[:100])
    print("findings:", len(rows))
    for label, field in (("as found", "original"), ("reduced", "case")):
        sizes = [float(largest_tensor(row[field])) for row in rows]
        print(f"elements of the largest tensor, {label}:", spread(sizes))
    print("seconds for one:", spread([round(row["seconds"], 2) for row in rows]))


if __name__ == "__main__":
    main()
