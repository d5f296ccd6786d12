"""PyPI's CUDA builds over a stand-in runtime, for `ci/test cuda`. Forks, pinning, the pluggable
allocator, Dynamo, Inductor and Triton's compiler run for real. Kernels do not."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
import stand_in_cuda
from workspace import MODULES, from_environment

pytestmark = pytest.mark.cuda
LANES = "eager fake symbolic unbacked equiv grad decomp aot export inductor".split()
ON_CUDA = ("--load", MODULES / "on_cuda.py")


@pytest.fixture(scope="module", params=["2.11.0", "2.16.0"])
def variables(request, tmp_path_factory):
    python = from_environment("OPCONFORM_CUDA_" + request.param.replace(".", "_"))
    return stand_in_cuda.build(python, tmp_path_factory.mktemp("runtime"))


@pytest.fixture
def host(workspace, variables):
    workspace.environment.update(variables)
    return workspace


def compared(workspace, op):
    rows = workspace.ops()[op]["lanes"]
    return {(row["lane"], row["device"]) for row in rows if row["tried"]}


def test_a_plain_run_takes_the_gpu_through_every_default_lane(host):
    cases = ["aten.neg.default(f32[s0:3]{grad})", "aten.neg.default(f32[u0:3])"]
    said = host.run_cases(cases, "-j1").stderr
    assert "testing cuda:0 (Test GPU 0) too" in said and " is off on " not in said
    wanted = {(lane, device) for lane in LANES for device in ("cpu", "cuda")}
    assert compared(host, "aten.neg.default") == wanted
    assert {row["device"] for row in host.findings()} == {"cuda"}  # its kernels write nothing


def test_triton_compiles_a_kernel_and_the_guard_sees_that_it_ran_none(host):
    case = "x = f32[40]; aten.add_.Tensor(aten.clone.default(x), x)"
    rows = host.json("check", case, "--lanes", "inductor@cuda", code=1)
    assert [(row["lane"], row["kind"]) for row in rows] == [("inductor", "value")]
    assert "1.3057" in rows[0]["expected"] + rows[0]["observed"]  # the poison, as a float


def test_a_module_may_start_the_gpu_and_cpu_workers_see_none(host):
    cases = ["on_cuda.sees_its_own_device(f32[4])", "on_cuda.asks_the_allocator(f32[4])"]
    host.run_cases(cases, *ON_CUDA, "--devices", "cpu,cuda", "--lanes", "eager,fake,aot", code=0)
    rows = host.ops()
    assert rows["on_cuda.sees_its_own_device.default"]["skips"] == []
    skips = rows["on_cuda.asks_the_allocator.default"]["skips"]
    assert "the call needs --guard off" in {skip["reason"] for skip in skips}


def test_the_script_of_an_illegal_address_dies_until_that_is_mended(host):
    host.run_cases(["on_cuda.wild(f32[4])"], *ON_CUDA, "--lanes", "eager@cuda", code=1)
    (finding,) = host.findings()
    assert finding["kind"] == "crash"
    (host.folder / "repro.py").write_text(host("repro", finding["id"]).stdout)
    assert "illegal memory access" in host.shell('"$OPCONFORM_PYTHON" repro.py', 134).stdout
    host.shell('MENDED=1 "$OPCONFORM_PYTHON" repro.py', 0)


def test_the_host_code_of_kernels_takes_what_their_rules_draw(host):
    ops = (
        "_scaled_dot_product_flash_attention _scaled_dot_product_efficient_attention "
        "_flash_attention_forward _efficient_attention_forward _thnn_fused_lstm_cell "
        "_thnn_fused_gru_cell _thnn_fused_gru_cell_backward batch_norm_stats batch_norm_elemt "
        "batch_norm_gather_stats_with_counts batch_norm_backward_reduce batch_norm_backward_elemt "
        "_pack_padded_sequence _pad_packed_sequence"
    )
    names = ",".join(f"aten.{name}.default" for name in ops.split())
    options = "--lanes", "eager@cuda", "--guard", "off", "--no-reduce", "--count", 30
    host("run", "--ops", names + ",aten.tensor_split", *options, code=(0, 1))
    for row in host.ops().values():
        assert row["allowed"] == row["allowed_valid"] >= 25 and not row["mispredicted"], row


def test_ci_gpu_runs_from_a_pack_to_its_end(host):
    pack, build = stand_in_cuda.ROOT / "ci/pack", host.program.parent
    host.shell(f"{shlex.join([str(pack), '--build', str(build)])} all.tgz && tar -xf all.tgz")
    assert (host.folder / "all.tgz").stat().st_size < 40 << 20
    environment = {k: v for k, v in host.environment.items() if k != "OPCONFORM_BIN"}
    command = [environment["OPCONFORM_PYTHON"], "opconform/ci/gpu", "out"]
    done = subprocess.run(command, cwd=host.folder, env=environment, capture_output=True)
    log = Path(host.folder, "out/gpu.log").read_text()
    assert done.returncode == 1 and "FAILED" in log, done.stderr  # no kernel computes
    assert "repros of" in log and ": stopped" not in log
    sizes = {entry.name: entry.stat().st_size for entry in os.scandir(host.folder / "out")}
    assert {"gpu.log", "opconform.db", "report.html", "recording.db.xz"} <= sizes.keys()
    assert len(sizes) <= 8 and max(sizes.values()) <= 16 << 20
