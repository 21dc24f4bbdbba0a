import json
from collections import Counter
from typing import Annotated, NamedTuple

import typer

from fsmap import messages
from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.terminal import Terminal
from fsmap.links.check import check_links, scope_of
from fsmap.links.findings import LinkFinding
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS
from fsmap.wording import counted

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
def command(settings: Settings, terminal: Terminal, changed: Changed = False, as_json: Json = False) -> None:
    """Find dead links, as the host would answer them. Exit 1 if a link or a published address is broken."""
    findings, warnings, is_published = _look(settings.model_copy(update={"ask_server": False}), changed, terminal)
    lines = map(_as_json, findings) if as_json else (_as_text(finding, terminal.verbose) for finding in findings)
    terminal.resumable_data()(lines)
    for warning in warnings:
        terminal.warn(warning)
    terminal.say(_counts(findings))
    if any(finding.kind == "address" and finding.suggestion for finding in findings):
        terminal.say("To fix the addresses, run `fsmap redirects --fix`.")
    if changed and not is_published:
        terminal.hint(messages.NOTHING_PUBLISHED())
    if any(finding.is_broken for finding in findings) or (settings.strict and warnings):
        raise typer.Exit(1)


class _Result(NamedTuple):
    findings: list[LinkFinding]
    warnings: list[Notice]
    is_published: bool


def _look(settings: Settings, changed: bool, terminal: Terminal) -> _Result:
    """Dating pages can cost more than all the rest. It is needed only to tell what was edited or where a page went."""

    def check(preview: Preview) -> _Result:
        comparison = preview.compared()
        scope = scope_of(comparison.for_crawlers()) if changed else None
        return _Result(check_links(preview.site, comparison, scope), preview.warnings, preview.is_published)

    def check_unless_pages_went(preview: Preview) -> _Result | None:
        return None if any(preview.compared().removed()) else check(preview)

    undated = settings.model_copy(update={"lastmod": ("none",)})
    result = None if changed else with_preview(undated, check_unless_pages_went, terminal.progress)
    return result or with_preview(settings, check, terminal.progress)


def _as_text(finding: LinkFinding, names_every_page: bool) -> str:
    return f"{finding.kind:<9}  {finding.url}  {finding.detail(names_every_page)}"


def _as_json(finding: LinkFinding) -> str:
    fields = {"kind": finding.kind, "url": finding.url, "broken": finding.is_broken}
    return json.dumps({**fields, "pages": finding.pages(), "suggestion": finding.suggestion})


def _counts(findings: list[LinkFinding]) -> str:
    counts = Counter(finding.kind for finding in findings)
    found = ", ".join(counted(count, *_NOUNS[kind]) for kind, count in counts.items())
    if any(finding.is_broken for finding in findings):
        return f"Found {found}."
    return f"No link is dead. Found {found}." if found else "No link is dead."
