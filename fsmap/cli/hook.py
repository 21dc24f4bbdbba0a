import shlex

import typer

from fsmap.cli.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.cli.summary import print_summary
from fsmap.cli.terminal import Terminal
from fsmap.engine.update import Engine
from fsmap.hook.repository import staging_command
from fsmap.hook.staged import staged_tree
from fsmap.settings import Settings


@with_terminal
@with_settings(*PUBLISHING, lastmod="content")
def command(settings: Settings, terminal: Terminal, as_json: Json = False) -> None:
    """Build from the pages in git's index, and exit 1 if a sitemap file needs staging. Dates default to content."""
    with (
        staged_tree(settings) as tree,
        Engine(settings, upgrades_format=False, tree=tree, on_wait=terminal.say) as engine,
    ):
        summary = engine.update()
    print_summary(summary, settings, terminal, as_json)
    if fix := staging_command(settings, summary):
        terminal.error(f"The staged sitemap is out of date. Run: {shlex.join(fix)}")
    if fix or (settings.strict and summary.warnings):
        raise typer.Exit(1)
