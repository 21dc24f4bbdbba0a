"""Reads a host's configuration file as lines, JSON or TOML, and records the place of each part.

A place is a file name and line number, like `_redirects:3`. A mistake in such a file causes a warning, and never stops
a build.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from fsmap import messages
from fsmap.errors import UsageError, cause
from fsmap.hosts.patterns import PathPattern
from fsmap.hosts.regex_engines import compiled, is_obviously_valid
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.standards.gitignore import Pattern, PatternList, parse_pattern
from fsmap.system.textfile import MEGABYTE

# These words are in the warning about each file that cannot be parsed, and other code looks for them there.
NO_RULE_APPLIES = "none of its rules apply"

# These regexes match whole JSON strings too, so that nothing inside a string is taken for syntax.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_UP_TO_A_BRACE = re.compile(rf'(?:[^"{{}}]++|{_STRING})*+([{{}}]|\Z)', re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)


class Fields:
    """A JSON object or a TOML table. A value of the wrong type causes a warning, and is treated as missing."""

    __slots__ = ("_tally", "place", "values")

    def __init__(self, values: dict[str, Any], place: str, tally: Tally) -> None:
        self.values = values
        self.place = place
        self._tally = tally

    def text(self, key: str) -> str:
        return str(self._of_type(key, str, "text") or "")

    def boolean(self, key: str) -> bool | None:
        value: bool | None = self._of_type(key, bool, "true or false")
        return value

    def status(self, key: str, default: int) -> int:
        """Return the HTTP status under `key`, written as a number or a string, or `default` if the key is missing.

        If the value is invalid, warn and return 200.
        """
        text = str(self.values.get(key) or default).removesuffix(".0")
        if re.fullmatch(r"[0-9]{3}", text):
            return int(text)
        self.warn(f"{key} should be an HTTP status")
        return 200

    def texts(self, key: str) -> list[str]:
        return self._list_of(key, str, "text")

    def table(self, key: str) -> "Fields":
        return self._as_fields(self._of_type(key, Fields | dict, "an object") or {})

    def tables(self, key: str) -> list["Fields"]:
        return [self._as_fields(item) for item in self._list_of(key, Fields | dict, "objects")]

    def warn(self, problem: str) -> None:
        report_mistake(problem, self.place, self._tally)

    def _as_fields(self, table: "Fields | dict[str, Any]") -> "Fields":
        """Return a nested table as `Fields`. A plain dict has no `file:line`, so it inherits that of this table."""
        if isinstance(table, Fields):
            return table
        return Fields(table, self.place, self._tally)

    def _of_type(self, key: str, value_type: Any, description: str) -> Any:
        value = self.values.get(key)
        if value is None or isinstance(value, value_type):
            return value
        self.warn(f"{key} should be {description}")
        return None

    def _list_of(self, key: str, item_type: Any, description: str) -> list[Any]:
        items = self._of_type(key, list, f"a list of {description}") or []
        valid_items = [item for item in items if isinstance(item, item_type)]
        if len(valid_items) < len(items):
            self.warn(f"{key} should be a list of {description}")
        return valid_items


def report_mistake(problem: str, place: str, tally: Tally) -> None:
    """Warn of a mistake at one place in a host's file."""
    tally.report(messages.RULE_SYNTAX, f"{place} ({problem})")


def check_pattern(pattern: PathPattern, place: str, tally: Tally) -> None:
    """Warn if the pattern is invalid, or give a hint if it is one that fsmap cannot evaluate."""
    if is_obviously_valid(pattern.rest):
        return
    search_or_error = compiled(pattern.rest)
    if callable(search_or_error):
        return
    if search_or_error:
        report_mistake(f"its pattern is not valid: {search_or_error}", place, tally)
    else:
        tally.report(messages.RULE_NOT_CHECKED, f"{place} (its pattern has look-around or a back-reference)")


def why_unreadable(file: RuleFile) -> str:
    """Return why the file cannot be read in full as text, or "" if it can."""
    if file.error:
        return cause(file.error).lower()
    if len(file.data) > file.input.max_bytes:
        return f"it is over the limit of {file.input.max_bytes // MEGABYTE} MB"
    if b"\0" in file.data:
        return "it is not UTF-8 text"
    return ""


def text_in(file: RuleFile, tally: Tally) -> str:
    """Return the file's text with Unix line endings, or "" if it cannot be read."""
    problem = why_unreadable(file)
    if problem:
        report_mistake(problem, file.name, tally)
        return ""
    return file.data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def lines_in(file: RuleFile, tally: Tally) -> Iterator[tuple[str, str]]:
    """Yield each line that is neither blank nor a comment, stripped of spaces, with its place."""
    for number, raw_line in enumerate(text_in(file, tally).split("\n"), 1):
        line = raw_line.strip()
        if line and line[0] != "#":
            yield line, f"{file.name}:{number}"


