"""Logs each graph and each C++ source that is compiled, and adds an operator that fails late."""

import os

import torch
from opconform_probe.compilation import Compilation
from torch._inductor.codecache import CppPythonBindingsCodeCache as Builder

log = os.open("compiled.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)


def logging(function, describe):
    def logged(*arguments):
        os.write(log, f"{describe(*arguments)}\n".encode())
        return function(*arguments)

    return logged


Compilation.start = logging(Compilation.start, lambda _, programs: f"graph {len(programs)}")
Builder.load_pybinding = logging(Builder.load_pybinding, lambda *_: "source")

library = torch.library.Library("counted", "DEF")
library.define("late(Tensor x) -> Tensor")
library.impl("late", lambda x: x.clone(), "CPU")
torch.library.register_fake("counted::late", lambda x: x.new_empty(x.numel() + 1), lib=library)
