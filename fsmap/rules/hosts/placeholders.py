"""Paths with placeholders, like `/a/:rest*`, in the syntax that Vercel and Firebase take from path-to-regexp."""

import re

from fsmap.rules.hosts.paths import PathPattern

_SPECIAL = re.compile(r"[\\:(){}*+?]")
_TEXT = re.compile(r"(?:\\.|[^\\:({}*+?])*+", re.DOTALL)
_NAME = re.compile(r"(?::\w+)?", re.ASCII)
_ESCAPE_OR_BRACKET = re.compile(r"\\.|[()]", re.DOTALL)


def placeholder_pattern(source: str, end: str = "$") -> PathPattern:
    """`end` is a regex for what may follow. Raises ValueError, saying what is wrong."""
    if not _SPECIAL.search(source):
        return PathPattern(source, f"^{end}")
    reader, regex = _SourceReader(source), "^"
    while True:
        text = reader.text()
        if reader.takes("{"):
            before, inner, after = reader.text(), reader.placeholder(), reader.text()
            if not reader.takes("}"):
                raise ValueError("its { is never closed")
        elif inner := reader.placeholder():
            before, after = text[-1:] if text.endswith(("/", ".")) else "", ""
            text = text.removesuffix(before)
        elif reader.rest:
            raise ValueError(f"its {reader.rest[0]} follows no :name or (pattern)")
        else:
            return PathPattern.of_regex(regex + re.escape(text) + end)
        regex += re.escape(text) + _repeated(re.escape(before), inner, re.escape(after), reader.takes("?*+"))


def _repeated(before: str, inner: str, after: str, times: str) -> str:
    return f"(?:{before}(?:{inner}){after}){times}"


class _SourceReader:
    def __init__(self, source: str) -> None:
        self._source, self._at = source, 0

    @property
    def rest(self) -> str:
        return self._source[self._at :]

    def takes(self, characters: str) -> str:
        """The next character, if it is one of these."""
        if (character := self._source[self._at : self._at + 1]) not in characters:
            return ""
        self._at += len(character)
        return character

    def text(self) -> str:
        text = self._read(_TEXT)
        return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text

    def placeholder(self) -> str:
        """The regex of the `:name`, `(regex)` or `:name(regex)` that comes next, if any does."""
        name = self._read(_NAME)
        if not self.takes("("):
            return name and "[^/]+"
        start, depth = self._at, 1
        for piece in _ESCAPE_OR_BRACKET.finditer(self._source, start):
            depth += (piece[0] == "(") - (piece[0] == ")")
            if not depth:
                self._at = piece.end()
                return self._source[start : piece.start()]
        raise ValueError("its ( is never closed")

    def _read(self, regex: re.Pattern[str]) -> str:
        found = regex.match(self._source, self._at)
        assert found
        self._at = found.end()
        return found[0]
