"""Impact, causes and the report to file, on defects of the main release and on planted ones."""

import csv
import io
import re
import subprocess

import pytest
from junitparser import JUnitXml
from playwright.sync_api import expect
from test_reports import browser, visit  # noqa: F401
from workspace import MAIN_RELEASE, python_of

F = "torch.nn.functional."
PROGRAM = (
    "x = f32[2,3]; y = aten.select_scatter.default(x, aten.select.int(x, 0, 1), 0, 1); "
    "aten.fill_.Scalar(x, 2); return y"
)
# By operator: its arguments, its impact and its public call.
KNOWN = {
    "_weight_norm.default": ("f32[2], f32[2]", "wrong_result", "torch._weight_norm"),
    "_weight_norm_interface.default": ("f32[2], f32[2]", "wrong_result", "torch._weight_norm"),
    "nll_loss_forward.default": ("f32[1,1], u8[1]{fill=0}, None, 0, 1", "error", F + "nll_loss"),
    "nll_loss_nd.default": ("f32[1], u8[]{fill=0}", "error", F + "nll_loss"),
    "nll_loss_backward.default": (
        "f32[], f32[1], u8[]{fill=0}, None, 0, 1, f32[]",
        "error",
        F + "nll_loss",
    ),
    "alpha_dropout.default": ("f32[u0:4], 0.5, True", "error", F + "alpha_dropout"),
    "cumprod.default": ("f64[3]{data=[2,0,3],grad}, 0", "wrong_result", "torch.cumprod"),
    "narrow_copy.out": ("f32[2,2], 0, 0, 2, out=f32[2,2]", "wrong_result", "torch.narrow_copy"),
    "heaviside.default": ("f32[0], f64[0]", "lost_check", "torch.heaviside"),
    "add.Scalar": ("f32[0], 1.0, 1.0", "latent", None),
    "_softmax.out": ("f32[2,2], 0, False, out=f32[2,2][1,2]", "latent", None),
    "multi_margin_loss.default": (
        "f32[2]{fill=inf}, i64[1]{fill=0}",
        "latent",
        F + "multi_margin_loss",
    ),
}


@pytest.fixture(scope="module")
def triaged(new_workspace):
    """Run 1 is triaged as it goes. Run 2 has a program, and is triaged afterwards."""
    workspace = new_workspace()
    workspace.triages = True
    cases = [f"aten.{op}({arguments})" for op, (arguments, *_) in KNOWN.items()]
    lanes = "fake,unbacked,decomp,equiv,grad"
    workspace.listing = workspace.run_cases(cases, "--lanes", lanes, "-j1", code=1).stdout
    workspace.rows = workspace.json("findings")
    options = ("--lanes", "inductor", "--no-triage", "--impact", "crash", "-j1")
    # Untriaged, it may have any impact.
    workspace.run_cases([PROGRAM], *options, code=1, MKL_CBWR="COMPATIBLE")
    workspace.untriaged = workspace.json("findings")
    workspace.miscompile = workspace.json("triage")[0]
    return workspace


def worst(workspace, op):
    return next(row for row in workspace.rows if row["op"] == f"aten.{op}")


@pytest.mark.parametrize("op", KNOWN)
def test_impact_is_what_the_public_call_shows(triaged, op):
    row = worst(triaged, op)
    assert (row["impact"], row["public"]) == KNOWN[op][1:]
    assert bool(row["impact_note"]) == (row["impact"] == "latent")


def test_what_is_not_triaged_says_so_until_it_is(triaged):
    assert {row["impact"] for row in triaged.untriaged} == {None}
    assert {row["impact"] for row in triaged.json("findings")} == {"wrong_result"}
    assert "no finding left" in triaged("triage").stderr


def test_causes_follow_the_code_and_not_the_name(triaged):
    def cause(op):
        return worst(triaged, op)["cause"]

    assert cause("_weight_norm.default") == cause("_weight_norm_interface.default")
    assert cause("nll_loss_forward.default") == cause("nll_loss_nd.default")
    assert cause("nll_loss_forward.default") != cause("nll_loss_backward.default")


def headings(text):
    return re.findall(r"^(oc-\w+)  (\w+)  ", text, re.MULTILINE)


def test_listings_have_a_row_for_each_cause_and_the_worst_first(triaged):
    order = ["wrong_result", "crash", "error", "recompile", "lost_check", "untriaged", "latent"]
    rows = headings(triaged.listing)
    assert {name for name, _ in rows} == {row["cause"] for row in triaged.rows}
    assert [impact for _, impact in rows] == sorted((impact for _, impact in rows), key=order.index)

    listed = triaged("findings", "--run", 1)
    assert headings(listed.stdout) == [row for row in rows if row[1] != "latent"]
    assert "--impact latent" in listed.stderr
    latent = triaged("findings", "--run", 1, "--impact", "latent").stdout
    assert set(headings(latent)) >= {row for row in rows if row[1] == "latent"}
    assert len(headings(triaged("findings", "--run", 1, "--each").stdout)) == len(triaged.rows)
    assert "unknown impact 'bad'" in triaged("findings", "--impact", "bad", code=2).stderr


def test_files_for_programs_keep_a_row_for_each_finding(triaged):
    rows = csv.DictReader(io.StringIO(triaged("report", "--run", 1).stdout))
    cells = {row["id"]: (row["public"] or None, row["cause"]) for row in rows if row["id"]}
    assert cells == {row["id"]: (row["public"], row["cause"]) for row in triaged.rows}

    triaged("report", "--run", 1, "--impact", "error", "-o", "errors.xml")
    (suite,) = JUnitXml.fromfile(str(triaged.folder / "errors.xml"))
    texts = [case.result[0].text for case in suite if " oc-" in case.name]
    assert len(texts) == sum(row["impact"] == "error" for row in triaged.rows)
    assert all(text.startswith("impact: error\n") for text in texts)

    triaged("report", "--run", 1, "-o", "whole.csv")
    refused = triaged("report", "--run", 1, "--impact", "error", "-o", "whole.csv", code=2)
    assert "would drop rows" in refused.stderr

    summary = triaged("report", "--run", 1, "--format", "markdown").stdout
    causes = {row["cause"] for row in triaged.rows if row["impact"] not in ("latent", None)}
    assert set(re.findall(r"oc-\w+", summary)) >= causes
    assert "`latent`" not in summary


