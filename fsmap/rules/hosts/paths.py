"""A pattern for paths, in the one form that every host's syntax is turned into."""

import re
from functools import lru_cache
from typing import NamedTuple

from fsmap.rules.hosts.regex import compiled, in_rust_syntax, loosened

_PLAIN = r"(?:[^\\.^$*+?()\[\]{}|]+(?![*+?{])|\\[^\w](?![*+?{]))"
_PLAIN_START = re.compile(rf"\^({_PLAIN}*+)")
_PLAIN_OR_OTHER = re.compile(rf"({_PLAIN}++)|\\[^\W\d_][^\\()\[|]*|\\.|\{{[^}}]*+|(.)", re.DOTALL)
_SPACED = re.compile(r"\(\?[a-z]*x")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?+\]?+(?:\[\[:\^?\w+:\]\]|\[[^\[\]]++\]|\\.|[^\]\\])*+\]?")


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
        return cls(_unescaped(plain[1]), f"(?{flags})^{in_rust_syntax(rest)}", ignores_case)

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
        return None if self.inner_text.lower() in rest.lower() else False


ANY_PATH = PathPattern("", "")
NO_PATH = PathPattern("", "", is_negated=True)
UNSETTLED = PathPattern("", "(?!)")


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
