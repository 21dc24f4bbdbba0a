"""Runs the regular expressions in a host's rules, in such a way that none can hang a build.

Rust's engine decides whether a pattern matches, in linear time. pydantic-core brings that engine to every system. It
has no look-around and no back-references, so a pattern with those never certainly matches. It captures no groups
either. The `regex` package does that, and because it backtracks, it has a time limit.

Using `regex` alone would be simpler, but then a time limit would decide which pages are listed, and a slow machine
would write a different sitemap. Python's `re` only reads the patterns' text here, and never runs a pattern.
"""

import re
import time
from collections.abc import Callable
from functools import lru_cache
from math import prod

from pydantic_core import SchemaError, SchemaValidator, core_schema

Search = Callable[[str], bool]
Groups = dict[str, str]  # what a pattern captured, by each group's number, and by its name if it has one

UNSUPPORTED_REGEX = "(?!)"  # Rust's engine refuses this, so it stands in for anything that cannot be evaluated.

# Each pattern has a budget of CPU time for capturing groups, which grows with every path that it is run on.
_INITIAL_SECONDS = 1
_SECONDS_PER_PATH = 0.0005
_MAX_STEPS = 50_000  # for one character of a path, once every `{n}` is written out

# This finds what may need translating: an escape, a character class, a quantifier or a lone brace.
_TOKEN = re.compile(
    r"\\.|\[(?P<start>\^?+\]?+)(?P<members>(?:\[:\^?\w+:\]|\\.|[^\]\\])*+)(?P<end>\]?)"
    r"|(?:\{\d+(?:,\d*)?\}|[*+?])\+?|[{}]",
    re.DOTALL,
)
# This finds what Rust treats specially inside a character class.
_CLASS_MEMBER = re.compile(r"\[:\^?\w+:\]|\\.|[\[&~]|(?<=-)-", re.DOTALL)
_REPEAT_COUNT = re.compile(r"(\)?)\{(?:\d+,)?(\d+),?\}")
# Rust would apply these escapes to all of Unicode, or would give them another meaning.
_RUST_ESCAPES = {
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
_OBVIOUSLY_VALID = re.compile(
    r"(?:\(\?si?\))?\^?(?:(?:[\w/%~.-]++|\\[./-]|\[\^/\]|\(\.[*+]\)|\(\[\^/\]\+\))[*+?]?)*+\$?", re.ASCII
)
_ESCAPE_OR_LOOK_AROUND = re.compile(r"\\.|(\(\?<?[!=])")
# These are the errors of Rust's engine that would be errors in the host's engine too.
_SYNTAX_ERROR = re.compile(
    r"error: (unclosed group|unopened group|unclosed character class|repetition operator missing.*)"
)
# These are valid in PCRE, though they can cause those errors.
_PCRE_VERB_OR_QUOTE = re.compile(r"\(\*|\\Q")


@lru_cache(maxsize=50_000)
def compiled(regex: str) -> Search | str:
    """Return a function that tests whether `regex` matches anywhere in a text.

    If the regex cannot be compiled, return a string instead. That is the syntax error, or "" if the regex may be valid
    on the host but is not supported here.
    """
    try:
        schema = core_schema.str_schema(pattern=_in_rust_syntax(regex), regex_engine="rust-regex")
        return SchemaValidator(schema).isinstance_python
    except (SchemaError, UnicodeError) as error:
        syntax_error = _SYNTAX_ERROR.search(str(error))
        if syntax_error and not _PCRE_VERB_OR_QUOTE.search(regex):
            return syntax_error[1]
        return ""


def is_obviously_valid(regex: str) -> bool:
    """Return whether the regex passes a cheap test of validity.

    Most patterns pass it, which saves compiling those that are never run.
    """
    return len(regex) <= _MAX_STEPS and bool(_OBVIOUSLY_VALID.fullmatch(regex))


@lru_cache(maxsize=1024)
def without_look_around(regex: str) -> str:
    """Return a regex without look-around that matches all that `regex` does, and perhaps more."""
    return _ESCAPE_OR_LOOK_AROUND.sub(lambda token: "(?:|" if token[1] else token[0], regex)


def captured_groups(regex: str, text: str) -> Groups | None:
    """Return what the regex captures in `text`, or None if it does not match or would take too long."""
    capturer = _capturer(regex)
    return capturer.groups(text) if capturer else None


class _Capturer:
    """A runner that captures the groups of one regex, and gives up for good once it has spent its CPU time budget."""

    def __init__(self, source: str) -> None:
        import regex  # Only a rule with a group in its target needs this slow import.

        self._seconds_left: float = _INITIAL_SECONDS
        try:
            self._search = regex.compile(source, regex.ASCII).search
        except (regex.error, ValueError, OverflowError, RecursionError):
            self._seconds_left = 0

    def groups(self, text: str) -> Groups | None:
        if self._seconds_left <= 0:
            return None
        started = time.process_time()
        try:
            match = self._search(text, timeout=self._seconds_left)
        except TimeoutError:
            self._seconds_left = 0
            return None
        self._seconds_left += _SECONDS_PER_PATH - (time.process_time() - started)
        if not match:
            return None
        values = (match[0], *match.groups(""))
        by_number = {str(number): value for number, value in enumerate(values)}
        return by_number | match.groupdict("")


@lru_cache(maxsize=50_000)
def _capturer(regex: str) -> _Capturer | None:
    return None if _is_too_large(regex) else _Capturer(regex)


def _is_too_large(regex: str) -> bool:
    """Return whether the regex might be too large to run, once its counted repeats such as `{99}` are written out."""
    group_counts = []  # Groups may be nested, so their counts multiply.
    largest_other_count = 1
    for closes_group, digits in _REPEAT_COUNT.findall(regex):
        count = int(digits[:9]) or 1
        if closes_group:
            group_counts.append(count)
        else:
            largest_other_count = max(largest_other_count, count)
    return len(regex) * largest_other_count * prod(group_counts[:20]) > _MAX_STEPS


def _in_rust_syntax(regex: str) -> str:
    if is_obviously_valid(regex):
        return regex
    if _is_too_large(regex):
        return UNSUPPORTED_REGEX
    return _TOKEN.sub(_translate_token, regex)


def _translate_token(token: re.Match[str]) -> str:
    text = token[0]
    if token["members"] is not None:
        members = _CLASS_MEMBER.sub(_translate_class_member, token["members"])
        return f"[{token['start']}{members}{token['end']}"
    if text.startswith("\\"):
        return _RUST_ESCAPES.get(text, text)
    if text in ("{", "}"):
        return f"\\{text}"
    is_possessive = len(text) > 1 and text.endswith("+")  # as in `a++`
    if is_possessive:
        return text[:-1] + UNSUPPORTED_REGEX
    return text


def _translate_class_member(member: re.Match[str]) -> str:
    text = member[0]
    if len(text) == 1:
        return f"\\{text}"
    return _RUST_ESCAPES.get(text, text)
