"""The Python package, in a pytest of its own that runs in the interpreter with PyTorch."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from junitparser import JUnitXml
from workspace import MAIN_RELEASE, MODULES, ROOT, python_of

PLUGIN = ("--opconform", "wrong.fake_*,right.*s", "--opconform-lanes", "eager,fake")


def run_pytest(workspace, module, *arguments, code, release=MAIN_RELEASE):
    """pytest is plain Python, so that of the tools serves."""
    path = [workspace.program.parent / "python", MODULES]
    tools = str(Path(pytest.__file__).parents[1])
    start = f"import sys; sys.path.append({tools!r}); import pytest; sys.exit(pytest.main())"
    command = [python_of(release), "-c", start, "-q", "-p", "opconform.plugin", "--rootdir=."]
    command += [MODULES / module, "--junitxml=results.xml", "--tb=short", *arguments]
    workspace.environment.update(PYTHONPATH=os.pathsep.join(map(str, path)))
    workspace.environment.update(TMPDIR=str(workspace.folder))
    workspace.shell(shlex.join(map(str, command)), code)
    (suite,) = JUnitXml.fromfile(str(workspace.folder / "results.xml"))
    return {case.name: case.result[0] if case.result else None for case in suite}


def test_check_and_check_model(workspace):
    results = run_pytest(workspace, "uses_check.py", code=0)
    assert len(results) > 20 and not any(results.values())


def test_plugin_reports_each_operator_and_takes_a_baseline(workspace):
    results = run_pytest(workspace, "calls_mistakes.py", *PLUGIN, "--opconform-keep=kept", code=1)
    assert "wrong.fake_strides.default(f32[2,2][1,2])" in results["wrong.fake_strides.default"].text
    assert results["right.fake_strides.default"] is None
    assert results["wrong.fake_size.default"].message == "no test calls it"
    assert "wrong.rounds_down.default" not in results

    workspace("report", "--db", "kept/opconform.db", "-o", "known.csv")
    again = run_pytest(
        workspace, "calls_mistakes.py", *PLUGIN, "--opconform-baseline=known.csv", "-n2", code=0
    )
    assert again.keys() == results.keys() and again["wrong.fake_strides.default"] is None


def test_plugin_fails_where_it_recorded_nothing(workspace):
    results = run_pytest(workspace, "calls_mistakes.py", "--opconform=right.fake_dtype", code=1)
    assert "nothing was compared" in results["right.fake_dtype"].text


def test_plugin_names_what_it_could_not_test_and_keeps_the_values_of_a_failure(workspace):
    module = workspace.write(
        "test_calls.py",
        "import torch\n"
        "library = torch.library.Library('odd', 'DEF')\n"
        "for name in 'sparse', 'large':\n"
        "    library.define(f'{name}(Tensor x) -> Tensor')\n"
        "library.impl('sparse', torch.clone, 'SparseCPU')\n"
        "library.impl('large', lambda x: x[: 1 + int(x.sum() == 77 * 300)].clone(), 'CPU')\n"
        "library.impl('large', lambda x: x[:1].clone(), 'Meta')\n"
        "def test():\n"
        "    torch.ops.odd.sparse(torch.eye(2).to_sparse())\n"
        "    torch.ops.odd.large(torch.arange(300.0) - 72.5)\n",
    )
    options = "--opconform=odd.*,dod.*", "--opconform-lanes=fake"
    results = run_pytest(workspace, workspace.folder / module, *options, code=1)
    assert "cannot spell its calls" in results["odd.sparse.default"].message
    assert results["dod.*"].text == "no operator matches"
    assert Path(re.search("file='(.*?)'", results["odd.large.default"].text)[1]).is_file()


def test_plugin_imports_no_torch_unless_asked(workspace):
    (workspace.folder / "test_nothing.py").write_text(
        "import sys\ndef test(): assert 'opconform' in sys.modules and 'torch' not in sys.modules"
    )
    assert run_pytest(workspace, workspace.folder / "test_nothing.py", code=0) == {"test": None}


@pytest.mark.slow
def test_new_interpreter_has_guarded_memory_and_the_reference(workspace):
    (workspace.folder / "test_fresh.py").write_text(
        "import mistakes, opconform, pytest, torch\n"
        "def test():\n"
        "    call = torch.ops.right.fake_strides, (torch.ones(2),)\n"
        "    with pytest.raises(AssertionError, match='reference@cpu'):\n"
        "        opconform.check(*call, reference=torch.neg, lanes='eager', load=['mistakes'])\n"
    )
    assert run_pytest(workspace, workspace.folder / "test_fresh.py", code=0) == {"test": None}


@pytest.mark.slow
def test_wheel_needs_no_library_of_the_system(workspace):
    wheel = subprocess.check_output([ROOT / "ci/wheel", workspace.folder], text=True).strip()
    assert "py3-none-manylinux" in wheel
    workspace.shell(f"{sys.executable} -m venv env && env/bin/pip install -q {wheel}")
    (program,) = workspace.folder.glob("env/lib/*/site-packages/opconform/bin/opconform")
    libraries = workspace.shell(f"ldd {program}").stdout.splitlines()
    of_system = {line.split()[0] for line in libraries if "=> " in line and ".libs/" not in line}
    assert of_system == {"libc.so.6", "libm.so.6"}
    workspace.shell("env/bin/opconform check 'aten.neg(f32[2])' --lanes fake")
    refused = workspace.shell("OPCONFORM_PYTHON= env/bin/python -m opconform run", code=3)
    assert "env/bin/python cannot import torch" in refused.stderr
