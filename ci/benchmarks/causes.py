"""Groups findings by patching a copy of PyTorch 2.14.1, and holds `cause` against those groups.

A patch's group is the findings that it ends. A pair counts if a patch ends at least one of the two.
"""

from __future__ import annotations

import itertools
import os
import shutil
import subprocess
from pathlib import Path

from program import command, findings, rows_of, sweep

DECOMPOSITIONS, REFS, METAS = (
    "_decomp/decompositions.py",
    "_refs/__init__.py",
    "_meta_registrations.py",
)
OPS = (
    "aten.re*_pad*d,aten.bucketize,aten.linspace,aten.logspace,aten.index_fill*,aten.index_add*,"
    "aten.index_select*,aten.max_pool*,aten.mse_loss*,aten.nan_to_num*,aten.multi*margin_loss*,"
    "aten.geometric*,aten.*smooth_l1*,aten.huber*"
)
COMPLEX = "(isinstance(arg, complex) or (torch.is_tensor(arg) and arg.is_complex())"
# Each is a file, a text in it, and what replaces every copy of that text.
PATCHES = [
    (DECOMPOSITIONS, "@pw_cast_for_opmath\n@out_wrapper()\ndef _re", "@out_wrapper()\ndef _re"),
    (DECOMPOSITIONS, "windows.reshape(*out_shape, -1)", "windows.flatten(len(out_shape))"),
    (DECOMPOSITIONS, "2.0 / input.numel() if", "2.0 / max(input.numel(), 1) if"),
    (
        DECOMPOSITIONS,
        "    index_size = index.size(0) if",
        "    index = index.reshape(-1)\n    index_size = index.size(0) if",
    ),
    (
        DECOMPOSITIONS,
        "        return z.mean(dim=1)\n",
        "        return z.mean(dim=1).reshape(given.shape)\n",
    ),
    (
        DECOMPOSITIONS,
        "        z = z.sum(dim=(0, -1))\n",
        "        z = z.sum(dim=(0, -1)).reshape(orig_input_shape[:-1])\n",
    ),
    (
        REFS,
        "        return torch.zeros_like(a)\n    # We are",
        "        return torch.zeros_like(a, dtype=out_dtype)\n    # We are",
    ),
    (
        REFS,
        "index_copy(y, dim, index, value)",
        "index_copy(y, dim, index % max(y.size(dim), 1), value)",
    ),
    (
        REFS,
        "torch.rand_like(self)) / math.log1p(-p)) + 1",
        "torch.rand_like(self, dtype=torch.float64)) / math.log1p(-p)).add(1).to(self.dtype)",
    ),
    (
        REFS,
        "    if nan is None:\n",
        "    if a.is_complex():\n"
        "        parts = (nan_to_num(x, nan, posinf, neginf) for x in (a.real, a.imag))\n"
        "        return torch.complex(*parts)\n"
        "    if nan is None:\n",
    ),
    (REFS, "highest_precision_float(device))", "torch.float64)"),
    (METAS, "if any(isinstance(arg, complex) for", f"if any({COMPLEX}) for"),
]
# Changes nothing by itself, and lets the patch of multi_margin_loss see its target as it was given.
KEEPING = (
    "    target = torch.atleast_1d(target)\n",
    "    given, target = target, torch.atleast_1d(target)\n",
)
LANES = ("--lanes", "fake,decomp")


def copy_torch() -> Path:
    """Links to everything but the files that are patched."""
    ask = [os.environ["OPCONFORM_PYTHON"], "-c", "import torch; print(torch.__path__[0])"]
    home = Path(subprocess.run(ask, capture_output=True, text=True, check=True).stdout.strip())
    copy = Path("patched/torch").absolute()
    shutil.copytree(
        home, copy, copy_function=os.symlink, ignore=shutil.ignore_patterns("*.pyc", "include")
    )
    return copy


def ids_under(copy: Path, file: str, old: str, new: str) -> set[str]:
    path = copy / file
    original, text = path.readlink(), path.read_text()
    assert old in text, old
    path.unlink()
    path.write_text(text.replace(*KEEPING).replace(old, new))
    line = command("run", "found.cases", *LANES, "--no-reduce", "--no-triage", "--db", "patched.db")
    environment = {**os.environ, "PYTHONPATH": str(copy.parent)}
    assert subprocess.run(line, env=environment, capture_output=True, check=False).returncode == 1
    path.unlink()
    path.symlink_to(original)
    return {row["id"] for row in rows_of("findings", "--db", "patched.db", "--all")}


def main() -> None:
    sweep("--ops", OPS, *LANES, "--time", "60s", "--seed", 1)
    subprocess.run(command("triage"), capture_output=True, check=True)
    rows = findings()
    Path("found.cases").write_text("".join(row["case"] + "\n" for row in rows))
    copy = copy_torch()
    groups = [{row["id"] for row in rows} - ids_under(copy, *patch) for patch in PATCHES]
    true = joined = both = 0
    for a, b in itertools.combinations(rows, 2):
        if any(a["id"] in group or b["id"] in group for group in groups):
            is_true = any({a["id"], b["id"]} <= group for group in groups)
            is_joined = a["cause"] == b["cause"]
            true, joined, both = true + is_true, joined + is_joined, both + (is_true and is_joined)
            if is_true != is_joined:
                print("missed" if is_true else "wrongly joined", a["id"], a["op"], b["id"], b["op"])
    print(f"findings ended by each patch: {[len(group) for group in groups]}")
    print(f"recall: {both} of {true} pairs; precision: {both} of {joined}")


main()
