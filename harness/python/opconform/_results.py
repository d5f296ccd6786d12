"""What the C program found, as Python objects and as the text of a failed test."""

from __future__ import annotations

import dataclasses
import textwrap
from pathlib import Path
from typing import Any, Sequence

from . import _program


@dataclasses.dataclass(frozen=True)
class Finding:
    """One defect, with its reduced case. The fields are those of `opconform findings --json`."""

    id: str
    op: str
    kind: str
    lane: str
    device: str
    at_fault: str
    case: str
    expected: str
    observed: str
    detail: str | None
    matters: str | None
    source: str | None

    def __str__(self) -> str:
        lines = [f"{self.id}  {self.kind}  {self.op}  {self.lane}@{self.device}"]
        for name in ("case", "expected", "observed", "at_fault", "detail", "matters", "source"):
            text = textwrap.indent(getattr(self, name) or "", " " * 13).lstrip()
            lines += [f"  {name.replace('_', ' '):<10} {text}"] if text else []
        return "\n".join(lines)


def read_finding(row: dict[str, Any]) -> Finding:
    return Finding(**{field.name: row[field.name] for field in dataclasses.fields(Finding)})


class ConformanceError(AssertionError):
    """Something is wrong, or could not be tested. `repro` is a script, from check_model."""

    def __init__(
        self, message: str, findings: Sequence[Finding] = (), repro: Path | None = None
    ) -> None:
        super().__init__(message)
        self.findings = list(findings)
        self.repro = repro


@dataclasses.dataclass
class OperatorResult:
    findings: list[Finding]
    gaps: dict[str, str]  # by lane: what the operator lacks, so that it cannot pass
    idle: dict[str, str]  # by lane: why it compared nothing, which may be as it should

    def explain(self) -> str:
        """Empty for an operator that passes."""
        return "\n\n".join([*dict.fromkeys(self.gaps.values()), *map(str, self.findings)])


_LACKS = {
    "no meta kernel": "has no fake kernel, so it cannot be compiled",
    "eager has no gradient": "has inputs that require grad, but its backward pass fails",
}
_PARTLY_COMPARED = ("the operator has no forward mode or no second derivative",)


def _read_operator(row: dict[str, Any], findings: list[Finding]) -> OperatorResult:
    result, name = OperatorResult(findings, {}, {}), row["op"]
    if not row["valid"] and all(finding.kind == "accepts" for finding in findings):
        result.findings = []
        result.gaps["eager"] = f"{name}: nothing was compared, since eager raises {row['refusal']}"
        return result
    busy = {lane["lane"] for lane in row["lanes"] if lane["compared"]}
    for skip in row["skips"]:
        lane, reason = skip["lane"], skip["reason"]
        if reason in _LACKS and not any(_LACKS[reason] in gap for gap in result.gaps.values()):
            result.gaps[lane] = f"{name} {_LACKS[reason]}: {skip['example']}"
        if lane not in busy and reason not in _PARTLY_COMPARED:
            result.idle[lane] = f"{reason} ({skip['example']})"
    if "reference" in result.idle and not findings:
        result.gaps["reference"] = f"{name} was never compared with its reference: "
        result.gaps["reference"] += result.idle["reference"]
    if not row["compared"] and not findings and not result.gaps:
        reasons = "; ".join(f"{lane}: {reason}" for lane, reason in result.idle.items())
        result.gaps["eager"] = f"{name}: nothing was compared. {reasons}"
    return result


def read_run(reply: _program.Reply, database: Path) -> dict[str, OperatorResult]:
    """By operator. Findings that a baseline expects are left out."""
    if reply.code not in (0, 1) and "the run compared nothing" not in reply.messages:
        raise RuntimeError(reply.messages or f"opconform ended with status {reply.code}")
    findings = [read_finding(row) for row in reply.rows if row.get("fails", True)]
    return {
        row["op"]: _read_operator(row, [found for found in findings if found.op == row["op"]])
        for row in _program.run("ops", "--db", database).rows
    }
