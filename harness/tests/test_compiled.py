"""The aot and inductor lanes: blame, gradients, strides, the toolchain and --config."""

import pytest
from workspace import MODULES

LOAD = ("--load", MODULES / "staged.py")
STAGES = {"fake": "size", "decomp": "value", "aot": "value", "inductor": "value"}
SOUND = {"sound": "f32[4]", "sound_gradient": "f32[4]{grad}", "keeps_strides": "f32[3,4][1,3]"}
TRIVIAL = "aten.neg.default(f32[4])"


def op_named(name):
    return f"staged.{name}.default"


@pytest.fixture(scope="module")
def swept(new_workspace):
    inputs = {
        **dict.fromkeys([*STAGES, "configured", "unlowerable"], "f32[4]"),
        **SOUND,
        "gradient": "f32[4]{grad}",
        "loses_strides": "f32[3,4][1,3]",
    }
    cases = [f"{op_named(name)}({tensor})" for name, tensor in inputs.items()]
    workspace = new_workspace()
    workspace.run_cases(cases, *LOAD, "-j", 1, code=1, TORCHDYNAMO_SUPPRESS_ERRORS="1")
    return workspace


@pytest.mark.parametrize("lane", STAGES)
def test_finding_names_the_first_lane_that_shows_it(swept, lane):
    finding = swept.confirmed(op_named(lane))
    assert (finding["lane"], finding["kind"]) == (lane, STAGES[lane])


@pytest.mark.parametrize("name", [*SOUND, "configured"])
def test_sound_case_is_silent_beside_faulty_ones(swept, name):
    row = swept.ops()[op_named(name)]
    assert (row["compared"], row["findings"]) == (1, 0)
    assert {skip["lane"] for skip in row["skips"]} <= {"decomp", "grad"}


def test_failed_compilation_does_not_fall_back_to_eager(swept):
    finding = swept.confirmed(op_named("unlowerable"))
    assert (finding["lane"], finding["kind"]) == ("inductor", "rejects")
    assert "the lowering says no" in finding["observed"]


def compile_together(workspace, cases, code):
    """What was compiled from the first shared graph on."""
    options = ["--lanes", "inductor", *LOAD, "--load", MODULES / "counted.py", "-j", 1]
    workspace.run_cases(cases, *options, code=code)
    steps = (workspace.folder / "compiled.log").read_text().splitlines()
    return steps[steps.index(f"graph {len(cases)}") :]


@pytest.mark.slow
def test_the_kernels_of_a_graph_are_built_from_one_source(workspace):
    chain = "aten.cos.default(staged.sound.default(aten.sin.default(f32[{}])))"
    steps = compile_together(workspace, [chain.format(size) for size in range(2, 8)], code=0)
    assert steps == ["graph 6", "source"]


@pytest.mark.parametrize("op", ["staged.unlowerable.default", "counted.late.default"])
def test_failing_case_leaves_its_graph_and_the_rest_stay_together(workspace, op):
    cases = [f"staged.sound.default(f32[{size}])" for size in range(2, 7)]
    cases.insert(2, f"{op}(f32[4])")
    steps = compile_together(workspace, cases, code=1)
    assert [step for step in steps if step != "graph 1"] == ["graph 6", "graph 5"]
    assert [(row["op"], row["kind"]) for row in workspace.findings()] == [(op, "rejects")]


def test_wrong_gradient(swept):
    finding = swept.confirmed(op_named("gradient"))
    assert (finding["lane"], finding["kind"], finding["output"]) == ("aot", "value", None)
    assert finding["observed"].endswith("of gradient 0")


def test_operator_receives_other_strides_than_its_tag_demands(swept):
    finding = swept.confirmed(op_named("loses_strides"))
    assert (finding["lane"], finding["kind"]) == ("inductor", "stride")
    assert finding["expected"].endswith("receives f32[3,4][1,3]")
    assert finding["observed"].endswith("receives f32[3,4]")


def test_sound_decompositions_are_silent(workspace):
    cases = {
        "needs a module": "aten.max_pool2d_with_indices.default(i16[2,3,6,34][612,1,102,3], [3,2])",
        "gets a lazy conjugate": "aten.cov.default(c64[2])",
        "may copy": "aten.to.dtype_layout(f32[1,1,2,1][2,1,1,1], "
        "memory_format=torch.contiguous_format)",
        "may restride": "aten.adaptive_avg_pool3d.default(f32[1,1,2,1,1][2,1,1,1,1], [1,1,1])",
        "may overflow": f"aten.prod.default(f32[128]{{data={[0] + [9] * 127}}})",
    }
    workspace.run_cases(list(cases.values()), "--lanes", "decomp", code=0)


def test_failure_of_the_probe_is_a_skip(workspace):
    module = workspace.folder / "saboteur.py"
    module.write_text("from opconform_probe import compilation\ndel compilation.ShapeReporter\n")
    cases = [TRIVIAL, "aten.neg.default(f32[s0:4])"]
    workspace.run_cases(cases, "--lanes", "aot", "--load", module, code=0)
    (skip,) = workspace.ops()["aten.neg.default"]["skips"]
    assert skip["reason"] == "the case fails outside its operators"


def test_disabled_dynamo_is_not_taken_for_agreement(workspace):
    result = workspace("check", TRIVIAL, "--lanes", "aot", code=3, TORCHDYNAMO_DISABLE="1")
    assert "the aot lane misses the fault of its control case" in result.stderr


def test_broken_compiler_fails_a_run_of_the_default_lanes(workspace):
    result = workspace.run_cases([TRIVIAL], code=3, CXX="/nonexistent")
    assert "the inductor lane cannot run: the C++ compiler does not work" in result.stderr
    assert "--lanes" in result.stderr


@pytest.mark.slow
def test_config_takes_effect_and_is_stored_and_replayed(workspace):
    config = {
        "inductor.unroll_reductions_threshold": 3,
        "dynamo.log_file_name": "some name",
        "functorch.cse": False,
    }
    options = [f"--config={key}={value}" for key, value in config.items()]
    case = f"{op_named('configured')}(f32[4])"
    workspace.run_cases([case], "--lanes", "aot", *LOAD, *options, code=1)
    finding = workspace.confirmed(op_named("configured"))
    (shown,) = workspace.json("show", finding["id"])
    assert shown["run"]["settings"]["config"] == config
    workspace("check", finding["id"], code=1)
    workspace.shell(shown["samples"][0]["replay"], code=1)


@pytest.mark.parametrize("setting", ["inductor.no_such_flag=1", "triton.debug=1", "dynamo.verbose"])
def test_bad_config_is_bad_usage(workspace, setting):
    result = workspace("check", TRIVIAL, "--lanes", "eager", "--config", setting, code=2)
    assert setting.partition("=")[0] in result.stderr
