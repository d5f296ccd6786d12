"""Inventory, pinning, faults and retirement, over the test drivers and a pretended CUDA build."""

import os
import sqlite3
import subprocess

import pytest
from workspace import MODULES, ROOT, python_of

DRIVERS = ROOT / "devices/tests/drivers"
PRETENDED = ("--load", MODULES / "pretend_gpu.py", "--jobs=1")
UUID = "abababab-abab-abab-abab-ababababab01"


def case(name, size="4"):
    return f"gpu.{name}.default(f32[{size}])"


@pytest.fixture(scope="module")
def drivers(tmp_path_factory):
    """The variables that put the test drivers in the place of any real ones."""
    folder = tmp_path_factory.mktemp("drivers")
    for source, name in (("cuda.c", "libcuda.so.1"), ("level_zero.c", "level_zero.so")):
        sources = [DRIVERS / source, DRIVERS / "gpu.c"]
        command = ["cc", "-shared", "-fPIC", "-I", ROOT, "-o", folder / name, *sources]
        subprocess.run(command, check=True)
    return {
        "LD_LIBRARY_PATH": os.pathsep.join(
            filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")])
        ),
        "ZE_ENABLE_ALT_DRIVERS": str(folder / "level_zero.so"),
        "ZE_ENABLE_VALIDATION_LAYER": "1",
        "ZE_ENABLE_PARAMETER_VALIDATION": "1",
        "TEST_GPU_BROKEN": str(folder / "never"),
    }


def stored_devices(workspace):
    database = sqlite3.connect(workspace.folder / "opconform.db")
    database.row_factory = sqlite3.Row
    rows = {row["device"]: dict(row) for row in database.execute("SELECT * FROM devices")}
    database.close()
    return rows


def skips(workspace, name):
    return {skip["reason"] for skip in workspace.ops()[f"gpu.{name}.default"]["skips"]}


def test_inventory_shows_the_drivers_view_and_why_pytorch_cannot_follow(workspace, drivers):
    rows = {row["device"]: row for row in workspace.json("devices", **drivers)}
    assert list(rows) == ["cpu", "cuda:0", "cuda:1", "xpu:0"]
    assert rows["cpu"]["usable"] and rows["cpu"]["memory_bytes"] > 0
    for device, driver in (("cuda:1", "CUDA 12.4"), ("xpu:0", "Level Zero 1.3.7")):
        row = rows[device]
        assert (row["name"], row["uuid"], row["memory_bytes"]) == ("Test GPU 1", UUID, 16 << 20)
        assert row["driver_version"] == driver
        assert not row["usable"] and "was built without" in row["problem"]


def test_a_device_that_is_asked_for_must_be_usable(workspace, drivers):
    done = workspace("devices", "--devices", "cuda", code=3, **drivers, TEST_GPU_INIT_ERROR="803")
    assert "version mismatch" in done.stdout and "version mismatch" in done.stderr
    options = ("--devices", "cuda", "--lanes", "fake")
    done = workspace("run", *options, code=3, **drivers, TEST_GPU_COUNT="0")
    assert "cuda is unusable" in done.stderr and "no device" in done.stderr


def test_fake_on_an_absent_device_is_held_against_the_rule(workspace, drivers):
    cases = ["aten.add.Tensor(f32[2], f32[2])", "aten.ones.default([3])"]
    workspace.run_cases(cases, "--lanes", "fake@cuda", code=0, **drivers, TEST_GPU_COUNT="0")
    assert [row["compared"] for row in workspace.ops().values()] == [1, 1]
    assert "no device" in stored_devices(workspace)["cuda"]["problem"]


@pytest.fixture(scope="module")
def judged(new_workspace, drivers):
    workspace = new_workspace()
    names = ["illegal_address", "sound", "asserts", "adds_its_index", "greedy", "shorter", "races"]
    cases = [*map(case, names), case("transposed", "2,3")]
    options = ("--devices", "cuda:1", "--lanes", "eager,fake", "--record")
    workspace.stderr = workspace.run_cases(cases, *PRETENDED, *options, code=1, **drivers).stderr
    return workspace


