"""`--help` shows the options that most people need, and `--help-all` every one, in groups."""

from copy import copy
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from fsmap.settings import Settings

_COMMON = {
    *("root", "base_url", "out", "host", "exclude", "lastmod"),
    *("file_urls", "previous", "robots_line", "strict", "poll"),
}
_RARE = {*Settings.model_fields, "verbose"} - _COMMON
_MOST_OPTIONS = 20  # a command with no more than these shows them all
_SHOWS_ALL = "fsmap.shows_all"


class CommandWithShortHelp(TyperCommand):
    _is_short = False

    def get_params(self, ctx: Any) -> Any:
        parameters = super().get_params(ctx)
        for parameter in parameters:
            if isinstance(parameter, TyperOption) and parameter.is_flag:
                parameter.metavar = ""  # or the help shows <bool>, as though a switch took a value
        return [_for_short_help(each) for each in parameters] if self._is_short else parameters

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self._is_short = len(self.params) > _MOST_OPTIONS and not ctx.meta.get(_SHOWS_ALL)
        super().format_help(ctx, formatter)


def _show_all(ctx: typer.Context, is_wanted: bool) -> None:
    if is_wanted:
        ctx.meta[_SHOWS_ALL] = True
        typer.echo(ctx.get_help())
        raise typer.Exit


HELP_ALL = typer.Option(
    "--help-all", callback=_show_all, is_eager=True, hidden=True, help="Show every option, in groups, and exit."
)


def _for_short_help(parameter: Any) -> Any:
    """Hidden if it is rare. Otherwise in no group, and with no `--no-` form to widen the table."""
    if not isinstance(parameter, TyperOption):
        return parameter
    option = copy(parameter)
    option.hidden = option.name in _RARE
    option.rich_help_panel, option.secondary_opts = None, []
    return option
