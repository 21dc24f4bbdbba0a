"""`fsmap links` prints the dead links, broken addresses and orphan pages that `fsmap.links` finds."""

import json
from collections import Counter
from dataclasses import replace
from typing import Annotated, NamedTuple

import typer

from fsmap import messages
from fsmap.commands.command_lines import command_line
from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.terminal import Terminal
from fsmap.guess.locate import SettingsSource
from fsmap.links.check import check_links, scope_of
from fsmap.links.findings import LinkFinding
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS
from fsmap.wording import counted

# Each kind of finding has a noun, and then its plural if that is irregular.
_NOUNS = {
    "link": ("dead link",),
    "address": ("broken address", "broken addresses"),
    "anchor": ("missing anchor",),
    "redirect": ("redirected link",),
    "base-path": ("link without the base path", "links without the base path"),
    "orphan": ("orphan",),
}

Changed = Annotated[
    bool,
    typer.Option(
        "--changed", help="Report only what has broken since the previous sitemap.", rich_help_panel=ESSENTIALS
    ),
]


@with_terminal
@with_settings(*PUBLISHING)
def command(source: SettingsSource, terminal: Terminal, changed: Changed = False, as_json: Json = False) -> None:
    """Find dead links within the site. Exit 1 if a link or a published address is broken."""
    settings = source.load(terminal.say)
    terminal = replace(terminal, mute=settings.mute)
    offline_settings = settings.model_copy(update={"ask_server": False})
    findings, warnings, is_published = _check_site(offline_settings, changed, terminal)

    print_lines = terminal.resumable_data()
    if as_json:
        print_lines(_as_json(finding) for finding in findings)
    else:
        print_lines(_as_text(finding, terminal.verbose) for finding in findings)
    for warning in warnings:
        terminal.warn(warning)
    terminal.say(_totals(findings))
    if any(finding.kind == "address" and finding.suggestion for finding in findings):
        terminal.say(f"To fix the addresses, run `{command_line('redirects', source, settings)} --fix`.")
    if changed and not is_published:
        terminal.hint(messages.NOTHING_PUBLISHED())

    if any(finding.is_broken for finding in findings):
        raise typer.Exit(1)
    if settings.strict and warnings:
        raise typer.Exit(1)


class _Result(NamedTuple):
    findings: list[LinkFinding]
    warnings: list[Notice]
    is_published: bool  # whether the site has an earlier sitemap


def _check_site(settings: Settings, only_changed: bool, terminal: Terminal) -> _Result:
    """Scan the site and check its links.

    Dating the pages can take longer than all the rest, and is needed only to tell which pages were edited and where
    a removed page went. So a check of the whole site is first tried without dates.
    """

    def check(preview: Preview) -> _Result:
        comparison = preview.compared()
        scope = scope_of(comparison.for_crawlers()) if only_changed else None
        findings = check_links(preview.site, comparison, scope)
        return _Result(findings, preview.warnings, preview.is_published)

    def check_unless_pages_were_removed(preview: Preview) -> _Result | None:
        if any(preview.compared().removed()):
            return None
        return check(preview)

    if not only_changed:
        without_dates = settings.model_copy(update={"lastmod": ("none",)})
        result = with_preview(without_dates, check_unless_pages_were_removed, terminal.progress)
        if result is not None:
            return result
    return with_preview(settings, check, terminal.progress)


def _as_text(finding: LinkFinding, names_every_page: bool) -> str:
    return f"{finding.kind:<9}  {finding.url}  {finding.detail(names_every_page)}"


def _as_json(finding: LinkFinding) -> str:
    fields = {
        "kind": finding.kind,
        "url": finding.url,
        "broken": finding.is_broken,
        "pages": finding.pages(),
        "suggestion": finding.suggestion,
    }
    return json.dumps(fields)


def _totals(findings: list[LinkFinding]) -> str:
    """Return the closing line, like `Found 2 dead links, 1 orphan.`"""
    if not findings:
        return "No link is dead."
    counts = Counter(finding.kind for finding in findings)
    totals = ", ".join(counted(count, *_NOUNS[kind]) for kind, count in counts.items())
    if any(finding.is_broken for finding in findings):
        return f"Found {totals}."
    return f"No link is dead. Found {totals}."
