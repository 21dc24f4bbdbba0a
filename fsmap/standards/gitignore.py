"""gitignore patterns, matched as git does: each file or folder by itself, from the top down, and the last match wins.

A pattern is split at its last slash. The front is tried once for a folder, and only the back for each name in it.
Names are compared as bytes.

pathspec's own matching would be plainer, but it disagrees with git on negations such as `*`, `!*/`, `!*.html`, tries
every pattern on every path, and can backtrack for minutes on `*a*a*a*a*b`. So it only translates the pieces of a name.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from fsmap.errors import UsageError
from fsmap.system import shortcuts
from fsmap.system.sieve import Sieve
from fsmap.system.textfile import name_bytes

_ANY_FOLDERS = rb"(?:[^/]+/)*"
_ESCAPE = re.compile(rb"\\(.)", re.DOTALL)
_SPECIAL = re.compile(rb"[*?\[\\]")
_WILDCARD_OR_ESCAPE = re.compile(rb"[*?]|\\.", re.DOTALL)
_FEW_WILD = 16  # patterns, which are quicker to try on every name than to sift again
_INDEX_ALONE = [b"index.html"]  # the names in most folders of a generated site

_PIECE = re.compile(
    rb"\[(?P<negated>[!^]?+)(?P<members>\]?+(?>(?:\[:\w+:\]|\\.|[^\]\\])*))\]"
    rb"|(?P<text>(?:\\.|[^\[\\])+)|(?P<stray>.)",
    re.DOTALL,
)
_MEMBER = re.compile(rb"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    b"alnum": rb"a-zA-Z0-9",
    b"alpha": rb"a-zA-Z",
    b"blank": rb" \t",
    b"cntrl": rb"\x00-\x1f\x7f",
    b"digit": rb"0-9",
    b"graph": rb"!-~",
    b"lower": rb"a-z",
    b"print": rb" -~",
    b"punct": rb"!-/:-@\[-`{-~",
    b"space": rb" \t\n\r",
    b"upper": rb"A-Z",
    b"xdigit": rb"0-9a-fA-F",
}
_STAR = rb"[^/]*"


class Pattern(NamedTuple):
    text: str
    place: str  # where it was given
    folder_regex: bytes | None  # for the folders in which it applies; None for all
    folder_needles: tuple[
        bytes, ...
    ]  # plain texts that the path of such a folder must hold, after a slash is put first
    name_regex: bytes
    plain_name: bytes | None  # the one name that it matches, if it has no wildcard there
    name_needles: tuple[bytes, ...]  # the same for a name that it matches, once that is put between slashes
    folders_only: bool
    negated: bool


def parse_pattern(text: str, place: str, home: bytes = b"") -> Pattern | None:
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
        name_regex = segment_regex(back)
    except ValueError as error:
        raise UsageError(f"{place}: cannot parse the pattern `{text}`: {error}.") from None
    folder_regex = re.escape(home) + _joined(steps) if anchored else None
    folder_needles = tuple(needle for step in front for needle in _needles(step))
    plain_name = None if _SPECIAL.search(_ESCAPE.sub(b"", back)) else _ESCAPE.sub(rb"\1", back)
    folders_only, negated = glob.endswith(b"/"), text.startswith("!")
    return Pattern(
        text, place, folder_regex, folder_needles, name_regex, plain_name, _needles(back), folders_only, negated
    )


def _needles(glob: bytes) -> tuple[bytes, ...]:
    """The runs of plain text in one step of a pattern, with the slashes around it."""
    texts = (piece["text"] or b"*" for piece in _PIECE.finditer(b"/" + glob + b"/"))
    return tuple(run for run in _WILDCARD_OR_ESCAPE.split(b"".join(texts)) if run.strip(b"/"))


def exact_pattern(path: str) -> str:
    """The pattern that matches this path from the root, and no other."""
    return "/" + re.sub(r"[*?\[\\]| $", r"\\\g<0>", path)


def path_named_by(pattern: str) -> str | None:
    """The reverse of `exact_pattern`. None for a pattern that could match several paths."""
    path = re.sub(r"\\(.)", r"\1", pattern.removeprefix("/"))
    return path if exact_pattern(path) == pattern else None


class PatternList:
    """Sifted by their plain text, so that a folder or a name meets only the patterns that could match it."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.patterns = list(patterns)
        by_folder: dict[bytes | None, dict[int, Pattern]] = defaultdict(dict)
        for number, pattern in enumerate(self.patterns):
            by_folder[pattern.folder_regex][number] = pattern
        self._groups = [_SameFolder(patterns) for patterns in by_folder.values()]
        self._sieve = Sieve((group, group.needles) for group in self._groups)

    def matches(self, folder: bytes, names: list[bytes], are_folders: bool) -> dict[bytes, list[int]]:
        """The names in `folder` that match, each with the positions of its patterns. The greatest decides."""
        found: dict[bytes, list[int]] = {}
        if names == _INDEX_ALONE and not self._may_match_an_index and shortcuts.ENABLED:
            return found
        for group in self._sieve.sift(b"/" + folder):
            if group.applies_in(folder):
                for name, number in group.matches(names):
                    if are_folders or not self.patterns[number].folders_only:
                        found.setdefault(name, []).append(number)
        return found

    def ignoring(self, path: bytes) -> Pattern | None:
        """The pattern that ignores this path or a folder above it. A folder's path ends in a slash."""
        folder = b""
        for name in path.removesuffix(b"/").split(b"/"):
            numbers = self.matches(folder, [name], are_folders=folder + name != path).get(name)
            if numbers and not (pattern := self.patterns[max(numbers)]).negated:
                return pattern
            folder += name + b"/"
        return None

    @cached_property
    def _may_match_an_index(self) -> bool:
        return any(group.matches(_INDEX_ALONE) for group in self._groups)


