"""`fsmap hook` updates the sitemap, and decides whether the commit may go on."""

import shlex
from typing import Annotated

import typer

from fsmap.commands.command_lines import command_line
from fsmap.commands.hook.framework import is_under_framework, stashed_sitemap_files
from fsmap.commands.hook.sitemap_files import UnstagedFiles
from fsmap.commands.hook.staged import staged_tree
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

# A watch of the same site does not write while the hook runs, or while the framework restores unstaged edits.
_LONGEST_RUN_SECONDS = 60
_RESTORING_SECONDS = 2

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
# The hook accepts these two flags only to explain why it cannot use them.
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
    """Update the sitemap from the pages staged in git. Exit 1 if a sitemap file needs staging."""
    settings = source.load(terminal.say)
    _check_flags(stage, check, ask_server, news)
    # A settings file may turn these on for other commands.
    settings = settings.model_copy(update={"ask_server": False, "news": None, "previous_in_ci": False})
    stashed_files = stashed_sitemap_files(settings) if stage else []
    is_dry_run = check or bool(stashed_files)
    summary = _update(settings, terminal, is_dry_run, source)
    if stashed_files and summary.changed:
        fix = shlex.join(["git", "add", "--", *map(str, stashed_files)])
        terminal.error(
            "The sitemap has unstaged changes, and pre-commit could not restore them if the hook staged a new one. "
            f"Run this, and commit again: {fix}"
        )
        raise typer.Exit(1)
    print_summary(summary, settings, terminal, as_json, is_dry_run)
    if is_dry_run and summary.changed:
        raise typer.Exit(1)
    may_commit = _stage_or_ask_user(UnstagedFiles.after(summary, settings), stage, terminal)
    if not may_commit or (settings.strict and summary.warnings):
        raise typer.Exit(1)


def _check_flags(stage: bool, check: bool, ask_server: bool | None, news: str | None) -> None:
    if stage and check:
        raise UsageError("--check writes nothing, so there would be nothing to --stage. Use only one of them.")
    if ask_server:
        raise UsageError(
            "The hook cannot use --ask-server: it must write the same sitemap on every machine, and the staged pages "
            "are not deployed yet. Use the flag with `fsmap build`, after a deploy."
        )
    if news is not None:
        raise UsageError(
            "The hook cannot use --news: a news sitemap changes as articles get older, so the committed one would "
            "soon be out of date. Use the flag with `fsmap build` after each deploy, or with `fsmap watch`."
        )


def _update(settings: Settings, terminal: Terminal, is_dry_run: bool, source: SettingsSource) -> Summary:
    """Update the sitemap from the staged files, and stop any `fsmap watch` of the site from writing meanwhile."""
    observer = Observer(
        on_wait=terminal.say,
        shows_hints=not terminal.quiet,
        shows_every_place=terminal.verbose,
        command_line=lambda name: command_line(name, source, settings),
    )
    mode = Mode.CHECK if is_dry_run else Mode.HOOK
    with staged_tree(settings) as tree, Engine(settings, mode, observer, tree) as engine:
        if is_dry_run:
            return engine.update()
        mark = HookMark(settings)
        try:
            mark.set(_LONGEST_RUN_SECONDS)
            return engine.update()
        finally:
            mark.set(_RESTORING_SECONDS if is_under_framework() else 0)


def _stage_or_ask_user(unstaged: UnstagedFiles, may_stage: bool, terminal: Terminal) -> bool:
    """Stage the files if that is allowed, or else print what to run. Return whether the commit can go on."""
    names = [str(path) for path in unstaged.paths]
    if not names:
        return True
    if not may_stage:
        terminal.error(f"The staged sitemap is out of date. Run: {shlex.join(unstaged.add_command)}")
        if unstaged.is_commit_of_named_files:
            terminal.error(
                f"`git commit FILE` commits only the files that you name. Name these too: {shlex.join(names)}"
            )
        return False
    unstaged.stage()
    terminal.say(f"Staged {some(names)}.")
    if heads_being_merged():  # git decides what a merge commit holds before it runs the hook
        terminal.error("The merge needs the new sitemap, which is now staged. Run: git commit --no-edit")
        return False
    return True
