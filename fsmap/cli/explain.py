import os
from typing import Annotated

import typer

from fsmap.cli.options import LOOKING, with_settings, with_terminal
from fsmap.cli.terminal import Terminal
from fsmap.queries.explain import ListedAt, explain
from fsmap.queries.preview import with_preview
from fsmap.scan.skips import Skip
from fsmap.settings import Settings

Target = Annotated[str, typer.Argument(metavar="TARGET", help="A file under the root, or a URL.", show_default=False)]


@with_terminal
@with_settings(*LOOKING, root_flag=True)
def command(target: Target, settings: Settings, terminal: Terminal) -> None:
    """Say whether a file or URL is listed, and why."""
    with terminal.progress("Scanning") as progress:
        verdict = with_preview(settings, lambda preview: explain(preview, target), progress)
    terminal.data(*(_left_out(verdict) if isinstance(verdict, Skip) else _listed(verdict)))


def _listed(verdict: ListedAt) -> list[str]:
    path, url, date, source = verdict.page
    return [
        f"{os.fsdecode(path) if path else url} is listed",
        f"  URL:   {url}",
        f"  Date:  {date} (from {source})" if date else "  Date:  none",
        f"  Part:  {verdict.file}",
    ]


def _left_out(skip: Skip) -> list[str]:
    lines = [f"{os.fsdecode(skip.path)} is not listed ({skip.reason})", f"  Why:   {skip.why}"]
    return [*lines, f"  URL:   {skip.url}"] if skip.url else lines
