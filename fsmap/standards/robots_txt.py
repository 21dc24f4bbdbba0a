"""robots.txt, by RFC 9309 and with Google's leniency. Unlike the parsers on PyPI, it tells which line decides."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote

from fsmap.errors import FsmapError, cause
from fsmap.standards.urls import origin_of, resolve, shared_folder
from fsmap.system.textfile import MEGABYTE, SpecialFileError, read_start

ROBOTS_FILE = "robots.txt"
_SEARCH_ENGINES = ("googlebot", "bingbot")
_LINE = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|dis{1,2}al{1,2}ow|diasllow|disallaw)(?:\s*:|\s)(?P<value>[^#]*)",
    re.IGNORECASE,
)
_AGENT = re.compile(r"\*(?!\S)|[\w-]*")  # so `Googlebot/2.1` is `Googlebot`
_ALL_SAFE = re.compile(r"[A-Za-z0-9_.~/=-]*")
_ESCAPE_OR_UNSAFE = re.compile(r"%[\dA-Fa-f]{2}|[^\w.~/=-]", re.ASCII)
_SITEMAP_LINE = re.compile(rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)", re.IGNORECASE)
_LINE_END = re.compile(rb"\r\n?|\n")


class _PathRule(NamedTuple):
    """An Allow or Disallow line. Of two that match, the greater wins."""

    length: int
    allows: bool
    line: int
    pieces: tuple[str, ...]  # the text between its stars
    is_anchored: bool  # by a final $

    def matches(self, path: str) -> bool:
        """For a path that starts with the first piece."""
        first, *rest = self.pieces
        if not rest:
            return not self.is_anchored or path == first
        at = len(first)
        for piece in rest[:-1] if self.is_anchored else rest:
            if (at := path.find(piece, at)) < 0:
                return False
            at += len(piece)
        return not self.is_anchored or path.endswith(rest[-1], at)


class _Group:
    """The rules for one crawler, by how they start, so that a long file costs no more for each URL than a short one."""

    def __init__(self, rules: list[_PathRule]) -> None:
        self._by_start: dict[str, list[_PathRule]] = defaultdict(list)
        for rule in rules:
            self._by_start[rule.pieces[0]].append(rule)
        self._starts = sorted(self._by_start)
        self._lengths = sorted(set(map(len, self._by_start)))

    def line_against(self, path: str) -> int | None:
        matching = [rule for rule in self._rules_that_start(path) if rule.matches(path)]
        return None if not matching or (winner := max(matching)).allows else winner.line

    def may_forbid_any(self, shared: str, text: str) -> bool:
        """Of some paths that all start with `shared`, and all stand in `text`."""
        after = bisect_right(self._starts, shared)
        if after < len(self._starts) and self._starts[after].startswith(shared):  # it starts only some of the paths
            return True
        forbidding = (rule for rule in self._rules_that_start(shared) if not rule.allows)
        return any(all(piece in text for piece in rule.pieces) for rule in forbidding)

    def _rules_that_start(self, path: str) -> list[_PathRule]:
        starts = [path[:length] for length in self._lengths if length <= len(path)]
        return [rule for start in starts for rule in self._by_start.get(start, ())]


class RobotsTxt:
    def __init__(self, data: bytes = b"") -> None:
        self.data = data[:MEGABYTE]
        self.is_too_long = len(data) > MEGABYTE
        self.is_utf_16 = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in data[:2]

    @classmethod
    def read(cls, path: Path) -> Self:
        """A missing file counts as empty."""
        try:
            return cls(read_start(path))
        except (FileNotFoundError, NotADirectoryError, SpecialFileError):
            return cls()
        except OSError as error:
            raise FsmapError(f"Cannot read {path}: {cause(error)}. Check its permissions.") from error

    @property
    def has_rules(self) -> bool:
        return bool(self._rules_by_agent)

    def line_against(self, url: str) -> int | None:
        """The number of the line that keeps search engines from `url`, if any does."""
        path = _normalised(url.removeprefix(origin_of(url)))
        lines = [group.line_against(path) for group in self._deciding_groups]
        return lines[0] if all(lines) else None

    def may_forbid_any(self, paths: list[str]) -> bool:
        """False if no line could match any of these URL paths. That is quicker than asking about each."""
        folder, text = _normalised(shared_folder(paths)), _normalised("".join(paths))
        return all(group.may_forbid_any(folder, text) for group in self._deciding_groups)

    @cached_property
    def sitemaps(self) -> dict[str, slice]:
        """The sitemaps that it names, each with where its address is in `data`."""
        urls = ((resolve(line[1].decode(errors="replace")), line) for line in _SITEMAP_LINE.finditer(self.data))
        return {url: slice(*line.span(1)) for url, line in urls if url}

    def with_sitemap(self, url: str, former_url: str | None = None) -> bytes:
        """The file with a line for `url`: the one for `former_url` updated, else a new one. No other byte changes."""
        data = self.data
        if url in self.sitemaps:
            return data
        if former_url and (former := self.sitemaps.get(former_url)):
            return data[: former.start] + url.encode() + data[former.stop :]
        line_end = found[0] if (found := _LINE_END.search(data)) else b"\n"
        if data.removeprefix(BOM_UTF8) and not data.endswith((b"\r", b"\n")):
            data += line_end
        return data + b"Sitemap: " + url.encode() + line_end

    @cached_property
    def _deciding_groups(self) -> list[_Group]:
        """The group for `*`. Where that is forbidden the home page, the site lets crawlers in by name, so theirs."""
        anyone = self._group("*")
        if not anyone.line_against("/"):
            return [anyone]
        return [self._group(name) if name in self._rules_by_agent else anyone for name in _SEARCH_ENGINES]

    def _group(self, agent: str) -> _Group:
        return _Group([rule for rules in self._rules_by_agent.get(agent, ()) for rule in rules])

    @cached_property
    def _rules_by_agent(self) -> dict[str, list[list[_PathRule]]]:
        """Each agent with the rules of each group that names it."""
        by_agent: dict[str, list[list[_PathRule]]] = {}
        rules: list[_PathRule] = []
        is_past_agents = True
        for number, line in enumerate(_LINE_END.split(self.data.removeprefix(BOM_UTF8)), 1):
            if not (found := _LINE.match(line.decode(errors="surrogateescape"))):
                continue
            value = found["value"].strip()
            if not found["agent"]:
                rules += _path_rules(value, bool(found["allow"]), number)
            else:
                rules = [] if is_past_agents else rules
                groups = by_agent.setdefault(agent[0].lower() if (agent := _AGENT.match(value)) else "", [])
                if not groups or groups[-1] is not rules:
                    groups.append(rules)
            is_past_agents = not found["agent"]
        return by_agent


def _path_rules(pattern: str, allows: bool, line: int) -> Iterator[_PathRule]:
    if not pattern:
        return
    pieces = tuple(map(_normalised, re.split(r"\*+", pattern.removesuffix("$"))))
    is_anchored = pattern.endswith("$")
    yield _PathRule(sum(map(len, pieces)) + pattern.count("*") + is_anchored, allows, line, pieces, is_anchored)
    folder, slash, name = pattern.rpartition("/")
    if allows and slash and name.startswith("index.htm"):  # Google takes that to allow the folder too
        yield from _path_rules(f"{folder}/$", allows, line)


def _normalised(path: str) -> str:
    """In one spelling, so that `/é+`, `/%c3%a9+` and `/%C3%A9%2B` compare equal. `%2F` stays apart from `/`."""
    if _ALL_SAFE.fullmatch(path):  # which is several times quicker than a search
        return path
    return _ESCAPE_OR_UNSAFE.sub(_respelt, path)


def _respelt(found: re.Match[str]) -> str:
    text = found[0]
    return quote(bytes.fromhex(text[1:]) if len(text) == 3 else text.encode(errors="surrogateescape"), safe="=")
