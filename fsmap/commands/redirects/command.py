"""Defines `fsmap redirects`, with its flags and its output."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fsmap import messages
from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.redirects import addresses, fixing
from fsmap.commands.terminal import Terminal
from fsmap.errors import UsageError
from fsmap.redirects.check import AddressCheck
from fsmap.redirects.fixes import fixes_for
from fsmap.redirects.verdicts import VERDICTS, Outcome
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS
from fsmap.wording import some

_Against = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|DIR|URL",
        help="Judge the addresses in this sitemap or list of URLs, such as an export of 404s.",
        rich_help_panel=ESSENTIALS,
    ),
]
_Fix = Annotated[
    bool,
    typer.Option(
        "--fix", help="Fix them, with rules or redirect pages among your sources.", rich_help_panel=ESSENTIALS
    ),
]
_Suggest = Annotated[
    bool,
    typer.Option(
        "--suggest", help="Print only the rules that would fix them, for the host.", rich_help_panel=ESSENTIALS
    ),
]
_Stubs = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Write redirect pages into this folder instead.", rich_help_panel=ESSENTIALS),
]


@with_terminal
@with_settings(
    *PUBLISHING,
    described={"ask_server": "Ask the live site what each address answers, in place of the rules."},
)
def command(
    settings: Settings,
    terminal: Terminal,
    against: _Against = None,
    fix: _Fix = False,
    suggest: _Suggest = False,
    stubs: _Stubs = None,
    as_json: Json = False,
) -> None:
    """Say what each address that leaves the sitemap would answer, and where it should lead. Exit 1 if one is broken."""
    if suggest and (stubs or as_json):
        other_flag = "--stubs" if stubs else "--json"
        raise UsageError(f"--suggest prints only rules, so it cannot go with {other_flag}.")
    if fix and (suggest or stubs):
        raise UsageError("--fix chooses between rules and redirect pages, so it cannot go with --suggest or --stubs.")
    print_new_lines = terminal.resumable_data()

    def run(source: addresses.Against, preview: Preview) -> bool:
        """Check the addresses, make any fixes, and return whether the command should fail."""
        site = preview.site
        host = fixing.host_to_suggest_for(site) if suggest else None
        check = AddressCheck(site, settings.ask_server)
        as_line = _as_json_line if as_json else _as_text
        # The check runs as its outcomes are read, so they are read even under `--suggest`, which prints none.
        print_new_lines(as_line(outcome) for outcome in addresses.outcomes(preview, source, check) if not suggest)
        for warning in preview.warnings:
            terminal.warn(warning)
        terminal.say(_summary(check))

        fixes, refused = fixes_for(check.broken.values(), site.addresses.origin)
        still_broken = set(check.broken)
        if host:
            fixing.print_rules(fixes, host, site, terminal)
        elif stubs:
            fixing.write_stubs(fixes, [stubs], site, terminal)
        elif fix and fixes:
            for made in fixing.write_fixes(fixes, site, terminal):
                still_broken.difference_update(made.urls)
        elif fixes:
            terminal.say("To fix them, run `fsmap redirects --fix` with the same arguments.")
        fixing.report_refused(refused, terminal)

        without_successor = [url for url, outcome in check.broken.items() if not outcome.successor]
        if without_successor:
            terminal.say(
                f"Found no page for {some(without_successor)}. Add a redirect, or use --gone if it is meant to be gone."
            )
        for hint in check.hints:
            terminal.hint(hint)
        if not (against or preview.is_published):
            terminal.hint(messages.NOTHING_PUBLISHED())
        return bool(still_broken or (settings.strict and preview.warnings))

    # The server is asked only about the addresses to judge, since it does not have the new pages yet.
    without_server = settings.model_copy(update={"ask_server": False})
    with addresses.opened(against, settings) as source:
        has_failed = with_preview(without_server, partial(run, source), terminal.progress, source.sitemap)
    if has_failed:
        raise typer.Exit(1)


def _as_json_line(outcome: Outcome) -> str:
    suggestion = outcome.successor.url if outcome.successor else None
    fields = {"url": outcome.url, "verdict": outcome.verdict, "target": outcome.target, "suggestion": suggestion}
    return json.dumps(fields)


def _as_text(outcome: Outcome) -> str:
    line = f"{outcome.verdict:<10}  {outcome.url}  {outcome.why}"
    if outcome.successor:
        line += f"; probably moved to {outcome.successor.url} ({outcome.successor.evidence})"
    return line


def _summary(check: AddressCheck) -> str:
    """Return a line like `2 addresses are broken (1 redirected, 2 missing).`"""
    if not check.broken:
        summary = "No address is broken"
    elif len(check.broken) == 1:
        summary = "1 address is broken"
    else:
        summary = f"{len(check.broken):,} addresses are broken"
    counts = [f"{check.counts[verdict]:,} {verdict}" for verdict in VERDICTS if check.counts[verdict]]
    if counts:
        summary += f" ({', '.join(counts)})"
    return f"{summary}."
