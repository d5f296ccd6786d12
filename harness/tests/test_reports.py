"""The HTML report in headless Chromium, and JUnit and Markdown through parsers of their own."""

import csv
import html
import io
import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from playwright.sync_api import expect, sync_playwright
from workspace import MODULES, PATIENCE_S, python_of

CASES = [
    # Wrong on both releases.
    "aten.copysign.Tensor(f32[2,3][1,2], f32[2,3])",
    "aten.addmm.default(f32[3,2], f32[1,4], f32[4,2])",
    # Wrong on 2.5.1 only.
    "aten.split.Tensor(f32[0], 0)",
    "aten.nansum.default(f32[3,4], [])",
    # Skipped.
    "aten.nonzero.default(f32[3])",
    "aten.nonzero.default(f32[4])",
]
SWEEP = ["test.cases", "--lanes", "fake", "-j", 1]
MARKUP = '</script><img src=x onerror="document.title=1"><!-- ]]> &amp; `a|b` \\| **c** @d\x1b\n# e'
MANY = 10_000


def insert(database, statement, rows):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executemany(statement, rows)


@pytest.fixture(scope="module")
def stored(new_workspace):
    """Three real runs: on 2.5.1, the same on the main release, and that with 1 as its baseline."""
    workspace = new_workspace()
    workspace.write_cases(CASES)
    workspace("run", *SWEEP, "--no-reduce", "--python", python_of("2.5.1"), code=1)
    workspace("report", "-o", "baseline.csv")
    workspace("run", *SWEEP, "--no-reduce", code=1)
    old, new = ({row["id"] for row in workspace.json("findings", "--run", n)} for n in (1, 2))
    workspace.fixed = old - new
    # Drops a lasting finding from the baseline, so that it is new, and gives others a link.
    workspace.unlisted = min(old & new)
    edit_baseline(workspace.folder / "baseline.csv", workspace.unlisted)
    workspace("run", *SWEEP, "--baseline", "baseline.csv", code=1)
    assert len(workspace.fixed) == 2
    return workspace


def edit_baseline(path, dropped):
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        edits = {"reason": "known to us", "link": "javascript:document.title=1"}
        writer.writerows({**row, **edits} for row in rows if row["id"] != dropped)


@pytest.fixture
def copy(stored, workspace):
    """A workspace whose database a test may change."""
    shutil.copy(stored.folder / "opconform.db", workspace.folder)
    workspace.database = workspace.folder / "opconform.db"
    return workspace


@pytest.fixture
def marked_up(copy):
    """Has markup in every text of run 2 that comes from PyTorch or a user."""
    columns = {
        "samples": ["case_text", "expected", "observed", "detail", "source"],
        "findings": ["op"],
        "skips": ["example"],
    }
    for table, names in columns.items():
        for name in names:
            copy.query(f"UPDATE {table} SET {name} = ? WHERE run = 2", MARKUP)
    copy.query("UPDATE runs SET torch_version = ?1, host = ?1", MARKUP)
    copy.query("DELETE FROM samples WHERE run = 1")
    return copy


