"""opconform.check_model: where a model's compiled result parts from eager's."""

from __future__ import annotations

import copy
import os
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

from . import _program, _results, _spelling
from ._check import as_names, tolerance_options
from ._results import ConformanceError

_CANNOT_RUN = 125


def _capture(model: Any, args: Any, kwargs: Any, backward: bool, folder: Path) -> list[str]:
    """Works on copies, so that neither statistics nor gradients change for the caller."""
    import torch
    from torch.utils._pytree import tree_map_only

    model = getattr(model, "_orig_mod", model)
    model = copy.deepcopy(model) if isinstance(model, torch.nn.Module) else model
    args, kwargs = tree_map_only(
        torch.Tensor, lambda x: x.detach().clone().requires_grad_(x.requires_grad), (args, kwargs)
    )
    device = _spelling.device_of((args, kwargs))
    recorder = _program.probe("model_windows").Recorder(
        lambda x: _spelling.spell_tensor(x, folder, grad=False, device=device)
    )
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        return list(recorder.capture(lambda: model(*args, **kwargs), backward))


def check_model(
    model: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any] | None = None,
    *,
    backward: bool = False,
    lanes: str | Sequence[str] = ("aot", "inductor"),
    atol: float | None = None,
    rtol: float | None = None,
    load: Sequence[str | os.PathLike[str]] | None = None,
) -> list[str]:
    """Compiles the calls of model(*args, **kwargs) a few at a time, on their real values.

    Raises ConformanceError for the first place where a lane parts from eager, reduced to a small
    program, with a script in its `repro`. Otherwise lists what was left out.
    """
    __tracebackhide__ = True
    if not callable(model):
        raise TypeError(f"model must be callable, and not a {type(model).__name__}")
    if not isinstance(args, (tuple, list)):
        raise TypeError(f"args must be a tuple of arguments, and not a {type(args).__name__}")
    with _spelling.scratch_folder() as folder:
        windows = _capture(model, tuple(args), dict(kwargs or {}), backward, folder)
        if not windows:
            raise ConformanceError("nothing was compared: the model calls no operator")
        cases = folder / "model.cases"
        cases.write_text("".join(f"{window}\n" for window in windows), "utf-8")
        command = ["locate", cases, *tolerance_options(atol, rtol)]
        device = _spelling.device_of((args, kwargs))
        callers = [getattr(model, "__module__", "")]
        reply = _program.run_cases(
            *command, lanes=as_names(lanes), device=device, callers=callers, load=load
        )
        messages = reply.messages.replace(f"opconform: {cases}:", "window ")
        if reply.rows:
            (row,), repro = reply.rows, folder / "repro.py"
            repro.write_text(row["script"], "utf-8")
            finding, window = _results.read_finding(row), row["origin"].rpartition(":")[2]
            raise ConformanceError(
                f"the model parts from eager at {finding.op}, in window {window} of {len(windows)}:"
                f"\n\n{finding}\n  repro      {repro}",
                [finding],
                repro,
            )
        if reply.code == _CANNOT_RUN:
            raise ConformanceError(f"some of the model's calls were not compared:\n{messages}")
        if reply.code:
            raise RuntimeError(messages)
        return messages.splitlines()
