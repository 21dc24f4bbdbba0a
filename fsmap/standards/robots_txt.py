"""Reads robots.txt by RFC 9309, and forgives the same mistakes as Google.

Unlike the parsers on PyPI, it reports which line blocks a URL.
"""

import re
from bisect import bisect_right
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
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
_AGENT = re.compile(r"\*(?!\S)|[\w-]*")  # This reads `Googlebot/2.1` as `Googlebot`.
_ALL_SAFE = re.compile(r"[A-Za-z0-9_.~/=-]*")
_ESCAPE_OR_UNSAFE = re.compile(r"%[\dA-Fa-f]{2}|[^\w.~/=-]", re.ASCII)
_SITEMAP_LINE = re.compile(rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)", re.IGNORECASE)
_LINE_END = re.compile(rb"\r\n?|\n")


class _PathRule(NamedTuple):
    """An Allow or Disallow line. The fields are ordered so that, of two rules that match, the greater one wins."""

    length: int
    allows: bool
    line: int
    pieces: tuple[str, ...]  # These are the texts between its stars.
    is_anchored: bool  # The pattern ends in `$`.

    def matches(self, path: str) -> bool:
        """Return whether the rule matches `path`. The path must start with the rule's text before its first `*`."""
        first, *rest = self.pieces
        if not rest:
            return not self.is_anchored or path == first
        floating_pieces = rest[:-1] if self.is_anchored else rest
        position = len(first)
        for piece in floating_pieces:
            position = path.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        return not self.is_anchored or path.endswith(rest[-1], position)


class _Group:
    """The rules for one crawler. They are indexed by prefix, so a long file costs no more per URL than a short one."""

    def __init__(self, rules: list[_PathRule]) -> None:
        self._by_prefix: dict[str, list[_PathRule]] = defaultdict(list)
        for rule in rules:
            self._by_prefix[rule.pieces[0]].append(rule)
        self._prefixes = sorted(self._by_prefix)
        self._prefix_lengths = sorted(set(map(len, self._by_prefix)))

    def blocking_line(self, path: str) -> int | None:
        """Return the number of the line that blocks the path, or None if it is allowed."""
        matching = [rule for rule in self._rules_with_prefix_of(path) if rule.matches(path)]
        if not matching:
            return None
        winner = max(matching)
        return None if winner.allows else winner.line

    def may_forbid_any(self, folder: str, joined_paths: str) -> bool:
        """Return False if no rule can block any of a set of paths, and True if one might.

        `folder` is the deepest folder that holds all the paths, and `joined_paths` is the paths concatenated.
        """
        position = bisect_right(self._prefixes, folder)
        if position < len(self._prefixes) and self._prefixes[position].startswith(folder):
            return True  # A rule's prefix goes on past the folder, so it may fit some of the paths.
        for rule in self._rules_with_prefix_of(folder):
            if not rule.allows and all(piece in joined_paths for piece in rule.pieces):
                return True
        return False

    def _rules_with_prefix_of(self, path: str) -> list[_PathRule]:
        """Return the rules that may match a path: those whose text before the first `*` is a prefix of it."""
        rules: list[_PathRule] = []
        for length in self._prefix_lengths:
            if length <= len(path):
                rules += self._by_prefix.get(path[:length], ())
        return rules


