"""Formats lists, counts, URLs and file names for use in messages."""

import os
import re
from collections.abc import Sequence

EXAMPLES = 3  # A message shows at most this many examples.

# This writes ' within single quotes, for PowerShell on Windows and for a POSIX shell elsewhere.
QUOTE_IN_QUOTES = "''" if os.name == "nt" else "'\\''"
_NEEDS_NO_QUOTES = re.compile(r"[\w+=:./-]+", re.ASCII)  # The report's page.js has the same pattern.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# This matches the start of a URL, up to the @ that ends its user name and password. In a line of JSON, a match cannot
# run from one string into the next, since `", "` or `": "` lies between them.
_LOGIN = re.compile(
    r"""
    ( \w:// | \bhttps?:[/\\]+ )  # A URL that was mistaken for a path may have one slash, or backslashes.
    # A password may contain / ? # or spaces.
    (?: [^\s/?#:\["]+ : (?!\d+\b|\s) (?:[^"@\n]{0,200}@)? (?:\S{0,2000}@)? (?<=@)
      | [^\s/?#]+ @  # A user name may come without a password.
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def without_logins(text: str) -> str:
    """Replace the user name and password of each URL with `...`. The name is hidden too, since it may be a token."""
    if "@" not in text:
        return text
    return _LOGIN.sub(r"\1...@", text)


def printable(text: str) -> str:
    """Make text safe to print, by hiding logins and escaping control characters and bytes that are not UTF-8."""
    return _UNPRINTABLE.sub(_escape, without_logins(text))


def _escape(match: re.Match[str]) -> str:
    escaped = ascii(match[0])[1:-1]
    # Python decodes a byte that is not UTF-8, such as 0xe9, to the surrogate U+DCE9. Show the byte instead.
    return escaped.replace("udc", "x")


def some(examples: Sequence[str], total: int | None = None) -> str:
    """List the first few examples and count the rest, as in "a, b, c and 4 more"."""
    if total is None:
        total = len(examples)
    shown = examples[:EXAMPLES]
    text = ", ".join(shown)
    if total != len(shown):
        text += f" and {total - len(shown):,} more"
    return text


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in "1 page" or "2,000 pages". Give `plural` if it does not just add an s."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def shell_word(word: str) -> str:
    """Quote a word, if it needs that, as one argument of a command that the user can paste into a shell."""
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    return "'" + word.replace("'", QUOTE_IN_QUOTES) + "'"


def folder_name(folder: os.PathLike[str]) -> str:
    """Return a folder's name for use in a sentence, where `.` or `..` would look like a full stop."""
    name = os.fspath(folder)
    if name == os.curdir:
        return "this folder"
    if name.endswith(os.curdir):
        return name + os.sep
    return name
