"""Patterns for paths, in the one form that every host's syntax is turned into. None can hang a build.

Whether a pattern matches is decided in linear time by Rust's engine, which pydantic-core carries to every system. It
has no look-around and no back-references, so a pattern with those never surely matches. It gives no captures either.
Those come from `regex`, which backtracks, and so gets a limit on its time.

`regex` alone would be plainer, but then a limit on time would decide which pages are listed, and a slow machine would
write another sitemap. Python's `re` only reads the patterns' text here, and never runs one.
"""

import re
import time
from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import NamedTuple

from pydantic_core import SchemaError, SchemaValidator, core_schema

_PLAIN = r"(?:[^\\.^$*+?()\[\]{}|]+(?![*+?{])|\\[^\w](?![*+?{]))"
_PLAIN_START = re.compile(rf"\^({_PLAIN}*+)")
_PLAIN_OR_OTHER = re.compile(rf"({_PLAIN}++)|\\[^\W\d_][^\\()\[|]*|\\.|\{{[^}}]*+|(.)", re.DOTALL)
_SPACED = re.compile(r"\(\?[a-z]*x")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPE_OR_BYTE = re.compile(r"\\(?:x([2-9A-Fa-f][0-9A-Fa-f])|.)", re.DOTALL)
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?+\]?+(?:\[\[:\^?\w+:\]\]|\[[^\[\]]++\]|\\.|[^\]\\])*+\]?")

Search = Callable[[str], bool]
Groups = dict[str, str]  # what a pattern captured, by each group's number, and by its name if it has one
_WITHOUT_WILDCARD = re.compile(r"(?:\(\?si?\))?\^((?:[\w/%~ .-]|\\\W)*?)(?:/\?)?\$")
_CAPTURE_SECONDS, _SECONDS_PER_CAPTURE = 1, 0.0005  # that one pattern may take: at first, and for each path more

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
_PLAINLY_VALID = re.compile(
    r"(?:\(\?si?\))?\^?(?:(?:[\w/%~.-]++|\\[./-]|\[\^/\]|\(\.[*+]\)|\(\[\^/\]\+\))[*+?]?)*+\$?", re.ASCII
)
_LOOK_AROUND = re.compile(r"\\.|(\(\?<?[!=])")
_NEVER_SETTLED = "(?!)"
_MAX_STEPS = 50_000  # for one character, once every `{n}` is written out
_FAULTS = re.compile(r"error: (unclosed group|unopened group|unclosed character class|repetition operator missing.*)")


class PathPattern(NamedTuple):
    """Plain text that the path starts with, and a regex for the rest. `PathPattern("/a")` matches just that path.

    `PathPattern("/a", "^/?$")` takes /a/ too. `start` must be percent-encoded as the path is. Most rules share the
    regex, and its cost.
    """

    start: str
    rest: str = "^$"  # as PCRE and JavaScript write it. It is searched for, so most start with ^
    ignores_case: bool = False  # in `start`; the regex has its own flag
    is_negated: bool = False

    @classmethod
    def of_regex(cls, regex: str, ignores_case: bool = False) -> "PathPattern":
        """For a search anywhere in the path."""
        flags = "si" if ignores_case else "s"
        regex = _ESCAPE_OR_BYTE.sub(_as_plain_text, regex) if "\\x" in regex else regex
        plain = _PLAIN_START.match(regex)
        if not plain or not _stands_alone(rest := regex[plain.end() :]):
            return cls("", f"(?{flags}){regex}")
        return cls(_unescaped(plain[1]), f"(?{flags})^{rest}", ignores_case)

    @property
    def inner_text(self) -> str:
        """The longest plain text that is sure to be in whatever the regex matches. It may be empty."""
        texts, depth = [""], 0
        for text, sign in _PLAIN_OR_OTHER.findall(_ESCAPE_OR_CLASS.sub(_without_class, self.rest)):
            depth += (sign == "(") - (sign == ")")
            if sign == "|" and not depth:
                return ""
            if not depth:
                texts.append(text)
        is_as_written = not (self.is_negated or _SPACED.search(self.rest))
        return _unescaped(max(texts, key=len)) if is_as_written else ""

    def matches(self, path: str) -> bool | None:
        """None if that cannot be settled."""
        start = path[: len(self.start)]
        if start != self.start and not (self.ignores_case and start.lower() == self.start.lower()):
            return self.is_negated
        rest = path[len(start) :]
        if not isinstance(search := compiled(self.rest), str):
            return search(rest) != self.is_negated
        if not isinstance(search := compiled(loosened(self.rest)), str) and not search(rest):
            return None if self.is_negated else False
        return None if self.is_negated or self.inner_text.lower() in rest.lower() else False

    def groups(self, path: str) -> Groups | None:
        """For a path that matches. None if they cannot be had in good time."""
        if self.is_negated:
            return {}
        start = path[: len(self.start)]
        groups = capturer.groups(path[len(start) :]) if (capturer := _capturer(self.rest)) else None
        return groups and groups | {"0": start + groups["0"]}

    @property
    def only_path(self) -> str | None:
        """The one path that it is written for, if it has no wildcard. People leave a dot unescaped."""
        plain = None if self.is_negated else _WITHOUT_WILDCARD.fullmatch(self.rest)
        return plain and self.start + _unescaped(plain[1])


