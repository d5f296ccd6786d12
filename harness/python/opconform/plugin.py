"""The options of the pytest plug-in. Without --opconform, nothing else is even imported."""

from __future__ import annotations

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opconform")
    for name, metavar, words in (
        (
            "",
            "GLOB,...",
            "record the calls of these operators, and test their relatives afterwards",
        ),
        ("-baseline", "FILE.csv", "fail only for findings that this CSV report does not list"),
        ("-lanes", "A,B", "the lanes to judge (default: those of opconform.check)"),
        ("-keep", "FOLDER", "keep the recorded calls and opconform.db there"),
    ):
        group.addoption(f"--opconform{name}", metavar=metavar, help=words)


def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    if not option.opconform:
        if option.opconform_baseline or option.opconform_lanes or option.opconform_keep:
            raise pytest.UsageError("name the operators to test with --opconform")
        return
    baseline = option.opconform_baseline
    if baseline and not Path(config.invocation_params.dir, baseline).is_file():
        raise pytest.UsageError(f"--opconform-baseline {baseline}: no such file")
    from ._session import Session

    config.pluginmanager.register(Session(config), "opconform-session")
