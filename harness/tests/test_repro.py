"""A script fails while its defect is there and passes once it is gone, in every lane and kind."""

import json
import re
import shlex
import signal
import sys

import pytest
from workspace import MAIN_RELEASE, MODULES, python_of

OPTIONS = (
    *("--load", MODULES / "mendable.py", "--threads=2", "--jobs=1"),
    *("--config", "inductor.unroll_reductions_threshold=3"),
)
TEXT = r"""'\"\"\"\'\\\n````$run é\U0001f600 \x1b default_values(#'"""
# For each run's lanes: the operator, its arguments, and the finding that a script is made for.
RUNS = {
    "eager,fake,symbolic,unbacked,decomp": [
        ("size", "c64[3,5]{offset=2,conj}", "fake size"),
        ("dtype", "i8[20]{neg}", "fake dtype"),
        ("stride", "f32[2,3]", "fake stride"),
        ("offset", "bool[2,9]", "fake offset"),
        ("storage", "f32[2,3]{fill=nan}", "fake buffer_size"),
        ("structure", "f32[]", "fake structure"),
        ("rejects", "f32[0,3]", "fake rejects"),
        ("accepts", "f32[2,3][0,1]", "fake accepts"),
        ("dispatched", "f32[3]", "fake size"),
        ("second_output", "f32[3]", "fake size"),
        ("second_time", "aten.view(mendable.second_time(f32[2,3]), [6])", "fake size"),
        ("texts", f"f32[3], {TEXT}, from=1", "fake size"),
        ("crash", "f32[3]", "eager crash"),
        ("hang", "f32[3]", "eager hang"),
        ("overrun", "f32[3]", "eager overrun"),
        ("unwritten", "f32[3]", "eager uninitialized"),
        ("writes", "f32[3]", "eager mutation"),
        ("views", "f32[2,3]", "eager alias"),
        ("value", "f32[3]", "decomp value"),
        ("written_value", "f32[3]", "decomp value"),
        ("alias", "f32[3]", "decomp alias"),
        ("skips_write", "f32[3]", "decomp mutation"),
        ("reshapes", "f32[3]", "decomp mutation"),
        ("path_values", "f32[1,3]", "decomp path"),
        ("path_kernels", "f32[1,3]", "decomp path"),
        ("traced_size", "f32[s0:5]", "symbolic size"),
        ("missing", "f32[s0:5]", "symbolic guard_missing"),
        ("leak", "f32[s0:5,3][4,1]{offset=1}", "symbolic guard_leak"),
        ("pin", "f32[s0:5]", "symbolic guard_leak"),
        ("question", "f32[u0:5]", "unbacked data_dependent"),
        ("precondition", "f32[u0:5]", "unbacked data_dependent"),
        ("unasserted", "f32[u0:4]", "unbacked accepts"),
        ("range", "f32[4]", "unbacked size"),
    ],
    "aot": [
        ("configured", "f32[3]", "aot value"),
        ("gradient", "f32[3]{grad}", "aot value"),
        ("backward", "f32[3]{grad}", "aot rejects"),
        ("compiled_missing", "f32[s0:5]", "aot guard_missing"),
        ("compiled_leak", "f32[s0:5]", "aot guard_leak"),
        ("compiled_pin", "f32[s0:5]", "aot guard_leak"),
    ],
    "inductor": [("receives", "f32[2,3][1,2]", "inductor stride")],
}
NAMES = [name for rows in RUNS.values() for name, _, _ in rows]


def write_scripts(workspace, lanes, rows):
    cases = [f"mendable.{name}({arguments})" for name, arguments, _ in rows]
    # The finding belongs to a prefix, and a script that made the last call too would raise.
    cases = [f"mendable.rejects({case})" if ".dtype(" in case else case for case in cases]
    options = (*OPTIONS, "--lanes", lanes, "--timeout", 1 if "eager" in lanes else 5)
    workspace.run_cases(cases, *options, code=1, TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_BACKENDS='a "b"')
    findings = {(row["op"], f"{row['lane']} {row['kind']}"): row for row in workspace.findings()}
    for name, _, wanted in rows:
        finding = findings[f"mendable.{name}.default", wanted]
        workspace.ids[name] = finding["id"]
        (workspace.folder / f"repro_{name}.py").write_text(workspace("repro", finding["id"]).stdout)


@pytest.fixture(scope="module")
def scripted(new_workspace):
    workspace = new_workspace()
    workspace.ids = {}
    for lanes, rows in RUNS.items():
        write_scripts(workspace, lanes, rows)
    scripts = [f"repro_{name}.py" for name in NAMES]
    runner = workspace.python(MODULES / "fork_scripts.py", *scripts)
    workspace.endings = json.loads(runner.stdout)
    return workspace


@pytest.mark.parametrize("name", NAMES)
def test_script_fails_until_the_defect_is_mended(scripted, name):
    broken, mended = ((scripted.folder / f"repro_{name}.py.{n}.log").read_text() for n in "01")
    failure = -signal.SIGABRT if name == "crash" else 1
    assert scripted.endings[f"repro_{name}.py"] == [failure, 0], broken + mended
    assert re.search("^expected: .*^observed", broken, re.MULTILINE | re.DOTALL)


def test_script_holds_only_the_helpers_that_it_uses(scripted):
    script = (scripted.folder / "repro_texts.py").read_text()
    assert script.isascii()
    assert "def default_values" not in script
    assert "opconform" not in script.replace(str(MODULES), "")


def test_scripts_define_each_name_once_and_import_nothing_needless(scripted):
    scripts = [f"repro_{name}.py" for name in NAMES]
    rules = ("--isolated", "--target-version=py38", "--select=F401,F811,F821")
    scripted.shell(shlex.join([sys.executable, "-m", "ruff", "check", *rules, *scripts]))


def test_markdown_keeps_text_inside_its_fences(scripted):
    body = scripted("repro", scripted.ids["texts"], "--markdown").stdout
    fenced = r"^(`{3,})(\w+)\n(.*?)^\1\n"
    blocks = [block[1:] for block in re.findall(fenced, body, re.MULTILINE | re.DOTALL)]
    assert [language for language, _ in blocks] == ["text", "python", "text"]
    long_script = (scripted.folder / "repro_texts.py").read_text()
    assert blocks[1][1] == long_script.replace(str(MODULES), ".") != long_script
    assert re.search(rf"PyTorch +{MAIN_RELEASE}\n(.*\n)*device +cpu", blocks[2][1])
    assert body.count("`````") == 4


def test_stored_finding_needs_no_interpreter_and_options_win(scripted):
    script = scripted("repro", scripted.ids["size"], "--threads=7", OPCONFORM_PYTHON="none").stdout
    assert "torch.set_num_threads(7)" in script


def test_typed_case_on_an_absent_device_follows_the_releases(workspace):
    case = "aten.log_sigmoid_forward(f32[3,4])"
    made = workspace("repro", case, "--lanes", "fake@xpu", "--python", python_of("2.5.1"))
    (workspace.folder / "repro.py").write_text(made.stdout)
    assert "[3, 4]" in workspace.python("repro.py", release="2.5.1", code=1).stdout
    workspace.python("repro.py", release="2.6.0", code=0)
    without_torch = workspace.python("-S", "repro.py", release="2.6.0", code=125)
    assert "No module named 'torch'" in without_torch.stderr


def test_case_without_a_finding_gets_no_script(workspace):
    refused = workspace("repro", "aten.neg(f32[3])", "--lanes", "eager", code=2)
    assert refused.stdout == ""
    assert "no finding" in refused.stderr
