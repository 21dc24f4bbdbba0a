"""Parses paths with placeholders, like `/a/:rest*`, in the syntax that Vercel and Firebase take from path-to-regexp."""

import re

from fsmap.hosts.patterns import PathPattern
from fsmap.hosts.regex_engines import Groups
from fsmap.hosts.routes import Target

_SPECIAL_CHARACTER = re.compile(r"[\\:(){}*+?]")
_LITERAL_TEXT = re.compile(r"(?:\\.|[^\\:({}*+?])*+", re.DOTALL)
_OPTIONAL_NAME = re.compile(r"(?::\w+)?", re.ASCII)
_ESCAPE_OR_PARENTHESIS = re.compile(r"\\.|[()]", re.DOTALL)
_TARGET_PLACEHOLDER = re.compile(r"(?P<slash>/?):(?P<name>\w+)(?:[*+]|\?(?=/|$))?|\$(?P<number>\d)", re.ASCII)


def placeholder_pattern(source: str, end: str = "$") -> tuple[PathPattern, list[str]]:
    """Return the pattern for a rule's source, and the placeholder name of each of its capture groups.

    `end` is a regex that is appended to the pattern, such as `/?$`. If the source is invalid, raise a ValueError that
    says what is wrong.
    """
    if not _SPECIAL_CHARACTER.search(source):
        return PathPattern(source, f"^{end}"), []

    reader = _SourceReader(source)
    regex = "^"
    while True:
        text = reader.read_text()
        # The prefix and the suffix are the literal text that is repeated or omitted together with the placeholder.
        prefix = suffix = ""
        if reader.read_one_of("{"):
            prefix = reader.read_text()
            placeholder = reader.read_placeholder()
            suffix = reader.read_text()
            if not reader.read_one_of("}"):
                raise ValueError("its { is never closed")
        else:
            placeholder = reader.read_placeholder()
            if not placeholder:
                break
            if text.endswith(("/", ".")):
                prefix = text[-1]
                text = text[:-1]
        quantifier = reader.read_one_of("?*+")
        regex += re.escape(text) + _group_regex(re.escape(prefix), placeholder, re.escape(suffix), quantifier)

    if reader.unread:
        raise ValueError(f"its {reader.unread[0]} must come after a :name or a (pattern)")
    return PathPattern.of_regex(regex + re.escape(text) + end), reader.names


def with_placeholders(target: str, names: list[str], drops_slash: bool = False) -> Target:
    """Return a function that fills in each `:name` and `$1` in `target` from the groups that a pattern captured.

    If `target` has no placeholder, return `target` itself. `names` lists the names of the groups in order. With
    `drops_slash`, a `/:name*` that captured nothing leaves no slash behind.
    """
    if not _TARGET_PLACEHOLDER.search(target):
        return target

    def value_of(placeholder: re.Match[str], groups: Groups) -> str:
        if placeholder["number"]:
            return groups.get(placeholder["number"], "")
        name = placeholder["name"]
        key = str(names.index(name) + 1) if name in names else name
        is_port = not names and name.isdecimal() and placeholder.start() > 0 and not placeholder["slash"]
        if key not in groups or is_port:
            return placeholder[0]
        if drops_slash and not groups[key]:
            return ""
        return placeholder["slash"] + groups[key]

    def fill_in(groups: Groups) -> str:
        return _TARGET_PLACEHOLDER.sub(lambda placeholder: value_of(placeholder, groups), target)

    return fill_in


def _group_regex(prefix: str, placeholder: str, suffix: str, quantifier: str) -> str:
    """Return the regex for a placeholder with its prefix and suffix. One group captures all of its repeats."""
    if not placeholder:
        return f"(?:{prefix}{suffix}){quantifier}"
    if quantifier in ("", "?"):
        return f"(?:{prefix}({placeholder}){suffix}){quantifier}"
    repeats = f"(?:{placeholder})(?:{suffix}{prefix}(?:{placeholder}))*"
    optional = "?" if quantifier == "*" else ""
    return f"(?:{prefix}({repeats}){suffix}){optional}"


class _SourceReader:
    """A reader that consumes a rule's source from left to right."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._position = 0
        self.names: list[str] = []  # of the placeholders that have been read

    @property
    def unread(self) -> str:
        return self._source[self._position :]

    def read_one_of(self, characters: str) -> str:
        """Read the next character if it is one of these. Otherwise return ""."""
        character = self._source[self._position : self._position + 1]
        if character not in characters:
            return ""
        self._position += len(character)
        return character

    def read_text(self) -> str:
        """Read any literal text that comes next, and return it unescaped."""
        text = self._read(_LITERAL_TEXT)
        return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text

    def read_placeholder(self) -> str:
        """Read a `:name`, `(regex)` or `:name(regex)`, and return its regex. Return "" if none comes next."""
        name = self._read(_OPTIONAL_NAME)
        has_regex = self.read_one_of("(")
        if not name and not has_regex:
            return ""
        self.names.append(name.removeprefix(":"))
        if not has_regex:
            return "[^/]+?"

        start = self._position
        depth = 1
        for token in _ESCAPE_OR_PARENTHESIS.finditer(self._source, start):
            if token[0] == "(":
                depth += 1
            elif token[0] == ")":
                depth -= 1
            if depth == 0:
                self._position = token.end()
                return self._source[start : token.start()]
        raise ValueError("its ( is never closed")

    def _read(self, regex: re.Pattern[str]) -> str:
        match = regex.match(self._source, self._position)
        assert match
        self._position = match.end()
        return match[0]
