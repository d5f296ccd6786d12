"""The reach of a sweep that starts an empty corpus, and --changed on planted regressions."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from pathlib import Path

import patched_build
from plants import PLANTS, Plant
from program import command, rows_of, seconds_of, sweep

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


def check_patch(plant: Plant) -> str:
    python, folder = os.environ["OPCONFORM_PYTHON"], Path(f"{plant.kind}-{plant.op}")
    file = plant.module.removeprefix("torch.").replace(".", "/") + ".py"
    patched, diff = patched_build.make(python, folder, file, plant.old, plant.new)
    database = "--db", folder / "opconform.db"
    options = "--python", patched, "--changed", diff, "--baseline-python", python, *database
    seconds = seconds_of(command("run", *options, "--corpus", "corpus", "--time", "30s"))
    broken = {row["op"] for row in rows_of("findings", "--standing", "regression", *database)}
    verdict = "found" if f"aten.{plant.op}" in broken else "not found"
    # Another operator that runs the edited line may show it instead.
    listed = ", ".join(sorted(broken)) or "nothing"
    return f"{verdict} in {seconds:.0f} s, with regressions in {listed}"


def check_patches() -> None:
    plants = [p for kind, n in PLANTED.items() for p in [p for p in PLANTS if p.kind == kind][:n]]
    harmless = plants[-1]._replace(kind="harmless edit", new=plants[-1].old + " * 1")
    for plant in (harmless, *plants):
        print(f"{plant.kind} of {plant.op}: {check_patch(plant)}")


if __name__ == "__main__":
    sweep("--time", "20m", "--corpus", "corpus")
    print_reach()
    check_patches()
