"""Says where the code under test lies, so that the harness can tell when it has changed."""

from __future__ import annotations

import os
import sys

import torch


def _lines(paths: set[str]) -> str:
    return os.fsencode("\n".join(sorted(paths))).decode(errors="replace")


def describe(earlier_modules: set[str]) -> dict[str, str]:
    """PyTorch's folders, and the other files that were loaded since `earlier_modules`."""
    # An editable install may keep its binaries apart from its sources.
    folders = {os.path.dirname(torch.__file__), os.path.dirname(torch._C.__file__)}
    files = set(torch.ops.loaded_libraries)
    for name in set(sys.modules) - earlier_modules:
        # A lazy module would import more if it were asked for an attribute that it lacks.
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if isinstance(file, str):
            files.add(os.path.abspath(file))
    inside = tuple(folder + os.sep for folder in folders)
    outside = {file for file in files if not file.startswith(inside)}
    return {"torch_folders": _lines(folders), "loaded_files": _lines(outside)}
