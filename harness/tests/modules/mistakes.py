"""Ten custom operators with one typical mistake each, in `wrong`, and mended, in `right`."""

import torch
from torch import Tensor
from torch.library import custom_op

_libraries = []


def define(namespace):
    wrong = namespace == "wrong"

    def operator(fake, mutates=()):
        def register(kernel):
            made = custom_op(f"{namespace}::{kernel.__name__}", kernel, mutates_args=mutates)
            made.register_fake(fake)
            return made

        return register

    @operator(lambda x: x.new_empty(x.shape if wrong else x.shape[:-1]))
    def fake_size(x: Tensor) -> Tensor:
        return x.sum(-1)

    @operator(lambda x: x.new_empty(x.shape))
    def hidden_write(x: Tensor) -> Tensor:
        return (x.mul_(2) if wrong else x * 2).clone(memory_format=torch.contiguous_format)

    @operator(lambda x: torch.empty_like(x))
    def pinned_size(x: Tensor) -> Tensor:
        return x.clone()

    if wrong:
        pinned_size.register_fake(lambda x: x.new_empty([int(n) for n in x.shape]))

    @operator(lambda x: torch.empty_like(x))
    def no_autograd(x: Tensor) -> Tensor:
        return x.clone()

    if not wrong:
        no_autograd.register_autograd(lambda _, grad: grad)

    @operator(lambda x: x.new_empty(x.shape))
    def ignores_strides(x: Tensor) -> Tensor:
        dense = x if wrong else x.contiguous()
        return dense.as_strided((x.numel(),), (1,)).view(x.shape) * 2

    @operator(lambda x: x.new_empty(x.shape) if wrong else torch.empty_like(x))
    def fake_strides(x: Tensor) -> Tensor:
        return x.clone()

    @operator(lambda x, step: x.new_empty((x.shape[0] + (0 if wrong else step - 1)) // step))
    def rounds_down(x: Tensor, step: int) -> Tensor:
        return x[::step].clone(memory_format=torch.contiguous_format)

    @operator(lambda x, y: x.new_empty(x.shape[0], dtype=torch.float32 if wrong else x.dtype))
    def fake_dtype(x: Tensor, y: Tensor) -> Tensor:
        return (x @ y).contiguous()

    @operator(lambda x: torch.empty_like(x))
    def wrong_gradient(x: Tensor) -> Tensor:
        return x.clone().mul_(x)

    wrong_gradient.register_autograd(
        lambda ctx, grad: grad * ctx.saved_tensors[0] * (1 if wrong else 2),
        setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
    )

    library = torch.library.Library(namespace, "FRAGMENT")
    _libraries.append(library)
    library.define("hidden_alias(Tensor x) -> Tensor")
    library.impl("hidden_alias", lambda x: x.view(x.shape) if wrong else x.clone(), "CPU")
    library.impl("hidden_alias", lambda x: torch.empty_like(x), "Meta")


define("wrong")
define("right")


def examples():
    """The arguments of one call of each."""
    torch.manual_seed(0)
    matrix = torch.randn(4, 6)
    return {
        "fake_size": (matrix,),
        "hidden_write": (matrix.clone(),),
        "hidden_alias": (matrix,),
        "pinned_size": (matrix,),
        "no_autograd": (matrix.clone().requires_grad_(),),
        "ignores_strides": (matrix,),
        "fake_strides": (matrix,),
        "rounds_down": (torch.randn(8), 2),
        "fake_dtype": (matrix, torch.randn(6)),
        "wrong_gradient": (matrix.clone().requires_grad_(),),
    }
