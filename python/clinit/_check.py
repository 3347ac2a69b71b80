"""`clinit check`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from clinit._command import Levels, Path, Paths, api_option, class_path_option, each, option, run_for_json

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Use:
    """A place that needs a symbol."""

    method: str
    """In smali form."""
    location: str
    file: str | None
    line: int | None
    severity: Severity
    excuse: str | None
    """Why the use is less than an error."""


@dataclass(frozen=True)
class Finding:
    """One root cause, with all its uses."""

    severity: Severity
    error: str
    """The exception's class, or the name of a hazard."""
    symbol: str
    """In smali form."""
    message: str
    """The text that a run throws."""
    api: tuple[int, int] | None
    """The first and the last level affected, on Android."""
    conflict: tuple[str, str] | None
    """The library that needs the symbol, and the one that lacks it."""
    uses: list[Use]
    path: list[str]
    """The methods from an entry point to the first use."""
    notes: list[str]
    help: str | None


@dataclass(frozen=True)
class Unchecked:
    """A symbol or a file that could not be judged."""

    what: str
    reason: str


@dataclass(frozen=True)
class Report:
    classes: int
    findings: list[Finding]
    """The most severe first."""
    unchecked: list[Unchecked]
    suppressed: int
    """How many findings a baseline or a rule has taken away."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


def check(
    inputs: Paths,
    *,
    class_path: Paths = (),
    patch: Paths = (),
    api: Levels | None = None,
    jdk: Path | None = None,
    entry: str | Iterable[str] = (),
    mapping: Path | None = None,
    baseline: Path | None = None,
    ignore: str | Iterable[str] = (),
    options: Iterable[str] = (),
) -> Report:
    """Finds the linkage errors that a run would throw. It runs no code.

    Each keyword is the option of that name, and `options` has any others. `api` is a level, or the first and the last.
    """
    named = [
        *class_path_option(class_path),
        *option("--patch", patch),
        *api_option(api),
        *option("--jdk", jdk),
        *option("--entry", entry),
        *option("--mapping", mapping),
        *option("--baseline", baseline),
        *option("--ignore", ignore),
    ]
    report = run_for_json("check", named + each(options), each(inputs))
    return Report(
        classes=report["classes"],
        findings=[_read_finding(finding) for finding in report["findings"]],
        unchecked=[Unchecked(entry["what"], entry["reason"]) for entry in report["unchecked"]],
        suppressed=report["suppressed"],
    )


def _read_finding(finding: Any) -> Finding:
    return Finding(
        severity=finding["severity"],
        error=finding["error"],
        symbol=finding["symbol"],
        message=finding["message"],
        api=tuple(finding["api"]) if "api" in finding else None,
        conflict=tuple(finding["conflict"]) if "conflict" in finding else None,
        uses=[_read_use(use) for use in finding["uses"]],
        path=finding.get("path", []),
        notes=finding.get("notes", []),
        help=finding.get("help"),
    )


def _read_use(use: Any) -> Use:
    return Use(use["method"], use["location"], use.get("file"), use["line"], use["severity"], use.get("excuse"))
