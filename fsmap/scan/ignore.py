"""Ignore rules with git's semantics: each entry is judged by itself, top-down, and the last match wins.

A pattern is split at its last slash. The front is tried once for a folder, and only the back for each name in it.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from fsmap.errors import UsageError
from fsmap.scan.globs import segment_regex
from fsmap.settings import Settings
from fsmap.textfile import name_bytes, read_text

IGNORE_FILE = b".sitemapignore"
EXCLUDE_FLAG = "--exclude"
_DEFAULT = "a default"
_HEX = "[0-9a-f]"
_DEFAULTS = (
    ".*",
    "node_modules/",
    "lost+found/",
    "__MACOSX/",
    "404.html",
    "/404/",
    "/403.html",
    "/500.html",
    "/50x.html",
)
_VERIFICATION_PAGES = (
    f"/google{_HEX * 16}.html",
    f"/yandex_{_HEX * 16}.html",
    f"/naver{_HEX * 32}*.html",
    f"/pinterest-{_HEX * 5}.html",
    "/baidu_verify_*.html",
    "/ByteDanceVerify.html",
    "/BingSiteAuth.xml",
)
_MAX_LINES = 10_000
_ANY_FOLDERS = rb"(?:[^/]+/)*"


class Rule(NamedTuple):
    text: str
    place: str
    folder: bytes | None  # a regex for the folders in which it applies; None for all
    name: bytes  # a regex for the names
    folders_only: bool
    negated: bool


def parse_rule(text: str, place: str, home: bytes = b"") -> Rule | None:
    """One line of the ignore file in folder `home`; None for a blank line or a comment."""
    trimmed = re.match(r"(?: *(?:\\.|[^ ]))*", text, re.DOTALL)  # trailing spaces count only when escaped
    text = trimmed[0] if trimmed else ""
    glob = name_bytes(text.removeprefix("!"))
    if text.startswith("#") or not glob.strip(b"/"):
        return None
    *front, back = glob.removesuffix(b"/").removeprefix(b"/").split(b"/")
    anchored = bool(front) or glob.startswith(b"/")
    if anchored and _is_any_depth(back):
        front, back = [*front, back], b"*"
    try:
        steps = [_ANY_FOLDERS if _is_any_depth(step) else segment_regex(step) + b"/" for step in front]
        name = segment_regex(back)
    except ValueError as error:
        raise UsageError(f"{place}: cannot parse the pattern `{text}`: {error}.") from None
    folder = re.escape(home) + _joined(steps) if anchored else None
    return Rule(text, place, folder, name, glob.endswith(b"/"), text.startswith("!"))


def read_rules(path: Path, shown_as: str, home: bytes = b"") -> list[Rule]:
    lines = enumerate(read_text(path, "ignore file", max_lines=_MAX_LINES).split("\n"), 1)
    return [rule for number, line in lines if (rule := parse_rule(line, f"{shown_as}:{number}", home))]


class Matcher:
    """The rules that apply in one folder."""

    def __init__(self, rules: list[Rule]) -> None:
        self._last_first = [(re.compile(rule.name).fullmatch, rule) for rule in reversed(rules)]
        self.may_match = _any_of(rule.name for rule in rules).fullmatch

    def matches(self, name: bytes, is_folder: bool) -> list[Rule]:
        """The rules that match, with the one that decides first."""
        return [rule for fits, rule in self._last_first if (is_folder or not rule.folders_only) and fits(name)]


class Rules:
    """The rules in force in a folder and below it. Make one with `rules_of`."""

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules
        self.digest = xxhash.xxh3_64_digest(ascii(rules).encode())
        self._anchored = {rule.folder: re.compile(rule.folder).fullmatch for rule in rules if rule.folder is not None}
        self._any_anchored = _any_of(self._anchored).fullmatch
        self._matchers: dict[tuple[bytes, ...], Matcher] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return rules_of, (self.rules,)

    def at(self, folder: bytes) -> Matcher:
        fitting: tuple[bytes, ...] = ()
        if self._any_anchored(folder):
            fitting = tuple(regex for regex, fits in self._anchored.items() if fits(folder))
        if fitting not in self._matchers:
            self._matchers[fitting] = Matcher([r for r in self.rules if r.folder is None or r.folder in fitting])
        return self._matchers[fitting]

    def extended(self, more: list[Rule]) -> "Rules":
        """With a deeper ignore file's rules, which beat all but --exclude."""
        return rules_of(tuple(sorted((*self.rules, *more), key=lambda rule: rule.place == EXCLUDE_FLAG)))


@lru_cache(maxsize=256)
def rules_of(rules: tuple[Rule, ...]) -> Rules:
    return Rules(rules)


def site_rules(settings: Settings, root: Path) -> Rules:
    """The rules from the settings, before any `.sitemapignore`."""
    own_files = [settings.entry_name, f"{settings.name}-*.xml", f"{settings.name}-*.xml.gz"]
    own_files += [f"{settings.indexnow_key}.txt"] if settings.indexnow_key else []
    return rules_of(
        (
            *_parsed(_DEFAULTS, _DEFAULT),
            *(rule._replace(text="site-verification pages") for rule in _parsed(_VERIFICATION_PAGES, _DEFAULT)),
            *(rule._replace(text="fsmap's own files") for rule in _parsed(own_files, _DEFAULT)),
            *(rule for path in settings.ignore_file for rule in read_rules(root / path, str(path))),
            *_parsed(settings.exclude, EXCLUDE_FLAG),
        )
    )


def _parsed(patterns: Iterable[str], place: str) -> list[Rule]:
    return [rule for pattern in patterns if (rule := parse_rule(pattern, place))]


def _joined(steps: list[bytes]) -> bytes:
    """Between two `**` the first fit is as good as any. Keeping to it spares `**/a/**/a/**/b` endless backtracking."""
    first, *rest = b"".join(steps).split(_ANY_FOLDERS)
    middle = b"".join(b"(?>" + _ANY_FOLDERS + b"?" + fixed + b")" for fixed in rest[:-1] if fixed)
    return first + middle + (_ANY_FOLDERS + rest[-1] if rest else b"")


def _is_any_depth(segment: bytes) -> bool:
    return len(segment) > 1 and not segment.strip(b"*")


def _any_of(regexes: Iterable[bytes]) -> re.Pattern[bytes]:
    return re.compile(b"|".join([*regexes, b"(?!)"]))
