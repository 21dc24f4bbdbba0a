"""Defines the command `fsmap explain`, and prints its answer."""

import os
from typing import Annotated

import typer

from fsmap.commands.explain.explanation import ListedPage, compared_content, explain
from fsmap.commands.explain.targets import other_readings
from fsmap.commands.options import LOOKING, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.terminal import Terminal
from fsmap.dates.page_sources import source_of
from fsmap.errors import UsageError
from fsmap.hosts.server import Step
from fsmap.redirects.answers import describe
from fsmap.scan.skips import Skip
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS

Target = Annotated[str, typer.Argument(metavar="TARGET", help="A file under the root, or a URL.", show_default=False)]
ShowContent = Annotated[
    bool,
    typer.Option(
        "--show-content",
        help="Also print the content that is compared to tell if the page has changed.",
        rich_help_panel=ESSENTIALS,
    ),
]


@with_terminal
@with_settings(*LOOKING, root_flag=True)
def command(target: Target, settings: Settings, terminal: Terminal, show_content: ShowContent = False) -> None:
    """Say whether a file or URL is listed, why, and what the host answers for it."""

    def answer(preview: Preview) -> list[str]:
        try:
            return _lines_about(target, preview, show_content)
        except UsageError:
            readings = other_readings(target, preview.site)
            if not readings:
                raise
        lines = []
        for reading in readings:
            lines += _lines_about(reading, preview, show_content)
        return lines

    terminal.data(*with_preview(settings, answer, terminal.progress))


def _lines_about(target: str, preview: Preview, show_content: bool) -> list[str]:
    result, steps = explain(preview, target)
    if isinstance(result, ListedPage):
        path = result.page.path or b""
        lines = _listed_lines(result, preview.site.settings)
    else:
        path = result.path
        lines = _left_out_lines(result)
    if steps:
        lines += _response_lines(steps)
    if show_content:
        lines.append("  The content that is compared between builds:")
        lines += [f"    {line}" for line in compared_content(preview.site, path)]
    return lines


def _listed_lines(listed: ListedPage, settings: Settings) -> list[str]:
    page = listed.page
    name = os.fsdecode(page.path) if page.path else page.url
    lines = [f"{name} is listed in {listed.sitemap_file}", f"  URL:   {page.url}"]

    if page.date and page.date_source:
        lines.append(f"  Date:  {page.date} (from {page.date_source})")
    else:
        lines.append(f"  Date:  {page.date or 'none'}")

    source_folder = settings.traits.source_folder
    if page.path and source_folder:
        source = source_of(page.path, source_folder)
        if source:
            lines.append(f"  Source: {source}")
    return lines


def _left_out_lines(skip: Skip) -> list[str]:
    lines = [f"{os.fsdecode(skip.path)} is not listed ({skip.reason})", f"  Why:   {skip.why}"]
    if skip.url:
        lines.append(f"  URL:   {skip.url}")
    return lines


def _response_lines(steps: list[Step]) -> list[str]:
    """Return a line for each URL that a browser would request, with the host's response."""
    lines = ["  The host answers:"]
    lines += [f"    {step.url}: {describe(step.response)}" for step in steps]
    last = steps[-1].response
    if last.is_redirect and any(step.url == last.target for step in steps):
        lines.append("    This is a redirect loop.")
    return lines
