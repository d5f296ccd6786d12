"""Starts the probe under a package name that no user module has, wherever it is installed."""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    package = types.ModuleType("opconform_probe")
    package.__path__ = [os.path.dirname(os.path.abspath(__file__))]
    sys.modules[package.__name__] = package
    if sys.path and os.path.realpath(sys.path[0]) == os.path.realpath(package.__path__[0]):
        del sys.path[0]
    module = sys.argv[1] if len(sys.argv) > 1 else "template"
    importlib.import_module(f"opconform_probe.{module}").main()
