"""Puts lists, counts and users' text into the words of a message."""

import os
import re
from collections.abc import Sequence

EXAMPLES = 3  # in a message

# How to write ' within single quotes: for PowerShell on Windows, and for a POSIX shell elsewhere.
QUOTE_IN_QUOTES = "''" if os.name == "nt" else "'\\''"
_NEEDS_NO_QUOTES = re.compile(r"[\w+=:./-]+", re.ASCII)  # the report's page.js has the same
_NOT_TEXT = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# No match runs from one string into the next in a line of JSON, since `", "` or `": "` lies between them.
_LOGIN = re.compile(
    r"""
    ( \w:// | \bhttps?:[/\\]+ )  # the last for a URL that was taken for a path
    (?: [^\s/?#:\["]+ : (?!\d+\b|\s) (?:[^"@\n]{0,200}@)? (?:\S{0,2000}@)? (?<=@)  # a password may hold / ? # or spaces
      | [^\s/?#]+ @
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def without_logins(text: str) -> str:
    """With `...` for the user name and password of each URL in it. The name goes too, since it may be a token."""
    return _LOGIN.sub(r"\1...@", text) if "@" in text else text


def printable(text: str) -> str:
    """Without logins, and with control characters, and bytes that are not UTF-8, as escapes."""
    return _NOT_TEXT.sub(lambda found: ascii(found[0])[1:-1].replace("udc", "x"), without_logins(text))


def some(examples: Sequence[str], total: int | None = None) -> str:
    """Like `a, b, c and 4 more`."""
    shown = examples[:EXAMPLES]
    more = (len(examples) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def shell_word(word: str) -> str:
    """As one argument of a command that the user can paste."""
    return word if _NEEDS_NO_QUOTES.fullmatch(word) else "'" + word.replace("'", QUOTE_IN_QUOTES) + "'"


def folder_name(folder: os.PathLike[str]) -> str:
    """For a sentence, in which a lone dot would look like its end."""
    name = os.fspath(folder)
    return "this folder" if name == os.curdir else f"{name}{os.sep}" if name.endswith(os.curdir) else name
