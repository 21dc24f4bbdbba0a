"""Runs the regular expressions of PCRE and JavaScript in linear time, so that none can hang a build.

Python's `re` backtracks. Rust's engine does not, and pydantic-core, which is loaded anyway, carries it to every system.
It has no look-around and no back-references, so a pattern with those never surely matches.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from math import prod

from pydantic_core import SchemaError, SchemaValidator, core_schema

Search = Callable[[str], bool]

_PIECE = re.compile(
    r"\\.|\[(?P<start>\^?+\]?+)(?P<members>(?:\[:\^?\w+:\]|\\.|[^\]\\])*+)(?P<end>\]?)"
    r"|(?:\{\d+(?:,\d*)?\}|[*+?])\+?|[{}]",
    re.DOTALL,
)
_MEMBER = re.compile(r"\[:\^?\w+:\]|\\.|[\[&~]|(?<=-)-", re.DOTALL)
_COUNT = re.compile(r"(\)?)\{(?:\d+,)?(\d+),?\}")
# Rust reads these by Unicode, or as something else.
_ESCAPES = {
    r"\d": "[0-9]",
    r"\w": "[[:word:]]",
    r"\s": "[[:space:]]",
    r"\b": r"(?-u:\b)",
    r"\Z": r"\z",
    r"\<": "<",
    r"\D": "[^0-9]",
    r"\W": "[[:^word:]]",
    r"\S": "[[:^space:]]",
    r"\B": r"(?-u:\B)",
    r"\>": ">",
}
_PLAINLY_VALID = re.compile(r"(?:\(\?si?\))?\^?(?:(?:[\w/%~.-]++|\\[./-]|\[\^/\]|\(\.[*+]\))[*+?]?)*+\$?", re.ASCII)
_LOOK_AROUND = re.compile(r"\\.|(\(\?<?[!=])")
_NEVER_SETTLED = "(?!)"
_MAX_STEPS = 50_000  # for one character, once every `{n}` is written out
_FAULTS = re.compile(r"error: (unclosed group|unopened group|unclosed character class|repetition operator missing.*)")


def is_plainly_valid(regex: str) -> bool:
    """A cheap test that most patterns pass, which spares compiling those that no page ever meets."""
    return len(regex) <= _MAX_STEPS and bool(_PLAINLY_VALID.fullmatch(regex))


@lru_cache(maxsize=1024)
def in_rust_syntax(regex: str) -> str:
    if is_plainly_valid(regex):
        return regex
    counts = [(bool(of_group), int(count[:9]) or 1) for of_group, count in _COUNT.findall(regex)]
    widest = max((count for of_group, count in counts if not of_group), default=1)
    if len(regex) * widest * prod([count for of_group, count in counts if of_group][:20]) > _MAX_STEPS:
        return _NEVER_SETTLED
    return _PIECE.sub(_translated, regex)


@lru_cache(maxsize=1024)
def loosened(regex: str) -> str:
    """Without its look-around, a regex matches all that it did, and more. What it still fails on, it surely does."""
    return _LOOK_AROUND.sub(lambda found: "(?:|" if found[1] else found[0], regex)


@lru_cache(maxsize=50_000)
def compiled(regex: str) -> Search | str:
    """A search for `regex`, which is in Rust's syntax. Or else its fault, which is empty if it may well be valid."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=regex, regex_engine="rust-regex")).isinstance_python
    except (SchemaError, UnicodeError) as error:
        fault = _FAULTS.search(str(error))
        return fault[1] if fault and not re.search(r"\(\*|\\Q", regex) else ""


def _translated(piece: re.Match[str]) -> str:
    text = piece[0]
    if piece["members"] is not None:
        return f"[{piece['start']}{_MEMBER.sub(_translated_member, piece['members'])}{piece['end']}"
    if text.startswith("\\"):
        return _ESCAPES.get(text, text)
    if text in "{}":
        return f"\\{text}"
    return text[:-1] + _NEVER_SETTLED if len(text) > 1 and text.endswith("+") else text  # `a++` is possessive


def _translated_member(member: re.Match[str]) -> str:
    return _ESCAPES.get(member[0], member[0]) if len(member[0]) > 1 else f"\\{member[0]}"
