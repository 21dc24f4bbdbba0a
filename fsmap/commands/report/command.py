"""Defines the command `fsmap report`."""

from pathlib import Path
from typing import Annotated

import typer

from fsmap.commands.command_lines import command_line
from fsmap.commands.options import LOOKING, with_settings, with_terminal
from fsmap.commands.preview import with_preview
from fsmap.commands.report.contents import contents_of
from fsmap.commands.report.destination import check_destination, default_destination, exposure_warnings, write_report
from fsmap.commands.report.page import CommandLines, render
from fsmap.commands.terminal import Terminal
from fsmap.guess.locate import SettingsSource
from fsmap.messages import unmuted
from fsmap.settings.model import ESSENTIALS
from fsmap.wording import counted

To = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write the report here. Default: fsmap-report.html.", rich_help_panel=ESSENTIALS),
]


@with_terminal
@with_settings(*LOOKING)
def command(source: SettingsSource, terminal: Terminal, to: To = None) -> None:
    """Write one HTML page that shows what is listed, what is not, and why."""
    settings = source.load(terminal.say)
    to = to or default_destination(settings)
    check_destination(to)
    contents = with_preview(settings, contents_of, terminal.progress)
    commands = CommandLines(
        list=command_line("list", source, settings),
        diff=command_line("diff", source, settings),
        explain=command_line("explain", source, settings),
        links=command_line("links", source, settings),
    )
    write_report(to, render(settings, contents, commands))

    warnings = unmuted([*contents.warnings, *exposure_warnings(to, settings)], settings.mute)
    for warning in warnings:
        terminal.warn(warning)
    census = contents.census
    terminal.say(f"Wrote {to}: {counted(census.listed, 'URL')} listed, {census.left_out:,} left out.")
    if census.is_sample:
        rows = census.sampled.total()
        terminal.say(f"To keep it small, its table shows a sample of {rows:,} files. Its totals count every file.")
    if settings.strict and warnings:
        raise typer.Exit(1)
