"""Conformance tests for PyTorch operators. docs/python.md describes this package.

Importing it does not import torch.
"""

from ._check import check
from ._model import check_model
from ._results import ConformanceError, Finding

__all__ = ["ConformanceError", "Finding", "check", "check_model"]