def blocks(report):
    return re.findall(r"^```\w+\n(.*?)^```", report, re.MULTILINE | re.DOTALL)


def test_short_scripts_print_in_plain_python_what_their_reports_say(triaged):
    ops = ["narrow_copy.out", "cumprod.default", "alpha_dropout.default"]
    reports = [triaged("repro", worst(triaged, op)["id"], "--markdown").stdout for op in ops]
    reports.insert(0, triaged("repro", triaged.miscompile["id"], "--markdown").stdout)
    scripts, outputs = zip(*(blocks(report)[:2] for report in reports))
    for report, script in zip(reports, scripts):
        assert len(script.splitlines()) <= 15
        assert not re.search(r"torch\._|\baten\b", script)
        assert not re.search(r"(?<!\w)/\w+/|MKL_CBWR", report)
        assert f"PyTorch    {MAIN_RELEASE}" in report
    command = [python_of(MAIN_RELEASE), "-c", "".join(scripts)]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=triaged.folder)
    # The last script is of a random operator, and ends in its error.
    assert ran.stdout.startswith("".join(outputs[:-1]))
    assert (
        "GuardOnDataDependentSymNode" in outputs[-1] and "GuardOnDataDependentSymNode" in ran.stderr
    )


def test_the_page_opens_with_causes_and_filters_them_by_impact(triaged, visit):  # noqa: F811
    page = visit(triaged, 1)
    causes = {row["id"]: row for row in triaged.rows if row["id"] == row["cause"]}

    def shown():
        return page.eval_on_selector_all(".cause", "rows => rows.map(row => row.dataset.id)")

    assert shown() == [name for name, row in causes.items() if row["impact"] != "latent"]
    expect(page.locator(".cause").first).to_be_in_viewport()
    expect(page.locator(".cause").first).to_contain_text(causes[shown()[0]]["public"])
    page.get_by_role("button", name="Latent").click()
    assert shown() == [name for name, row in causes.items() if row["impact"] == "latent"]
    page.select_option("#impact", "error")
    assert page.locator(".finding").count() == sum(row["impact"] == "error" for row in triaged.rows)


def test_the_page_draws_a_program_and_its_differing_elements(triaged, visit):  # noqa: F811
    page = visit(triaged, 2)
    page.locator(".cause summary").first.click()
    expect(page.locator(".flow text")).to_have_text(
        ["f32[2,3]", "select", "select_scatter", "fill_"]
    )
    assert page.locator(".flow path").count() == 4
    expect(page.locator(".flow .write")).to_have_text("fill_")
    expect(page.locator(".wrong .elements mark")).to_have_text(["2"] * 6)


def test_a_wrong_stride_shows_through_the_next_call_and_impact_narrows_the_exit_code(workspace):
    workspace.triages = True
    options = ("--lanes", "fake", "--impact", "wrong_result")
    workspace.run_cases(["aten.pow.Scalar(2, f32[2,2][1,2])"], *options, code=0)
    (row,) = workspace.findings()
    assert (row["impact"], row["public"]) == ("error", "torch.pow")
    assert row["title"].endswith("once its result is viewed")


def test_a_typed_case_is_triaged_and_not_stored(workspace):
    case = "aten.narrow_copy.out(f32[2,2], 0, 0, 2, out=f32[2,2])"
    (row,) = workspace.json("triage", case, "--lanes", "equiv")
    assert (row["impact"], row["public"]) == ("wrong_result", "torch.narrow_copy")
    assert not (workspace.folder / "opconform.db").exists()


def test_a_case_of_nothing_but_a_return_is_triaged(workspace):
    case = "return aten._pdist_backward.default(f32[0], f32[0,1], 1.0, f32[0])"
    (row,) = workspace.json("triage", case, "--lanes", "eager")
    assert row["impact"] == "crash"


@pytest.mark.parametrize("library", ["mkldnn", "cudnn", "nnpack"])
def test_script_switches_each_library_off(workspace, library):
    workspace.triages = True
    module = workspace.write(
        "libraries.py",
        "import torch\n"
        "torch.library.define('demo::conv', '(Tensor x) -> Tensor')\n"
        f"is_on = torch._C._get_{library}_enabled\n"
        "torch.library.impl('demo::conv', 'CPU', lambda x: x * (1 + is_on()))\n",
    )
    workspace.run_cases(["demo.conv(f32[2])"], "--load", module, "--lanes", "equiv", code=1)
    assert [finding["impact"] for finding in workspace.findings()] == ["wrong_result"]


def test_kernel_that_differs_from_its_reference_is_not_called_latent(workspace):
    workspace.triages = True
    module = workspace.write(
        "thrice.py",
        "import torch\n"
        "torch.library.define('demo::twice', '(Tensor x) -> Tensor')\n"
        "torch.library.impl('demo::twice', 'CPU', lambda x: x * 3)\n"
        "opconform_references = {'demo.twice': lambda x: x * 2}\n",
    )
    options = "--load", module, "--lanes", "reference", "--impact", "wrong_result"
    workspace.run_cases(["demo.twice(f32[2])"], *options, code=1)
    assert [finding["impact"] for finding in workspace.findings()] == [None]
