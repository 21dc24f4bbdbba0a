"""Defines `fsmap validate`, with its flags and its output."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from fsmap.commands.options import Json, with_terminal
from fsmap.commands.terminal import Terminal
from fsmap.commands.validate.findings import Finding, Findings
from fsmap.commands.validate.run import Fetching, validate
from fsmap.commands.validate.urls import url_in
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
    fetching = Fetching(jobs, sample) if pages or sample else None
    report = validate(start, address, fetching, terminal.progress)
    if as_json:
        terminal.json(_as_json(report))
    else:
        for finding in report.findings:
            terminal.data(*_as_lines(finding, terminal.verbose), "")
        terminal.say(_summary(report))
    if report.errors or (strict and report.warnings):
        raise typer.Exit(1)


def _start_and_address(target: str, base_url: str | None) -> tuple[Path | str, str | None]:
    """Return the file or URL to read, and the URL at which it or its folder is served, if that is known."""
    if "://" in target:
        if base_url:
            raise UsageError("--base-url is for a file, since a URL says where it is served. Leave it out.")
        url = _url(target)
        return url, url
    file = Path(target)
    if not base_url:
        return file, base_url
    folder = _url(base_url).removesuffix(f"/{file.name}")  # the user may have given the file's own URL
    return file, folder.rstrip("/") + "/"


def _url(text: str) -> str:
    url = url_in(text.strip())
    if not url:
        raise UsageError(f"{text!r} is not a web address. Give one that starts like https://example.com/")
    return url


def _as_lines(finding: Finding, verbose: bool) -> Iterator[str]:
    check = finding.check
    examples = finding.examples if verbose else finding.examples[:EXAMPLES]
    yield f"{check.severity}: {check.message} [{check.name}]"
    for file, line, detail in examples:
        place = f"{file}:{line}" if line else file
        yield f"  {place}: {detail}" if detail else f"  {place}"
    not_shown = finding.count - len(examples)
    if not_shown:
        advice = "" if verbose else " (see --verbose)"
        yield f"  and {not_shown:,} more{advice}"
    yield f"  fix: {check.fix}"


def _summary(report: Findings) -> str:
    work = f"Checked {counted(report.urls, 'URL')} in {counted(report.sitemaps, 'file')}"
    if report.pages:
        work += f", and fetched {counted(report.pages, 'page')}"
    if not report.findings:
        return f"{work}: no problems."
    return f"{work}: {counted(report.errors, 'error')}, {counted(report.warnings, 'warning')}."


def _as_json(report: Findings) -> dict[str, object]:
    return {
        "valid": not report.errors,
        "sitemaps": report.sitemaps,
        "urls": report.urls,
        "pages": report.pages,
        "errors": report.errors,
        "warnings": report.warnings,
        "findings": [_finding_as_json(finding) for finding in report.findings],
    }


def _finding_as_json(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.check.name,
        "severity": finding.check.severity,
        "message": finding.check.message,
        "fix": finding.check.fix,
        "count": finding.count,
        "examples": [{"file": file, "line": line, "detail": detail} for file, line, detail in finding.examples],
    }
