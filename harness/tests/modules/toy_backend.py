"""A compile backend named `Toy` that computes with NumPy.

Its `neg` is wrong, its `exp` is off by the option `error`, it leaves `sin` to eager and `tanh`
to Inductor, and it refuses `cos`. With the option `reuses`, a later call overwrites a result.
Another backend, `broken`, raises.
"""

import numpy as np
import torch
from torch._dynamo import lookup_backend, register_backend


def name_of(target):
    return getattr(target, "__name__", "").split(".")[0]


def make_kernels(options):
    return {
        "add": lambda a, b, alpha=1: a + alpha * b,
        "mul": np.multiply,
        "relu": lambda a: np.maximum(a, 0),
        "abs": np.abs,
        "neg": np.abs,
        "exp": lambda a: np.exp(a) * (1 + options.get("error", 0)),
    }


@register_backend(name="Toy")
def toy(graph, examples, options=None):
    options = options or {}
    kernels, buffers = make_kernels(options), {}
    if any(name_of(node.target) == "cos" for node in graph.graph.nodes):
        raise NotImplementedError("no cos yet")
    if any(name_of(node.target) == "tanh" for node in graph.graph.nodes):
        return lookup_backend("inductor")(graph, examples)

    class Interpreter(torch.fx.Interpreter):
        def call_function(self, target, args, kwargs):
            if name_of(target) not in kernels or getattr(args[0], "dtype", None) != torch.float32:
                return target(*args, **kwargs)
            arrays = [x.detach().numpy() if torch.is_tensor(x) else x for x in args]
            result = np.asarray(kernels[name_of(target)](*arrays, **kwargs), np.float32)
            if options.get("reuses"):
                buffers.setdefault(target, result)[...] = result
                result = buffers[target]
            return torch.from_numpy(result)

    return Interpreter(graph).run


@register_backend
def broken(*_):
    raise RuntimeError("the licence has expired")
