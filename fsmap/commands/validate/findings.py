"""Groups a validation's problems by the check that failed. It counts all, and stores up to `MAX_EXAMPLES` per check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from fsmap.commands.validate.checks import CheckInfo, Problem

MAX_EXAMPLES = 1000
_MAX_DETAIL = 500


class Example(NamedTuple):
    file: str
    line: int | None
    detail: str


@dataclass
class Finding:
    """The number of problems that one check found, with the first of them as examples."""

    check: CheckInfo
    count: int = 0
    examples: list[Example] = field(default_factory=list)


@dataclass
class Findings:
    """The result of a whole validation."""

    sitemaps: int = 0  # files read, the index included
    urls: int = 0  # page entries seen
    pages: int = 0  # pages requested
    _findings: dict[CheckInfo, Finding] = field(default_factory=dict)

    def add(self, file: str, problems: Iterable[Problem]) -> None:
        for check, line, detail in problems:
            finding = self._findings.setdefault(check, Finding(check))
            finding.count += 1
            if finding.count <= MAX_EXAMPLES:
                finding.examples.append(Example(file, line, _shortened(detail)))

    def has(self, check: CheckInfo) -> bool:
        return check in self._findings

    @property
    def findings(self) -> list[Finding]:
        """Return the errors and then the warnings, each in the order in which they were found."""
        return sorted(self._findings.values(), key=lambda finding: finding.check.severity != "error")

    @property
    def errors(self) -> int:
        return sum(finding.count for finding in self.findings if finding.check.severity == "error")

    @property
    def warnings(self) -> int:
        return sum(finding.count for finding in self.findings if finding.check.severity == "warning")


def _shortened(text: str) -> str:
    """Return the text, with its middle left out if it is long."""
    if len(text) <= _MAX_DETAIL:
        return text
    half = _MAX_DETAIL // 2
    return f"{text[:half]}...{text[-half:]}"
