"""The checks that need a real GPU. Each is skipped, with the reason, where there is none.

A GPU host may lack pytest, so this also runs alone: `python3 test_hardware.py -v`. A device type in
OPCONFORM_HARDWARE must be usable; `cpu` there tries out the suite itself.
"""

import functools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("OPCONFORM_BIN", HERE.parent / "bin/opconform")).resolve()
PYTHON = (
    os.environ.get("OPCONFORM_PYTHON") or os.environ.get("OPCONFORM_TORCH_2_14_1") or sys.executable
)
DEMANDED = os.environ.get("OPCONFORM_HARDWARE", "").split(",")
CARELESS = ("--load", str(HERE / "modules/careless.py"))
SOUND = [
    "aten.add.Tensor(f32[2,3][1,2], f32[3])",
    "aten.mm.default(f32[64,256], f32[256,64])",
    "aten.sum.dim_IntList(f32[s0:5,7], [1])",
    "aten.ones.default([3])",
]

# Each loads a library of the vendor's, or needs Triton.
LIBRARIES = [
    "aten.convolution.default(f32[2,4,9,9]{grad}, f32[6,4,3,3]{grad}, None, [1,1], [1,1], [1,1], "
    "False, [0,0], 1)",
    "aten.linalg_solve.default(f32[2,2]{data=[4,1,1,3]}, f32[2,3])",
    "aten.linalg_svdvals.default(f32[5,3])",
    "aten.fft_rfft.default(f32[3,16])",
    "aten.scaled_dot_product_attention.default(f16[2,2,33,16], f16[2,2,33,16], f16[2,2,33,16])",
]
TRITON = [
    "x = f32[33,129]; aten.sum.dim_IntList(aten.mul.Tensor(aten.sin.default(x), x), [1])",
    "aten._softmax.default(f32[5,1025]{offset=1,grad}, 1, False)",
]


def opconform(*arguments, folder=None):
    command = [str(PROGRAM), *arguments, "--python", PYTHON, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1800)
    return done, [json.loads(line) for line in done.stdout.splitlines()]


@functools.lru_cache  # a GPU host may have Python 3.8
def inventory():
    done, rows = opconform("devices")
    assert done.returncode == 0, done.stderr
    return rows


class Checks:
    kind = ""

    def setUp(self):
        # A run on a type that is demanded fails by itself where that is unusable.
        if self.kind not in DEMANDED:
            rows = [row for row in inventory() if row["device"].startswith(self.kind)]
            if not any(row["usable"] for row in rows):
                self.skipTest(rows[0]["problem"])
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def judge(self, cases, *options):
        """Returns stderr, and the operator and kind of each finding."""
        (self.folder / "test.cases").write_text("\n".join(cases))
        arguments = ("run", "test.cases", "--devices", self.kind, "-j1", *options)
        done, rows = opconform(*arguments, "--no-reduce", "--no-triage", folder=self.folder)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.stderr, {(row["op"].split(".")[1], row["kind"]) for row in rows}

    def test_sound_operators_agree_in_every_lane_and_with_the_cpu(self):
        stderr, findings = self.judge(SOUND)
        self.assertEqual(findings, set())
        self.assertIn(f"{len(SOUND)} valid, {len(SOUND)} compared", stderr)
        self.assertNotIn("reading through the driver is off", stderr)

    def test_convolution_linalg_and_attention_agree_with_the_cpu(self):
        stderr, findings = self.judge(LIBRARIES, "--lanes=eager")
        self.assertEqual(findings, set())
        self.assertIn(f"{len(LIBRARIES)} valid, {len(LIBRARIES)} compared", stderr)

    def test_generated_kernels_agree_with_eager(self):
        stderr, findings = self.judge(TRITON, "--lanes=inductor")
        self.assertEqual(findings, set())
        self.assertIn(f"{len(TRITON)} valid, {len(TRITON)} compared", stderr)

    def test_guarded_memory_sees_an_overrun_and_an_unwritten_element(self):
        cases = ["careless.fills_too_far.default(f32[5])", "careless.one_short.default(f32[5])"]
        stderr, findings = self.judge(cases, "--lanes=eager", *CARELESS)
        if "no pluggable allocator" in stderr:
            self.skipTest("this release has no pluggable allocator")
        self.assertNotIn("guarded memory is off", stderr)
        self.assertLessEqual(
            {("fills_too_far", "overrun"), ("one_short", "uninitialized")}, findings
        )

    def test_a_refused_index_and_a_full_device_harm_no_later_case(self):
        cases = [
            "aten.index_select.default(f32[3], 0, i64[1]{fill=9})",
            "careless.greedy.default(f32[3])",
            SOUND[0],
        ]
        stderr, findings = self.judge(cases, "--lanes=fake", *CARELESS)
        self.assertEqual(findings, set())
        self.assertIn("out of memory", stderr)
        self.assertIn("1 valid", stderr)

    def test_a_wild_write_lands_on_its_own_case(self):
        if self.kind == "xpu":
            self.skipTest("Level Zero does not promise to report one")
        cases = ["careless.wild.default(f32[3])", SOUND[0]]
        self.assertEqual(self.judge(cases, "--lanes=fake", *CARELESS)[1], {("wild", "crash")})

    def test_a_recording_stands_in_for_the_device(self):
        self.judge(SOUND, "--lanes=eager", "--record", "--db=gpu.db")
        done, rows = opconform("run", "--against=gpu.db", folder=self.folder)
        self.assertEqual((done.returncode, rows), (0, []), done.stderr)
        self.assertIn(f"{len(SOUND)} compared", done.stderr)


class TestCuda(Checks, unittest.TestCase):
    kind = "cuda"


class TestXpu(Checks, unittest.TestCase):
    kind = "xpu"


if "cpu" in DEMANDED:

    class TestCpu(Checks, unittest.TestCase):
        kind = "cpu"


if __name__ == "__main__" and sys.argv[1:2] == ["--list"]:
    print(*(f"Test{sys.argv[2].title()}.{name}" for name in vars(Checks) if "test_" in name))
elif __name__ == "__main__":
    unittest.main()