def words_in(line: str) -> list[str]:
    """Return the words of a line, without any comment at its end."""
    if "#" in line:
        line = re.split(r"\s#", line)[0]
    return line.split()


def json_in(file: RuleFile, tally: Tally, allows_trailing_commas: bool = False) -> Fields:
    """Parse a file as a JSON object. Comments are accepted, because Firebase and Wrangler allow them."""
    text = text_in(file, tally)
    try:
        try:
            return _json_object(text.strip(" ") or "{}", file.name, tally)
        except json.JSONDecodeError:
            text = _STRING_OR_COMMENT.sub(_without_comment, text)
            if allows_trailing_commas:
                text = _STRING_OR_TRAILING_COMMA.sub(lambda token: token[1] or "", text)
            return _json_object(text, file.name, tally)
    except json.JSONDecodeError as error:
        report_mistake(f"it is not JSON, so {NO_RULE_APPLIES}: {error.msg}", f"{file.name}:{error.lineno}", tally)
    except (ValueError, RecursionError):
        report_mistake("it is not a JSON object, or is nested too deeply", f"{file.name}:1", tally)
    return Fields({}, f"{file.name}:1", tally)


def _without_comment(token: re.Match[str]) -> str:
    """Return the replacement for a token: a JSON string stays as it is, and a comment becomes its line breaks.

    Keeping the line breaks keeps the line numbers the same.
    """
    return token[1] or "\n" * token[0].count("\n")


def _json_object(text: str, file_name: str, tally: Tally) -> Fields:
    line_numbers = _line_numbers_of_objects(text)

    def with_place(values: dict[str, Any]) -> Fields:
        return Fields(values, f"{file_name}:{next(line_numbers)}", tally)

    document = json.loads(text, object_hook=with_place)
    if not isinstance(document, Fields):
        raise ValueError
    return document


def _line_numbers_of_objects(text: str) -> Iterator[int]:
    """Yield the number of the line on which each JSON object starts.

    The objects are ordered by their closing braces, which is the order in which `json.loads` calls its `object_hook`.
    """
    line_number = 1
    open_objects = []
    for piece in _UP_TO_A_BRACE.finditer(text):
        line_number += text.count("\n", *piece.span())
        if piece[1] == "{":
            open_objects.append(line_number)
        else:
            yield open_objects.pop()


def toml_in(file: RuleFile, tally: Tally) -> Fields:
    """Parse a file as TOML. Only the tables that start with `[[name]]` get their own line numbers."""
    text = text_in(file, tally)
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        problem, _, position = str(error).partition(" (at ")
        named_line = re.match(r"line (\d+)", position)
        last_line = text.count("\n", 0, -1) + 1
        line_number = named_line[1] if named_line else last_line
        report_mistake(f"it is not TOML, so {NO_RULE_APPLIES}: {problem}", f"{file.name}:{line_number}", tally)
        return Fields({}, f"{file.name}:1", tally)

    for name, places in _places_of_tables(text, file.name).items():
        tables = values.get(name)
        if isinstance(tables, list) and len(tables) == len(places):
            pairs = zip(tables, places, strict=True)
            values[name] = [Fields(table, place, tally) for table, place in pairs if isinstance(table, dict)]
    return Fields(values, f"{file.name}:1", tally)


def _places_of_tables(text: str, file_name: str) -> dict[str, list[str]]:
    """Return a dict that maps each name in a TOML `[[name]]` header to the `file:line` of every such header."""
    places: dict[str, list[str]] = {}
    for number, raw_line in enumerate(text.split("\n"), 1):
        line = raw_line.lstrip()
        if line.startswith("[["):
            name = line[2:].partition("]]")[0].strip()
            places.setdefault(name, []).append(f"{file_name}:{number}")
    return places


def gitignore_in(file: RuleFile, tally: Tally) -> list[Pattern]:
    """Parse a file that has the syntax of `.gitignore`."""
    patterns = []
    for line, place in lines_in(file, tally):
        try:
            pattern = parse_pattern(line, place)
        except UsageError as error:
            tally.report(messages.RULE_SYNTAX, str(error).removesuffix("."))
            continue
        if pattern:
            patterns.append(pattern)
    return patterns


def not_uploaded_by(patterns: list[Pattern]) -> Callable[[bytes], Skip | None] | None:
    """Return a function that gives a `Skip` for a path that these patterns ignore, and None for any other path.

    The function is for `HostConfig.not_uploaded`. If there are no patterns, return None instead of a function.
    """
    if not patterns:
        return None
    pattern_list = PatternList(patterns)

    def not_uploaded(path: bytes) -> Skip | None:
        pattern = pattern_list.ignoring(path)
        return not_uploaded_skip(pattern.text, pattern.place) if pattern else None

    return not_uploaded


def not_uploaded_skip(pattern: str, place: str) -> Skip:
    return Skip("ignored", f"it matches `{pattern}`, and so is not uploaded", place)
