"""Changes one line of PyTorch as it is imported. $OPCONFORM_PLANT is [module, old, new] in JSON."""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType
from typing import Any

MODULE, OLD, NEW = json.loads(os.environ["OPCONFORM_PLANT"])


class PlantingLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        source = self.get_source(fullname) or ""
        if source.count(OLD) != 1:
            sys.exit(f"{MODULE} has {OLD!r} {source.count(OLD)} times")
        return compile(source.replace(OLD, NEW), self.path, "exec", dont_inherit=True)


class PlantingFinder:
    def find_spec(self, name: str, path: Any, _: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == MODULE else None
        if spec and spec.origin:
            spec.loader = PlantingLoader(name, spec.origin)
        return spec


sys.meta_path.insert(0, PlantingFinder())
