import shlex
from typing import Annotated

import typer

from fsmap.commands.command_lines import command_line
from fsmap.commands.hook.staged import Unstaged, files_put_aside, is_under_framework, staged_tree
from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.summary import print_summary
from fsmap.commands.terminal import Terminal
from fsmap.errors import UsageError
from fsmap.guess.locate import SettingsSource
from fsmap.history.committed import heads_being_merged
from fsmap.history.state import HookMark
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS
from fsmap.update.engine import Engine, Mode, Observer
from fsmap.update.summary import Summary
from fsmap.wording import some

_LONGEST_RUN_SECONDS = 60
_RESTORING_SECONDS = 2  # in which the framework puts unstaged edits back

Stage = Annotated[
    bool,
    typer.Option("--stage", help="Stage the sitemap's files, so that the commit passes.", rich_help_panel=ESSENTIALS),
]
Check = Annotated[
    bool,
    typer.Option(
        "--check", help="Write nothing, and exit 1 if the sitemap is out of date.", rich_help_panel=ESSENTIALS
    ),
]
AskServer = Annotated[bool | None, typer.Option("--ask-server/--no-ask-server", hidden=True)]
News = Annotated[str | None, typer.Option("--news", hidden=True)]


@with_terminal
@with_settings(
    *PUBLISHING,
    without=("ask_server", "news"),
    described={"lastmod": "Where dates come from, in order: content (the default), meta; or none."},
    lastmod="content",
)
def command(
    source: SettingsSource,
    terminal: Terminal,
    stage: Stage = False,
    check: Check = False,
    as_json: Json = False,
    ask_server: AskServer = None,
    news: News = None,
) -> None:
    """Build from the pages in git's index, and exit 1 if a sitemap file needs staging."""
    settings = source.load(terminal.say)
    if stage and check:
        raise UsageError("--check writes nothing, so there would be nothing to --stage. Give one of them.")
    if ask_server:
        raise UsageError(
            "The hook cannot use --ask-server: it must give one answer on every machine, and the pages that it sees "
            "are not deployed yet. Use the flag with `fsmap build`, after a deploy."
        )
    if news is not None:
        raise UsageError(
            "The hook cannot use --news: it must give one answer on every day, and the news part changes with the "
            "clock. Use the flag with `fsmap build` after each deploy, or with `fsmap watch`."
        )
    # A settings file may have them for other commands.
    settings = settings.model_copy(update={"ask_server": False, "news": None, "previous_in_ci": False})
    put_aside = files_put_aside(settings) if stage else []
    is_dry = check or bool(put_aside)
    summary = _update(settings, terminal, is_dry, source)
    if put_aside and summary.changed:
        fix = shlex.join(["git", "add", "--", *map(str, put_aside)])
        terminal.error(
            "The sitemap has unstaged changes, which pre-commit could not put back over a new one. "
            f"Run this, and commit again: {fix}"
        )
        raise typer.Exit(1)
    print_summary(summary, settings, terminal, as_json, is_dry)
    passes = not (is_dry and summary.changed) and _settle(Unstaged.after(summary, settings), stage, terminal)
    if not passes or (settings.strict and summary.warnings):
        raise typer.Exit(1)


def _update(settings: Settings, terminal: Terminal, is_dry: bool, source: SettingsSource) -> Summary:
    mark = None if is_dry else HookMark(settings)
    observer = Observer(
        on_wait=terminal.say,
        shows_hints=not terminal.quiet,
        shows_every_place=terminal.verbose,
        command_line=lambda name: command_line(name, source, settings),
    )
    with staged_tree(settings) as tree, Engine(settings, Mode.CHECK if is_dry else Mode.HOOK, observer, tree) as engine:
        try:
            if mark:
                mark.set(_LONGEST_RUN_SECONDS)
            return engine.update()
        finally:
            if mark:
                mark.set(_RESTORING_SECONDS if is_under_framework() else 0)


def _settle(unstaged: Unstaged, may_stage: bool, terminal: Terminal) -> bool:
    """Stage the files, or else say what to run. Returns whether the commit can go on."""
    names = [str(path) for path in unstaged.paths]
    if not names:
        return True
    if not may_stage:
        terminal.error(f"The staged sitemap is out of date. Run: {shlex.join(unstaged.command)}")
        if unstaged.is_commit_of_named_files:
            terminal.error(f"A commit of named files takes no others. Name these in it too: {shlex.join(names)}")
        return False
    unstaged.stage()
    terminal.say(f"Staged {some(names)}.")
    if heads_being_merged():  # git has settled what the merge holds before it runs the hook
        terminal.error("The merge needs the new sitemap, which is now staged. Run: git commit --no-edit")
        return False
    return True
