import os
from typing import Annotated

import typer

from fsmap.commands.explain.targets import other_readings
from fsmap.commands.explain.verdict import ListedAt, explain, hashed_content
from fsmap.commands.options import LOOKING, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.terminal import Terminal
from fsmap.dates.page_sources import source_of
from fsmap.errors import UsageError
from fsmap.redirects.answers import describe
from fsmap.scan.skips import Skip
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS

Target = Annotated[str, typer.Argument(metavar="TARGET", help="A file under the root, or a URL.", show_default=False)]
ShowContent = Annotated[
    bool, typer.Option("--show-content", help="Also print what its fingerprint covers.", rich_help_panel=ESSENTIALS)
]


@with_terminal
@with_settings(*LOOKING, root_flag=True)
def command(target: Target, settings: Settings, terminal: Terminal, show_content: ShowContent = False) -> None:
    """Say whether a file or URL is listed, why, and what the host answers for it."""

    def lines(preview: Preview) -> list[str]:
        try:
            return lines_about(target, preview)
        except UsageError:
            readings = other_readings(target, preview.site)
            if not readings:
                raise
        return [line for reading in readings for line in lines_about(reading, preview)]

    def lines_about(target: str, preview: Preview) -> list[str]:
        verdict, steps = explain(preview, target)
        path, said = (
            (verdict.path, _left_out(verdict))
            if isinstance(verdict, Skip)
            else (verdict.page.path, _listed(verdict, preview.site.settings))
        )
        said += ["  The host answers:", *(f"    {url}: {describe(response)}" for url, response in steps)] * bool(steps)
        if steps and steps[-1].response.is_redirect and any(url == steps[-1].response.target for url, _ in steps):
            said.append("    and so on, for ever")
        content = hashed_content(preview.site, path or b"") if show_content else None
        return said if content is None else [*said, "  Its fingerprint covers:", *(f"    {line}" for line in content)]

    terminal.data(*with_preview(settings, lines, terminal.progress))


def _listed(verdict: ListedAt, settings: Settings) -> list[str]:
    page, sources = verdict.page, settings.traits.source_folder
    source = source_of(page.path, sources) if page.path and sources else None
    return [
        f"{os.fsdecode(page.path) if page.path else page.url} is listed",
        f"  URL:   {page.url}",
        *([f"  Source: {source}"] if source else []),
        f"  Date:  {page.date} (from {page.date_source})" if page.date else "  Date:  none",
        f"  Part:  {verdict.file}",
    ]


def _left_out(skip: Skip) -> list[str]:
    lines = [f"{os.fsdecode(skip.path)} is not listed ({skip.reason})", f"  Why:   {skip.why}"]
    return [*lines, f"  URL:   {skip.url}"] if skip.url else lines
