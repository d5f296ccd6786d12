"""Usage: plain_loops.py bare|crossref|compile LOG

Makes the calls that spy.py logged, with no harness, and prints the seconds that they took.
Each loop builds its own inputs, and none describes or compares a result unless PyTorch does.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import logging
import os
import sys
import time
import warnings
from typing import Any, Callable

import torch
from program import ROOT
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses import fake_tensor, fake_utils

sys.path.append(str(ROOT / "oracles"))
compat, compilation, compiled, programs, real, tensors = (
    importlib.import_module(f"probe.{name}")
    for name in ("compat", "compilation", "lanes.compiled", "program", "real", "tensors")
)
_MODE = compat.new_fake_mode()


def _real_inputs(program: Any) -> Any:
    return tensors.build_inputs(program.tensors, lambda x: tensors.build_real(x, "cpu"))


def _dispatcher(request: dict[str, Any]) -> Any:
    return enable_python_dispatcher() if "alternate" in request else contextlib.nullcontext()


def _bare(request: dict[str, Any], program: Any) -> None:
    if request["lane"] == "eager":
        program.run(_real_inputs(program))
        return
    inputs = tensors.build_inputs(program.tensors, lambda x: tensors.build_fake(x, "cpu", _MODE))
    with _MODE, _dispatcher(request):
        program.run(inputs)


def _crossref(request: dict[str, Any], program: Any) -> None:
    inputs = _real_inputs(program)
    with fake_utils.CrossRefFakeMode(only_check_ops_with_meta=False), _dispatcher(request):
        program.run(inputs)


def _compile(request: dict[str, Any], program: Any) -> None:
    torch._dynamo.reset()
    inputs = _real_inputs(program)
    for spec, tensor in zip(program.tensors, inputs):
        for dim, _ in compilation._dynamic_dims(spec):
            torch._dynamo.maybe_mark_dynamic(tensor, dim)
    function = compilation._as_function([program])
    result = torch.compile(function, fullgraph=True)(None, *inputs)
    outputs = [output for output in real.tensors_in(result) if output.requires_grad]
    torch.autograd.backward(outputs, [torch.ones_like(output) for output in outputs])


_LOOPS: dict[str, tuple[Callable[[dict[str, Any], Any], None], list[str]]] = {
    "bare": (_bare, ["eager", "fake"]),
    "crossref": (_crossref, ["fake"]),
    "compile": (_compile, ["inductor"]),
}


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    call, lanes = _LOOPS[sys.argv[1]]
    compat.prepare_environment(os.path.abspath("plain-cache"))
    compat.import_modules(*compat.TRACING)
    torch.set_num_threads(1)
    fake_tensor.FakeTensorMode.cache_enabled = False
    torch._dynamo.config.fake_tensor_cache_enabled = False
    if "inductor" in lanes:
        compiled.prepare("inductor")
        compiled.configure()
        torch.compile(torch.sin)(torch.ones(64))
    with open(sys.argv[2]) as log:
        # Repeats and replays at other sizes are work that only the harness does.
        requests = [json.loads(line) for line in dict.fromkeys(log)]
    # A case that killed the eager worker would kill this process too.
    survivors = {json.dumps(request["case"]) for request in requests if request["lane"] == "eager"}
    calls = [
        (request, programs.Program(request["case"]))
        for request in requests
        if request["lane"] in lanes
        and "replay" not in request
        and json.dumps(request["case"]) in survivors
    ]
    gc.freeze()
    started = time.perf_counter()
    for request, program in calls:
        try:
            call(request, program)
        except Exception:
            pass
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
