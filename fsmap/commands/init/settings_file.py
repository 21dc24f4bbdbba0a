"""Writes fsmap.toml, with a comment that gives the reason for each setting."""

import os
from pathlib import Path
from textwrap import fill, indent

import tomli_w

from fsmap.errors import FsmapError, UsageError, cause
from fsmap.guess.project import Project
from fsmap.settings import Settings
from fsmap.settings.loading import PYPROJECT, SETTINGS_FILE
from fsmap.settings.worked_out import Guess

_COMMENT_WIDTH = 100
_OPENING = "# Settings for fsmap. Any flag of `fsmap build --help-all` can be a key here.\n"
_CLOSING = """\
# To tell search engines where the sitemap is, keep a Sitemap: line in robots.txt.
# robots-line = true

# To stop a build that would break a published address, until it is redirected or named in `gone`.
# require-redirects = true
"""


def check_has_no_settings(project: Project) -> None:
    if os.path.lexists(SETTINGS_FILE):
        raise UsageError(f"{SETTINGS_FILE} exists, and init never overwrites. Edit it, or delete it to start again.")
    pyproject = project.files.table(Path(PYPROJECT))
    if pyproject and pyproject["tool"]["fsmap"].data is not None:
        raise UsageError(
            f"{PYPROJECT} has a [tool.fsmap] table, which a new {SETTINGS_FILE} would hide. "
            "Edit that table, or delete it to start again."
        )


def write_settings_file(guesses: list[Guess], suggestions: list[Guess]) -> None:
    """Create the file in the working folder. The suggestions are commented out."""
    text = _file_text(guesses, suggestions)
    try:
        file = open(SETTINGS_FILE, "xb")  # noqa: SIM115, since only a file that this opened may be deleted
        try:
            with file:
                file.write(text.encode())
        except OSError:
            os.unlink(SETTINGS_FILE)  # Half a file would block the next try.
            raise
    except OSError as error:
        raise FsmapError(f"Cannot write {SETTINGS_FILE} here: {cause(error)}. Fix that, and run again.") from error


def _file_text(guesses: list[Guess], suggestions: list[Guess]) -> str:
    paragraphs = [_OPENING]
    for guess in guesses:
        paragraphs.append(_paragraph(guess, f"Why: {guess.reason or 'it was given'}."))
    for suggestion in suggestions:
        paragraphs.append(_paragraph(suggestion, f"It could be turned on, since {suggestion.reason}.", prefix="# "))
    paragraphs.append(_CLOSING)
    return "\n".join(paragraphs)


def _paragraph(guess: Guess, reason: str, prefix: str = "") -> str:
    description = Settings.model_fields[guess.field].description or ""
    comments = _comment(description) + _comment(reason) + _comment(guess.conflict)
    return comments + indent(tomli_w.dumps({guess.key: guess.value}), prefix)


def _comment(text: str) -> str:
    if not text:
        return ""
    # The text may name a file, and a line break in that name must not end the comment.
    printable = "".join(character if character.isprintable() else "?" for character in text)
    return fill(printable, _COMMENT_WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False) + "\n"
