"""A verdict depends on the case and the settings, and a case's values on the documented formula."""

import csv
import io
import json

import pytest
from workspace import FAULTY, python_of

OPS = "aten.copysign.Tensor,aten.addmm.default,aten.nansum.default,aten.sort.default,aten.cat"
# With PyTorch's dispatch cache on, an earlier run of this call would hide or double its defect.
PAD = "aten.constant_pad_nd.default(f32[2,5,3][15,1,5], [0,0,-1,0])"


def test_order_of_cases_and_number_of_workers_change_no_verdict(workspace):
    cases = [
        PAD,
        "aten.bernoulli.default(f32[4]{fill=0.5})",
        "aten.nansum.default(f32[3,4], [])",
        "aten.mul_.Tensor(f32[3], 0)",
        "aten.linalg_inv_ex.default(f32[2,2])",
        *["aten.constant_pad_nd.default(f32[2,5,3], [0,0,-1,0])", PAD] * 3,
    ]
    results = []
    for ordered, jobs in ((cases, "--jobs=1"), (cases[::-1], "--jobs=2")):
        workspace.run_cases(ordered, "--lanes", "fake", "--python", python_of("2.5.1"), jobs)
        results.append((workspace.findings(), workspace.ops()))
    assert results[0] == results[1]
    (pad,) = workspace.findings("aten.constant_pad_nd.default")
    assert (pad["dispatcher"], pad["hits"], pad["status"]) == ("python", 4, "confirmed")


def test_count_gives_the_same_findings_with_one_worker_and_with_two(workspace):
    results = []
    for jobs in ("--jobs=1", "--jobs=2"):
        options = ("--ops", OPS, "--count", 60, "--seed", 5, "--all", jobs)
        workspace("run", "--lanes", "fake", *options, code=1)
        report = csv.DictReader(io.StringIO(workspace("report", "--format", "csv", "--all").stdout))
        counts = {
            op: (row["cases"], row["valid"], row["compared"], row["skipped"])
            for op, row in workspace.ops().items()
        }
        results.append(([(row["id"], row["variants"], row["hits"]) for row in report], counts))
    assert results[0] == results[1]
    assert {cases for cases, *_ in counts.values()} == {60}


def test_eager_held_against_itself_shows_no_mismatch(workspace):
    ops = "aten.a*,aten.rand*,aten.empty*,aten.s*.default"
    workspace("run", "--lanes", "eager", "--ops", ops, "--count", 8, "--timeout", 2, code=(0, 1))
    assert sum(row["valid"] > 0 for row in workspace.ops().values()) > 100
    # A kernel that dies does so without any comparison.
    assert [row for row in workspace.findings() if row["kind"] not in ("crash", "hang")] == []


def by_formula(dtype, count, seed):
    """docs/cases.md, "Default values"."""
    ks = [((i + 17 * seed + 7) % 251) ** 3 % 251 for i in range(count)]
    formulas = {
        "float": lambda k: (2 * k - 251) / 64,
        "signed": lambda k: k % 19 - 9,
        "unsigned": lambda k: k % 19,
        "bool": lambda k: k % 2,
        "complex": lambda k: complex(2 * k - 251, 2 * (250 - (3 * k) % 251) - 251) / 64,
    }
    return [formulas[dtype](k) for k in ks]


# In the order of the one call that takes them all, since the position is the default seed.
VALUES = {
    "f32[2,3]": by_formula("float", 6, 0),
    "bf16[2,3][1,2]{offset=5}": by_formula("float", 6, 1),
    "i8[7]": by_formula("signed", 7, 2),
    "u8[7]": by_formula("unsigned", 7, 3),
    "bool[7]": by_formula("bool", 7, 4),
    "c64[5]{conj}": by_formula("complex", 5, 5),
    "f64[1200]{seed=40}": by_formula("float", 1200, 40),
    "f16[2,3][0,1]{seed=0}": by_formula("float", 3, 0) * 2,
    "f32[3]{seed=0,neg}": by_formula("float", 3, 0),
    "i64[2,2][1,2]{data=[1,2,3,4]}": [1, 2, 3, 4],
    "f32[2]{fill=-inf}": [float("-inf")] * 2,
}


@pytest.fixture(scope="module")
def recorded(new_workspace):
    workspace = new_workspace()
    path = workspace.folder / "values.json"
    case = f"faulty.record([{', '.join(VALUES)}], '{path}')"
    workspace("check", case, "--lanes", "eager", "--load", FAULTY)
    return dict(zip(VALUES, json.loads(path.read_text())))


@pytest.mark.parametrize("tensor", VALUES)
def test_tensor_holds_the_documented_values(recorded, tensor):
    assert [complex(value) for value in recorded[tensor]] == VALUES[tensor]


def test_deterministic_mode_that_a_module_turns_on_lasts(workspace):
    module = workspace.write(
        "strict.py",
        "import torch\n"
        "torch._C._set_deterministic_algorithms(True)\n"
        "for name in 'wrong', 'later':\n"
        "    torch.library.define(f'demo::{name}', '(Tensor x) -> Tensor')\n"
        "torch.library.impl('demo::wrong', 'CPU', lambda x: x * 3)\n"
        "mode = torch.are_deterministic_algorithms_enabled\n"
        "torch.library.impl('demo::later', 'CPU', lambda x: x * 2 if mode() else x.double())\n"
        "opconform_references = dict.fromkeys(['demo.wrong', 'demo.later'], lambda x: x * 2)\n",
    )
    cases = ["demo.wrong(f32[2])", *(f"demo.later(f32[{size}])" for size in range(1, 12))]
    workspace.run_cases(cases, "--load", module, "--lanes", "reference", "-j1", code=1)
    assert [finding["op"] for finding in workspace.findings()] == ["demo.wrong.default"]
