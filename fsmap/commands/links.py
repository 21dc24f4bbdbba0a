import json
import os
from collections import Counter
from typing import Annotated

import typer

from fsmap import messages
from fsmap.commands.options import LOOKING, Json, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.terminal import Terminal
from fsmap.links.check import check_links, scope_of
from fsmap.links.findings import Finding, Place
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS
from fsmap.wording import EXAMPLES, counted, some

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
@with_settings(*LOOKING)
def command(settings: Settings, terminal: Terminal, changed: Changed = False, as_json: Json = False) -> None:
    """Find dead links, as the host would answer them. Exit 1 if a link or a published address is broken."""

    def look(preview: Preview) -> tuple[list[Finding], list[Notice], bool]:
        comparison = preview.compared()
        scope = scope_of(comparison.for_crawlers()) if changed else None
        return check_links(preview.site, comparison, scope), preview.warnings, preview.is_published

    without_server = settings.model_copy(update={"ask_server": False})
    findings, warnings, is_published = with_preview(without_server, look, terminal.progress)
    lines = map(_as_json, findings) if as_json else (_as_text(finding, terminal.verbose) for finding in findings)
    terminal.resumable_data()(lines)
    for warning in warnings:
        terminal.warn(warning)
    terminal.say(_counts(findings))
    if any(finding.kind == "address" and finding.suggestion for finding in findings):
        terminal.say("To mend the addresses, run `fsmap redirects --fix`.")
    if changed and not is_published:
        terminal.hint(messages.NOTHING_PUBLISHED())
    if any(finding.is_broken for finding in findings) or (settings.strict and warnings):
        raise typer.Exit(1)


def place_as_text(place: Place) -> str:
    path, line = place
    return f"{os.fsdecode(path)}:{line}"


def _as_text(finding: Finding, names_every_page: bool) -> str:
    line = f"{finding.kind:<9}  {finding.url}  {finding.why}"
    if finding.suggestion and finding.kind != "redirect":  # whose reason says where it ends
        line += f"; now at {finding.suggestion}" if finding.is_broken else f"; use {finding.suggestion}"
    if not finding.places:
        return line
    if names_every_page:
        return f"{line}; linked from {', '.join(map(place_as_text, finding.places))}"
    first = list(map(place_as_text, finding.places[:EXAMPLES]))
    return f"{line}; linked from {some(first, len(finding.places))}"


def _as_json(finding: Finding) -> str:
    pages = list(map(place_as_text, finding.places))
    fields = {"kind": finding.kind, "url": finding.url, "broken": finding.is_broken}
    return json.dumps({**fields, "pages": pages, "suggestion": finding.suggestion})


def _counts(findings: list[Finding]) -> str:
    counts = Counter(finding.kind for finding in findings)
    found = ", ".join(counted(count, *_NOUNS[kind]) for kind, count in counts.items())
    if any(finding.is_broken for finding in findings):
        return f"Found {found}."
    return f"No link is dead. Found {found}." if found else "No link is dead."
