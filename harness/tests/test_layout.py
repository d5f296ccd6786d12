"""The check of ci/lint that keeps the folders apart."""

import subprocess
import sys

from workspace import ROOT

SCRIPT = ROOT / "ci/layout.py"


def test_an_upward_include_and_a_crowded_folder_are_named(tmp_path):
    folder = tmp_path / "cases" / "model"
    folder.mkdir(parents=True)
    for number in range(21):
        (folder / f"f{number}.c").write_text('#include "cases/base/arena.h"\n')
    (folder / "up.h").write_text('\n#include "oracles/lanes/lane.h"\n')
    done = subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        "cases/model/up.h:2: cases/ may not include oracles/lanes/lane.h",
        "cases/model: 21 C files; split it at 20",
    ]
