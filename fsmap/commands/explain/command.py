import os
from typing import Annotated

import typer

from fsmap.commands.explain.verdict import ListedAt, explain, hashed_content
from fsmap.commands.options import LOOKING, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.terminal import Terminal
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
        verdict, steps = explain(preview, target)
        path, said = (
            (verdict.path, _left_out(verdict)) if isinstance(verdict, Skip) else (verdict.page.path, _listed(verdict))
        )
        said += ["  The host answers:", *(f"    {url}: {describe(response)}" for url, response in steps)] * bool(steps)
        if steps and steps[-1].response.is_redirect and any(url == steps[-1].response.target for url, _ in steps):
            said.append("    and so on, for ever")
        content = hashed_content(preview.site, path or b"") if show_content else None
        return said if content is None else [*said, "  Its fingerprint covers:", *(f"    {line}" for line in content)]

    terminal.data(*with_preview(settings, lines, terminal.progress))


def _listed(verdict: ListedAt) -> list[str]:
    path, url, date, source, *_ = verdict.page
    return [
        f"{os.fsdecode(path) if path else url} is listed",
        f"  URL:   {url}",
        f"  Date:  {date} (from {source})" if date else "  Date:  none",
        f"  Part:  {verdict.file}",
    ]


def _left_out(skip: Skip) -> list[str]:
    lines = [f"{os.fsdecode(skip.path)} is not listed ({skip.reason})", f"  Why:   {skip.why}"]
    return [*lines, f"  URL:   {skip.url}"] if skip.url else lines
