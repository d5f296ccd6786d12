"""The Python package on arguments and texts that are easy to spell or to read wrongly."""

from test_python import run_pytest


def test_odd_arguments(workspace):
    results = run_pytest(workspace, "passes_odd_arguments.py", code=0)
    assert len(results) > 5 and not any(results.values())
