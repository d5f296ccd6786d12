"""The lanes that doubt eager, equiv and grad, and the side that a finding names."""

import pytest
from workspace import MODULES, op_of

LOAD = "--load", MODULES / "doubted.py"

# The arguments, and the lane, kind and words of the one finding.
PLANTED = {
    "strides": ("f32[2,3][1,2]", "equiv", "value", "with input 0 contiguous"),
    "offset": ("f32[4]", "equiv", "value", "with input 0 shifted"),
    "narrow_sum": ("bf16[600]{fill=1}", "equiv", "value", "in 64 bits: 600"),
    "tail": ("f32[4]", "equiv", "value", "as the start of a long vector"),
    "rows": ("f32[2,2]{fill=nan}", "equiv", "value", "one row at a time"),
    "threads": ("f32[64]", "equiv", "value", "on another number of threads"),
    "library": ("f32[2]", "equiv", "value", "without oneDNN"),
    "raises": ("f32[2,3][1,2]", "equiv", "rejects", "as written: RuntimeError"),
    "form": ("f32[2]", "equiv", "value", "as doubted.form_.default"),
    "batched": ("f32[2]", "equiv", "value", "under vmap"),
    "gradient_layout": ("f32[2,3]{grad}", "equiv", "value", "with the incoming gradient"),
    "backward": ("f32[3]{grad}", "grad", "value", "by the backward pass"),
    "second": ("f32[3]{grad}", "grad", "value", "by reverse over reverse"),
}

KINK = "the function has a kink, a tie or an edge there"
# Where two answers differ and neither is wrong; and the skip that says so, if any.
INNOCENT = {
    "aten.relu.default(f64[3]{data=[-1,0,1],grad})": KINK,
    "aten.median.default(f64[3]{fill=1,grad})": KINK,
    "aten.nanmedian.default(f32[2,2][1,0]{grad})": KINK,
    "aten.fake_quantize_per_tensor_affine.default(f64[2]{grad}, 0.25, 0, -128, 127)": (
        "no output promises a derivative"
    ),
    "aten.acos.default(f64[2]{data=[0.5,2],grad})": "an input or an output is not finite",
    "aten.linalg_eigh.default(f64[2,2]{data=[2,1,1,4],grad})": None,
    "aten.igamma.default(f64[2]{fill=1,grad}, f64[2]{fill=2})": (
        "PyTorch does not implement the derivative"
    ),
    "aten.scatter_add.default(f64[2]{grad}, 0, i64[1]{fill=0}, f64[3]{grad})": (
        "no output promises a derivative"
    ),
    "aten.nextafter.default(f64[2]{data=[1,2],grad}, f64[1]{fill=2})": (
        "no output promises a derivative"
    ),
    "aten.to.dtype_layout(f32[1,1,1,1], memory_format=torch.channels_last)": None,
    "aten._fused_sgd_.default([f32[1]], [f32[1]], [f32[1]], weight_decay=1.0, momentum=1.0, "
    "lr=1.0, dampening=1.0, nesterov=False, maximize=False, is_first_step=False)": None,
    "aten.nonzero_numpy.default(f32[2])": "vmap lacks the operator",
    "aten._autocast_to_reduced_precision.default(f32[3,2,2]{grad}, False, True, "
    "torch.float16, torch.bfloat16)": None,
    "aten.svd.default(f64[2,1]{grad}, False)": None,
    "aten.mul.Tensor(f32[2], -1)": None,
    "aten.log_sigmoid_backward.default(f64[2], f64[2]{grad}, f64[2])": (
        "a backward operator is judged as a second derivative"
    ),
    "aten.view.default(f32[2,3], [6])": None,
    "aten.resize_as.default(f32[2,3], f32[6])": None,
    "aten.cumsum.default(f32[3,2], 0)": None,
    "aten.floor_divide.default(bf16[2]{fill=1}, bf16[2]{fill=0.1})": None,
    "aten.lt.Scalar(u8[2], -1)": None,
    "aten.logit.default(f32[1]{fill=1}, 1e-06)": None,
    "aten.stft.default(f64[3]{grad}, 3, 2, return_complex=False)": None,
    "aten.trapezoid.dx(f32[2,4], dx=2)": None,
}

