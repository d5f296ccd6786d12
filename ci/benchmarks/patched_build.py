"""A PyTorch with one edit, made of links to an installed one."""

from __future__ import annotations

import difflib
import shlex
import subprocess
from pathlib import Path

_LOCATE = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"


def make(python: str, folder: Path, file: str, old: str, new: str) -> tuple[Path, Path]:
    """Returns the interpreter and the diff. `old` must occur once in torch/`file`."""
    source = Path(subprocess.check_output([python, "-c", _LOCATE], text=True).strip())
    copy = folder.resolve() / "torch"
    for part in Path(file).parts:
        copy.mkdir(parents=True)
        for entry in source.iterdir():
            if entry.name not in (part, "__pycache__"):
                (copy / entry.name).symlink_to(entry)
        source, copy = source / part, copy / part
    before = source.read_text()
    if before.count(old) != 1:
        raise ValueError(f"torch/{file} has {old!r} {before.count(old)} times")
    copy.write_text(before.replace(old, new))
    lines, edited = (text.splitlines(keepends=True) for text in (before, copy.read_text()))
    diff, launcher = folder.resolve() / "change.diff", folder.resolve() / "python"
    diff.write_text(
        "".join(difflib.unified_diff(lines, edited, f"a/torch/{file}", f"b/torch/{file}"))
    )
    path = shlex.quote(str(folder.resolve()))
    launcher.write_text(f'#!/bin/sh\nPYTHONPATH={path} exec {shlex.quote(python)} "$@"\n')
    launcher.chmod(0o755)
    return launcher, diff
