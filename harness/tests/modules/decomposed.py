"""Operators in the namespace `decomposed`, whose decompositions or schemas are off in one way."""

import torch
from torch._decomp import decomposition_table

library = torch.library.Library("decomposed", "DEF")
DTYPES = (
    "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c32 c64 c128 "
    "f8e4m3fn f8e5m2 f8e4m3fnuz f8e5m2fnuz f8e8m0fnu"
)


def define(name, decomposition=None, real=torch.clone, signature="(Tensor x) -> Tensor", **options):
    library.define(name + signature, **options)
    library.impl(name, real, "CPU")
    if decomposition:
        decomposition_table[getattr(torch.ops.decomposed, name).default] = decomposition


def first_in_last_place(x):
    result = x.clone()
    result[-1, -1] = x[0, 0]
    return result


def plus(errors):
    return lambda x: x + torch.tensor(errors, dtype=x.dtype)


for dtype in DTYPES.split():
    define(f"one_off_{dtype}", first_in_last_place)
define("last_bit", plus([0, 1]))
define("slightly", plus([0, 1e-4]))
define("several", plus([1, 0, 5, 2]))
define("loses_nan", torch.nan_to_num)

define("rounds", lambda x: x + 1024 - 1024)
define(
    "amplifies",
    lambda x: (x - x.mean() * (1 + 16 * torch.finfo(x.dtype).eps)) * 300,
    lambda x: (x - x.mean()) * 300,
)
define("promotes", lambda x: x / 7 * (1 + 2**-22), lambda x: x / 7)
define("narrow_only", lambda x: x + (x.dtype == torch.float32) / 1024)
define("draws", lambda x: 1 - torch.rand_like(x), torch.rand_like)
define("uninitialised", lambda x: torch.full_like(x, 7), torch.empty_like)
define("any_order", lambda x: x.flip(0))
define("magnitude", torch.neg)
define("wrong_magnitude", lambda x: x * -2)


def last_argmax(x):
    return len(x) - 1 - x.flip(0).argmax()


define("tie", last_argmax, torch.argmax)
define("no_tie", lambda x: x.argmin(), torch.argmax)


def write(x):
    return x.add_(1).clone()


WRITTEN = "(Tensor(a!) x) -> Tensor"
define("writes", real=write)
define("reshapes", real=lambda x: x.unsqueeze_(0).clone())
define("views", real=lambda x: x.view(-1))
define("writes_openly", write, write, WRITTEN)
define("writes_by_tag", real=write, tags=[torch.Tag.maybe_aliasing_or_mutating])
define("views_openly", real=lambda x: x.view(-1), signature="(Tensor(a) x) -> Tensor(a)")
define("skips_copy", lambda x: x)
define("skips_write", lambda x: x + 1, write, WRITTEN)
define("adds_write", write, lambda x: x + 1)

define("reads_idle_stride", real=lambda x: x + x.stride(0))
define("ignores_idle_stride", real=lambda x: x + x.stride(1))
