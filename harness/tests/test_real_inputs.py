"""import, capture and run --seeds."""

import re

import pytest
from workspace import MODULES

LOG = """\
Operator: aten.embedding.default
cnt: 2, ((T([5000, 96], f32), T([8, 40], i64)), {})
Operator: aten.add.Tensor
cnt: 1, ((T([8, 40], f16, stride=(1, 8)), T([40], f16)), {'alpha': 2})
cnt: 1, ((ST([9, 9], f16, torch.sparse_coo, False, 3), T([9, 9], f16)), {})
cnt: 1, ((open('spilled', 'w'),), {})
cnt: 7, ((T([8, 40], f16, stride=(1, 8)), T([40], f16)), {'alpha': 2})
Operator: aten._to_copy.default
cnt: 1, ((T([3], b8),), {'dtype': f16, 'layout': torch.strided, 'device': 'cuda'})
"""
IMPORTED = [
    "aten.embedding.default(f32[5000,96], i64[8,40]{fill=0})",
    "aten.add.Tensor(f16[8,40][1,8], f16[40], alpha=2)",
    "aten._to_copy.default(bool[3], dtype=torch.float16, layout=torch.strided, device='cpu')",
]
MODEL = """\
import sys
import torch
from torch import nn

print("arguments", sys.argv[1:], __name__)
tokens = torch.randint(50, (6, 20))
layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
features = nn.TransformerEncoder(layer, 2)(nn.Embedding(50, 32)(tokens))
convnet = nn.Sequential(nn.Conv2d(1, 8, 3, 2, 1), nn.BatchNorm2d(8), nn.ReLU(True), nn.MaxPool2d(2))
scores = convnet(features[:, None]).mean((2, 3))
nn.functional.cross_entropy(scores, torch.tensor([7, 0, 1, 2, 3, 4])).backward()
"""
FAILING = """\
import os
import torch

print("chatter", flush=True)
dense = torch.ones(3, 3)
dense.to_sparse().neg()
for step in range(50):
    dense.mul(step / 7)
os.abort()
"""
# The whole database takes a minute.
FEW_OPINFOS = """\
from torch.testing._internal.common_methods_invocations import op_db

op_db[:] = [entry for entry in op_db if entry.name in ("gather", "nn.functional.linear", "tril")]
"""


def count_refused(workspace):
    return {op: row["cases"] - row["valid"] for op, row in workspace.ops().items()}


def test_import_names_bad_lines_and_keeps_the_rest(workspace):
    log = workspace.write("log.txt", LOG)
    result = workspace("import", log, log, OPCONFORM_PYTHON="/nonexistent")
    assert result.stdout.splitlines() == IMPORTED
    assert "log.txt:5:11: cases cannot spell a sparse tensor" in result.stderr
    assert "log.txt:6:11: expected a literal" in result.stderr
    assert not (workspace.folder / "spilled").exists()
    workspace.run_cases(IMPORTED, "--lanes", "eager")
    assert list(count_refused(workspace).values()) == [0, 0, 0]


@pytest.mark.parametrize(
    "data",
    [LOG.encode("utf-16"), LOG.replace("\n", "\r\n").encode("utf-8-sig"), b"\xe9\n" + LOG.encode()],
    ids=["utf-16", "windows", "damaged"],
)
def test_import_reads_logs_however_they_were_saved(workspace, data):
    (workspace.folder / "log.txt").write_bytes(data)
    assert workspace("import", "log.txt").stdout.splitlines() == IMPORTED


def test_import_goes_on_after_a_missing_file(workspace):
    log = workspace.write("log.txt", LOG)
    result = workspace("import", "absent.txt", log, "--ops", "aten.add", code=2)
    assert result.stdout.splitlines() == [IMPORTED[1]]
    assert "absent.txt: cannot read" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("import", "either FILE... or --opinfo"),
        ("import --opinfo log.txt", "either FILE... or --opinfo"),
        ("import empty", "found no call"),
        ("import log.txt --ops aten.mul", "--ops 'aten.mul' matches no call"),
        ("capture absent.py", "absent.py: no such script"),
        ("capture -o ./log.txt log.txt", "would overwrite the script"),
        ("run --seeds log.txt", "log.txt:1:1: expected"),
        ("run --seeds empty", "--seeds empty holds no case"),
        ("run --seeds test.cases test.cases", "--seeds is for generated cases"),
    ],
)
def test_bad_usage_names_its_cause(workspace, arguments, cause):
    workspace.write("log.txt", LOG)
    workspace.write("empty", "")
    workspace.write_cases(IMPORTED)
    assert cause in workspace(*arguments.split(), code=2).stderr


