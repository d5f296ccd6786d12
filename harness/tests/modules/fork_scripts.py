"""Runs scripts as `python SCRIPT` would, but imports PyTorch once. Prints how each ended."""

import importlib
import json
import os
import runpy
import sys

# The scripts set these too, but here that would come after the import.
os.environ.update(TORCHINDUCTOR_FX_GRAPH_CACHE="0", TORCHINDUCTOR_AUTOGRAD_CACHE="0")
os.environ.update(TORCHINDUCTOR_COMPILE_THREADS="1")
importlib.import_module("torch._inductor.compile_fx")


def run(script):
    try:
        runpy.run_path(script, run_name="__main__")
    except Exception:
        sys.excepthook(*sys.exc_info())


def run_in_child(script, log, mended):
    pid = os.fork()
    if pid:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    os.environ["MENDED"] = mended
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    code = 0
    try:
        run(script)
    except SystemExit as ending:
        code = ending.code
    sys.stdout.flush()
    os._exit(code)


endings = {}
for path in sys.argv[1:]:
    for setting in os.environ.get("MENDED_IN_TURN", "01"):
        with open(f"{path}.{setting}.log", "w") as output:
            endings.setdefault(path, []).append(run_in_child(path, output, setting))
print(json.dumps(endings))
