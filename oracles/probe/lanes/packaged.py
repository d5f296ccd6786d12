"""Compiles programs into a package with AOTInductor, loads it and runs it."""

from __future__ import annotations

import os
import tempfile
from typing import Any

import torch

from .. import compat
from ..compilation import Observer
from . import compiled, exported
from .exported import Export, export, kept


def package(program: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.pt2")
        torch._inductor.aoti_compile_and_package(program, package_path=path)
        return torch._inductor.aoti_load_package(path)


def run_packaged(f: Any, args: list[Any], dynamic: Any = (), reset: bool = True) -> Any:
    if reset:
        kept["package"] = package(export(f, args, dynamic))
    return kept["package"](*args)


def prepare(_: None) -> None:
    exported.prepare(None)
    compiled.prepare("inductor")


def warm(_: None) -> None:
    exported.warm(None)
    compat.probe_instruction_set()


class _Package(Export):
    first_release = (2, 6)

    def finish(self, program: Any) -> Any:
        # The loader unpacks it there, and a worker that is killed removes nothing.
        os.environ["TMPDIR"] = os.getcwd()
        return package(program)


_observer = Observer(_Package)
observe, observe_apart, observe_together = _observer.observe, _observer.apart, _observer.together
