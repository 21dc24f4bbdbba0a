"""The text of the fsmap.toml that `init` writes, with the reason for each line."""

from textwrap import fill, indent

import tomli_w

from fsmap.settings import Settings
from fsmap.settings.worked_out import Guess

_OPENING = "# Settings for fsmap. Any flag of `fsmap build --help-all` can be a key here.\n"
_CLOSING = """\
# To tell search engines where the sitemap is, keep a Sitemap: line in robots.txt.
# robots-line = true

# To stop a build that would break a published address, until it is redirected or named in `gone`.
# require-redirects = true
"""


def text_of(guesses: list[Guess], suggestions: list[Guess]) -> str:
    """A suggestion is written as a comment."""
    taken = [_paragraph(guess, f"Why: {guess.reason or 'it was given'}.", "") for guess in guesses]
    suggested = [_paragraph(guess, f"It could be turned on, since {guess.reason}.", "# ") for guess in suggestions]
    return "\n".join([_OPENING, *taken, *suggested, _CLOSING])


def _paragraph(guess: Guess, why: str, start_of_line: str) -> str:
    comments = _comment(_description(guess.field)) + _comment(why) + _comment(guess.conflict)
    return comments + indent(tomli_w.dumps({guess.key: guess.value}), start_of_line)


def _description(field: str) -> str:
    return Settings.model_fields[field].description or ""


def _comment(text: str) -> str:
    """A reason may name a file, whose name must not end the comment."""
    plain = "".join(character if character.isprintable() else "?" for character in text)
    return plain and fill(plain, 100, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False) + "\n"
