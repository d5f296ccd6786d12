"""opconform.check beside torch.library.opcheck, on ten custom operators and their mends."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from program import ROOT, python_line

if __name__ == "__main__":
    folders = Path(os.environ["OPCONFORM_BIN"]).parent / "python", ROOT / "harness/tests/modules"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, folders))}
    subprocess.run(python_line("plain_opcheck.py"), env=environment, check=True)
