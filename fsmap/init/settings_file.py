"""The text of a new fsmap.toml."""

from textwrap import fill

import tomli_w

from fsmap.init.guess import Guess
from fsmap.settings import Settings

_OPENING = "# Settings for fsmap. Any flag of `fsmap build --help-all` can be a key here.\n"
_CLOSING = """\
# To tell search engines where the sitemap is, keep a Sitemap: line in robots.txt.
# robots-line = true
"""


def text_of(guesses: list[Guess]) -> str:
    return "\n".join([_OPENING, *map(_paragraph, guesses), _CLOSING])


def _paragraph(guess: Guess) -> str:
    description = Settings.model_fields[guess.key.replace("-", "_")].description or ""
    why = f"Why: {guess.reason}." if guess.reason else ""
    return _comment(description) + _comment(why) + tomli_w.dumps({guess.key: guess.value})


def _comment(text: str) -> str:
    """A reason may name a file, whose name must not end the comment."""
    plain = "".join(character if character.isprintable() else "?" for character in text)
    return plain and fill(plain, 100, initial_indent="# ", subsequent_indent="# ") + "\n"
