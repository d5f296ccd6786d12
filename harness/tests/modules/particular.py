"""Custom operators whose valid inputs cannot be guessed from their schemas."""

import torch
from torch import Tensor
from torch.library import custom_op


@custom_op("particular::score", mutates_args=())
def score(boxes: Tensor, weights: Tensor, scale: float) -> Tensor:
    assert boxes.dim() == 2 and boxes.shape[1] == 4 and weights.shape == boxes.shape[:1]
    assert boxes.dtype in (torch.float32, torch.float64) and weights.dtype == boxes.dtype
    assert (boxes[:, 2:] >= boxes[:, :2]).all()
    return boxes.sum(1) * weights * scale


score.register_fake(lambda boxes, *_: boxes.new_empty(max(len(boxes), 1)))


@custom_op("particular::lookup", mutates_args=())
def lookup(table: Tensor, rows: Tensor, groups: int) -> Tensor:
    assert table.is_contiguous() and table.dim() == 2 and table.shape[1] % groups == 0
    return table.index_select(0, rows)


@custom_op("particular::stack", mutates_args=())
def stack(squares: list[Tensor], bias: Tensor | None, mode: str) -> Tensor:
    assert all(x.dim() == 2 and x.shape[0] == x.shape[1] for x in squares) and mode == "sum"
    return torch.stack(squares) + (0 if bias is None else bias.view(len(squares[0])))


@custom_op("particular::unchecked", mutates_args=())
def unchecked(x: Tensor, y: Tensor) -> Tensor:
    """Takes any two sizes, as a loop over raw pointers would."""
    return x + y.sum()