WRONG_SIDE = [
    "aten._softmax.out(f32[2,2], 0, False, out=f32[2,2][1,2])",
    "aten.binary_cross_entropy.out(f32[2]{fill=0}, f32[2]{data=[0.25,1]}, out=f32[])",
    "aten.ldexp.Tensor(f32[1], i64[1]{fill=9223372036854775807})",
    "aten._scaled_dot_product_flash_attention_for_cpu.default("
    "f32[1,1,1,1]{fill=nan}, f32[1,1,1,1], f32[1,1,1,1])",
]


def cases_in(space):
    return [f"{space}.{name}.default({row[0]})" for name, row in PLANTED.items()]


@pytest.fixture(scope="module")
def swept(new_workspace):
    workspace = new_workspace()
    cases = [*cases_in("doubted"), *cases_in("mended"), "doubted.decomposed.default(f32[2])"]
    workspace.run_cases([*cases, *INNOCENT], "--lanes", "equiv,grad,decomp", *LOAD, code=1)
    return workspace, workspace.findings(), workspace.ops()


def of_op(findings, op):
    return [finding for finding in findings if finding["op"] == op]


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_defect_is_one_finding_against_eager_and_its_twin_is_silent(swept, name):
    _, findings, ops = swept
    _, lane, kind, words = PLANTED[name]
    (finding,) = of_op(findings, f"doubted.{name}.default")
    assert (finding["lane"], finding["kind"], finding["at_fault"]) == (lane, kind, "eager")
    assert words in finding["expected"] + finding["observed"]
    assert finding["status"] == "confirmed"
    assert of_op(findings, f"mended.{name}.default") == []
    assert ops[f"mended.{name}.default"]["compared"] == 1


@pytest.mark.parametrize("case", INNOCENT)
def test_a_difference_that_is_no_defect_is_no_finding(swept, case):
    _, findings, ops = swept
    op = op_of(case)
    assert [row for row in of_op(findings, op) if row["lane"] != "decomp"] == []
    assert ops[op]["valid"] == 1
    assert INNOCENT[case] in [None, *(skip["reason"] for skip in ops[op]["skips"])]


def test_a_lane_that_stands_alone_is_at_fault(swept):
    (finding,) = of_op(swept[1], "doubted.decomposed.default")
    assert (finding["lane"], finding["at_fault"]) == ("decomp", "decomp")


@pytest.mark.parametrize("name", ["strides", "raises", "form", "narrow_sum", "second", "library"])
def test_a_script_fails_until_the_operator_is_mended(swept, name):
    workspace, findings, _ = swept
    script = workspace("repro", of_op(findings, f"doubted.{name}.default")[0]["id"]).stdout
    for text, code in ((script, 1), (script.replace(f"doubted.{name}", f"mended.{name}"), 0)):
        workspace.run_script(text, code=code)


def test_a_lane_that_is_right_blames_eager_in_its_words_stage_and_report(workspace):
    workspace("run", workspace.write_cases(WRONG_SIDE), "--lanes", "decomp", code=1)
    findings = [row for row in workspace.findings() if row["kind"] == "value"]
    assert len(findings) == len(WRONG_SIDE)
    for finding in findings:
        assert (finding["at_fault"], finding["stage"]) == ("eager", "eager")
        assert finding["answered_by"] is None
        assert finding["observed"].startswith("in eager: ")
    report = workspace("repro", findings[0]["id"], "--markdown").stdout
    assert "gives wrong values in eager mode" in report


def test_a_sweep_needs_no_rule_and_an_older_baseline_lets_the_new_lanes_pass(workspace):
    (workspace.folder / "old.csv").write_text("id,op,mark,reason,link,kind,lane,sweep\n")
    ops = "*.strides.default,*.backward.default"
    ops = ",".join(ops.replace("*", space) for space in ("doubted", "mended"))
    options = "run", *LOAD, "--ops", ops, "--lanes", "equiv,grad", "--count", 40, "--seed", 1
    workspace(*options, "--baseline", "old.csv")
    findings = workspace.json("findings")
    assert {(row["op"], row["lane"]) for row in findings} == {
        ("doubted.strides.default", "equiv"),
        ("doubted.backward.default", "grad"),
    }
    assert {row["standing"] for row in findings} == {"newly found"}
    assert all(row["original"] for row in findings)

    workspace("report", "-o", "old.csv")
    header, *rows = (workspace.folder / "old.csv").read_text().splitlines()
    assert ",at_fault," in header and not any("not recorded" in row for row in rows)
    (workspace.folder / "new.csv").write_text(header + "\n")
    workspace(*options, "--no-reduce", "--baseline", "new.csv", code=1)