class RobotsTxt:
    """The rules and Sitemap lines of a robots.txt file. Only the first megabyte is read."""

    def __init__(self, data: bytes = b"") -> None:
        self.data = data[:MEGABYTE]
        self.is_too_long = len(data) > MEGABYTE
        self.is_utf_16 = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in data[:2]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read the file at `path`. A missing file counts as empty."""
        try:
            return cls(read_start(path))
        except (FileNotFoundError, NotADirectoryError, SpecialFileError):
            return cls()
        except OSError as error:
            raise FsmapError(f"Cannot read {path}: {cause(error)}. Check its permissions.") from error

    @property
    def has_rules(self) -> bool:
        return bool(self._rules_by_agent)

    def blocking_line(self, url: str) -> int | None:
        """Return the number of the line that blocks search engines from `url`, or None if one of them may crawl it."""
        path = _normalised(url.removeprefix(origin_of(url)))
        lines = [group.blocking_line(path) for group in self._deciding_groups]
        return lines[0] if all(lines) else None

    def may_forbid_any(self, paths: list[str]) -> bool:
        """Return whether a line could block any of these URL paths. This is faster than asking about each one."""
        folder = _normalised(shared_folder(paths))
        joined_paths = _normalised("".join(paths))
        return all(group.may_forbid_any(folder, joined_paths) for group in self._deciding_groups)

    @cached_property
    def sitemaps(self) -> dict[str, slice]:
        """Return a dict that maps the URL in each Sitemap line to the slice of `data` that holds it."""
        positions = {}
        for line in _SITEMAP_LINE.finditer(self.data):
            url = resolve(line[1].decode(errors="replace"))
            if url:
                positions[url] = slice(*line.span(1))
        return positions

    def with_sitemap(self, url: str, former_url: str | None = None) -> bytes:
        """Return the file's contents with a Sitemap line for `url`.

        A line for `former_url` is updated if there is one. Otherwise a new line is added. No other byte changes.
        """
        data = self.data
        if url in self.sitemaps:
            return data
        if former_url in self.sitemaps:
            position = self.sitemaps[former_url]
            return data[: position.start] + url.encode() + data[position.stop :]
        first_line_end = _LINE_END.search(data)
        line_end = first_line_end[0] if first_line_end else b"\n"
        if data.removeprefix(BOM_UTF8) and not data.endswith((b"\r", b"\n")):
            data += line_end
        return data + b"Sitemap: " + url.encode() + line_end

    @cached_property
    def _deciding_groups(self) -> list[_Group]:
        """Return the groups of rules that decide whether a URL is blocked. Usually that is just `User-agent: *`.

        If that group blocks the home page, the site presumably admits crawlers by name, so the groups that apply to
        Googlebot and Bingbot are returned instead.
        """
        anyone = self._group("*")
        if not anyone.blocking_line("/"):
            return [anyone]
        return [self._group(name) if name in self._rules_by_agent else anyone for name in _SEARCH_ENGINES]

    def _group(self, agent: str) -> _Group:
        return _Group(list(chain.from_iterable(self._rules_by_agent.get(agent, ()))))

    @cached_property
    def _rules_by_agent(self) -> dict[str, list[list[_PathRule]]]:
        """Return a dict that maps each user agent to its lists of rules, one for each group that names the agent."""
        by_agent: dict[str, list[list[_PathRule]]] = {}
        rules: list[_PathRule] = []  # All the agents of the current group share this list.
        follows_an_agent = False
        for number, text in enumerate(_LINE_END.split(self.data.removeprefix(BOM_UTF8)), 1):
            line = _LINE.match(text.decode(errors="surrogateescape"))
            if not line:
                continue
            value = line["value"].strip()
            if line["agent"]:
                if not follows_an_agent:
                    rules = []
                groups = by_agent.setdefault(_agent_name(value), [])
                if not groups or groups[-1] is not rules:
                    groups.append(rules)
            else:
                rules += _path_rules(value, bool(line["allow"]), number)
            follows_an_agent = bool(line["agent"])
        return by_agent


def _agent_name(value: str) -> str:
    match = _AGENT.match(value)
    return match[0].lower() if match else ""


def _path_rules(pattern: str, allows: bool, line: int) -> Iterator[_PathRule]:
    """Yield the `_PathRule` for one Allow or Disallow line, or nothing if its pattern is empty.

    `Allow: /a/index.html` yields a second rule for `/a/` itself, because Google reads it that way.
    """
    if not pattern:
        return
    pieces = tuple(map(_normalised, re.split(r"\*+", pattern.removesuffix("$"))))
    is_anchored = pattern.endswith("$")
    length = sum(map(len, pieces)) + pattern.count("*") + is_anchored
    yield _PathRule(length, allows, line, pieces, is_anchored)
    folder, slash, name = pattern.rpartition("/")
    if allows and slash and name.startswith("index.htm"):  # Google takes that to allow the folder too.
        yield from _path_rules(f"{folder}/$", allows, line)


def _normalised(path: str) -> str:
    """Return the path with canonical percent-encoding, so that `/é+`, `/%c3%a9+` and `/%C3%A9%2B` are equal.

    `%2F` still differs from `/`.
    """
    if _ALL_SAFE.fullmatch(path):  # This check is several times faster than a search.
        return path
    return _ESCAPE_OR_UNSAFE.sub(_normalised_character, path)


def _normalised_character(match: re.Match[str]) -> str:
    text = match[0]
    is_escape = len(text) == len("%2F")
    raw = bytes.fromhex(text[1:]) if is_escape else text.encode(errors="surrogateescape")
    return quote(raw, safe="=")
