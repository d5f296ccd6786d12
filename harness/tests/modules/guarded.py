"""Operators in the namespace `guarded`, whose fake kernels ask rightly or wrongly about sizes."""

import torch

library = torch.library.Library("guarded", "DEF")


def define(name, real, fake, signature="(Tensor x) -> Tensor", tags=()):
    library.define(name + signature, tags=tags)
    library.impl(name, real, "CPU")
    torch.library.register_fake(f"guarded::{name}", fake, lib=library)


def first_six(x):
    return x[:6].clone()


def first_six_by(read):
    return lambda x: x.new_empty(x.shape[0] if read(x.shape[0]) <= 6 else 6)


def without_guard(size):
    return size if isinstance(size, int) else size.node.hint


def asking(question):
    def fake(x):
        bool(question(x.shape[0]))
        return x.new_empty(x.shape)

    return fake


def one_or_two(x):
    return [x.clone() for _ in range(2 if x.shape[0] > 6 else 1)]


def seven_long(x):
    return x.view(7).clone()


def seven_long_or_error(x):
    if x.shape[0] != 7:
        raise RuntimeError("not seven long")
    return x.new_empty(7)


def seven_long_by_assertion(x):
    torch._check(x.shape[0] == 7)
    return x.new_empty(7)


def shortening(read):
    """Sets apart a derived size of 1, as a decomposition does."""

    def fake(x):
        bool(x.shape[0] == 2)
        x.new_empty(x.shape[0] - 1)
        return x.new_empty(read(x.shape[0]))

    return fake


define("missing", first_six, first_six_by(without_guard))
define("necessary", first_six, first_six_by(lambda size: size))
define("needless", torch.clone, asking(lambda size: size == 10))
define("pinned", torch.clone, lambda x: x.new_empty(int(x.shape[0])))
define("threshold", torch.clone, asking(lambda size: size <= 5000))
define("unreadable", torch.clone, asking(lambda size: torch._sym_sin(torch.sym_float(size)) < 0.5))
define("accepts", lambda x: x.view(7), lambda x: x.new_empty(x.shape))
define("demands", seven_long, seven_long_or_error)
define("asserts", seven_long, seven_long_by_assertion)
define("shortens", torch.clone, shortening(lambda size: size))
define("pins_shortens", torch.clone, shortening(int))
define("counted", one_or_two, one_or_two, "(Tensor x) -> Tensor[]")

# The compiled graph holds the branch that was taken, where a kernel would choose again.
library.define("branches(Tensor x) -> Tensor")
library.impl(
    "branches",
    lambda x: x * (2 if without_guard(x.shape[0]) <= 6 else 3),
    "CompositeImplicitAutograd",
)


def define_selection(name, count):
    define(
        name,
        lambda mask: mask[mask].long(),
        lambda mask: mask.new_empty(count(mask), dtype=torch.int64),
        tags=[torch.Tag.dynamic_output_shape],
    )


def some(**bounds):
    return torch.library.get_ctx().new_dynamic_size(**bounds)


def remembered(mask):
    if not hasattr(mask, "remembered_count"):
        mask.remembered_count = some()
    return mask.remembered_count


define_selection("selects", lambda mask: some(max=mask.numel()))
define_selection("never_all", lambda mask: some(max=mask.numel() - 1))
define_selection("at_least_three", lambda _: some(min=3))
define_selection("stale", remembered)