ANY_PATH = PathPattern("", "")
NO_PATH = PathPattern("", "", is_negated=True)
UNSETTLED = PathPattern("", "(?!)")


class _Capturer:
    """Gets the groups of one regex, until it has used up its time."""

    def __init__(self, source: str) -> None:
        import regex  # which only a rule with a group in its target needs

        self._seconds_left: float = _CAPTURE_SECONDS
        try:
            self._search = regex.compile(source, regex.ASCII).search
        except (regex.error, ValueError, OverflowError, RecursionError):
            self._seconds_left = 0

    def groups(self, text: str) -> Groups | None:
        if self._seconds_left <= 0:
            return None
        started = time.process_time()
        try:
            found = self._search(text, timeout=self._seconds_left)
        except TimeoutError:
            self._seconds_left = 0
            return None
        self._seconds_left += _SECONDS_PER_CAPTURE - (time.process_time() - started)
        if not found:
            return None
        return {str(n): each for n, each in enumerate((found[0], *found.groups("")))} | found.groupdict("")


@lru_cache(maxsize=50_000)
def _capturer(regex: str) -> _Capturer | None:
    return None if _is_too_large(regex) else _Capturer(regex)


def _as_plain_text(escape: re.Match[str]) -> str:
    """Spell out a byte that is written as a number, so that it counts as plain text."""
    if not escape[1]:
        return escape[0]
    character = chr(int(escape[1], 16))
    return f"\\{character}" if character in "\\.^$*+?()[]{}|-#&~ " else character


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\\\" in text else text.replace("\\", "")


def _without_class(piece: re.Match[str]) -> str:
    return "." if piece[0].startswith("[") else piece[0]


@lru_cache(maxsize=1024)
def _stands_alone(rest: str) -> bool:
    """Whether the end of a regex means the same without its start."""
    if r"\b" in rest.lower() or r"\A" in rest:
        return False
    depth = 0
    for character in _ESCAPE_OR_CLASS.sub("", rest) if "|" in rest or "^" in rest else "":
        depth += (character == "(") - (character == ")")
        if character == "^" or (character == "|" and not depth):
            return False
    return True


def is_plainly_valid(regex: str) -> bool:
    """A cheap test that most patterns pass, which spares compiling those that no page ever meets."""
    return len(regex) <= _MAX_STEPS and bool(_PLAINLY_VALID.fullmatch(regex))


def _is_too_large(regex: str) -> bool:
    counts = [(bool(of_group), int(count[:9]) or 1) for of_group, count in _COUNT.findall(regex)]
    widest = max((count for of_group, count in counts if not of_group), default=1)
    return len(regex) * widest * prod([count for of_group, count in counts if of_group][:20]) > _MAX_STEPS


def _in_rust_syntax(regex: str) -> str:
    if is_plainly_valid(regex):
        return regex
    return _NEVER_SETTLED if _is_too_large(regex) else _PIECE.sub(_translated, regex)


@lru_cache(maxsize=1024)
def loosened(regex: str) -> str:
    """Without its look-around, a regex matches all that it did, and more. What it still fails on, it surely does."""
    return _LOOK_AROUND.sub(lambda found: "(?:|" if found[1] else found[0], regex)


@lru_cache(maxsize=50_000)
def compiled(regex: str) -> Search | str:
    """A search for `regex`. Or else its fault, which is empty if it may well be valid."""
    try:
        schema = core_schema.str_schema(pattern=_in_rust_syntax(regex), regex_engine="rust-regex")
        return SchemaValidator(schema).isinstance_python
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
