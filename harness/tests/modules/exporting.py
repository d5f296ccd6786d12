"""Breaks each step of the export lane for one operator."""

import torch

aten = torch.ops.aten


def spoil(owner, name, wrong):
    original = getattr(owner, name)

    def spoilt(*args, **kwargs):
        program = original(*args, **kwargs)
        for node in program.graph.nodes:
            if node.target is wrong:
                node.target = aten.abs.default
        return program

    setattr(owner, name, spoilt)


spoil(torch.export, "export", aten.neg.default)
spoil(torch.export, "load", aten.sin.default)
spoil(torch.export.ExportedProgram, "run_decompositions", aten.cos.default)
