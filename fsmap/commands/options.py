"""Makes the commands' flags from the fields of `Settings`, so that each is declared once.

`--help` shows the options that most people need, and `--help-all` every one, in groups.
"""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, cast

import typer
from typer.core import TyperCommand, TyperOption

from fsmap.commands.terminal import Terminal
from fsmap.guess.locate import SettingsSource
from fsmap.settings import Settings
from fsmap.settings.loading import repeats
from fsmap.settings.model import ADDRESSES, ANNOUNCING, DATES, ESSENTIALS, OUTPUT, PAGES, RUNNING, key_of

Command = Callable[..., None]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.", rich_help_panel=RUNNING)]

LOOKING = (ESSENTIALS, PAGES, DATES, OUTPUT, ADDRESSES, RUNNING)
PUBLISHING = (*LOOKING, ANNOUNCING)

_SHORT_FLAGS = {"base_url": ["-u"]}

_COMMON = {
    *("root", "base_url", "out", "host", "exclude", "lastmod"),
    *("file_urls", "previous", "gone", "robots_line", "strict", "poll"),
}
_RARE = {*Settings.model_fields, "verbose"} - _COMMON
_MOST_OPTIONS = 20  # a command with no more than these shows them all
_SHOWS_ALL = "fsmap.shows_all"


def with_terminal(command: Command) -> Command:
    """Gives a command `--quiet`, `--verbose` and `--help-all` in place of its `terminal`."""

    def run(quiet: bool, verbose: bool, help_all: bool, **others: object) -> None:
        command(terminal=Terminal(quiet, verbose), **others)

    quiet = typer.Option("--quiet", "-q", help="Print only warnings and errors.", rich_help_panel=RUNNING)
    verbose = typer.Option("--verbose", "-v", help="Say more.", rich_help_panel=RUNNING)
    switches = {"quiet": quiet, "verbose": verbose, "help_all": HELP_ALL}
    flags = [_parameter(name, bool, option, False) for name, option in switches.items()]
    return _in_place_of("terminal", flags, command, run)


def with_settings(
    *offered: str,
    root_flag: bool = False,
    without: tuple[str, ...] = (),
    described: Mapping[str, str] | None = None,
    **defaults: object,
) -> Callable[[Command], Command]:
    """Gives a command flags in place of its `settings`. Each of `offered` is a field, or a group of them.

    `described` has the help of those whose defaults differ here. A command that takes a `source` gets a
    `SettingsSource` there instead, so that it can follow the settings file.
    """
    flags = [flag for flag in _flags(offered, root_flag, described or {}) if flag.name not in without]
    file = typer.Option(metavar="FILE", help="Read settings from this file.", rich_help_panel=RUNNING)

    def decorate(command: Command) -> Command:
        takes_source = "source" in inspect.signature(command).parameters

        def run(config: Path | None, terminal: Terminal, **others: object) -> None:
            given = {flag.name: others.pop(flag.name) for flag in flags}
            source = SettingsSource(given, config, defaults)
            if takes_source:
                command(terminal=terminal, source=source, **others)
            else:
                settings = source.load(terminal.say)
                command(terminal=replace(terminal, mute=settings.mute), settings=settings, **others)

        name = "source" if takes_source else "settings"
        return _in_place_of(name, [*flags, _parameter("config", Path | None, file)], command, run)

    return decorate


def _flags(offered: tuple[str, ...], root_flag: bool, described: Mapping[str, str]) -> Iterator[inspect.Parameter]:
    for name, field in Settings.model_fields.items():
        extra = cast(dict[str, str], field.json_schema_extra or {})
        if name not in offered and extra.get("group") not in offered:
            continue
        flag = f"--{key_of(name)}"
        text = described.get(name) or _help(name)
        about: dict[str, Any] = {"help": text, "rich_help_panel": extra["group"], "show_default": False}
        if name == "root" and not root_flag:
            yield _parameter(name, str | None, typer.Argument(metavar="ROOT", help=text, show_default=False))
        elif field.annotation is bool:
            yield _parameter(name, bool | None, typer.Option(f"{flag}/--no-{key_of(name)}", **about))
        else:
            option = typer.Option(flag, *_SHORT_FLAGS.get(name, ()), metavar=extra["metavar"], **about)
            yield _parameter(name, list[str] | None if repeats(name) else str | None, option)


def _help(name: str) -> str:
    field = Settings.model_fields[name]
    default = "on" if field.default is True else field.default
    shown = ", ".join(default) if isinstance(default, tuple) else default
    has_default = shown and name != "root"
    return f"{field.description}{' Repeats.' * repeats(name)}{f' Default: {shown}.' if has_default else ''}"


def _parameter(name: str, kind: object, about: object, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, about])


def _in_place_of(name: str, flags: list[inspect.Parameter], command: Command, run: Command) -> Command:
    parameters = [
        new.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for old in inspect.signature(command).parameters.values()
        for new in (flags if old.name == name else [old])
    ]
    functools.update_wrapper(run, command)
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


class CommandWithShortHelp(TyperCommand):
    _is_short = False

    def get_params(self, ctx: Any) -> Any:
        parameters = with_plain_switches(super().get_params(ctx))
        return [_for_short_help(each) for each in parameters] if self._is_short else parameters

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self._is_short = len(self.params) > _MOST_OPTIONS and not ctx.meta.get(_SHOWS_ALL)
        super().format_help(ctx, formatter)


def with_plain_switches(parameters: list[Any]) -> list[Any]:
    """The parameters, with no `<bool>` beside a switch in the help, as though it took a value."""
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    return parameters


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
