"""Parses an `.htaccess` file into a tree of directives.

Apache compares bytes, so this package holds text as Latin-1, with one character for each byte.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from fsmap.hosts.files import report_mistake
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally

_BLANKS = " \t\r\f\v"
_BYTE_ORDER_MARK = "\xef\xbb\xbf"
_LINE_START = re.compile(r"(?P<bracket></?)?(?P<name>[^\s>]*)\s*", re.ASCII)
_WORD = re.compile(r""""((?:\\.|[^"\\])*+)"?|'((?:\\.|[^'\\])*+)'?|(\S+)""", re.ASCII)
_ESCAPE = re.compile(r"""\\([\\"'])""")
_MAX_DEPTH = 50
_STATUS_WORDS = {"permanent": 301, "temp": 302, "seeother": 303, "gone": 410}


class Directive(NamedTuple):
    """One line of the file, or a container such as `<Files>` with the lines in it."""

    name: str  # in lower case
    text: str  # what follows the name
    place: str
    children: list["Directive"] | None = None  # None unless it is a container
    is_sure: bool = True  # false if it depends on a condition or a variable whose value is unknown
    is_for_get: bool = True  # false if `<Limit>` restricts it to other methods

    @property
    def words(self) -> list[str]:
        """Return the directive's arguments, without their quotes."""
        text = self.text
        has_quotes_or_escapes = '"' in text or "'" in text or "\\\\" in text
        if text.isascii() and not has_quotes_or_escapes:
            return text.split()
        return [_ESCAPE.sub(r"\1", "".join(groups)) for groups in _WORD.findall(text)]

    @property
    def lower_case_words(self) -> list[str]:
        return [word.lower() for word in self.words]


def directives_in(file: RuleFile, tally: Tally) -> list[Directive]:
    """Return the file's outermost directives. Any others are among their children."""
    outermost: list[Directive] = []
    open_containers: list[Directive] = []
    for line, place in _lines(file, tally):
        start = _LINE_START.match(line)
        assert start
        written_name = start["name"]
        name = written_name.lower()
        text = line[start.end() :]
        siblings = open_containers[-1].children if open_containers else outermost
        assert siblings is not None

        if not start["bracket"]:
            siblings.append(Directive(name, text, place, is_sure="${" not in text))
        elif start["bracket"] == "</":
            closed_name = open_containers.pop().name if open_containers else None
            if closed_name != name:
                report_mistake(f"</{written_name}> has no matching <{written_name}>", place, tally)
        elif len(open_containers) >= _MAX_DEPTH:
            report_mistake("sections are nested too deeply", place, tally)
            return outermost
        else:
            if ">" not in text:
                report_mistake(f"<{written_name} has no closing >", place, tally)
            container = Directive(name, text.rpartition(">")[0].strip(_BLANKS), place, children=[])
            siblings.append(container)
            open_containers.append(container)

    for container in open_containers:
        # Apache accepts an unclosed `<IfModule>` whose test is true.
        if container.name != "ifmodule" or container.text.startswith("!"):
            report_mistake("this section is never closed", container.place, tally)
    return outermost


def _lines(file: RuleFile, tally: Tally) -> Iterator[tuple[str, str]]:
    """Yield each line that is neither blank nor a comment, with its place. A final backslash continues a line."""
    text = file.data.decode("latin-1").replace("\r\n", "\n")
    if text.startswith(_BYTE_ORDER_MARK):
        report_mistake("Apache fails on a byte order mark, so save it without one", f"{file.name}:1", tally)
        text = text.removeprefix(_BYTE_ORDER_MARK)
    if "\r" in text and "\n" not in text:
        report_mistake("Apache reads it as one line, so save it with LF line endings", f"{file.name}:1", tally)
        text = text.replace("\r", "\n")

    continued: list[str] = []
    for number, raw_line in enumerate(f"{text}\n".split("\n"), 1):  # The extra line ends any last continuation.
        if raw_line.endswith("\\"):
            continued.append(raw_line[:-1])
            continue
        line = ("".join(continued) + raw_line).strip(_BLANKS)
        if line and line[0] != "#":
            yield line, f"{file.name}:{number - len(continued)}"
        continued.clear()


def status_in(word: str) -> int | None:
    """Return the status that a word such as `301` or `gone` stands for, or None if it is not a status."""
    if len(word) == 3 and word.isdecimal() and word.isascii():
        return int(word)
    return _STATUS_WORDS.get(word.lower())


def decoded(path: str) -> str:
    """Return a URL's path without percent-encoding, as Apache's patterns see it."""
    return unquote(path, "latin-1") if "%" in path else path


def escaped(path: str) -> str:
    """Return a path with the percent-encoding that Apache gives it in a redirect."""
    return quote(path, safe="/$-_.+!*'(),:@&=~;", encoding="latin-1")


def readable(text: str) -> str:
    """Decode as UTF-8 a text that is held as Latin-1, for use in a message or a URL."""
    return text if text.isascii() else text.encode("latin-1").decode(errors="replace")
