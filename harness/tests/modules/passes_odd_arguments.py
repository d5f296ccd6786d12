"""Less usual uses of the package, which test_python_arguments.py runs beside PyTorch."""

import enum
import re
from pathlib import Path

import opconform
import pytest
import torch
from opconform._check import _lanes_that_apply
from opconform._recording import Recorder

library = torch.library.Library("odd", "DEF")


def define(name, parameters, kernel, fake):
    library.define(f"{name}({parameters}) -> Tensor")
    library.impl(name, kernel, "CPU")
    library.impl(name, fake, "Meta")
    return getattr(torch.ops.odd, name).default


class Axis(enum.IntEnum):
    LAST = 1


class Wrapped(float):
    """Prints as NumPy's float64 does."""

    def __repr__(self):
        return f"np.float64({float(self)})"


def recorded(folder, glob, run):
    with Recorder([glob], folder).recording():
        run()
    lines = [line for file in folder.glob("*.calls") for line in file.read_text().splitlines()]
    return [line.split("\t")[-1] for line in lines]


def test_lowering_counts_before_the_first_check_has_imported_inductor():
    assert "inductor" in _lanes_that_apply(torch.ops.prims.neg.default)


def test_numbers_of_other_classes():
    op = define("scales", "Tensor x, int a, float b", *[lambda x, a, b: x.clone()] * 2)
    results = opconform.check(op, (torch.ones(2), Axis.LAST, Wrapped(0.5)), lanes="fake")
    assert results == {"test_faketensor": "SUCCESS"}


def test_lane_that_did_not_run_is_no_success():
    results = opconform.check(torch.ops.aten.nonzero.default, (torch.ones(2),), lanes="fake,equiv")
    assert results["test_faketensor"].startswith("SKIPPED: the output depends on data")


def test_names_may_have_spaces_between_them():
    results = opconform.check(torch.ops.aten.neg.default, (torch.ones(2),), lanes="eager, fake")
    assert results == {"test_schema": "SUCCESS", "test_faketensor": "SUCCESS"}


def test_returned_failure_keeps_the_file_that_it_names():
    op = define("spoils", "Tensor x", lambda x: x + (x == 77).any(), torch.empty_like)
    x = torch.zeros(300).index_fill(0, torch.tensor([299]), 77)
    results = opconform.check(op, (x,), reference=torch.clone, lanes="eager", raise_exception=False)
    assert Path(re.search("file='(.*?)'", str(results["reference"]))[1]).is_file()


def test_recorder_keeps_both_values_of_a_flag(tmp_path):
    op = define("flagged", "Tensor x, bool b, int n", *[lambda x, b, n: x.clone()] * 2)
    calls = (True, 1), (True, 2), (False, 1)
    cases = recorded(tmp_path, "odd.*", lambda: [op(torch.ones(1), *call) for call in calls])
    assert [case.partition("}, ")[2] for case in cases] == ["True, 1)", "False, 1)"]


def test_recorder_keeps_integers_that_float64_would_round(tmp_path):
    op = define("counted", "Tensor x", torch.clone, torch.empty_like)
    (case,) = recorded(tmp_path, "odd.*", lambda: op(torch.arange(300) + 2**60))
    assert f"{2**60 + 299}]" in case


def test_recorder_leaves_the_error_of_a_call_that_fits_no_overload(tmp_path):
    with pytest.raises(RuntimeError, match="aten::add"):
        recorded(tmp_path, "*", lambda: torch.ops.aten.add(None))
