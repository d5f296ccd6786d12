"""Near misses start from the compiler's own patterns, and from windows of a captured script."""

import re
import subprocess

from workspace import MAIN_RELEASE, ROOT, python_of

ORACLES = ROOT / "oracles"
SCRIPT = """
import torch
x, y = torch.ones(64, 48), torch.ones(48, 32)
for step in range(3):
    product = x.mm(y)
    y.neg()
    product.div(step + 2.0).softmax(1).sum()
"""


def test_patterns_are_read_as_programs(workspace):
    code = "from probe import patterns; print(*patterns.list_programs()['programs'], sep='\\n')"
    command = [python_of(MAIN_RELEASE), "-B", "-c", code]
    text = subprocess.run(command, cwd=ORACLES, capture_output=True, text=True, check=True).stdout
    assert re.search(r"matmul.*div.Tensor\(v\d+, 2.0\).*softmax.*matmul", text)
    assert re.search(r"mm.default.*mm.default.*add.Tensor", text)
    assert not re.search("dropout|rand", text)
    workspace.run_cases(text.splitlines(), "--lanes", "eager")
    assert sum(row["valid"] for row in workspace.ops().values()) == len(text.splitlines())


def test_windows_hold_the_calls_that_feed_each_other(workspace):
    (workspace.folder / "model.py").write_text(SCRIPT)
    cases = workspace("capture", "--window", 3, "model.py").stdout.splitlines()
    programs = [re.findall(r"aten\.(\w+)", case) for case in cases if case.count("aten.") > 1]
    assert ["mm", "div"] in programs
    assert programs.count(["div", "_softmax", "sum"]) == 1
    assert not any(len(calls) > 3 or {"neg", "div"} <= set(calls) for calls in programs)
    assert "aten.mm.default(f32[64,48], f32[48,32])" in cases


def test_a_window_needs_two_calls(workspace):
    assert "from 2 to 20" in workspace("capture", "--window", 1, "model.py", code=2).stderr
