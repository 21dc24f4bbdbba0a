"""Makes the commands' flags from the fields of `Settings`, so that each is declared once."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from fsmap.commands.short_help import HELP_ALL
from fsmap.commands.terminal import Terminal
from fsmap.guess.locate import SettingsSource
from fsmap.settings import Settings
from fsmap.settings.loading import is_list_setting
from fsmap.settings.model import ADDRESSES, ANNOUNCING, DATES, ESSENTIALS, OUTPUT, PAGES, RUNNING, key_of

Command = Callable[..., None]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.", rich_help_panel=RUNNING)]

# These are the groups of settings for a command that only reads the site, and for one that writes a sitemap.
LOOKING = (ESSENTIALS, PAGES, DATES, OUTPUT, ADDRESSES, RUNNING)
PUBLISHING = (*LOOKING, ANNOUNCING)

_SHORT_FLAGS = {"base_url": ["-u"]}


def with_terminal(command: Command) -> Command:
    """Give a command the flags `--quiet`, `--verbose` and `--help-all` in place of its parameter `terminal`."""

    def run(quiet: bool, verbose: bool, help_all: bool, **others: object) -> None:
        command(terminal=Terminal(quiet, verbose), **others)

    quiet = typer.Option("--quiet", "-q", help="Print only warnings and errors.", rich_help_panel=RUNNING)
    verbose = typer.Option(
        "--verbose", "-v", help="Print more detail, such as why each setting was chosen.", rich_help_panel=RUNNING
    )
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
    """Return a decorator that replaces a command's `settings` parameter with a flag for each offered setting.

    Each of `offered` names a setting, or a group of settings. `described` maps a setting to the help text to use in
    this command. A command with a parameter `source` gets a `SettingsSource` instead of settings, so that it can load
    them again when their file changes.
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
    """Yield a parameter for each setting that a command offers."""
    for name, field in Settings.model_fields.items():
        extra = cast(dict[str, str], field.json_schema_extra or {})
        if name not in offered and extra.get("group") not in offered:
            continue
        flag = f"--{key_of(name)}"
        help_text = described.get(name) or _help(name)
        in_help: dict[str, Any] = {"help": help_text, "rich_help_panel": extra["group"], "show_default": False}
        if name == "root" and not root_flag:
            yield _parameter(name, str | None, typer.Argument(metavar="ROOT", help=help_text, show_default=False))
        elif field.annotation is bool:
            yield _parameter(name, bool | None, typer.Option(f"{flag}/--no-{key_of(name)}", **in_help))
        else:
            option = typer.Option(flag, *_SHORT_FLAGS.get(name, ()), metavar=extra["metavar"], **in_help)
            value_type = list[str] if is_list_setting(name) else str
            yield _parameter(name, value_type | None, option)


def _help(name: str) -> str:
    """Return the help for a setting's flag: its description, whether it can be repeated, and its default."""
    field = Settings.model_fields[name]
    default = field.default
    if default is True:
        default = "on"
    elif isinstance(default, tuple):
        default = ", ".join(default)

    sentences = [field.description or ""]
    if is_list_setting(name):
        sentences.append("Can be repeated.")
    if default and name != "root":
        sentences.append(f"Default: {default}.")
    return " ".join(sentences)


def _parameter(name: str, value_type: object, option: object, default: object = None) -> inspect.Parameter:
    annotation = Annotated[value_type, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _in_place_of(name: str, flags: list[inspect.Parameter], command: Command, run: Command) -> Command:
    """Give `run` the signature of `command`, with `flags` in place of the parameter `name`. Typer reads that."""
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        if parameter.name == name:
            parameters += flags
        else:
            parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    functools.update_wrapper(run, command)
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
