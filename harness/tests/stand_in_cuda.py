"""Builds the stand-in CUDA runtime. Run with PYTHON and FOLDER, it prints the variables."""

import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DRIVERS = ROOT / "devices/tests/drivers"


def build(python, folder):
    """Returns the variables under which this interpreter's CUDA build sees one GPU."""
    (packages,) = Path(python).parents[1].glob("lib/python*/site-packages")
    # The runtime's headers lack crt/, and Triton's may be of another release.
    headers = ROOT, packages / "nvidia/cu13/include", packages / "triton/backends/nvidia/include"
    library = folder / "libcuda.so.1"
    sources = [DRIVERS / name for name in ("cuda.c", "gpu.c", "cuda_runtime.c")]
    options = "-shared", "-fPIC", "-w", "-D_GNU_SOURCE", "-Wl,-soname,libcuda.so.1"
    includes = [f"-I{path}" for path in headers]
    subprocess.run(["cc", *options, *includes, "-o", library, *sources], check=True)
    for name in ("libcuda.so", "libnvidia-ml.so.1"):
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(library)
    extension = folder / "idle_kernels-1.dist-info"
    extension.mkdir(exist_ok=True)
    (extension / "METADATA").write_text("Name: idle_kernels\nVersion: 1\n")
    (extension / "entry_points.txt").write_text("[torch.backends]\nidle = idle_kernels:install\n")
    return {
        "OPCONFORM_PYTHON": str(python),
        "LD_PRELOAD": str(library),
        "LD_LIBRARY_PATH": str(folder),
        "TRITON_LIBCUDA_PATH": str(folder),
        "PYTHONPATH": f"{folder}:{ROOT / 'harness/tests/modules'}",
        "TEST_GPU_COUNT": "1",
        "TEST_GPU_MIB": "16384",
    }


if __name__ == "__main__":
    for name, value in build(sys.argv[1], Path(sys.argv[2]).resolve()).items():
        print(f"export {name}={shlex.quote(value)}")
