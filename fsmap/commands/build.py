"""`fsmap build` writes or updates the sitemap."""

from contextlib import ExitStack, closing
from typing import Annotated

import typer

from fsmap.commands.command_lines import command_line
from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.summary import print_summary
from fsmap.commands.terminal import Terminal
from fsmap.guess.locate import SettingsSource
from fsmap.history.named import NamedSitemap
from fsmap.settings.model import DATES, ESSENTIALS
from fsmap.update.engine import Engine, Mode, Observer

Check = Annotated[
    bool,
    typer.Option(
        "--check", help="Write nothing, and exit 1 if the sitemap is out of date.", rich_help_panel=ESSENTIALS
    ),
]
RestoreDates = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|DIR|URL",
        help="For this build, give each page the date that it has in this sitemap, even if that is earlier.",
        rich_help_panel=DATES,
    ),
]


@with_terminal
@with_settings(*PUBLISHING)
def command(
    source: SettingsSource,
    terminal: Terminal,
    check: Check = False,
    restore_dates: RestoreDates = None,
    as_json: Json = False,
) -> None:
    """Write or update the sitemap."""
    settings = source.load(terminal.say)
    observer = Observer(
        terminal.progress,
        terminal.say,
        shows_hints=not terminal.quiet,
        shows_every_place=terminal.verbose,
        command_line=lambda name: command_line(name, source, settings),
    )
    mode = Mode.CHECK if check else Mode.BUILD
    with ExitStack() as stack:
        old_sitemap = None
        if restore_dates is not None:
            old_sitemap = stack.enter_context(closing(NamedSitemap(restore_dates, settings, "--restore-dates")))
        engine = stack.enter_context(Engine(settings, mode, observer, restores_from=old_sitemap))
        summary = engine.update()

    print_summary(summary, settings, terminal, as_json, check)
    if check and summary.changed:
        raise typer.Exit(1)
    if settings.strict and summary.warnings:
        raise typer.Exit(1)