class _SameFolder:
    """Patterns that apply in the same folders, by their positions in the list. Regexes are compiled as needed."""

    def __init__(self, patterns: dict[int, Pattern]) -> None:
        first = next(iter(patterns.values()))
        self._patterns, self._folder_regex, self.needles = patterns, first.folder_regex, first.folder_needles
        self._plain: dict[bytes, list[int]] = defaultdict(list)
        self._regexes: dict[int, re.Pattern[bytes]] = {}
        for number, pattern in patterns.items():
            if pattern.plain_name is not None:
                self._plain[pattern.plain_name].append(number)

    def applies_in(self, folder: bytes) -> bool:
        return self._folder_regex is None or bool(self._folders.fullmatch(folder))

    def matches(self, names: list[bytes]) -> list[tuple[bytes, int]]:
        """All the names are sifted at once first, since in most folders no wildcard comes near any."""
        found = [(name, number) for name in self._plain.keys() & names for number in self._plain[name]]
        near = self._wild.sift(b"/".join([b"", *names, b""]))
        if len(near) > _FEW_WILD:
            pairs = ((name, number) for name in names for number in self._wild.sift(b"/%b/" % name))
            return found + [(name, number) for name, number in pairs if self._regex(number).fullmatch(name)]
        return found + [(name, number) for number in near for name in filter(self._regex(number).fullmatch, names)]

    def _regex(self, number: int) -> re.Pattern[bytes]:
        if number not in self._regexes:
            self._regexes[number] = re.compile(self._patterns[number].name_regex)
        return self._regexes[number]

    @cached_property
    def _wild(self) -> Sieve[bytes, int]:
        return Sieve((number, each.name_needles) for number, each in self._patterns.items() if each.plain_name is None)

    @cached_property
    def _folders(self) -> re.Pattern[bytes]:
        return re.compile(self._folder_regex or b"")


def _joined(steps: list[bytes]) -> bytes:
    """The steps as one regex. It keeps the first fit between two `**`, or `**/a/**/a/**/b` would take for ever."""
    first, *rest = b"".join(steps).split(_ANY_FOLDERS)
    middle = b"".join(b"(?>" + _ANY_FOLDERS + b"?" + fixed + b")" for fixed in rest[:-1] if fixed)
    return first + middle + (_ANY_FOLDERS + rest[-1] if rest else b"")


def _is_any_depth(segment: bytes) -> bool:
    return len(segment) > 1 and not segment.strip(b"*")


def segment_regex(glob: bytes) -> bytes:
    """The regex for one step of a glob.

    Raises ValueError, saying what is wrong, for a glob that git could never match.
    """
    first, *rest = b"".join(map(_piece_regex, _PIECE.finditer(glob))).split(_STAR)
    # Between two stars the first fit is as good as any. Keeping to it spares `*a*a*a*b` endless backtracking.
    middle = b"".join(b"(?>" + _STAR + b"?" + fixed + b")" for fixed in rest[:-1] if fixed)
    return first + middle + (_STAR + rest[-1] if rest else b"")


def _piece_regex(piece: re.Match[bytes]) -> bytes:
    if piece["stray"] == b"[":
        raise ValueError(r"its [ is never closed. Close it, or write \[ for the character itself")
    if piece["stray"]:
        raise ValueError(r"a backslash ends it. Separate folders with /, and write \\ for the character itself")
    if piece["text"]:
        # The x on each side keeps pathspec from reading `!`, `#`, `**` or a space at the edge as special.
        regex: bytes | None = GitIgnoreSpecPattern.pattern_to_regex(b"/x" + piece["text"] + b"x")[0]
        assert regex
        return regex[len(b"^x") : regex.rindex(b"x(?:")]
    # pathspec knows neither [:digit:] nor escapes between brackets, and lets [!a] match a slash.
    members = _MEMBER.sub(_member_regex, piece["members"])
    return b"(?!/)[" + (b"^" if piece["negated"] else b"") + members + b"]"


def _member_regex(member: re.Match[bytes]) -> bytes:
    name, low, high = member.groups()
    if name and name not in _CLASSES:
        raise ValueError(f"[:{name.decode()}:] is not a character class. Try [:alpha:] or [:digit:]")
    if high and high < low:
        raise ValueError("a range between its brackets runs backwards. Put the lower character first")
    return _CLASSES[name] if name else rb"\x%02x-\x%02x" % (ord(low), ord(high or low))
