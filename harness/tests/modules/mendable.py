"""Operators in the namespace `mendable`, each with one fault that MENDED=1 takes away."""

import ctypes
import os
import time

import torch
from torch._decomp import decomposition_table
from torch._inductor import config, ir, lowering

library = torch.library.Library("mendable", "DEF")
PLAIN = "(Tensor x) -> Tensor"
WRITTEN = "(Tensor(a!) x) -> Tensor"


def until_mended(wrong, right):
    return right if os.environ.get("MENDED") == "1" else wrong


def define(name, real=torch.clone, fake=torch.empty_like, signature=PLAIN, tags=()):
    library.define(name + signature, tags=tags)
    library.impl(name, real, "CPU")
    torch.library.register_fake(f"mendable::{name}", fake, lib=library)
    return getattr(torch.ops.mendable, name).default


def define_fake(name, wrong, right=torch.empty_like, **options):
    define(name, fake=until_mended(wrong, right), **options)


def define_decomposed(name, wrong, real=torch.clone, **options):
    decomposition_table[define(name, real, **options)] = until_mended(wrong, real)


def define_composite(name, wrong, right=torch.clone):
    library.define(name + PLAIN)
    library.impl(name, until_mended(wrong, right), "CompositeImplicitAutograd")


def refuse(*_):
    raise ValueError('no "\n```')


def longer(x, *_):
    return x.new_empty(x.numel() + 1)


def with_short_storage(x):
    result = torch.empty_like(x)
    result.untyped_storage().resize_(x.element_size())
    return result


def in_python_dispatcher(x):
    is_on = torch._C._dispatch_tls_is_dispatch_key_included(torch._C.DispatchKey.PythonDispatcher)
    return longer(x) if is_on else torch.empty_like(x)


def two(x):
    return [x + 1, x + 2]


define_fake("size", longer)
define_fake("dtype", lambda x: torch.empty_like(x, dtype=torch.float64))
define_fake("stride", lambda x: x.new_empty(x.shape[::-1]).t())
define_fake("offset", lambda x: longer(x)[1:].view(x.shape))
define_fake("storage", with_short_storage)
define_fake("structure", lambda x: [x + 1], two, real=two, signature="(Tensor x) -> Tensor[]")
define_fake("rejects", refuse)
define_fake("accepts", torch.empty_like, refuse, real=refuse)
define_fake("dispatched", in_python_dispatcher)
define_fake("second_time", lambda x: longer(x) if x.dim() == 1 else torch.empty_like(x))
define_fake(
    "second_output",
    lambda x: (x + 1, longer(x)),
    lambda x: tuple(two(x)),
    real=lambda x: tuple(two(x)),
    signature="(Tensor x) -> (Tensor, Tensor)",
)
TEXT = '"""\'\\\n````$run é\U0001f600 \x1b default_values(#'
define_fake(
    "texts",
    lambda x, text, *_: longer(x) if text == TEXT else torch.empty_like(x),
    lambda x, *_: torch.empty_like(x),
    real=lambda x, *_: x.clone(),
    signature="(Tensor x, str text, int skipped=0, int from=0) -> Tensor",
)


def write(x):
    return x.add_(1).clone()


def spill(x):
    result = x.clone()
    ctypes.memset(result.data_ptr() + result.nbytes, 0, 1)
    return result


def skip_first(x):
    result = torch.empty_like(x)
    result[1:] = x[1:]
    return result


define("overrun", until_mended(spill, torch.clone))
define("unwritten", until_mended(skip_first, torch.clone))
define("crash", until_mended(lambda _: os.abort(), torch.clone))
define("hang", until_mended(lambda _: time.sleep(600), torch.clone))
define("writes", write, signature=until_mended(PLAIN, WRITTEN))
define(
    "views",
    lambda x: x.view(-1),
    lambda x: x.view(-1),
    until_mended(PLAIN, "(Tensor(a) x) -> Tensor(a)"),
)

define_decomposed("value", lambda x: x + 1e-4)
define_decomposed("alias", lambda x: x)
define_decomposed("skips_write", lambda x: x + 1, write, signature=WRITTEN)
define_decomposed("reshapes", lambda x: x.unsqueeze_(0)[0].clone())
define_decomposed(
    "written_value",
    lambda x: x.add_(2).new_ones(1),
    lambda x: x.add_(1).new_ones(1),
    fake=lambda x: x.new_empty(1),
    signature=WRITTEN,
)
define("path_values", until_mended(lambda x: x + x.stride(0), torch.clone))
define_composite("path_kernels", lambda x: x * 1 if x.stride(0) == 3 else x + 0)


def asking(x):
    bool(x.shape[0] >= 10)
    return x.new_empty(x.shape)


def first_six_by(read):
    return lambda x: x.new_empty(x.shape[0] if read(x.shape[0]) <= 6 else 6)


def without_guard(size):
    return size if isinstance(size, int) else size.node.hint


def selecting(spare):
    return lambda x: x.new_empty(torch.library.get_ctx().new_dynamic_size(max=len(x) - spare))


def five_long(x):
    return x.view(5).clone()


def demanding_five(x):
    return x.new_empty(5) if x.shape[0] == 5 else refuse()


def asserting_five(x):
    torch._check(x.shape[0] == 5)
    return x.new_empty(5)


def checking_only_static_sizes(x):
    return asserting_five(x) if isinstance(x.shape[0], int) else x.new_empty(5)


define_fake("precondition", demanding_five, asserting_five, real=five_long)
define_fake("unasserted", checking_only_static_sizes, asserting_five, real=five_long)
for name in ("leak", "compiled_leak", "question"):
    define_fake(name, asking)
for name in ("pin", "compiled_pin"):
    define_fake(name, lambda x: x.new_empty(int(x.shape[0])))
define_fake("traced_size", lambda x: x.new_empty(x.shape[0] + (type(x.shape[0]) is not int)))
define_fake(
    "missing", first_six_by(without_guard), first_six_by(lambda n: n), real=lambda x: x[:6] + 0
)
define_fake(
    "range", selecting(1), selecting(0), real=lambda x: x + 0, tags=[torch.Tag.dynamic_output_shape]
)


def negated_if_configured(x):
    is_set = config.unroll_reductions_threshold == 3 and torch.get_num_threads() == 2
    is_set &= os.environ.get("TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_BACKENDS") == 'a "b"'
    return -x if is_set and type(x) is not torch.Tensor else x.clone()


define_composite("configured", negated_if_configured)
define_composite("compiled_missing", lambda x: x * without_guard(x.shape[0]), torch.clone)
for name, backward in (("gradient", torch.neg), ("backward", define("raises", refuse))):
    traced = until_mended(backward, torch.clone)
    torch.library.register_autograd(
        define(name),
        lambda _, grad, traced=traced: grad if type(grad) is torch.Tensor else traced(grad),
        lib=library,
    )

receives = define("receives", torch.sum, torch.sum, tags=[torch.Tag.needs_exact_strides])
arrange = until_mended(ir.ExternKernel.require_contiguous, lambda x: x)
lowering.register_lowering(receives)(lambda x: lowering.fallback_handler(receives)(arrange(x)))
