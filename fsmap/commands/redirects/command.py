import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fsmap import messages
from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.redirects import addresses, mending
from fsmap.commands.terminal import Terminal
from fsmap.errors import UsageError
from fsmap.redirects.check import AddressCheck
from fsmap.redirects.lists import as_json as fields_of
from fsmap.redirects.mends import mends_for
from fsmap.redirects.verdicts import VERDICTS, Outcome
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS
from fsmap.wording import counted, some

Against = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|DIR|URL",
        help="Judge the addresses in this sitemap or list of URLs, such as an export of 404s.",
        rich_help_panel=ESSENTIALS,
    ),
]
Fix = Annotated[
    bool,
    typer.Option(
        "--fix", help="Fix them, with rules or redirect pages among your sources.", rich_help_panel=ESSENTIALS
    ),
]
Suggest = Annotated[
    bool,
    typer.Option(
        "--suggest", help="Print only the rules that would fix them, for the host.", rich_help_panel=ESSENTIALS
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
    fix: Fix = False,
    suggest: Suggest = False,
    stubs: Stubs = None,
    as_json: Json = False,
) -> None:
    """Say what each address that leaves the sitemap would answer, and where it should lead. Exit 1 if one is broken."""
    if suggest and (stubs or as_json):
        raise UsageError(f"--suggest prints only rules, so it cannot go with {'--stubs' if stubs else '--json'}.")
    if fix and (suggest or stubs):
        raise UsageError("--fix chooses between rules and redirect pages, so it cannot go with --suggest or --stubs.")
    print_new_lines = terminal.resumable_data()

    def run(source: addresses.Against, preview: Preview) -> bool:
        site = preview.site
        host = mending.host_to_suggest_for(site) if suggest else None
        check = AddressCheck(site, settings.ask_server)
        show = (lambda outcome: json.dumps(fields_of(outcome))) if as_json else _as_text
        print_new_lines(show(outcome) for outcome in addresses.outcomes(preview, source, check) if not suggest)
        for warning in preview.warnings:
            terminal.warn(warning)
        terminal.say(_counts(check))
        mends, refused = mends_for(check.broken.values(), site.addresses.origin)
        still_broken = set(check.broken)
        if host:
            mending.print_rules(mends, host, site, terminal)
        elif stubs:
            mending.write_stubs(mends, [stubs], site, terminal)
        elif fix and mends:
            still_broken -= {url for mend in mending.fix(mends, site, terminal) for url in mend.urls}
        elif mends:
            terminal.say("To fix them, run `fsmap redirects --fix`.")
        mending.tell_of_refused(refused, terminal)
        if unmended := [url for url, outcome in check.broken.items() if not outcome.successor]:
            terminal.say(f"Found no page for {some(unmended)}. Redirect each yourself, or name it in --gone.")
        for hint in check.hints:
            terminal.hint(hint)
        if not (against or preview.is_published):
            terminal.hint(messages.NOTHING_PUBLISHED())
        return bool(still_broken or (settings.strict and preview.warnings))

    # The server is asked only about the addresses to judge, since it does not have the new pages yet.
    without_server = settings.model_copy(update={"ask_server": False})
    with addresses.opened(against, settings) as source:
        if with_preview(without_server, partial(run, source), terminal.progress, source.sitemap):
            raise typer.Exit(1)


def _as_text(outcome: Outcome) -> str:
    successor = f"; now at {outcome.successor.url} ({outcome.successor.evidence})" if outcome.successor else ""
    return f"{outcome.verdict:<10}  {outcome.url}  {outcome.why}{successor}"


def _counts(check: AddressCheck) -> str:
    counts = ", ".join(f"{check.counts[verdict]:,} {verdict}" for verdict in VERDICTS if check.counts[verdict])
    broken = len(check.broken)
    opening = (
        f"{counted(broken, 'address', 'addresses')} {'is' if broken == 1 else 'are'}" if broken else "No address is"
    )
    return f"{opening} broken{f' ({counts})' if counts else ''}."