@pytest.fixture
def crowded(copy):
    """Has MANY more findings in run 2."""
    rows = [(f"oc-{n:010x}", f"many.op{n}.default", n) for n in range(MANY)]
    insert(
        copy.database,
        "INSERT INTO findings (run, id, op, lane, device, output)"
        " VALUES (2, ?1, ?2, 'fake', 'cpu', 0 * ?3)",
        rows,
    )
    insert(
        copy.database,
        "INSERT INTO samples (run, id, variant, kind, status, contract, case_text, expected,"
        " observed) VALUES (2, ?1, 'float/sized/contiguous', 'size', 'confirmed', 'in',"
        " ?2 || '(f32[2,' || ?3 || '])', 'size [2,5,7]', 'size [2,6,7]')",
        rows,
    )
    insert(copy.database, "INSERT INTO hits VALUES (2, ?1, 1000 + ?3 + 0 * length(?2))", rows)
    return copy


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.fail("no chromium; run the tests with ci/test")
    expect.set_options(timeout=PATIENCE_S * 100)
    with sync_playwright() as playwright:
        # The browser resolves no name, so it reaches no host.
        yield playwright.chromium.launch(
            executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def visit(browser):
    """Opens a run's report, and fails the test on any error, refusal or request of the page."""
    contexts, complaints = [], []

    def open_report(workspace, run, fragment="", **options):
        path = workspace.folder / f"run-{run}.html"
        workspace("report", "--run", run, "-o", path)
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda r: r.is_navigation_request() or complaints.append(r.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert complaints == []


def listed(page):
    return page.eval_on_selector_all(".finding", "rows => rows.map(row => row.id)")


def linked(page, change):
    links = page.locator(f"#{change}-findings a").all()
    return {link.get_attribute("href")[1:] for link in links}


def test_the_page_opens_with_what_is_new_and_fixed_against_the_baseline(stored, visit):
    page = visit(stored, 3)
    assert linked(page, "new") == {stored.unlisted}
    assert linked(page, "fixed") == stored.fixed
    expect(page.locator("h1")).to_contain_text(f"{len(stored.fixed)} fixed")
    expect(page.locator("#fixed-findings")).to_be_in_viewport()
    assert not stored.fixed & set(listed(page))

    page.locator("#fixed-findings a").first.click()
    row = page.locator(".finding[open]")
    expect(row).to_contain_text("known to us")
    expect(row).to_contain_text("javascript:")
    assert row.locator("a[href^=javascript]").count() == 0


def test_without_a_baseline_only_a_repeated_run_shows_a_fix(stored, copy, visit):
    page = visit(copy, 2)
    expect(page.locator("#reference")).to_contain_text("run 1, on PyTorch 2.5.1")
    assert linked(page, "fixed") == stored.fixed

    copy.query("UPDATE runs SET seed = 5 WHERE id = 1")
    page = visit(copy, 2)
    assert linked(page, "fixed") == set()
    page.select_option("#change", "unchecked")
    assert set(listed(page)) == stored.fixed


def test_a_link_opens_a_finding_with_its_dims_marked_and_a_repro_that_runs(stored, visit):
    finding = next(row for row in stored.json("findings") if row["kind"] == "stride")
    permissions = ["clipboard-read", "clipboard-write"]
    page = visit(stored, 3, "#" + finding["id"], permissions=permissions)
    row = page.locator("#" + finding["id"])
    expect(row.locator(".sides")).to_be_in_viewport()
    dims = [re.findall(r"\d+", finding[side]) for side in ("expected", "observed")]
    differing = [pair for pair in zip(*dims) if pair[0] != pair[1]]
    marked = [row.locator(f".{side} mark").all_inner_texts() for side in ("expected", "observed")]
    assert list(zip(*marked)) == differing != []

    row.get_by_label("Copy: Repro script").click()
    expect(row.get_by_label("Copy: Repro script")).to_have_text("Copied")
    script = page.evaluate("navigator.clipboard.readText()")
    assert script == stored("repro", finding["id"]).stdout
    assert stored.run_script(script, code=1).stdout.startswith("expected:")


def test_the_heat_map_trend_and_skips_agree_with_the_database(stored, visit):
    page = visit(stored, 3)
    ops, findings = stored.ops(), stored.json("findings")
    binary = {row["id"] for row in findings if ops[row["op"]]["family"] == "binary"}
    page.get_by_label(f"binary in fake@cpu: {len(binary)} finding").click()
    assert set(listed(page)) == binary

    counts = [str(len(stored.json("findings", "--run", run))) for run in (3, 2, 1)]
    assert page.locator("#runs td:last-child").all_inner_texts() == counts
    assert page.locator("#charts rect").count() == 2 * 3

    skip = ops["aten.nonzero.default"]["skips"][0]
    row = page.locator(".skip", has_text=skip["reason"])
    row.locator("summary").click()
    expect(row).to_contain_text(f"aten.nonzero.default {skip['count']} cases")


def test_a_cell_of_the_conformance_table_leads_to_its_finding(workspace, visit):
    cases = [f"aten.{op}.default(f32[4])" for op in ("abs", "neg", "sin")]
    toy = ("--load", MODULES / "toy_backend.py", "--lanes", "compile:Toy")
    workspace.run_cases(cases, *toy, code=1)
    page = visit(workspace, 1)
    expect(page.locator("#table-share")).to_contain_text("1 of 3 core overloads pass")
    assert page.locator("#table-cells td:nth-child(2)").all_inner_texts() == [
        "passes",
        "fails",
        "falls back",
    ]
    page.select_option("#table-result", "fails")
    expect(page.locator("#table-cells tbody tr")).to_have_count(1)
    page.get_by_role("button", name="aten.neg.default in f32").click()
    (finding,) = workspace.findings()
    expect(page.locator(f"#{finding['id']}")).to_have_attribute("open", "")


def test_many_findings_are_searched_sorted_and_reached_by_keyboard(crowded, visit):
    page = visit(crowded, 2, f"#oc-{MANY - 1:010x}")
    expect(page.locator(".finding[open]")).to_contain_text(f"many.op{MANY - 1}.default")
    page.click("#clear")
    # What keeps the page quick: the document stays small, and scripts share their lines.
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
    assert (crowded.folder / "run-2.html").stat().st_size < 1000 * MANY

    page.keyboard.press("/")
    page.keyboard.type("OP777 size")
    assert len(listed(page)) == 11
    page.select_option("#order", "cases")
    assert listed(page)[:2] == [f"oc-{7779:010x}", f"oc-{7778:010x}"]
    page.locator("#clear").focus()
    for key in ("Tab", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".finding[open] mark")).to_have_text(["5", "6"])
    assert page.locator(".finding[open]").get_attribute("id") == f"oc-{7778:010x}"

    page.fill("#search", "many.")
    page.click("#more")
    assert len(listed(page)) == 100
    page.select_option("#kind", "stride")
    expect(page.locator("#list")).to_have_text("Nothing matches.")


def test_markup_stays_text_in_the_page(marked_up, visit):
    page = visit(marked_up, 2)
    for summary in page.locator(".row > summary").all():
        summary.click()
    row = page.locator(".finding").first
    expect(row.locator(".observed")).to_be_visible()
    assert row.locator("summary code").text_content() == MARKUP
    assert row.locator(".observed pre").text_content() == MARKUP
    assert MARKUP in page.locator("#skip-list").text_content()
    assert page.locator("img").count() == 0
    assert page.title().startswith("opconform: ")


def test_the_page_fits_a_phone_and_follows_the_colour_scheme(stored, visit):
    phone = {"width": 340, "height": 700}
    page = visit(stored, 3, "#" + stored.unlisted, viewport=phone, color_scheme="dark")
    expect(page.locator(".sides")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= phone["width"]

    def brightness():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return max(map(int, re.findall(r"\d+", colour)))

    assert brightness() < 64
    page.click("#theme")
    assert brightness() > 192


def read_junit(workspace, run):
    """The cases by the last word of their name, after checking the totals that the file states."""
    workspace("report", "--run", run, "-o", "junit.xml")
    (suite,) = JUnitXml.fromfile(str(workspace.folder / "junit.xml"))
    stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
    assert len({(case.classname, case.name) for case in suite}) == suite.tests
    return {case.name.split()[-1]: case for case in suite}


def having(cases, outcome):
    return {name for name, case in cases.items() if case.result and type(case.result[0]) is outcome}


def test_junit_fails_for_what_the_job_fails_for(stored):
    present = {row["id"] for row in stored.json("findings")}
    assert having(read_junit(stored, 2), Failure) == present
    cases = read_junit(stored, 3)
    assert having(cases, Failure) == {stored.unlisted}
    assert having(cases, Skipped) & present == present - having(cases, Failure)
    assert all(cases[name].is_passed for name in stored.fixed)
    assert having(cases, Error) == set()


def test_every_format_warns_of_a_run_that_did_not_finish(copy, visit):
    copy.query("UPDATE runs SET state = 'interrupted'")
    assert having(read_junit(copy, 3), Error) == {"run"}
    assert "was interrupted" in copy("report", "--format", "markdown").stdout
    expect(visit(copy, 3).locator(".alert")).to_contain_text("was interrupted")


def test_markup_stays_text_in_junit(marked_up):
    cases = read_junit(marked_up, 2)
    case = cases[min(having(cases, Failure))]
    spelled = MARKUP.replace("\x1b", "\\u001b")
    assert case.classname == spelled
    assert f"observed: {spelled}\n" in case.result[0].text


def render_markdown(workspace, run):
    text = workspace("report", "--format", "markdown", "--run", run).stdout
    return MarkdownIt().enable("table").render(text)


def test_markdown_lists_the_new_then_the_fixed(stored):
    new, fixed = render_markdown(stored, 3).split("<h3>")[1:3]
    assert new.startswith("New (") and stored.unlisted in new
    assert fixed.startswith("Fixed (") and set(re.findall(r"oc-\w+", fixed)) == stored.fixed


def test_markup_stays_text_in_markdown(marked_up):
    rendered = render_markdown(marked_up, 2)
    plain = {"h2", "h3", "p", "code", "table", "thead", "tbody", "tr", "th", "td"}
    assert set(re.findall(r"<(\w+)", rendered)) <= plain
    cells = re.findall(r"<td><code>(.*)</code></td>", rendered.split("<h3>")[1])
    one_line = MARKUP.replace("\x1b\n", "  ").replace("\\|", "\\ |")
    assert [html.unescape(cell) for cell in cells[4:7]] == [one_line] * 3


def test_markdown_stays_short(crowded):
    rendered = render_markdown(crowded, 2)
    assert len(rendered) < 30_000
    assert int(re.search(r"And (\d+) more", rendered)[1]) >= MANY - 25


def test_a_large_seed_reaches_the_page_exactly(copy, visit):
    copy.query("UPDATE runs SET seed = ?", 2**63 - 1)
    shown = json.loads(visit(copy, 1).locator("#about pre").text_content())
    assert int(shown["seed"]) == 2**63 - 1


FORMATS = ["csv", "html", "junit", "markdown"]


@pytest.mark.parametrize("name", FORMATS)
def test_output_replaces_an_empty_file_or_a_report_of_its_format(marked_up, name):
    path = marked_up.folder / "out"
    path.touch()
    # The markup of run 2 is no case, so its CSV is a damaged baseline.
    for run in (1, 3, 2) if name == "csv" else (1, 2, 3, 1):
        before = path.read_bytes()
        marked_up("report", "--format", name, "--run", run, "-o", path)
        assert path.read_bytes() != before


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("run", [1, 3])
def test_output_leaves_every_other_file_alone(copy, name, run):
    reports = {each: copy("report", "--format", each).stdout.encode() for each in FORMATS}
    own = reports.pop(name)
    others = [copy.database.read_bytes(), b"import torch\n", b"id,op\n1,add\n", *reports.values()]
    path = copy.folder / "out"
    cut_short = own.rstrip(b",\r\n")[:-1]
    for contents in [*others, cut_short, own + b"Our notes.\n", own + b"\xfc"]:
        path.write_bytes(contents)
        result = copy("report", "--format", name, "--run", run, "-o", path, code=2)
        assert "out is left alone" in result.stderr
        assert path.read_bytes() == contents


@pytest.mark.parametrize("name", FORMATS)
def test_output_may_be_a_pipe_or_appended_to(copy, name):
    report = copy("report", "--format", name).stdout
    assert copy("report", "--format", name, "-o", "/dev/stdout").stdout == report
    script = (
        'echo first >log; "$@" -o /dev/stdout >>log; "$@" -o /dev/fd/3 3>&1 >/dev/null | cat >>log'
    )
    command = ["sh", "-c", script, "sh", copy.program, "report", "--format", name]
    subprocess.run(command, cwd=copy.folder, check=True)
    assert (copy.folder / "log").read_text() == "first\n" + 2 * report


@pytest.mark.parametrize("run", [2, 3], ids=["no baseline", "another baseline"])
def test_output_keeps_the_edits_of_a_sorted_sheet(copy, run):
    header, *rows = csv.reader(io.StringIO(copy("report", "--run", 2).stdout))
    for row in rows:
        row[header.index("reason")] = f"why {row[0]}."
    path = copy.folder / "sorted.csv"
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([["Ours"], ["", "a.*", "skip"], rows[0], header, *rows[1:]])
    copy("report", "--run", run, "-o", path)
    with open(path, newline="") as file:
        pattern, *written = csv.DictReader(file)
    assert (pattern["op"], pattern["mark"]) == ("a.*", "skip")
    assert [(row["id"], row["reason"]) for row in written] == [(r[0], f"why {r[0]}.") for r in rows]


def test_reach_of_merged_shards_shows_by_file_and_function(workspace, visit):
    sweep = "--ops", "aten.kthvalue", "--lanes", "fake", "--time", "1s", "--corpus", "corpus"
    for shard in (1, 2):
        workspace("run", *sweep, "--shard", f"{shard}/2", "--db", f"{shard}.db", code=(0, 1))
    workspace("merge", "1.db", "2.db", code=(0, 1))
    page = visit(workspace, 1)
    page.get_by_label("File or function").fill("_meta_registrations")
    page.locator("#reach-list summary").click()
    rows = page.locator("#reach-list tr")
    expect(rows.filter(has_text="meta_mm").first).to_contain_text("never run")
    lines, reached = rows.filter(has_text="kthvalue_meta").locator("td").all_inner_texts()[1:]
    assert int(lines) / 2 < int(reached) <= int(lines)
