"""Matches paths against gitignore patterns, as git does.

Each folder in a path is tested in turn from the top down, and then the file. For each, the last matching pattern wins.

A pattern is split at its last slash. The part before it is tried once for a folder, and only the part after it is tried
for each name in that folder. Names are compared as bytes.

Using pathspec's own matching would be simpler, but it disagrees with git on negations such as `*`, `!*/`, `!*.html`. It
also tries every pattern on every path, and can backtrack for minutes on `*a*a*a*a*b`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from fsmap.errors import UsageError
from fsmap.standards.globs import folders_regex, is_any_depth, needles_in, plain_name_in, segment_regex
from fsmap.system import shortcuts
from fsmap.system.sieve import Sieve
from fsmap.system.textfile import name_bytes

_FEW_WILDCARD_PATTERNS = 16  # Trying this many on every name is faster than sifting them again for each name.
_INDEX_ALONE = [b"index.html"]  # Most folders of a generated site have only this name.


class Pattern(NamedTuple):
    """One parsed gitignore pattern.

    Its needles are literal substrings that every match must contain. A `Sieve` uses them to rule out most patterns
    without running their regexes.
    """

    text: str
    place: str  # This says where the pattern was given.
    folder_regex: bytes | None  # This matches the folders in which it applies, or is None if it applies in all.
    folder_needles: tuple[bytes, ...]  # They are sought in the folder's path, with a slash put before it.
    name_regex: bytes
    plain_name: bytes | None  # This is the only name that it matches, or None if the name has a wildcard.
    name_needles: tuple[bytes, ...]  # They are sought in the name, with a slash put on each side of it.
    folders_only: bool
    negated: bool


def parse_pattern(text: str, place: str, home: bytes = b"") -> Pattern | None:
    """Parse one line of the ignore file in the folder `home`. Return None for a blank line or a comment."""
    trimmed = re.match(r"(?: *(?:\\.|[^ ]))*", text, re.DOTALL)  # Trailing spaces count only when they are escaped.
    text = trimmed[0] if trimmed else ""
    glob = name_bytes(text.removeprefix("!"))
    if text.startswith("#") or not glob.strip(b"/"):
        return None
    *folders, name = glob.removesuffix(b"/").removeprefix(b"/").split(b"/")
    is_anchored = bool(folders) or glob.startswith(b"/")
    if is_anchored and is_any_depth(name):
        folders.append(name)
        name = b"*"
    try:
        folder_regex = re.escape(home) + folders_regex(folders) if is_anchored else None
        name_regex = segment_regex(name)
    except ValueError as error:
        raise UsageError(f"{place}: cannot parse the pattern `{text}`: {error}.") from None
    return Pattern(
        text=text,
        place=place,
        folder_regex=folder_regex,
        folder_needles=tuple(chain.from_iterable(map(needles_in, folders))),
        name_regex=name_regex,
        plain_name=plain_name_in(name),
        name_needles=needles_in(name),
        folders_only=glob.endswith(b"/"),
        negated=text.startswith("!"),
    )


def exact_pattern(path: str) -> str:
    """Return the pattern that matches this path from the root, and no other path."""
    return "/" + re.sub(r"[*?\[\\]| $", r"\\\g<0>", path)


class PatternList:
    """A list of patterns, indexed by their plain text so that only those that could match a path are tried on it."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.patterns = list(patterns)
        by_folder: dict[bytes | None, dict[int, Pattern]] = defaultdict(dict)
        for position, pattern in enumerate(self.patterns):
            by_folder[pattern.folder_regex][position] = pattern
        self._groups = [_SameFolder(patterns) for patterns in by_folder.values()]
        self._sieve = Sieve((group, group.needles) for group in self._groups)

    def matches(self, folder: bytes, names: list[bytes], are_folders: bool) -> dict[bytes, list[int]]:
        """Return a dict that maps each matched name in `folder` to the positions of the patterns that match it.

        The positions are indexes into `patterns`, and the pattern at the highest one takes effect.
        """
        positions: dict[bytes, list[int]] = {}
        if names == _INDEX_ALONE and not self._may_match_an_index and shortcuts.ENABLED:
            return positions
        for group in self._sieve.sift(b"/" + folder):
            if group.applies_in(folder):
                for name, position in group.matches(names):
                    if are_folders or not self.patterns[position].folders_only:
                        positions.setdefault(name, []).append(position)
        return positions

    def ignoring(self, path: bytes) -> Pattern | None:
        """Return the pattern that ignores this path or a folder above it, if any. A folder's path ends in a slash."""
        folder = b""
        for name in path.removesuffix(b"/").split(b"/"):
            is_folder = folder + name != path
            positions = self.matches(folder, [name], are_folders=is_folder).get(name)
            if positions:
                last_match = self.patterns[max(positions)]
                if not last_match.negated:
                    return last_match
            folder += name + b"/"
        return None

    @cached_property
    def _may_match_an_index(self) -> bool:
        return any(group.matches(_INDEX_ALONE) for group in self._groups)


class _SameFolder:
    """A group of patterns that apply in the same folders. Their regexes are compiled only when they are needed."""

    def __init__(self, patterns: dict[int, Pattern]) -> None:
        """Build the group from a dict that maps each pattern's position in the `PatternList` to the pattern."""
        first = next(iter(patterns.values()))
        self.needles = first.folder_needles
        self._folder_regex = first.folder_regex
        self._patterns = patterns
        self._name_regexes: dict[int, re.Pattern[bytes]] = {}
        self._by_plain_name: dict[bytes, list[int]] = defaultdict(list)
        for position, pattern in patterns.items():
            if pattern.plain_name is not None:
                self._by_plain_name[pattern.plain_name].append(position)

    def applies_in(self, folder: bytes) -> bool:
        return self._folder_regex is None or bool(self._compiled_folder_regex.fullmatch(folder))

    def matches(self, names: list[bytes]) -> list[tuple[bytes, int]]:
        """Return a `(name, position)` pair for every name and every pattern that matches it."""
        matches = []
        for name in self._by_plain_name.keys() & names:
            for position in self._by_plain_name[name]:
                matches.append((name, position))
        # All the names are sifted together first, since in most folders that rules out every wildcard pattern.
        candidates = self._wildcard_sieve.sift(b"/".join([b"", *names, b""]))
        if len(candidates) <= _FEW_WILDCARD_PATTERNS:
            for position in candidates:
                for name in filter(self._regex(position).fullmatch, names):
                    matches.append((name, position))
        else:
            for name in names:
                for position in self._wildcard_sieve.sift(b"/%b/" % name):
                    if self._regex(position).fullmatch(name):
                        matches.append((name, position))
        return matches

    def _regex(self, position: int) -> re.Pattern[bytes]:
        if position not in self._name_regexes:
            self._name_regexes[position] = re.compile(self._patterns[position].name_regex)
        return self._name_regexes[position]

    @cached_property
    def _wildcard_sieve(self) -> Sieve[bytes, int]:
        patterns = self._patterns.items()
        return Sieve((position, pattern.name_needles) for position, pattern in patterns if pattern.plain_name is None)

    @cached_property
    def _compiled_folder_regex(self) -> re.Pattern[bytes]:
        return re.compile(self._folder_regex or b"")
