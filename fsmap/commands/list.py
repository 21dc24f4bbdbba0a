"""`fsmap list` prints the URLs that a build would list, or the files that it would leave out."""

import json
import os
from collections.abc import Iterator
from typing import Annotated

import typer

from fsmap.commands.options import LOOKING, Json, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.terminal import Terminal
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS

Skipped = Annotated[
    bool, typer.Option("--skipped", help="Print the files left out, with reasons.", rich_help_panel=ESSENTIALS)
]


@with_terminal
@with_settings(*LOOKING)
def command(settings: Settings, terminal: Terminal, skipped: Skipped = False, as_json: Json = False) -> None:
    """Print the URLs that the sitemap would list, one on each line. Nothing is written."""
    print_new_lines = terminal.resumable_data()

    def print_lines(preview: Preview) -> tuple[list[Notice], list[Notice]]:
        if skipped:
            print_new_lines(_skip_lines(preview, as_json))
        else:
            print_new_lines(_page_lines(preview, as_json))
        return preview.warnings, preview.page_hints

    warnings, hints = with_preview(settings, print_lines, terminal.progress)
    for warning in warnings:
        terminal.warn(warning)
    for hint in hints:
        terminal.hint(hint)
    if settings.strict and warnings:
        raise typer.Exit(1)


def _page_lines(preview: Preview, as_json: bool) -> Iterator[str]:
    for page in preview.pages():
        if as_json:
            path = os.fsdecode(page.path) if page.path else None
            yield json.dumps({"path": path, "url": page.url, "lastmod": page.date or None})
        else:
            yield page.url


def _skip_lines(preview: Preview, as_json: bool) -> Iterator[str]:
    for skip in preview.site.skips():
        path = os.fsdecode(skip.path)
        if as_json:
            yield json.dumps({"path": path, "reason": skip.reason})
        else:
            yield f"{skip.reason:<10}  {path}: {skip.why}"
