"""Finds the root and the base URL, and asks the user for either one if it cannot be worked out."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

from fsmap.commands.terminal import Terminal
from fsmap.errors import UsageError
from fsmap.guess.base_url import checked_base_url
from fsmap.guess.locate import NotFoundError, locate
from fsmap.guess.project import Project
from fsmap.settings import Settings
from fsmap.settings.model import SettingError


def locate_or_ask(project: Project, root: str | None, base_url: str | None, terminal: Terminal) -> Settings:
    """Return settings that have a root and a base URL."""
    check_root = partial(_checked_root, project)
    given: dict[str, object] = {"previous_in_ci": False}  # This keeps init off the network.
    if root is not None:
        given["root"] = check_root(root)
    if base_url is not None:
        given["base_url"] = _checked_base_url(base_url, error_prefix="--base-url: ")
    while True:
        try:
            return locate(Settings(**given))
        except NotFoundError as error:
            if error.field == "root":
                fix = "Build the site first, or name its ROOT: fsmap init public"
                given["root"] = _ask(error.problem, fix, "Which folder does the server serve?", check_root, terminal)
            else:
                fix = "Add --base-url with the site's address, like https://example.com"
                question = "What is the site's address, with https://?"
                given["base_url"] = _ask(error.problem, fix, question, _checked_base_url, terminal)


def _checked_root(project: Project, text: str) -> str:
    """Return the path of the root. The folder may be missing only if a generator builds into it."""
    folder = Path(os.path.expanduser(text))
    is_known_folder = os.path.isdir(folder) or project.generator_of(folder)
    if not text.strip() or not is_known_folder:
        raise UsageError(f"{text!r} is not a folder. Name the one that holds the site's HTML.")
    if not str(folder).isprintable():
        raise UsageError(f"{folder} has a name that is not plain text. Rename it, or link to it by another name.")
    return folder.as_posix()


def _checked_base_url(text: str, error_prefix: str = "") -> str:
    try:
        return checked_base_url(text)
    except SettingError as error:
        raise UsageError(error_prefix + error.problem) from None


def _ask(problem: str, fix: str, question: str, check: Callable[[str], str], terminal: Terminal) -> str:
    """Ask until `check` accepts the answer, and return what `check` returns.

    Without a terminal, or at the end of input, raise a UsageError that states the `problem` and the `fix`.
    """
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        terminal.say(problem)
        while True:
            typer.echo(f"{question} ", nl=False, err=True)
            answer = sys.stdin.buffer.readline()
            if not answer:
                typer.echo(err=True)
                break
            try:
                return check(os.fsdecode(answer).strip())
            except UsageError as error:
                terminal.error(str(error))
    raise UsageError(f"{problem} {fix}")
