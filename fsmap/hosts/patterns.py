"""Defines `PathPattern`, the one form into which every host's patterns for paths are converted."""

import re
from functools import lru_cache
from typing import NamedTuple

from fsmap.hosts.regex_engines import UNSUPPORTED_REGEX, Groups, captured_groups, compiled, without_look_around

# These regexes read the text of a host's regex. Literal text is made of characters that match only themselves, and that
# no quantifier follows.
_LITERAL = r"(?:[^\\.^$*+?()\[\]{}|]+(?![*+?{])|\\[^\w](?![*+?{]))"
_LITERAL_START = re.compile(rf"\^({_LITERAL}*+)")
_LITERAL_OR_SYMBOL = re.compile(rf"({_LITERAL}++)|\\[^\W\d_][^\\()\[|]*|\\.|\{{[^}}]*+|(.)", re.DOTALL)
_VERBOSE_FLAG = re.compile(r"\(\?[a-z]*x")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPE_OR_HEX_BYTE = re.compile(r"\\(?:x([2-9A-Fa-f][0-9A-Fa-f])|.)", re.DOTALL)
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?+\]?+(?:\[\[:\^?\w+:\]\]|\[[^\[\]]++\]|\\.|[^\]\\])*+\]?")
_WITHOUT_WILDCARD = re.compile(r"(?:\(\?si?\))?\^((?:[\w/%~ .-]|\\\W)*?)(?:/\?)?\$")


class PathPattern(NamedTuple):
    """A pattern made of literal text that the path must start with, and a regex for the rest of the path.

    `PathPattern("/a")` matches only /a, and `PathPattern("/a", "^/?$")` matches /a/ too. `start` must be
    percent-encoded if the path is. Splitting it off lets most rules share one regex, which is compiled once.
    """

    start: str
    rest: str = "^$"  # in the syntax of PCRE and JavaScript; it is searched for, so most begin with ^
    ignores_case: bool = False  # applies to `start` only, since the regex has its own flag
    is_negated: bool = False

    @classmethod
    def of_regex(cls, regex: str, ignores_case: bool = False) -> "PathPattern":
        """Return a pattern that searches for `regex` anywhere in the path."""
        flags = "si" if ignores_case else "s"
        if "\\x" in regex:
            regex = _ESCAPE_OR_HEX_BYTE.sub(_hex_byte_as_literal, regex)
        literal_start = _LITERAL_START.match(regex)
        if literal_start:
            rest = regex[literal_start.end() :]
            if _is_independent_of_start(rest):
                return cls(_unescaped(literal_start[1]), f"(?{flags})^{rest}", ignores_case)
        return cls("", f"(?{flags}){regex}")

    @property
    def required_text(self) -> str:
        """Return the longest literal text that every match of the regex must contain, or "" if none is known."""
        if self.is_negated or _VERBOSE_FLAG.search(self.rest):
            return ""
        regex = _ESCAPE_OR_CLASS.sub(_class_as_dot, self.rest)
        literals = [""]
        depth = 0
        for literal, symbol in _LITERAL_OR_SYMBOL.findall(regex):
            depth += _depth_change(symbol)
            if depth == 0:
                if symbol == "|":
                    return ""
                literals.append(literal)
        return _unescaped(max(literals, key=len))

    def matches(self, path: str) -> bool | None:
        """Return whether the path matches, or None if that is unknown."""
        start = path[: len(self.start)]
        if start != self.start and not (self.ignores_case and start.lower() == self.start.lower()):
            return self.is_negated
        rest = path[len(start) :]
        search = compiled(self.rest)
        if callable(search):
            return search(rest) != self.is_negated

        # The regex cannot be run, but there are still two ways to show that it does not match.
        if self.is_negated:
            return None
        looser_search = compiled(without_look_around(self.rest))
        if callable(looser_search) and not looser_search(rest):
            return False
        if self.required_text.lower() not in rest.lower():
            return False
        return None

    def groups(self, path: str) -> Groups | None:
        """Return the groups captured from a path that matches, or None if capturing them would take too long."""
        if self.is_negated:
            return {}
        start = path[: len(self.start)]
        groups = captured_groups(self.rest, path[len(start) :])
        if groups is not None:
            groups["0"] = start + groups["0"]
        return groups

    @property
    def only_path(self) -> str | None:
        """Return the one path that the pattern is written for, or None if it has a wildcard.

        A dot counts as literal, because people often forget to escape it.
        """
        literal = _WITHOUT_WILDCARD.fullmatch(self.rest)
        if self.is_negated or not literal:
            return None
        return self.start + _unescaped(literal[1])


ANY_PATH = PathPattern("", "")
NO_PATH = PathPattern("", "", is_negated=True)
UNKNOWN_PATTERN = PathPattern("", UNSUPPORTED_REGEX)  # It may or may not match any path.


def _hex_byte_as_literal(escape: re.Match[str]) -> str:
    r"""Replace an escape such as `\x61` with its character, so that it counts as literal text."""
    if not escape[1]:
        return escape[0]
    character = chr(int(escape[1], 16))
    return f"\\{character}" if character in "\\.^$*+?()[]{}|-#&~ " else character


def _unescaped(text: str) -> str:
    if "\\\\" in text:
        return _ESCAPE.sub(r"\1", text)
    return text.replace("\\", "")


def _class_as_dot(token: re.Match[str]) -> str:
    return "." if token[0].startswith("[") else token[0]


def _depth_change(character: str) -> int:
    """Return by how much a character of a regex changes the number of open parentheses."""
    return (character == "(") - (character == ")")


@lru_cache(maxsize=1024)
def _is_independent_of_start(rest: str) -> bool:
    """Return whether the end of a regex keeps its meaning when the literal text before it is split off."""
    if r"\b" in rest.lower() or r"\A" in rest:
        return False
    if "|" not in rest and "^" not in rest:
        return True
    depth = 0
    for character in _ESCAPE_OR_CLASS.sub("", rest):
        depth += _depth_change(character)
        if character == "^" or (character == "|" and depth == 0):
            return False
    return True
