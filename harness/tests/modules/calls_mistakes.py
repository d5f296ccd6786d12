"""Tests that know nothing of opconform, for its plug-in to record."""

import mistakes
import pytest
import torch


@pytest.mark.parametrize("name", ["fake_strides", "rounds_down"])
@pytest.mark.parametrize("namespace", ["wrong", "right"])
def test_runs(namespace, name):
    operator = getattr(getattr(torch.ops, namespace), name)
    assert operator(*mistakes.examples()[name]).numel() > 0


def test_refuses():
    with pytest.raises(RuntimeError):
        torch.ops.right.fake_dtype(torch.ones(2, 3), torch.ones(2))