def test_opinfo_samples_become_the_calls_that_they_dispatch(workspace):
    workspace.write("sitecustomize.py", FEW_OPINFOS)
    options = ("--opinfo", "--ops", "aten.gather,aten.addmm")
    cases = workspace("import", *options, PYTHONPATH=str(workspace.folder)).stdout.splitlines()
    assert len(set(cases)) == len(cases) > 5
    workspace.run_cases(cases, "--lanes", "eager")
    assert count_refused(workspace) == {"aten.addmm.default": 0, "aten.gather.default": 0}


@pytest.fixture(scope="module")
def captured(new_workspace):
    workspace = new_workspace()
    script = workspace.write("model.py", MODEL)
    workspace.result = workspace("capture", script, "-j4", "--help", "-o", "a b")
    workspace.write("model.cases", workspace.result.stdout)
    return workspace


def test_capture_passes_arguments_on_and_keeps_output_apart(captured):
    assert "arguments ['-j4', '--help', '-o', 'a b'] __main__\n" in captured.result.stderr
    cases = captured.result.stdout.splitlines()
    assert len(set(cases)) == len(cases)
    assert all(case.startswith("aten.") for case in cases)
    assert "i64[6]{data=[7,0,1,2,3,4]}" in captured.result.stdout


def test_eager_runs_every_captured_call_forward_and_backward(captured):
    captured("run", "model.cases", "--lanes", "eager")
    refused = count_refused(captured)
    assert sum(refused.values()) == 0, refused
    backward = ("convolution", "native_layer_norm", "embedding_dense", "max_pool2d_with_indices")
    assert {f"aten.{name}_backward.default" for name in backward} <= refused.keys()


def test_capture_keeps_what_came_before_a_crash(workspace):
    result = workspace("capture", "-o", "kept.cases", workspace.write("bad.py", FAILING), code=3)
    cases = (workspace.folder / "kept.cases").read_text().splitlines()
    assert cases[0].startswith("aten.ones.default([3,3]")
    assert sum(case.startswith("aten.mul.") for case in cases) == 4
    assert result.stdout == "chatter\n"
    assert "aten.neg.default: cases cannot spell a sparse_coo tensor" in result.stderr
    assert "bad.py was killed by SIGABRT" in result.stderr


def test_seeds_choose_the_operators_and_stay_valid(captured):
    captured("run", "--seeds", "model.cases", "--count", 8, "--lanes", "eager", code=(0, 1))
    rows = captured.ops()
    assert rows.keys() == set(re.findall(r"^[\w.]+", captured.result.stdout, re.MULTILINE))
    assert sum(row["valid"] for row in rows.values()) >= 0.9 * 8 * len(rows)


def test_seeds_reach_a_defect_that_generation_cannot_guess(workspace):
    workspace.write("a.cases", "ruled.keyed(f32[640,480][1,640], 'bilinear-ish')\n")
    workspace.write("b.cases", "# from another build\naten.gone.default(f32[2])\n")
    seeds = ("--seeds", "a.cases", "--seeds", "b.cases", "--load", MODULES / "ruled.py")
    result = workspace("run", *seeds, "--count", 2, "--lanes", "fake", code=1)
    assert "b.cases:2: seed left out: this build has no operator aten.gone" in result.stderr
    (finding,) = workspace.findings()
    assert re.fullmatch(r".*\(\w+\[[\d,]*\].*, 'bilinear-ish'\)", finding["original"])
    assert "640" not in finding["original"]
    stored = workspace.json("show", finding["id"])[0]["run"]["options"]["seeds"]
    assert stored == [str(workspace.folder / name) for name in ("a.cases", "b.cases")]
