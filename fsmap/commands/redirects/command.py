import json
from pathlib import Path
from typing import Annotated

import typer

from fsmap import messages
from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.redirects.addresses import hint_at_broken_earlier, opened, outcomes
from fsmap.commands.terminal import Terminal
from fsmap.errors import UsageError
from fsmap.hosts.host import Host
from fsmap.redirects.check import Check
from fsmap.redirects.lists import as_json as fields_of
from fsmap.redirects.mending import Redirect, host_for_rules, redirects_for, rules_for, write_stubs
from fsmap.redirects.verdicts import VERDICTS, Outcome
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS
from fsmap.site.site import Site
from fsmap.wording import counted, folder_name, some

Against = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|DIR|URL",
        help="Judge the addresses in this sitemap or list of URLs, such as an export of 404s.",
        rich_help_panel=ESSENTIALS,
    ),
]
Suggest = Annotated[
    bool,
    typer.Option(
        "--suggest", help="Print only the rules that would mend them, for the host.", rich_help_panel=ESSENTIALS
    ),
]
Stubs = Annotated[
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
    against: Against = None,
    suggest: Suggest = False,
    stubs: Stubs = None,
    as_json: Json = False,
) -> None:
    """Say what each address that leaves the sitemap would answer, and where it should lead. Exit 1 if one is broken."""
    if suggest and (stubs or as_json):
        raise UsageError(f"--suggest prints only rules, so it cannot go with {'--stubs' if stubs else '--json'}.")
    print_new_lines = terminal.resumable_data()

    def run(preview: Preview) -> bool:
        site = preview.site
        host = host_for_rules(site) if suggest else None
        check = Check(site, settings.ask_server)
        show = (lambda outcome: json.dumps(fields_of(outcome))) if as_json else _as_text
        print_new_lines(show(outcome) for outcome in outcomes(preview, source, check) if not suggest)
        for warning in preview.warnings:
            terminal.warn(warning)
        terminal.say(_counts(check))
        redirects = redirects_for(check.broken.values(), site.addresses.origin)
        if host:
            _print_rules(redirects, host, site, terminal)
        elif stubs:
            _write_stubs(redirects, stubs, site, terminal)
        elif redirects:
            terminal.say("Add --suggest for the rules that would mend them, or --stubs DIR for redirect pages.")
        if unmended := [url for url, outcome in check.broken.items() if not outcome.successor]:
            terminal.say(f"Found no page for {some(unmended)}. Redirect each yourself, or name it in --gone.")
        for hint in [*check.hints, *([] if against else hint_at_broken_earlier(site, check, settings.ask_server))]:
            terminal.hint(hint)
        if not (against or preview.is_published):
            terminal.hint(messages.NOTHING_PUBLISHED())
        return bool(check.broken or (settings.strict and preview.warnings))

    # The server is asked only about the addresses to judge, since it does not have the new pages yet.
    without_server = settings.model_copy(update={"ask_server": False})
    with opened(against, settings) as source:
        if with_preview(without_server, run, terminal.progress, source.sitemap):
            raise typer.Exit(1)


def _as_text(outcome: Outcome) -> str:
    successor = f"; now at {outcome.successor.url} ({outcome.successor.evidence})" if outcome.successor else ""
    return f"{outcome.verdict:<10}  {outcome.url}  {outcome.why}{successor}"


def _counts(check: Check) -> str:
    counts = ", ".join(f"{check.counts[verdict]:,} {verdict}" for verdict in VERDICTS if check.counts[verdict])
    broken = len(check.broken)
    opening = (
        f"{counted(broken, 'address', 'addresses')} {'is' if broken == 1 else 'are'}" if broken else "No address is"
    )
    return f"{opening} broken{f' ({counts})' if counts else ''}."


def _print_rules(redirects: list[Redirect], host: Host, site: Site, terminal: Terminal) -> None:
    rules = rules_for(redirects, host, site)
    terminal.data(*rules.lines)
    if rules.lines:
        terminal.say(f"Add {'this' if len(redirects) == 1 else 'these'} to {rules.where}.")
    if blocked := [f"{each.old} ({each.blocked_by})" for each in redirects if each.blocked_by]:
        terminal.hint(messages.RULE_IN_THE_WAY(blocked))
    if rules.unwritable:
        terminal.hint(messages.RULE_UNWRITABLE(rules.unwritable, host=host.title))
    if rules.limit:
        terminal.warn(messages.OVER_HOST_LIMIT(host=host.title, limit=rules.limit))


def _write_stubs(redirects: list[Redirect], folder: Path, site: Site, terminal: Terminal) -> None:
    results = list(write_stubs(redirects, folder, site))
    terminal.say(
        f"Wrote {counted(sum(is_written for _, is_written in results), 'redirect page')} in {folder_name(folder)}."
    )
    if in_the_way := [each.old for each, is_written in results if not is_written]:
        terminal.hint(messages.STUB_NOT_WRITTEN(in_the_way))
