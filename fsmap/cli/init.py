"""`fsmap init`: writes fsmap.toml, with guesses from what is there."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from fsmap.cli.options import with_terminal
from fsmap.cli.terminal import Terminal
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.init.base_url import CANONICALS, Claim, checked_base_url, find_claims, github_pages_claim
from fsmap.init.canonicals import base_of_canonicals
from fsmap.init.conventions import guess_conventions
from fsmap.init.guess import Guess
from fsmap.init.project import Project
from fsmap.init.settings_file import text_of
from fsmap.settings import SettingError

SETTINGS_FILE = Path("fsmap.toml")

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
        root_guess = _choose_root(project, root, terminal)
        folder = Path(str(root_guess.value))
        claims = find_claims(project, folder, base_of_canonicals(folder))
        url_guess = _choose_base_url(claims, folder, base_url, terminal)
        guesses = [root_guess, url_guess, *guess_conventions(project, folder)]
    finally:
        for warning in project.files.warnings.values():
            terminal.warn(warning)
    _create(text_of(guesses))

    terminal.say(f"Wrote {SETTINGS_FILE}:")
    width = max(len(guess.key) for guess in guesses)
    for key, value, reason in guesses:
        shown = " ".join(value) if isinstance(value, list) else "true" if value is True else value
        terminal.say(f"  {key:<{width}}  {shown}{reason and f'  ({reason})'}")
    _say_what_is_next(project, folder, [claim for claim in claims if claim.url != url_guess.value], terminal)


def _check_is_first_run(project: Project) -> None:
    if os.path.lexists(SETTINGS_FILE):
        raise UsageError(f"{SETTINGS_FILE} exists, and init never overwrites. Edit it, or delete it to start again.")
    if (table := project.files.table(Path("pyproject.toml"))) and table["tool"]["fsmap"].data is not None:
        raise UsageError(
            f"pyproject.toml has a [tool.fsmap] table, which a new {SETTINGS_FILE} would hide. "
            "Edit that table, or delete it to start again."
        )


def _choose_root(project: Project, given: str | None, terminal: Terminal) -> Guess:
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


def _choose_base_url(claims: list[Claim], root: Path, given: str | None, terminal: Terminal) -> Guess:
    def checked(text: str) -> str:
        try:
            return checked_base_url(text)
        except SettingError as error:
            raise UsageError(f"--base-url: {error.problem}" if given else error.problem) from None

    if given is not None:
        return Guess("base-url", checked(given), "")
    if best := next((claim for claim in claims if not claim.is_stand_in), None) or github_pages_claim(root):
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


def _say_what_is_next(project: Project, root: Path, disagreeing: list[Claim], terminal: Terminal) -> None:
    generator = project.generator_of(root)
    must_rebuild = not os.path.isdir(root)
    for claim in disagreeing:
        if claim.source == CANONICALS:
            must_rebuild = True
            terminal.warn(
                f"The pages' canonical links name {claim.url}, so a build would leave those pages out. "
                f"Make them name the base URL, or add obey-canonical = false to {SETTINGS_FILE}."
            )
        else:
            terminal.hint(f"The base URL differs from {claim.source}, which gives {claim.url}. Check which is right.")
    if not must_rebuild:
        terminal.say("Next, run: fsmap build")
    elif generator:
        terminal.say(f"Next, run: {generator.command} && fsmap build")
    else:
        terminal.say("Next, make the site, then run: fsmap build")
