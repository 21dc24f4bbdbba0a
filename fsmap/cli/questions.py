"""The two settings that `fsmap init` cannot do without: given, guessed, or else asked for."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from fsmap.cli.terminal import Terminal
from fsmap.errors import UsageError
from fsmap.init.base_url import Claim, checked_base_url, github_pages_claim
from fsmap.init.guess import Guess
from fsmap.init.project import Project
from fsmap.settings import SettingError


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


def choose_base_url(claims: list[Claim], root: Path, given: str | None, terminal: Terminal) -> Guess:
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
