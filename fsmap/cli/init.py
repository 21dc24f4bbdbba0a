"""`fsmap init`: writes fsmap.toml, with guesses from what is there."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from fsmap.advice import messages
from fsmap.advice.messages import Notice
from fsmap.advice.wording import counted
from fsmap.cli.diff import as_text
from fsmap.cli.options import with_terminal
from fsmap.cli.summary import change_counts
from fsmap.cli.terminal import Terminal
from fsmap.commands.diff import diff
from fsmap.commands.init.base_url import (
    CANONICALS,
    Claim,
    checked_base_url,
    claim_by_remote,
    conflict_with,
    find_claims,
)
from fsmap.commands.init.built_site import BuiltSite
from fsmap.commands.init.next_steps import lines_to_add
from fsmap.commands.init.project import Project, is_same
from fsmap.commands.init.proposal import propose
from fsmap.commands.init.settings_file import Guess, Proposal, text_of
from fsmap.commands.preview import Preview, with_preview
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.settings.loading import file_in_variable, load_settings
from fsmap.settings.model import SettingError

SETTINGS_FILE = Path("fsmap.toml")
_MOST_LINES = 5  # for each kind of change

Root = Annotated[
    str | None, typer.Argument(metavar="ROOT", envvar="FSMAP_ROOT", help="The web root. By default, a guess.")
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url", "-u", metavar="URL", envvar="FSMAP_BASE_URL", help="Where it is served. By default, a guess."
    ),
]


@with_terminal
def command(*, root: Root = None, base_url: BaseUrl = None, terminal: Terminal) -> None:
    """Write a commented fsmap.toml, with guesses from what is here. It never overwrites one."""
    project = Project.read()
    try:
        _check_is_first_run(project)
        root_guess = choose_root(project, root, terminal)
        built = BuiltSite.read(Path(str(root_guess.value)))
        claims = find_claims(project, built)
        url_guess = choose_base_url(claims, project, built, base_url, terminal)
        url_guess = url_guess._replace(conflict=conflict_with(str(url_guess.value), claims, built))
        proposal = propose(project, built, root_guess, url_guess)
        lines = list(lines_to_add(project, built.root))
    finally:
        for warning in project.files.warnings.values():
            terminal.warn(warning)
    _create(text_of(proposal))
    _show(proposal, terminal)
    if (named := file_in_variable()) and not is_same(named, SETTINGS_FILE):
        terminal.hint(messages.INIT_OTHER_CONFIG(named=named))
    if not os.path.isdir(built.root):
        terminal.hint(messages.INIT_NOT_BUILT(root=root_guess.value))

    obeyed = [] if any(guess.key == "obey-canonical" for guess in proposal.guesses) else claims
    elsewhere = next((claim.url for claim in obeyed if claim.source == CANONICALS and claim.url != url_guess.value), "")
    is_ready = os.path.isdir(built.root) and not elsewhere
    if elsewhere:
        terminal.warn(messages.INIT_CANONICALS(url=elsewhere))
    if is_ready:
        _show_first_build(terminal)
    for purpose, line in lines:
        terminal.say(f"{purpose}:")
        terminal.say(f"  {line}")
    if is_ready:
        terminal.say("Next, run: fsmap build")
    elif generator := project.generator_of(built.root):
        terminal.say(f"Next, run: {generator.command} && fsmap build")
    else:
        terminal.say("Next, make the site, then run: fsmap build")


def _check_is_first_run(project: Project) -> None:
    if os.path.lexists(SETTINGS_FILE):
        raise UsageError(f"{SETTINGS_FILE} exists, and init never overwrites. Edit it, or delete it to start again.")
    if (table := project.files.table(Path("pyproject.toml"))) and table["tool"]["fsmap"].data is not None:
        raise UsageError(
            f"pyproject.toml has a [tool.fsmap] table, which a new {SETTINGS_FILE} would hide. "
            "Edit that table, or delete it to start again."
        )


def _create(text: str) -> None:
    try:
        file = SETTINGS_FILE.open("xb")
        try:
            with file:
                file.write(text.encode())
        except OSError:
            SETTINGS_FILE.unlink()  # or half a file would block the next try
            raise
    except OSError as error:
        raise FsmapError(f"Cannot write {SETTINGS_FILE} here: {cause(error)}. Mend that, and run again.") from error


def _show(proposal: Proposal, terminal: Terminal) -> None:
    rows = [(guess.key, guess.value, guess.reason) for guess in proposal.guesses if not guess.is_suggestion]
    rows += [("exclude", each.patterns, each.reason) for each in proposal.exclusions if not each.is_suggestion]
    width = max(len(key) for key, _, _ in rows)
    terminal.say(f"Wrote {SETTINGS_FILE}:")
    for key, value, reason in rows:
        shown = " ".join(value) if isinstance(value, list) else str(value).lower() if isinstance(value, bool) else value
        terminal.say(f"  {key:<{width}}  {shown}{reason and f'  ({reason})'}")
    for conflict in filter(None, (guess.conflict for guess in proposal.guesses)):
        terminal.hint(messages.INIT_CONFLICT(conflict=conflict))
    for reason in (each.reason for each in proposal.exclusions if each.is_suggestion):
        terminal.hint(messages.INIT_OMITTED_PAGES(reason=reason))


def _show_first_build(terminal: Terminal) -> None:
    def look(preview: Preview) -> tuple[str, list[str], list[Notice]]:
        counts: Counter[str] = Counter()
        lines = []
        for each in diff(preview, None):
            counts[each.change.change] += 1
            lines += [as_text(each)] if counts[each.change.change] <= _MOST_LINES else []
        if more := counts.total() - len(lines):
            lines.append(f"and {more:,} more, which `fsmap diff` shows")
        changes = f": {change_counts(counts)}" if counts else ", and change none"
        return f"The first build will list {counted(preview.site.urls, 'URL')}{changes}.", lines, preview.warnings

    try:
        settings = load_settings({"previous_in_ci": False}, SETTINGS_FILE)  # so that init stays off the network
        heading, lines, warnings = with_preview(settings, look, terminal.progress)
    except FsmapError as error:
        terminal.warn(messages.INIT_BUILD_FAILS(error=error))
        return
    terminal.say(heading)
    for line in lines:
        terminal.say(f"  {line}")
    for warning in warnings:
        terminal.warn(warning)


def choose_root(project: Project, given: str | None, terminal: Terminal) -> Guess:
    def checked(text: str) -> str:
        folder = Path(os.path.expanduser(text))
        if not (text.strip() and (os.path.isdir(folder) or project.generator_of(folder))):
            raise UsageError(f"{text!r} is not a folder. Name the one that holds the site's HTML.")
        if not str(folder).isprintable():
            raise UsageError(f"{folder} has a name that is not plain text. Rename it, or link to it by another name.")
        return folder.as_posix()

    if given is not None:
        return Guess("root", checked(given), "")
    if guess := project.guess_root():
        return guess
    problem, fix = "Found no folder of HTML pages here.", "Build the site first, or name its ROOT: fsmap init public"
    return Guess("root", _ask(problem, fix, "Which folder does the server serve?", checked, terminal), "")


def choose_base_url(
    claims: list[Claim], project: Project, built: BuiltSite, given: str | None, terminal: Terminal
) -> Guess:
    def checked(text: str) -> str:
        try:
            return checked_base_url(text)
        except SettingError as error:
            raise UsageError(f"--base-url: {error.problem}" if given else error.problem) from None

    if given is not None:
        return Guess("base-url", checked(given), "")
    if best := next((claim for claim in claims if not claim.is_stand_in), None) or claim_by_remote(project, built):
        return Guess("base-url", best.url, f"from {best.source}")
    problem = "Found nothing that says where the site is served."
    if claims:
        problem = f"{claims[0].url}, from {claims[0].source}, is not a published site's address."
    fix = "Add --base-url with the site's address, like https://example.com"
    return Guess("base-url", _ask(problem, fix, "What is the site's address, with https://?", checked, terminal), "")


def _ask(problem: str, fix: str, question: str, checked: Callable[[str], str], terminal: Terminal) -> str:
    """Asks until the answer will do. With no one to ask, or at the end of input, it fails."""
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        terminal.say(problem)
        while True:
            typer.echo(f"{question} ", nl=False, err=True)
            if not (answer := sys.stdin.buffer.readline()):
                typer.echo(err=True)
                break
            try:
                return checked(os.fsdecode(answer).strip())
            except UsageError as error:
                terminal.error(str(error))
    raise UsageError(f"{problem} {fix}")
