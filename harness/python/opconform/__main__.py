"""The `opconform` command of a wheel, which tests the interpreter that it is installed in."""

import os
import signal
import sys

from ._program import EXECUTABLE


def main() -> None:
    if not os.environ.get("OPCONFORM_PYTHON"):
        os.environ["OPCONFORM_PYTHON"] = sys.executable
    # Python ignores these two, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(EXECUTABLE, [str(EXECUTABLE), *sys.argv[1:]])


if __name__ == "__main__":
    main()
