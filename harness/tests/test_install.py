"""The installed program stands alone, and its man page and completion follow its options."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from workspace import ROOT, from_environment


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def files_under(prefix):
    return {path.relative_to(prefix) for path in prefix.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """The folder of the packages, which are made from the build under test."""
    folder = tmp_path_factory.mktemp("packages")
    build = Path(from_environment("OPCONFORM_BIN")).resolve().parent
    call("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    return folder


@pytest.fixture(scope="module")
def unpacked(packages):
    """The tarball's contents, moved to a folder with an awkward name."""
    (tarball,) = packages.glob("*.tar.gz")
    call("tar", "-xf", tarball, cwd=packages)
    return (packages / tarball.name.removesuffix(".tar.gz")).rename(packages / "moved here")


def sweep_with(workspace, program):
    workspace.program = program
    options = ["--count", 60, "--lanes", "fake", "--no-reduce"]
    workspace("run", "--ops", "aten.copysign.Tensor", *options, code=1)
    assert workspace.ops()["aten.copysign.Tensor"]["family"] == "binary"
    assert workspace.findings()[0]["id"] in workspace("report", "--format", "html").stdout


def test_the_tarball_works_anywhere_and_through_a_link(workspace, unpacked):
    assert not [path for path in unpacked.rglob("*") if path.is_symlink()]
    assert not list(unpacked.rglob("__pycache__"))
    link = workspace.folder / "opconform"
    link.symlink_to(unpacked / "bin/opconform")
    sweep_with(workspace, link)


def test_the_packages_hold_all_that_the_build_ships(workspace, unpacked):
    build = workspace.program.parent
    shipped = [*build.glob("share/opconform/*"), *build.glob("lib/opconform/*")]
    assert shipped
    assert [path for path in shipped if not (unpacked / path.relative_to(build)).exists()] == []


def test_the_deb_has_the_same_files_and_names_its_libraries(workspace, packages, unpacked):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("a .deb is made only where dpkg-dev is installed")
    (deb,) = packages.glob("*.deb")
    depends = call("dpkg-deb", "--field", deb, "Depends")
    assert all(name in depends for name in ("libglib2.0", "libsqlite3", "libcsv", "libjansson"))
    call("dpkg-deb", "--extract", deb, workspace.folder / "root")
    assert files_under(workspace.folder / "root/usr") == files_under(unpacked)
    sweep_with(workspace, workspace.folder / "root/usr/bin/opconform")


@pytest.mark.slow
def test_a_clone_installs_and_is_not_needed_afterwards(workspace):
    # A repository of the tree as it is now, so that uncommitted work and archives are tested too.
    # The name of the clone is also that of the folders which the libraries leave out.
    origin, clone, prefix = (workspace.folder / name for name in ("origin.git", "tests", "prefix"))
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    git = ["git", f"--git-dir={origin}", f"--work-tree={ROOT}", "-c", "commit.gpgsign=false"]
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    call("git", "init", "--bare", origin, env=clean)
    call(*git, "add", "--all", env=clean, cwd=ROOT)
    call(*git, *author, "commit", "--no-verify", "--message", "Snapshot", env=clean, cwd=ROOT)
    call("git", "clone", origin.as_uri(), clone, env=clean)

    # Without optimisation, which would triple the time.
    call("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_BUILD_TYPE=None", cwd=clone)
    call("cmake", "--build", "build", cwd=clone)
    call("cmake", "--install", "build", "--prefix", prefix, cwd=clone)
    shutil.rmtree(clone)
    sweep_with(workspace, prefix / "bin/opconform")


def options_by_command(workspace):
    listing = workspace("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return {
        command: set(
            re.findall(r"^  (?:-\w, )?(--[\w-]+)", workspace(command, "--help").stdout, re.M)
        )
        for command in re.findall(r"^  (\S+)", listing, re.M)
    }


def test_the_man_page_is_valid_and_has_every_option(workspace, unpacked):
    page = unpacked / "share/man/man1/opconform.1"
    call("mandoc", "-T", "lint", "-W", "error", page)
    text = re.sub(".\b", "", call("mandoc", "-T", "ascii", "-O", "width=200", page))
    sections = {part.split()[0]: part for part in re.split(r"\n   opconform ", text)[1:]}
    options = options_by_command(workspace)
    assert list(sections) == list(options)
    for command, section in sections.items():
        listed = set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", section, re.M))
        assert listed == options[command] - {"--help"}
    assert "opconform check 'aten." in sections["check"]


def complete(prefix, *words):
    script = """source "$0"; COMP_WORDS=(opconform "$@") COMP_CWORD=$#
                _opconform; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/opconform"
    return set(call("bash", "-c", script, completion, *words).split())


def test_completion_offers_every_command_and_option(workspace, unpacked):
    options = options_by_command(workspace)
    assert complete(unpacked, "") == {*options, "--help", "--version"}
    for command in options:
        assert complete(unpacked, command, "--") == options[command]


@pytest.mark.parametrize(
    "words, offered",
    [
        (["report", "--format", ""], {"csv", "html", "junit", "markdown", "conformance"}),
        (["report", "--format", "=", "h"], {"html"}),
        (["run", "--lanes", "eager,f"], {"eager,fake"}),
        (["findings", "--kind", "guard"], {"guard_leak", "guard_missing"}),
        (["run", "--db", ""], set()),  # so bash offers files
    ],
)
def test_completion_offers_values(unpacked, words, offered):
    assert complete(unpacked, *words) == offered
