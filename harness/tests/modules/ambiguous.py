"""Decompositions of operators whose results are not unique. Each is wrong, and with MENDED=1 it is
right in another way than eager's."""

import os

import torch
from torch._decomp import decomposition_table

aten = torch.ops.aten


def plant(op, wrong, right):
    """Both take eager's results and then the arguments."""
    change = right if os.environ.get("MENDED") == "1" else wrong
    decomposition_table[op] = lambda *args: change(op(*args), *args)


def zeros_at(index):
    return lambda result, *_: tuple(y * 0 if i == index else y for i, y in enumerate(result))


def negated(*indices):
    return lambda result, *_: tuple(-y if i in indices else y for i, y in enumerate(result))


def last_wins(op):
    def right(_, x, *rest):
        values, indices = op(x.flip(0), *rest)
        return values, len(x) - 1 - indices

    return right


def flipped(result, *_):
    return tuple(y.flip(-1) for y in result)


def unpivoted(result, x):
    (a, b), (c, d) = x
    packed = torch.stack([a, b, c / a, d - b * c / a]).view(2, 2)
    return packed, torch.tensor([1, 2], dtype=torch.int32), result[2]


def swapped(_, x):
    p, lower, upper = aten.linalg_lu(x.flip(0))
    return p.flip(0), lower, upper


def stretched(result, *_):
    """The product stays the same."""
    return result[0] * 2, result[1] / 2


def last_of_window(result, *_):
    return result[0], result[1] + 1


plant(aten.sort.default, zeros_at(1), last_wins(aten.sort.default))
plant(aten.topk.default, zeros_at(1), flipped)
plant(aten.kthvalue.default, negated(1), last_wins(aten.kthvalue.default))
plant(aten.mode.default, zeros_at(1), last_wins(aten.mode.default))
plant(aten.adaptive_max_pool2d.default, zeros_at(1), last_of_window)
plant(aten.linalg_eig.default, lambda result, _: (result[0].flip(0), result[1]), flipped)
plant(aten._linalg_eigh.default, lambda result, _: (result[0], result[1].flip(1)), negated(1))
plant(aten.linalg_lu_factor_ex.default, zeros_at(0), unpivoted)
plant(aten.linalg_lu.default, zeros_at(1), swapped)
plant(aten.linalg_qr.default, stretched, negated(0, 1))
plant(aten._linalg_svd.default, negated(2), negated(0, 2))