def test_faults_and_differences_land_on_their_cases(judged):
    rows = judged.findings()
    assert {(row["op"].split(".")[1], row["kind"], row["lane"]) for row in rows} == {
        ("illegal_address", "crash", "eager"),
        ("adds_its_index", "value", "eager"),
        ("shorter", "size", "eager"),
        ("transposed", "stride", "fake"),
    }
    assert {(row["device"], row["status"]) for row in rows} == {("cuda", "confirmed")}
    assert "ILLEGAL_ADDRESS" in judged.findings("gpu.illegal_address.default")[0]["observed"]
    assert skips(judged, "sound") == set()


def test_an_assertion_and_a_full_device_are_skips(judged):
    assert skips(judged, "asserts") == {"eager refuses the values"}
    assert skips(judged, "greedy") == {"out of memory"}


def test_values_that_vary_on_the_device_are_no_finding(judged):
    assert skips(judged, "races") == {"eager's own values vary"}


def test_the_run_stores_its_devices_and_says_once_that_the_guard_is_off(judged):
    row = stored_devices(judged)["cuda:1"]
    assert (row["uuid"], row["torch_name"], row["problem"]) == (UUID, "Pretended 1", None)
    assert judged.stderr.count("guarded memory is off on cuda:1") == 1


def test_its_recording_needs_no_driver(judged):
    judged("run", "--against", "opconform.db", "--db", "other.db", *PRETENDED, code=1)
    rows = judged.json("findings", "--db", "other.db")
    assert {(row["op"].split(".")[1], row["kind"], row["device"]) for row in rows} == {
        ("shorter", "size", "cuda"),
        ("transposed", "stride", "cuda"),
    }


@pytest.mark.parametrize("name", ["breaks_loudly", "breaks_quietly"])
def test_a_device_that_fails_its_check_is_retired(workspace, drivers, name):
    cases = [case(name), case("shorter")]
    options = ("--devices", "cuda", "--lanes", "eager")
    variables = {**drivers, "TEST_GPU_BROKEN": str(workspace.folder / "broken")}
    done = workspace.run_cases(cases, *PRETENDED, *options, code=3, **variables)
    assert "cuda:0 was retired: it failed its check" in done.stderr
    assert case(name) in stored_devices(workspace)["cuda:0"]["problem"]
    assert workspace.findings() == []
    assert skips(workspace, "shorter") == {"the device was retired"}


def test_a_loading_library_gets_time_and_a_hang_does_not(workspace, drivers):
    options = "--lanes", "eager@cuda", "--timeout", 0.5
    workspace.run_cases([case("loads_a_library"), case("hangs")], *PRETENDED, *options, **drivers)
    assert [(row["op"], row["kind"]) for row in workspace.findings()] == [
        ("gpu.hangs.default", "hang")
    ]


def test_workers_take_turns_on_a_gpu_with_room_for_one(workspace, drivers):
    cases = [case("shorter", size) for size in range(2, 20)]
    options = *PRETENDED[:2], "-j2", "--lanes", "eager@cuda"
    variables = {**drivers, "TEST_GPU_LOCK": str(workspace.folder / "lock")}
    done = workspace.run_cases(cases, *options, code=1, **variables)
    assert "out of memory, so they wait in turn" in done.stderr
    assert [(row["hits"], row["status"]) for row in workspace.findings()] == [(18, "confirmed")]


def test_jobs_follow_the_free_memory_and_cpu_workers_stay_warm(workspace, drivers):
    options = *PRETENDED[:2], "--lanes", "eager@cpu,eager@cuda,aot@cpu"
    done = workspace.run_cases([case("finds_the_compiler_warm")], *options, code=0, **drivers)
    assert "running with -j 1, since cuda:0 has 8.0" in done.stderr or os.cpu_count() == 1
    lanes = workspace.ops()["gpu.finds_the_compiler_warm.default"]["lanes"]
    assert {row["device"] for row in lanes if row["compared"]} == {"cpu", "cuda"}


