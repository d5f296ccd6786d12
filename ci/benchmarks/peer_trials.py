"""The trials of each peer, by number, so that a new interpreter can make one again."""

from __future__ import annotations

import copy
import functools
import importlib
import itertools
import random
from typing import Any, Callable, NamedTuple

import torch
from torch._dynamo.utils import same
from torch._subclasses.fake_utils import CrossRefFakeMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_leaves, tree_map_only

INDUCTOR_DTYPES = (torch.half, torch.float, torch.double, torch.int, torch.long, torch.bool)
SAMPLES_OF_AN_ENTRY = 40


class Trial(NamedTuple):
    operator: str
    is_wrong: Callable[[], bool]
    shorter: Callable[[], list[Trial]] = list  # its beginnings, shortest first


def _results(function: Any, inputs: Any, convert: Callable[[Any], Any]) -> list[Any]:
    """The outputs, and then the gradients."""
    args, kwargs = inputs = tree_map_only(torch.Tensor, convert, inputs)
    torch.manual_seed(0)
    results: list[Any] = tree_leaves(function(*args, **kwargs))
    outputs = [x for x in results if getattr(x, "requires_grad", False)]
    leaves = [x for x in tree_leaves(inputs) if getattr(x, "requires_grad", False)]
    if outputs and leaves:
        weights = [torch.ones_like(x) for x in outputs]
        results += torch.autograd.grad(outputs, leaves, weights, materialize_grads=True)
    return results


def _copy(x: Any) -> Any:
    return copy.deepcopy(x.detach()).requires_grad_(x.requires_grad)


def _widen(x: Any) -> Any:
    return _copy(x.double() if x.is_floating_point() else x)


def _inductor_is_wrong(function: Any, inputs: Any) -> bool:
    """As PyTorch's own tests decide it: off from eager, and further than eager from float64."""
    torch._dynamo.reset()
    eager = _results(function, inputs, _copy)
    compiled = _results(torch.compile(lambda *a, **k: function(*a, **k)), inputs, _copy)
    try:
        torch.testing.assert_close(compiled, eager, equal_nan=True)
        return False
    except AssertionError:
        pass
    try:
        is_module = isinstance(function, torch.nn.Module)
        exact = _results(
            copy.deepcopy(function).double() if is_module else function, inputs, _widen
        )
    except RuntimeError:
        exact = None
    return not same(eager, compiled, exact, equal_nan=True)


def _fake_is_wrong(function: Any, inputs: Any) -> bool:
    """A stride alone is no wrong result, for any of the tools."""
    try:
        with CrossRefFakeMode(only_check_ops_with_meta=False, check_strides=False):
            function(*inputs[0], **inputs[1])
    except Exception as error:
        return "When comparing the output of" in str(error)
    return False


class OpInfo:
    """Every float32 sample under CrossRefFakeMode, and then random ones through Inductor."""

    def __init__(self) -> None:
        entries = importlib.import_module(
            "torch.testing._internal.common_methods_invocations"
        ).op_db
        self.entries = [e for e in entries if torch.float32 in e.supported_dtypes("cpu")]
        self.compiled = [
            (entry, dtype)
            for entry, dtype in itertools.product(entries, INDUCTOR_DTYPES)
            if dtype in entry.supported_dtypes("cpu") and "empty" not in entry.name
        ]
        random.Random(0).shuffle(self.compiled)
        importlib.import_module("torch._inductor.config").fallback_random = True  # type: ignore[attr-defined]

    @staticmethod
    def _samples(entry: Any, dtype: torch.dtype, has_gradients: bool) -> list[Any]:
        samples = entry.sample_inputs("cpu", dtype, requires_grad=has_gradients)
        some = itertools.islice(samples, SAMPLES_OF_AN_ENTRY)
        return [([sample.input, *sample.args], sample.kwargs) for sample in some]

    def trial(self, number: int) -> Trial:
        if number < len(self.entries):
            entry = self.entries[number]
            samples = self._samples(entry, torch.float32, False)
            return Trial(entry.name, lambda: any(_fake_is_wrong(entry, one) for one in samples))
        entry, dtype = self.compiled[number % len(self.compiled)]
        has_gradients = dtype in entry.supported_backward_dtypes("cpu")
        sample = random.Random(number).choice(self._samples(entry, dtype, has_gradients))
        return Trial(entry.name, lambda: _inductor_is_wrong(entry.get_op(), sample))


class NNSmith:
    """Models by its default settings. Its release has no torch.compile backend, so this is one."""

    def __init__(self) -> None:
        self.generate = importlib.import_module("nnsmith.graph_gen").model_gen
        self.set_seed = importlib.import_module("nnsmith.util").set_seed
        self.model = importlib.import_module("nnsmith.materialize").Model.init("torch", "cpu")
        self.model.add_seed_setter()
        self.operators = importlib.import_module("nnsmith.narrow_spec").auto_opset(self.model)

    def _beginning(self, net: Any, inputs: dict[str, Any], length: int) -> Trial:
        steps = net.instructions[:length]

        def run(*tensors: Any) -> list[Any]:
            values = dict(zip(inputs, tensors))
            for function, operands, names, _ in steps:
                values.update(zip(names, tree_leaves(function(*map(values.get, operands)))))
            used = {*inputs, *(name for step in steps for name in step[1])}
            return [value for name, value in values.items() if name not in used]

        @torch.no_grad()
        def is_wrong() -> bool:
            tensors = list(inputs.values())
            return _inductor_is_wrong(make_fx(run)(*tensors), (tensors, {}))

        shorter = functools.partial(self._beginning, net, inputs)
        return Trial(
            type(steps[-1][3]).__name__, is_wrong, lambda: [*map(shorter, range(1, length))]
        )

    def trial(self, number: int) -> Trial:
        self.set_seed(number)
        graph = self.generate(
            self.operators, "symbolic-cinit", 5, seed=number, max_elem_per_tensor=1 << 16
        )
        model = self.model.from_gir(graph.make_concrete())
        model.refine_weights()
        net = model.torch_model.eval()
        inputs = {k: x.detach() for k, x in (model.sat_inputs or net.get_random_inps()).items()}
        return self._beginning(net, inputs, len(net.instructions))


PEERS: dict[str, Callable[[], Any]] = {"OpInfo": OpInfo, "NNSmith": NNSmith}
