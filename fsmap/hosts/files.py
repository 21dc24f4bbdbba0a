"""A host's file as lines, JSON or TOML, with the place of each part. A fault in one is a warning, never the end."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from fsmap import messages
from fsmap.errors import UsageError, cause
from fsmap.hosts.patterns import PathPattern, compiled, is_plainly_valid
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.standards.gitignore import Pattern, PatternList, parse_pattern
from fsmap.system.textfile import MEGABYTE

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_UP_TO_A_BRACE = re.compile(rf'(?:[^"{{}}]++|{_STRING})*+([{{}}]|\Z)', re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)

_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)


class Fields:
    """A JSON object or TOML table. A value of the wrong kind is warned of, and reads as missing."""

    __slots__ = ("_tally", "place", "values")

    def __init__(self, values: dict[str, Any], place: str, tally: Tally) -> None:
        self.values, self.place, self._tally = values, place, tally

    def text(self, key: str) -> str:
        return str(self._of_kind(key, str, "text") or "")

    def switch(self, key: str) -> bool | None:
        value: bool | None = self._of_kind(key, bool, "true or false")
        return value

    def status(self, key: str, default: int) -> int:
        if re.fullmatch(r"[0-9]{3}", text := str(self.values.get(key) or default).removesuffix(".0")):
            return int(text)
        self.warn(f"{key} should be an HTTP status")
        return 200

    def texts(self, key: str) -> list[str]:
        return self._list_of(key, str, "text")

    def table(self, key: str) -> "Fields":
        value = self._of_kind(key, Fields | dict, "an object") or {}
        return value if isinstance(value, Fields) else Fields(value, self.place, self._tally)

    def tables(self, key: str) -> list["Fields"]:
        items = self._list_of(key, Fields | dict, "objects")
        return [item if isinstance(item, Fields) else Fields(item, self.place, self._tally) for item in items]

    def warn(self, problem: str) -> None:
        warn_of(problem, self.place, self._tally)

    def _of_kind(self, key: str, kind: Any, words: str) -> Any:
        if (value := self.values.get(key)) is None or isinstance(value, kind):
            return value
        self.warn(f"{key} should be {words}")
        return None

    def _list_of(self, key: str, kind: Any, words: str) -> list[Any]:
        items = self._of_kind(key, list, f"a list of {words}") or []
        if len(fitting := [item for item in items if isinstance(item, kind)]) < len(items):
            self.warn(f"{key} should be a list of {words}")
        return fitting


def why_unreadable(file: RuleFile) -> str:
    """Empty if the file is whole text."""
    if file.error:
        return cause(file.error).lower()
    if len(file.data) > file.input.max_bytes:
        return f"it is over the limit of {file.input.max_bytes // MEGABYTE} MB"
    return "it is not UTF-8 text" if b"\0" in file.data else ""


def text_in(file: RuleFile, tally: Tally) -> str:
    """With `\\n` line ends. Empty if it cannot be read."""
    if problem := why_unreadable(file):
        tally.tell(messages.RULE_SYNTAX, f"{file.name} ({problem})")
        return ""
    return file.data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def lines_in(file: RuleFile, tally: Tally) -> Iterator[tuple[str, str]]:
    """Each line that is neither blank nor a comment, trimmed, with its place."""
    for number, line in enumerate(text_in(file, tally).split("\n"), 1):
        if (line := line.strip()) and line[0] != "#":
            yield line, f"{file.name}:{number}"


def json_in(file: RuleFile, tally: Tally, allows_last_comma: bool = False) -> Fields:
    """Comments are let through, since Firebase and Wrangler allow them."""
    text = text_in(file, tally)
    try:
        try:
            return _json_object(text.strip(" ") or "{}", file.name, tally)
        except json.JSONDecodeError:
            bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
            bare = _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or "", bare) if allows_last_comma else bare
            return _json_object(bare, file.name, tally)
    except json.JSONDecodeError as error:
        warn_of(f"it is not JSON, so no rule in it counts: {error.msg}", f"{file.name}:{error.lineno}", tally)
    except (ValueError, RecursionError):
        warn_of("it should be a JSON object of ordinary depth", f"{file.name}:1", tally)
    return Fields({}, f"{file.name}:1", tally)


def toml_in(file: RuleFile, tally: Tally) -> Fields:
    """Only the tables that start with `[[name]]` know their lines."""
    text = text_in(file, tally)
    try:
        document = Fields(tomllib.loads(text), f"{file.name}:1", tally)
    except (ValueError, RecursionError) as error:
        problem, _, where = str(error).partition(" (at ")
        line = found[1] if (found := re.match(r"line (\d+)", where)) else text.count("\n", 0, -1) + 1
        warn_of(f"it is not TOML, so no rule in it counts: {problem}", f"{file.name}:{line}", tally)
        return Fields({}, f"{file.name}:1", tally)
    places: dict[str, list[str]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if (line := line.lstrip()).startswith("[["):
            places.setdefault(line[2:].partition("]]")[0].strip(), []).append(f"{file.name}:{number}")
    for name, starts in places.items():
        if isinstance(tables := document.values.get(name), list) and len(tables) == len(starts):
            tables[:] = [Fields(each, at, tally) for each, at in zip(tables, starts, strict=True) if type(each) is dict]
    return document


def _json_object(text: str, name: str, tally: Tally) -> Fields:
    lines = _lines_of_objects(text)
    document = json.loads(text, object_hook=lambda values: Fields(values, f"{name}:{next(lines)}", tally))
    if not isinstance(document, Fields):
        raise ValueError
    return document


def _lines_of_objects(text: str) -> Iterator[int]:
    """The line on which each object starts, in the order in which they end, as the parser hands them over."""
    line, open_ones = 1, []
    for piece in _UP_TO_A_BRACE.finditer(text):
        line += text.count("\n", *piece.span())
        if piece[1] == "{":
            open_ones.append(line)
        else:
            yield open_ones.pop()


def warn_of(problem: str, place: str, tally: Tally) -> None:
    tally.tell(messages.RULE_SYNTAX, f"{place} ({problem})")


def checked(pattern: PathPattern, place: str, tally: Tally) -> PathPattern:
    """The pattern, once it has been said if it can never be settled."""
    if not is_plainly_valid(pattern.rest) and isinstance(fault := compiled(pattern.rest), str):
        if fault:
            warn_of(f"its pattern is not valid: {fault}", place, tally)
        else:
            tally.tell(messages.RULE_NOT_CHECKED, f"{place} (its pattern has look-around or a back-reference)")
    return pattern


def gitignore_in(file: RuleFile, tally: Tally) -> list[Pattern]:
    patterns = []
    for line, place in lines_in(file, tally):
        try:
            patterns.append(parse_pattern(line, place))
        except UsageError as error:
            tally.tell(messages.RULE_SYNTAX, str(error).removesuffix("."))
    return list(filter(None, patterns))


def not_uploaded_by(patterns: list[Pattern]) -> Callable[[bytes], Skip | None] | None:
    """For `HostConfig.not_uploaded`."""
    pattern_list = PatternList(patterns)

    def not_uploaded(path: bytes) -> Skip | None:
        pattern = pattern_list.ignoring(path)
        return pattern and not_uploaded_skip(pattern.text, pattern.place)

    return not_uploaded if patterns else None


def not_uploaded_skip(pattern: str, place: str) -> Skip:
    return Skip("ignored", f"it matches `{pattern}`, and so is not uploaded", place)