def test_what_an_xpu_refuses_or_leaves_to_the_cpu_is_a_skip(workspace, drivers):
    reasons = {
        "aborts_in_an_assertion": "eager refuses the values",
        "needs_float64": "no kernel for the dtype",
        "falls_back": "it fell back to PyTorch",
    }
    options = *PRETENDED, "--devices", "xpu", "--lanes", "eager,fake"
    variables = {**drivers, "PRETENDED": "xpu", "ONEAPI_DEVICE_SELECTOR": "level_zero:1"}
    workspace.run_cases(map(case, reasons), *options, code=0, **variables)
    assert {name: skips(workspace, name) for name in reasons} == {
        name: {reason} for name, reason in reasons.items()
    }


@pytest.mark.slow
def test_a_plain_run_predicts_for_absent_gpus_unless_its_baseline_has_none(workspace):
    cases = ["aten.log_sigmoid_forward.default(f32[3,4])", "aten.t.default(f32[2,3])"]
    old = {"OPCONFORM_PYTHON": python_of("2.5.1")}
    workspace.run_cases(cases[1:], "--devices", "cpu", code=0, **old)
    workspace("report", "-o", "baseline.csv")
    workspace.run_cases(cases, code=1, **old)
    assert [(row["kind"], row["device"], row["status"]) for row in workspace.findings()] == [
        ("buffer_size", "xpu", "predicted")
    ]
    assert {row["device"] for row in workspace.ops()["aten.t.default"]["lanes"]} == {"cpu"}
    workspace.run_cases(cases, "--baseline", "baseline.csv", code=0, **old)


TOY = ("--load", MODULES / "toy_device.py", "--devices", "toy")


@pytest.fixture(scope="module")
def without_driver(new_workspace):
    workspace = new_workspace()
    cases = [
        "toy.fails_late.default(f32[4])",
        "aten.neg.default(f32[2,3][1,2])",
        "aten.mul.Tensor(f32[2,3][1,2], f32[3])",
    ]
    workspace.stderr = workspace.run_cases(
        cases, *TOY, "--lanes", "eager,fake", "--jobs=1", code=1
    ).stderr
    return workspace


def test_pytorch_alone_finds_a_wrong_kernel_and_a_late_error(without_driver):
    rows = without_driver.json("findings", "--all", "--lanes", "eager@toy,fake@toy")
    assert {(row["op"], row["kind"], row["device"], row["status"]) for row in rows} == {
        ("aten.neg.default", "value", "toy", "confirmed"),
        ("toy.fails_late.default", "crash", "toy", "confirmed"),
    }
    sound = without_driver.ops()["aten.mul.Tensor"]
    assert (sound["compared"], sound["skips"]) == (1, [])
    assert stored_devices(without_driver)["toy:0"]["problem"] is None


def test_a_run_without_a_driver_says_once_what_it_cannot_check(without_driver):
    for feature in ("guarded memory", "reading through the driver"):
        assert without_driver.stderr.count(f"{feature} is off on toy:0: opconform has no") == 1


def test_a_baseline_may_name_only_the_driverless_types_of_its_runs(without_driver):
    without_driver("report", "-o", "baseline.csv")
    with (without_driver.folder / "baseline.csv").open("a") as baseline:
        baseline.write(",aten.abs,expected,,,,,toy\n")
    without_driver("report", "-o", "baseline.csv")
    with (without_driver.folder / "baseline.csv").open("a") as baseline:
        baseline.write(",aten.abs,expected,,,,,tyo\n")
    assert "unknown device 'tyo'" in without_driver("report", "-o", "baseline.csv", code=2).stderr


def test_a_device_without_a_driver_is_checked_by_a_kernel(workspace):
    cases = ["toy.breaks.default(f32[4])"]
    done = workspace.run_cases(cases, *TOY, "--lanes", "eager", "--jobs=1", code=3)
    assert "toy:0 was retired" in done.stderr and "addition came back wrong" in done.stderr
    assert workspace.findings() == []
    (row,) = workspace.json("devices", *TOY, code=3)
    assert row["device"] == "toy:0" and "addition came back wrong" in row["problem"]


def test_an_unknown_type_is_answered_with_those_that_pytorch_knows(workspace):
    done = workspace("run", *TOY[:-1], "tyo", "--lanes", "eager", code=2)
    assert "unknown device 'tyo'" in done.stderr and "toy, xpu" in done.stderr
