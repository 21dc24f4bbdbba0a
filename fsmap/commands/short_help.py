"""Keeps `--help` short. It shows the options that most people need, and `--help-all` shows every one, in groups."""

from copy import copy
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

_COMMON_SETTINGS = {
    *("root", "base_url", "out", "host", "exclude", "lastmod"),
    *("file_urls", "previous", "gone", "robots_line", "strict", "poll"),
}
_MOST_OPTIONS = 20  # A command with no more options than this shows them all.
_SHOWS_ALL = "fsmap.shows_all"


class CommandWithShortHelp(TyperCommand):
    """A command whose `--help` leaves out the settings that few people need."""

    _is_short = False

    def get_params(self, ctx: Any) -> Any:
        parameters = with_plain_switches(super().get_params(ctx))
        if self._is_short:
            return [_for_short_help(parameter) for parameter in parameters]
        return parameters

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self._is_short = len(self.params) > _MOST_OPTIONS and not ctx.meta.get(_SHOWS_ALL)
        super().format_help(ctx, formatter)


def with_plain_switches(parameters: list[Any]) -> list[Any]:
    """Remove the `<bool>` that the help would show beside each switch, as though it took a value."""
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    return parameters


def _for_short_help(parameter: Any) -> Any:
    """Return a copy of an option for the short help: ungrouped, without its `--no-` form, and hidden if rarely used.

    A parameter that is not an option is returned unchanged.
    """
    from fsmap.settings import Settings  # `fsmap --help` and `fsmap --version` need no settings.

    if not isinstance(parameter, TyperOption):
        return parameter
    is_rare_setting = parameter.name in Settings.model_fields and parameter.name not in _COMMON_SETTINGS
    option = copy(parameter)
    option.hidden = is_rare_setting or option.name == "verbose"
    option.rich_help_panel = None
    option.secondary_opts = []
    return option


def _show_all(ctx: typer.Context, is_wanted: bool) -> None:
    """Print the full help and exit, if `--help-all` is given."""
    if is_wanted:
        ctx.meta[_SHOWS_ALL] = True
        typer.echo(ctx.get_help())
        raise typer.Exit


HELP_ALL = typer.Option(
    "--help-all", callback=_show_all, is_eager=True, hidden=True, help="Show every option, in groups, and exit."
)
