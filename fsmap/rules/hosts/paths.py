"""Patterns for paths, and an index of them, so that a page meets only the few that could match it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from fsmap import shortcuts
from fsmap.rules.hosts.regex import compiled, in_rust_syntax

_PLAIN_START = re.compile(r"\^((?:(?:[^\\.^$*+?()\[\]{}|]|\\[^\w\s])(?![*+?{]))*+)")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]?")
_FAN_OUT = 16


class PathPattern(NamedTuple):
    """Plain text that the path starts with, and a regex for the rest. Most rules share the regex, and its cost."""

    start: str
    rest: str = "^$"  # in Rust's syntax
    ignores_case: bool = False  # in `start`; the regex has its own flag
    is_negated: bool = False

    @classmethod
    def of_regex(cls, regex: str, ignores_case: bool = False) -> "PathPattern":
        """For a search anywhere in the path."""
        flags = "si" if ignores_case else "s"
        plain = _PLAIN_START.match(regex)
        if not plain or not _stands_alone(rest := regex[plain.end() :]):
            return cls("", f"(?{flags}){in_rust_syntax(regex)}")
        start = _ESCAPE.sub(r"\1", plain[1]) if "\\\\" in plain[1] else plain[1].replace("\\", "")
        return cls(start, f"(?{flags})^{in_rust_syntax(rest)}", ignores_case)

    def matches(self, path: str) -> bool | None:
        """None if that cannot be settled."""
        start = path[: len(self.start)]
        if start != self.start and not (self.ignores_case and start.lower() == self.start.lower()):
            return self.is_negated
        search = compiled(self.rest)
        return None if isinstance(search, str) else search(path[len(start) :]) != self.is_negated


ANY_PATH = PathPattern("", "")
UNSETTLED = PathPattern("", "(?!)")


class PathIndex:
    """Finds patterns by their plain starts, which are kept sorted."""

    def __init__(self, patterns: Sequence[PathPattern]) -> None:
        self._patterns = patterns
        by_start: dict[str, list[int]] = {"": []}
        for position, pattern in enumerate(patterns):
            by_start.setdefault("" if pattern.is_negated else _key(pattern.start), []).append(position)
        self._starts = sorted(by_start)
        self._positions = [by_start[start] for start in self._starts]
        self._sieves: dict[int, _Sieve] = {}
        self._shorter = [-1]  # for each start, the longest other that it starts with
        for number, start in enumerate(self._starts[1:]):
            while not start.startswith(self._starts[number]):
                number = self._shorter[number]
            self._shorter.append(number)

    def matching(self, path: str) -> list[tuple[int, bool]]:
        """The positions of the patterns that may match, in order, each with whether it surely does."""
        positions = self._candidates(path) if shortcuts.ENABLED else range(len(self._patterns))
        if not positions:
            return []
        outcomes = [(position, self._patterns[position].matches(path)) for position in sorted(positions)]
        return [(position, bool(outcome)) for position, outcome in outcomes if outcome is not False]

    def _candidates(self, path: str) -> list[int]:
        key, found = _key(path), []
        number = bisect_right(self._starts, key) - 1
        while number >= 0:
            if (positions := self._positions[number]) and key.startswith(start := self._starts[number]):
                found += self._sieve(number).sift(path[len(start) :]) if len(positions) > _FAN_OUT else positions
            number = self._shorter[number]
        return found

    def _sieve(self, number: int) -> "_Sieve":
        if number not in self._sieves:
            self._sieves[number] = _Sieve(self._patterns, self._positions[number])
        return self._sieves[number]


class _Sieve:
    """Many patterns with one start, tried as one regex. Only a path that fits it meets the smaller groups."""

    def __init__(self, patterns: Sequence[PathPattern], positions: list[int]) -> None:
        self._patterns, self._positions = patterns, positions
        members = [patterns[position] for position in positions]
        is_joinable = not any(member.is_negated for member in members)
        self._search = compiled("|".join({f"(?:{each.rest})": 0 for each in members})) if is_joinable else ""

    def sift(self, rest: str) -> list[int]:
        if not (isinstance(self._search, str) or self._search(rest)):
            return []
        if len(self._positions) <= _FAN_OUT:
            return self._positions
        return [position for group in self._groups for position in group.sift(rest)]

    @cached_property
    def _groups(self) -> list["_Sieve"]:
        size = max(_FAN_OUT, -(-len(self._positions) // _FAN_OUT))
        firsts = range(0, len(self._positions), size)
        return [_Sieve(self._patterns, self._positions[first : first + size]) for first in firsts]


def _key(text: str) -> str:
    """In lower case, and of the same length."""
    return text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()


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
