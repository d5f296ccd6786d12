"""A pytest run with --opconform: records in each process, sweeps at the end, reports once."""

from __future__ import annotations

import collections
import fcntl
import json
import os
import tempfile
import time
from pathlib import Path
from typing import Any, Generator

import pytest

from . import _program, _results, _spelling
from ._check import DEFAULT_LANES, as_names, sweep_options
from ._recording import Recorder, is_match


class Session:
    """Under xdist the processes share a folder, in which each operator gets one result."""

    def __init__(self, config: Any) -> None:
        self.config, self.is_worker = config, hasattr(config, "workerinput")
        self.globs = as_names(config.option.opconform)
        self.folder = Path(
            config.workerinput["opconform"] if self.is_worker else self._make_folder()
        )
        self.recorder = Recorder(self.globs, self.folder)
        self.lock = (self.folder / "lock").open("a")
        if self.is_worker:
            fcntl.flock(self.lock, fcntl.LOCK_SH)

    def _path(self, name: str) -> Path:
        return Path(self.config.invocation_params.dir, name)

    def _make_folder(self) -> str:
        """Cases name files of values there, so one that is kept must not move."""
        kept = self.config.option.opconform_keep
        if kept:
            self._path(kept).mkdir(parents=True, exist_ok=True)
        return tempfile.mkdtemp(prefix="opconform-", dir=kept and self._path(kept))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["opconform"] = str(self.folder)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: Any) -> Generator[None, Any, None]:
        self.recorder.caller = getattr(getattr(item, "module", None), "__name__", "")
        with self.recorder.recording():
            yield

    def _read_results(self) -> dict[str, list[str]]:
        files = sorted(self.folder.glob("*.results"))
        return {name: row for file in files for name, row in json.loads(file.read_text()).items()}

    def _sweep(self, calls: list[list[str]], device: str) -> dict[str, list[str]]:
        option = self.config.option
        home = self._path(option.opconform_keep) if option.opconform_keep else self.folder
        cases, database = self.folder / f"{device}.cases", home / "opconform.db"
        cases.write_text("".join(sorted({f"{call[3]}\n" for call in calls})), "utf-8")
        command = sweep_options(cases, database)
        if option.opconform_baseline:
            command += ["--baseline", self._path(option.opconform_baseline)]
        lanes = as_names(option.opconform_lanes or DEFAULT_LANES)
        operators, callers = [call[0] for call in calls], [call[2] for call in calls]
        reply = _program.run_cases(
            *command, lanes=lanes, device=device, operators=operators, callers=callers
        )
        texts = {name: row.explain() for name, row in _results.read_run(reply, database).items()}
        if reply.code and not any(texts.values()):
            texts["baseline"] = reply.messages
        return {name: ["failed" if text else "passed", text] for name, text in texts.items()}

    def _explain_silence(self, name: str) -> str:
        note = self.folder / f"{name}.unspelled"
        if note.exists():
            return f"cases cannot spell its calls: {note.read_text('utf-8')}"
        return "no test calls it"

    def _sweep_own_share(self) -> None:
        """Waits until the other workers have ended their tests, and takes what they have left."""
        fcntl.flock(self.lock, fcntl.LOCK_UN)
        fcntl.flock(self.lock, fcntl.LOCK_EX)
        mine = set(self.recorder.registered()).difference(self._read_results())
        results = {name: ["skipped", self._explain_silence(name)] for name in mine}
        by_device: dict[str, list[list[str]]] = collections.defaultdict(list)
        for file in sorted(self.folder.glob("*.calls")):
            for line in file.read_text("utf-8").split("\n")[:-1]:
                call = line.split("\t")
                by_device[call[1]] += [call] if call[0] in mine else []
        for device, calls in sorted(by_device.items()):
            try:
                swept = self._sweep(calls, device) if calls else {}
            except (ValueError, RuntimeError) as error:
                swept = {call[0]: ["failed", str(error)] for call in calls}
            results.update({k: v for k, v in swept.items() if results.get(k, [""])[0] != "failed"})
        (self.folder / f"{os.getpid()}.results").write_text(json.dumps(results))
        fcntl.flock(self.lock, fcntl.LOCK_UN)

    def _report(self, session: Any, name: str, outcome: Any, text: str) -> None:
        nodeid, location, hook = f"opconform::{name}", ("opconform", 0, name), self.config.hook
        detail: Any = ("opconform", 0, text) if outcome == "skipped" else text or None
        session.testscollected += 1
        hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
        phases: Any = (
            ("setup", "passed", None),
            ("call", outcome, detail),
            ("teardown", "passed", None),
        )
        for when, result, longrepr in phases:
            report = pytest.TestReport(nodeid, location, {}, result, longrepr, when)
            report.start = report.stop = time.time()
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: Any) -> Generator[None, Any, None]:
        loop = yield
        if loop.excinfo or self.config.option.collectonly:
            fcntl.flock(self.lock, fcntl.LOCK_UN)
            return
        if not self.config.pluginmanager.has_plugin("dsession"):
            self._sweep_own_share()
        if self.is_worker:
            return
        results = self._read_results()
        if all(outcome == "skipped" for outcome, _ in results.values()):
            text = "nothing was compared: no test calls an operator that matches"
            results[",".join(self.globs)] = ["failed", text]
        else:
            unmatched = [g for g in self.globs if not any(is_match(name, g) for name in results)]
            results.update({glob: ["failed", "no operator matches"] for glob in unmatched})
        for name, (outcome, text) in sorted(results.items()):
            self._report(session, name, outcome, text)

    def pytest_unconfigure(self) -> None:
        self.lock.close()
        if not self.is_worker and not self.config.option.opconform_keep:
            texts = [text for _, text in self._read_results().values()]
            _spelling.clear_folder(self.folder, "".join(texts))
