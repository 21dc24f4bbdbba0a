import shlex
from typing import Annotated

import typer

from fsmap.cli.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.cli.summary import print_summary
from fsmap.cli.terminal import Terminal
from fsmap.engine.update import Engine
from fsmap.errors import UsageError
from fsmap.hook.repository import staging_command
from fsmap.hook.staged import staged_tree
from fsmap.settings import Settings

AskServer = Annotated[bool | None, typer.Option("--ask-server/--no-ask-server", hidden=True)]
News = Annotated[str | None, typer.Option("--news", hidden=True)]


@with_terminal
@with_settings(*PUBLISHING, without=("ask_server", "news"), lastmod="content")
def command(
    settings: Settings, terminal: Terminal, as_json: Json = False, ask_server: AskServer = None, news: News = None
) -> None:
    """Build from the pages in git's index, and exit 1 if a sitemap file needs staging. Dates default to content."""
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
    settings = settings.model_copy(update={"ask_server": False, "news": None})
    with (
        staged_tree(settings) as tree,
        Engine(
            settings, upgrades_format=False, gives_hints=not terminal.quiet, tree=tree, on_wait=terminal.say
        ) as engine,
    ):
        summary = engine.update()
    print_summary(summary, settings, terminal, as_json)
    if fix := staging_command(settings, summary):
        terminal.error(f"The staged sitemap is out of date. Run: {shlex.join(fix)}")
    if fix or (settings.strict and summary.warnings):
        raise typer.Exit(1)
