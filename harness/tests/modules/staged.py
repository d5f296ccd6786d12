"""Operators in the namespace `staged`, each of which goes wrong from one stage of compiling on."""

import torch
from torch._inductor import decomposition, ir, lowering

library = torch.library.Library("staged", "DEF")


def define(name, fake=torch.empty_like, real=torch.clone, tags=()):
    library.define(f"{name}(Tensor x) -> Tensor", tags=tags)
    library.impl(name, real, "CPU")
    torch.library.register_fake(f"staged::{name}", fake, lib=library)
    return getattr(torch.ops.staged, name).default


def define_composite(name, kernel):
    library.define(f"{name}(Tensor x) -> Tensor")
    library.impl(name, kernel, "CompositeImplicitAutograd")


def negated_if_traced(x):
    return x.clone() if type(x) is torch.Tensor else -x


def negated_if_configured(x):
    is_set = (
        torch._inductor.config.unroll_reductions_threshold == 3
        and torch._dynamo.config.log_file_name == "some name"
        and torch._functorch.config.cse is False
    )
    return negated_if_traced(x) if is_set else x.clone()


def refuse(_):
    raise NotImplementedError("the lowering says no")


define("sound")
define("fake", lambda x: x.new_empty(x.numel() + 1))
decomposition.register_decomposition([define("decomp")])(lambda x: -x)
define_composite("aot", negated_if_traced)
lowering.register_lowering(define("inductor"))(lowering.lowerings[torch.ops.aten.neg.default])

lowering.register_lowering(define("unlowerable"))(refuse)
define_composite("configured", negated_if_configured)

torch.library.register_autograd(define("gradient"), lambda _, g: negated_if_traced(g), lib=library)
torch.library.register_autograd(define("sound_gradient"), lambda _, g: g * 1, lib=library)

EXACT = [torch.Tag.needs_exact_strides]
define("keeps_strides", tags=EXACT)
loses_strides = define("loses_strides", torch.sum, torch.sum, EXACT)


@lowering.register_lowering(loses_strides)
def call_with_contiguous_copy(x):
    return lowering.fallback_handler(loses_strides)(ir.ExternKernel.require_contiguous(x))
