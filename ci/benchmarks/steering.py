"""The reach of a sweep that starts an empty corpus, and --changed on planted regressions."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import subprocess
import time
from pathlib import Path

import patched_build
from plants import PLANTS
from program import check_status, command, sweep

FILES = (
    *("_meta_registrations.py", "_inductor/lowering.py", "_inductor/ir.py"),
    *("_inductor/codegen/cpp.py", "_inductor/fx_passes/reinplace.py"),
    "_functorch/_aot_autograd/runtime_wrappers.py",
)
PLANTED = {"meta": 3, "decomposition": 3, "lowering": 4}


def print_reach() -> None:
    query = "SELECT total(json_array_length(reached)) / total(lines) FROM reach WHERE file = ?"
    with contextlib.closing(sqlite3.connect("opconform.db")) as connection:
        for file in FILES:
            print(f"lines of {file}: {connection.execute(query, [file]).fetchone()[0]:.0%}")


def check_patches() -> None:
    python = os.environ["OPCONFORM_PYTHON"]
    for kind, count in PLANTED.items():
        for plant in [plant for plant in PLANTS if plant.kind == kind][:count]:
            file = plant.module.removeprefix("torch.").replace(".", "/")
            file += "/__init__.py" if file == "_refs" else ".py"
            patched, diff = patched_build.make(python, Path(plant.op), file, plant.old, plant.new)
            options = "--python", patched, "--changed", diff, "--baseline-python", python
            line = command("run", *options, "--corpus", "corpus", "--time", "30s", "--db", "p.db")
            started = time.perf_counter()
            status = subprocess.run(line, stdout=subprocess.DEVNULL, check=False).returncode
            check_status(status)
            seconds = time.perf_counter() - started
            print(f"{kind} of {plant.op}: {'found' if status else 'missed'} in {seconds:.0f} s")


if __name__ == "__main__":
    sweep("--time", "20m", "--corpus", "corpus")
    print_reach()
    check_patches()
