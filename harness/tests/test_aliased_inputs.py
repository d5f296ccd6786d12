"""Inputs that are views of another input's storage."""

# AOTAutograd merges the two inputs, and then takes the slice from x, not from the view.
MISCOMPILED = "x = f32[2]; aten.neg_.default(x); aten.slice.Tensor(f32[1]{base=x,offset=1}, end=1)"
SOUND = [
    "x = f32[4,3]; y = f32[3]{base=x,offset=3}; aten.add_.Tensor(y, 1)",
    "x = f32[12]; aten.mul_.Tensor(f32[3]{base=x}, f32[3]{base=x,offset=6})",
    "x = f32[s0:6]; y = f32[s1:2]{base=x,offset=1}; aten.sin_.default(y); aten.cat.default([x, y])",
    "x = f32[u0:6]; aten.abs.default(f32[u1:2]{base=x,offset=1})",
    "x = f32[4,3]{grad}; aten.div.Tensor(x, f32[3]{base=x,offset=3})",
    "x = c64[4,3]{conj}; aten.sub.Tensor(x, c64[3]{base=x,offset=3})",
    "x = i64[4]{data=[9,0,1,9]}; aten.index_select.default(f32[2], 0, i64[2]{base=x,offset=1})",
]
SCRIPT = """\
import torch

x = torch.ones(6)
x[:2].add_(x[3:5])
x.mul(x)
"""


def test_sound_cases_are_valid_and_silent(workspace):
    workspace.run_cases(SOUND, "--lanes", "eager,fake,symbolic,unbacked,decomp", "-j", 1, code=0)
    assert [row["valid"] for row in workspace.ops().values()] == [1] * len(SOUND)


def test_a_miscompile_keeps_its_tie_in_reduction_and_in_the_script(workspace):
    workspace("run", workspace.write_cases([MISCOMPILED]), "--lanes", "aot", "-j", 1, code=1)
    (finding,) = (row for row in workspace.findings() if row["kind"] == "value")
    assert "{base=x" in finding["case"]
    assert "shares no storage with x" in str(finding["matters"])
    assert "observed" in workspace.run_repro(finding)


def test_capture_keeps_shared_storages(workspace):
    (workspace.folder / "script.py").write_text(SCRIPT)
    assert workspace("capture", "--ops", "aten.add_,aten.mul", "script.py").stdout.splitlines() == [
        "x0 = f32[5]; aten.add_.Tensor(f32[2]{base=x0}, f32[2]{base=x0,offset=3})",
        "x0 = f32[6]; aten.mul.Tensor(x0, x0)",
    ]
