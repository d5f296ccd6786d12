"""Checks which folder includes which, and how many C files a folder holds."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_SOURCES = 20

BELOW_WORKERS = ("cases", "oracles", "reports/store", "harness/cli.h", "harness/child.h")

# What a folder may include besides itself. The longest entry that covers a file applies.
MAY_INCLUDE = {
    "cases": (),
    "cases/base": (),
    "devices": (),
    "oracles": ("cases",),
    "oracles/lanes": ("cases",),
    "oracles/protocol": ("cases", "oracles/lanes"),
    "oracles/findings": ("cases", "oracles/lanes", "oracles/protocol"),
    "reports": ("cases", "oracles"),
    "harness": ("cases", "devices", "oracles", "reports"),
    "harness/devices": BELOW_WORKERS,
    "harness/workers": (*BELOW_WORKERS, "harness/devices"),
}


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


def check_includes(path: str, text: str) -> Iterator[str]:
    own = max((folder for folder in MAY_INCLUDE if is_inside(path, folder)), key=len)
    for number, line in enumerate(text.splitlines(), 1):
        match = re.match(r'\s*#\s*include "([^"]*/[^"]*)"', line)
        if match and not any(is_inside(match[1], folder) for folder in (own, *MAY_INCLUDE[own])):
            yield f"{path}:{number}: {own}/ may not include {match[1]}"


def check(root: Path) -> Iterator[str]:
    tops = sorted({folder.split("/")[0] for folder in MAY_INCLUDE})
    files = [file for top in tops for file in sorted((root / top).rglob("*.[ch]"))]
    for file in files:
        yield from check_includes(file.relative_to(root).as_posix(), file.read_text())
    for folder, count in Counter(file.parent for file in files if file.suffix == ".c").items():
        if count > MOST_SOURCES:
            yield f"{folder.relative_to(root)}: {count} C files; split it at {MOST_SOURCES}"


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(sys.argv[1]) if sys.argv[1:] else ROOT)) or None)
