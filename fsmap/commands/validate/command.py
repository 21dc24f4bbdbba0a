"""`fsmap validate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from fsmap.commands.options import Json, with_terminal
from fsmap.commands.terminal import Terminal
from fsmap.commands.validate.entries import url_in
from fsmap.commands.validate.findings import Finding, Findings
from fsmap.commands.validate.run import Fetching, validate
from fsmap.errors import UsageError
from fsmap.settings.model import RUNNING
from fsmap.wording import EXAMPLES, counted

_Target = Annotated[str, typer.Argument(metavar="FILE|URL", help="A sitemap or index: XML or text, gzipped or not.")]
_BaseUrl = Annotated[
    str | None,
    typer.Option("--base-url", "-u", metavar="URL", help="Where FILE's folder is served. Its URLs must lie under it."),
]
_Pages = Annotated[bool, typer.Option("--pages", help="Also fetch the listed pages, from the sitemap's own host.")]
_Sample = Annotated[int | None, typer.Option(metavar="N", min=1, help="Fetch only this many pages. Implies --pages.")]
_Jobs = Annotated[int, typer.Option(metavar="N", min=1, max=32, help="How many pages to fetch at once.")]
_Strict = Annotated[bool, typer.Option("--strict", help="Exit 1 on warnings too.", rich_help_panel=RUNNING)]


@with_terminal
def command(
    terminal: Terminal,
    target: _Target,
    base_url: _BaseUrl = None,
    pages: _Pages = False,
    sample: _Sample = None,
    jobs: _Jobs = 8,
    strict: _Strict = False,
    as_json: Json = False,
) -> None:
    """Check any sitemap or index, whoever wrote it."""
    start, address = _start_and_address(target, base_url)
    report = validate(start, address, Fetching(jobs, sample) if pages or sample else None, terminal.progress)
    if as_json:
        terminal.json(_as_json(report))
    else:
        for finding in report.findings:
            terminal.data(*_as_lines(finding, terminal.verbose), "")
        terminal.say(_summary(report))
    if report.errors or (strict and report.warnings):
        raise typer.Exit(1)


def _start_and_address(target: str, base_url: str | None) -> tuple[Path | str, str | None]:
    if "://" not in target:
        file = Path(target)
        return file, base_url and _url(base_url).removesuffix(f"/{file.name}").rstrip("/") + "/"
    if base_url:
        raise UsageError("--base-url is for a file, since a URL says where it is served. Leave it out.")
    return _url(target), _url(target)


def _url(text: str) -> str:
    if not (url := url_in(text.strip())):
        raise UsageError(f"{text!r} is not a web address. Give one that starts like https://example.com/")
    return url


def _as_lines(finding: Finding, verbose: bool) -> Iterator[str]:
    check = finding.check
    examples = finding.examples if verbose else finding.examples[:EXAMPLES]
    yield f"{check.severity}: {check.message} [{check.name}]"
    for file, line, detail in examples:
        yield f"  {file}{f':{line}' if line else ''}{f': {detail}' if detail else ''}"
    if more := finding.count - len(examples):
        yield f"  and {more:,} more{'' if verbose else ' (see --verbose)'}"
    yield f"  fix: {check.fix}"


def _summary(report: Findings) -> str:
    fetched = f", and fetched {counted(report.pages, 'page')}" if report.pages else ""
    found = f"{counted(report.errors, 'error')}, {counted(report.warnings, 'warning')}"
    checked = f"{counted(report.urls, 'URL')} in {counted(report.sitemaps, 'file')}"
    return f"Checked {checked}{fetched}: {found if report.findings else 'no problems'}."


def _as_json(report: Findings) -> dict[str, object]:
    return {
        "valid": not report.errors,
        "sitemaps": report.sitemaps,
        "urls": report.urls,
        "pages": report.pages,
        "errors": report.errors,
        "warnings": report.warnings,
        "findings": [
            {
                "rule": finding.check.name,
                "severity": finding.check.severity,
                "message": finding.check.message,
                "fix": finding.check.fix,
                "count": finding.count,
                "examples": [{"file": file, "line": line, "detail": detail} for file, line, detail in finding.examples],
            }
            for finding in report.findings
        ],
    }
