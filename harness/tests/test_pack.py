"""ci/pack and ci/gpu, for a host that has none of our libraries."""

import shlex
import sys

from workspace import ROOT

PACK = shlex.quote(str(ROOT / "ci/pack"))
GPU = shlex.join([sys.executable, str(ROOT / "ci/gpu")])


def test_the_archive_brings_its_libraries_and_runs_where_it_is_unpacked(workspace):
    build = shlex.quote(str(workspace.program.parent))
    workspace.shell(f"{PACK} --build {build} all.tar.gz && tar -xf all.tar.gz")
    lines = workspace.shell("ldd opconform/bin/opconform").stdout.splitlines()
    outside = {line.split()[0] for line in lines if "=>" in line and "/lib/opconform/" not in line}
    assert outside <= {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0"}

    suite = "opconform/hardware/test_hardware.py TestCpu -k guarded"
    done = workspace.shell(
        f'env -u OPCONFORM_BIN OPCONFORM_HARDWARE=cpu "$OPCONFORM_PYTHON" {suite}'
    )
    assert "Ran 1 test" in done.stderr and "skipped" not in done.stderr


def test_a_folder_without_a_build_is_refused(workspace):
    assert "needs a folder" in workspace.shell(f"{PACK} --build .", code=2).stderr


def test_ci_gpu_takes_relative_paths(workspace):
    workspace.write_program("program", '#!/bin/sh\nexec "$OPCONFORM_PYTHON"\n')
    workspace.write_program("python", "#!/bin/sh\n")
    line = f"OPCONFORM_BIN=./program OPCONFORM_PYTHON=./python {GPU} out"
    assert "opconform devices --json: 0" in workspace.shell(line, code=3).stdout


def test_ci_gpu_refuses_a_file_for_its_folder(workspace):
    done = workspace.shell(f"{GPU} {workspace.write('out', '')}", code=2)
    assert done.stderr == "ci/gpu: cannot make the folder out: File exists\n"
