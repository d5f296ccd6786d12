"""--rules: contracts, notes and errors, and the page on custom operators."""

import re
import shutil

import pytest
from workspace import MODULES, ROOT, python_of

DOCS = ROOT / "docs"
GUIDE = DOCS / "guides/your-own-operator.md"
OPTIONS = ("--lanes", "fake", "--load", MODULES / "ruled.py", "--rules", "my own.rules")
RULES = """\
namespace ruled

rule vectors, matrices, refusing
  x in tensor(f32, [extent])
  return same_as(x)

rule sound
  x in tensor(f32, [extent])
  return out(f64, [1 // x.numel])

rule saving
  x in tensor(f32, shape())
  return same_as(x), out(f32, [2], auxiliary=True)
"""
CASES = [
    "ruled.vectors(f32[3])",
    "ruled.matrices(f32[3,2])",
    "ruled.keyed(f32[3], 'bilinear-ish')",
    "ruled.saving(f32[3])",
    "ruled.sound(f32[3])",
    "ruled.sound(f32[0])",
    "ruled.refusing(f32[3])",
]


@pytest.fixture(scope="module")
def ruled(new_workspace):
    workspace = new_workspace()
    (workspace.folder / "my own.rules").write_text(RULES)
    workspace.result = workspace.run_cases(CASES, *OPTIONS, "--threads", 2, code=1)
    return workspace


def test_rule_sets_contract_and_kind(ruled):
    assert {(row["op"], row["kind"], row["contract"]) for row in ruled.findings()} == {
        ("ruled.vectors.default", "size", "in"),
        ("ruled.matrices.default", "size", "out"),
        ("ruled.keyed.default", "size", "unknown"),
        ("ruled.saving.default", "buffer_size", "in"),
    }


def test_listings_leave_out_what_is_out_of_contract(ruled):
    assert {row["contract"] for row in ruled.json("findings")} == {"in", "unknown"}
    assert "ruled.matrices" not in ruled.result.stdout


@pytest.mark.parametrize(("flags", "code"), [((), 0), (("--all",), 1)])
def test_only_all_counts_it_for_the_exit_code(ruled, flags, code):
    options = ("--ops", "ruled.matrices", "--db", "other.db", *flags)
    result = ruled("run", "test.cases", *OPTIONS, *options, code=code)
    assert ("ruled.matrices" in result.stdout) == bool(flags)


@pytest.mark.parametrize(
    ("op", "note"),
    [
        ("sound", "the rule predicts other outputs than eager's"),
        ("sound", "the rule has an error"),
        ("refusing", "eager refuses what the rule allows"),
        ("matrices", "eager runs what the rule refuses"),
    ],
)
def test_a_wrong_rule_gets_a_note(ruled, op, note):
    assert f"1 case: {note}\n" in ruled.result.stdout
    assert f"{note}, as in ruled.{op}.default(" in ruled("ops").stdout


def test_sample_replays_anywhere_with_nothing_but_its_line(ruled):
    (finding,) = ruled.findings("ruled.saving.default")
    shown = ruled.json("show", finding["id"])[0]
    line = shown["samples"][0]["replay"]
    assert "--python" in shown["replay"] and line.endswith(" --threads 2")
    replayed = ruled.shell(f"cd / && OPCONFORM_PYTHON=/nonexistent {line}", code=1).stdout
    assert finding["id"] in replayed and "buffer_size" in replayed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "my own.rules: cannot read"),
        ("rule ruled.sound\n  x in tensor(flaots, [])\n", "rules:2: unknown name 'flaots'"),
        ("\nrule ruled.sound, ruled.suond\n", "rules:2: no operator ruled.suond is registered"),
        ("rule ruled.sound\n  x, y in 1\n", "rules:2: no parameter 'y' in ruled::sound"),
        ("rule ruled.keyed\n  x in 1\n", "rules:1: the rule leaves out a required parameter"),
    ],
)
def test_faulty_file_is_refused(workspace, text, cause):
    if text:
        (workspace.folder / "my own.rules").write_text(text)
    result = workspace("run", *OPTIONS[2:], "--lanes", "eager", "--ops", "ruled.*", code=2)
    assert cause in result.stderr
    assert not (workspace.folder / "opconform.db").exists()


def blocks_of_the_page(language):
    page = GUIDE.read_text()
    return [
        text for kind, text in re.findall(r"```(\w*)\n(.*?)```", page, re.S) if kind == language
    ]


@pytest.mark.parametrize("release", ["2.5.1", "2.14.1"])
def test_page_leads_to_the_finding_and_its_fix(workspace, release):
    shutil.copytree(DOCS / "examples", workspace.folder, dirs_exist_ok=True)
    workspace.environment["OPCONFORM_PYTHON"] = python_of(release)
    module = workspace.folder / "mylib.py"
    kernels, fix = blocks_of_the_page("python")
    assert kernels in module.read_text()
    assert (workspace.folder / "mylib.rules").read_text() in blocks_of_the_page("")

    (command,) = [line for line in blocks_of_the_page("sh") if re.search("run .*--rules", line)]
    workspace.shell(command, code=1)
    (finding,) = workspace.findings()
    assert (finding["kind"], finding["contract"], finding["status"]) == ("size", "in", "confirmed")
    assert finding["id"] in GUIDE.read_text()

    module.write_text(re.sub(r" +length = .*\n", fix, module.read_text()))
    assert "rule notes" not in workspace.shell(command).stdout
