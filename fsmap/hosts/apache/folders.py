"""What the `.htaccess` files of a folder and of those above it come to."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from fsmap import messages
from fsmap.hosts.apache.access import Gate, gates_in
from fsmap.hosts.apache.rewrite import Rewrites
from fsmap.hosts.apache.syntax import (
    FOLDER,
    ByFileName,
    ConfigSection,
    Directive,
    check_pattern_of,
    escaped,
    readable,
    sections_in,
    status_in,
)
from fsmap.hosts.files import checked, warn_of, why_unreadable
from fsmap.hosts.headers import HEADERS_THAT_COUNT, EditAction, HeaderEdit
from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.patterns import ANY_PATH, PathPattern
from fsmap.hosts.responses import REDIRECTS
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import RuleFile, RuleFiles
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.system.textfile import name_bytes

_NAME = ".htaccess"
_USUAL_STATUS = {"redirect": 302, "redirectmatch": 302, "redirectpermanent": 301, "redirecttemp": 302}
_MOST_REMEMBERED = 1000
_ACTIONS: dict[str, EditAction] = {
    "set": "set",
    "append": "append",
    "merge": "append",
    "add": "add",
    "setifempty": "setifempty",
    "unset": "unset",
    "edit": "unset",
    "edit*": "unset",  # what an edit leaves is not worked out
}

_Edit = tuple[HeaderEdit, bool]  # with whether it is free of conditions


class Alias(NamedTuple):
    """A `Redirect` line, or one of its kin."""

    pattern: PathPattern
    status: int
    target: str | None  # None if it is not known
    is_regex: bool  # or else it takes a path and all that lies below it
    is_sure: bool
    place: str


class Aliases:
    """Those of one file."""

    def __init__(self, lines: list[Alias]) -> None:
        self.lines, self.index = lines, PathIndex([line.pattern for line in lines])


@dataclass(frozen=True)
class FolderConfig:
    rewrites: Rewrites
    index_names: tuple[bytes, ...] | None = None  # None if no file says
    gates: ByFileName[Gate] = field(default_factory=lambda: ByFileName(()))
    headers: ByFileName[_Edit] = field(default_factory=lambda: ByFileName(()))
    aliases: tuple[Aliases, ...] = ()  # the nearest file's first
    fallback: Directive | None = None  # `FallbackResource`
    adds_slash: bool = True  # `DirectorySlash`
    has_multi_views: bool = False
    unreadable: RuleFile | None = None  # one below the root, which may ask for a login
    faults: Tally = field(default_factory=Tally)  # in the last of the files

    def may_affect_file(self, url_path: str, name: str) -> bool:
        """Return whether any rule may apply when an existing file is requested by its own path, with no query."""
        if self.unreadable or self.rewrites.may_affect_file(url_path) or self.headers.matching(name):
            return True
        for gate, _ in self.gates.matching(name):
            if not gate.is_open:
                return True
        return any(aliases.index.matching(url_path) for aliases in self.aliases)


class Folders:
    """Parses each file once."""

    def __init__(self, settings: Settings) -> None:
        self.base_url, self.index_names = settings.base_url, tuple(map(name_bytes, settings.index_name))
        self._without_files = FolderConfig(Rewrites.of(settings.base_url))
        self._by_digest: dict[bytes, FolderConfig] = {}

    def config(self, files: RuleFiles) -> FolderConfig:
        """For the folder in which these files apply. Those of other rules may be among them."""
        config = self._without_files
        for file in files:
            if file.input.name == _NAME:
                if len(self._by_digest) > _MOST_REMEMBERED:
                    self._by_digest.clear()
                if file.digest not in self._by_digest:
                    self._by_digest[file.digest] = _with_file(config, file)
                config = self._by_digest[file.digest]
        return config

    def affected_files(self, folder: bytes, rule_files: RuleFiles, names: list[bytes]) -> Iterator[bytes]:
        """Yield the names of the files in a folder to which a rule may apply."""
        config = self.config(rule_files)
        folder_url_path = config.rewrites.base_path + folder.decode("latin-1")
        for name in names:
            text = name.decode("latin-1")
            if config.may_affect_file(folder_url_path + text, text):
                yield name

    def check(self, listing: Listing) -> None:
        """Tell the scan which file stands for the folder, and whether it can be judged at all."""
        config = self.config(listing.rule_files)
        listing.index_names = config.index_names
        if any(file.input.name == _NAME and file.folder == listing.path for file in listing.rule_files):
            listing.tally.add(config.faults)
        if file := config.unreadable:
            cause = f"{file.name} may ask for a login, and cannot be read: {why_unreadable(file)}"
            listing.pages, listing.folders = [], []
            listing.skips[:] = [Skip("unreadable", cause, warning=messages.UNREADABLE_HTACCESS.name, path=listing.path)]

    def literal_sources(self, file: RuleFile) -> Iterator[str]:
        """The URL paths that the file's redirects are written for, where they have no wildcard."""
        if os.path.basename(file.name) == _NAME:
            config = _with_file(self._without_files, file)
            aliases = (alias for each in config.aliases for alias in each.lines if alias.status in REDIRECTS)
            paths = [alias.pattern.only_path if alias.is_regex else alias.pattern.start for alias in aliases]
            yield from map(escaped, filter(None, [*paths, *config.rewrites.literal_sources()]))


def _with_file(above: FolderConfig, file: RuleFile) -> FolderConfig:
    faults = Tally()
    if problem := why_unreadable(file):
        if not file.folder:
            faults.tell(messages.RULE_SYNTAX, f"{file.name} ({problem})")
        return replace(above, faults=faults, unreadable=above.unreadable or (file if file.folder else None))
    sections = sections_in(file, faults)
    names, aliases = _index_names(sections), [*_aliases(sections, faults)]
    config = replace(
        above,
        faults=faults,
        index_names=above.index_names if names is None else names,
        gates=ByFileName([*above.gates.entries, *gates_in(sections, faults)]),
        rewrites=above.rewrites.with_file(sections, file.folder.decode("latin-1"), faults),
        aliases=(Aliases(aliases), *above.aliases) if aliases else above.aliases,
        headers=ByFileName([*above.headers.entries, *_header_edits(sections, faults)]),
    )
    for line in sections[0].directives:
        if line.name == "fallbackresource" and line.words:
            config = replace(config, fallback=None if line.text.lower() == "disabled" else line)
        elif line.name == "directoryslash":
            config = replace(config, adds_slash=line.text.lower() != "off")
        elif line.name == "options":
            words = line.text.lower().split()
            is_kept = config.has_multi_views and "-multiviews" not in words and all(w[0] in "+-" for w in words)
            config = replace(config, has_multi_views=is_kept or "multiviews" in words or "+multiviews" in words)
    return config


def _index_names(sections: list[ConfigSection]) -> tuple[bytes, ...] | None:
    """None if the file does not say. Where it is unclear there are none, and each page is listed by its own name."""
    lines = [each for section in sections for each in section.directives if each.name == "directoryindex"]
    if not lines:
        return None
    if not all(line.is_sure and line in sections[0].directives for line in lines):
        return ()
    names: list[str] = []
    for words in (line.words for line in lines):
        names = [] if [word.lower() for word in words] == ["disabled"] else names + words
    return tuple(name.encode("latin-1") for name in takewhile(lambda name: not {"/", "?"} & set(name), names))


def _aliases(sections: list[ConfigSection], tally: Tally) -> Iterator[Alias]:
    for section in sections:
        for line in (line for line in section.directives if line.name in _USUAL_STATUS):
            words, is_sure = line.words, line.is_sure and section.rank == FOLDER
            given = status_in(words[0]) if words else None
            status, words = given or _USUAL_STATUS[line.name], words[bool(given) :]
            wanted = 2 if 300 <= status < 400 else 1
            if line.name == "redirect" and len(words) == wanted - 1:  # with no path, it is for the whole folder
                yield Alias(ANY_PATH, status, None, False, False, line.place)
            elif len(words) != wanted:
                warn_of("write a status, a path and, only for a 3xx, a target", line.place, tally)
            elif line.name == "redirectmatch":
                pattern = checked(PathPattern.of_regex(words[0]), line.place, tally)
                yield Alias(pattern, status, words[-1], True, is_sure, line.place)
            elif path := re.sub("/+", "/", words[0]) if "//" in words[0] else words[0]:
                pattern = PathPattern(path, "" if path.endswith("/") else "^(?:/|$)")
                yield Alias(pattern, status, words[-1], False, is_sure, line.place)


def _header_edits(sections: list[ConfigSection], tally: Tally) -> Iterator[tuple[ConfigSection, _Edit]]:
    """Of `Header`, where it is about `X-Robots-Tag` or `Link`."""
    for section in sections:
        if edits := [edit for line in section.directives if line.name == "header" and (edit := _edit(line, tally))]:
            check_pattern_of(section, tally)
            yield from ((section, edit) for edit in edits)


def _edit(line: Directive, tally: Tally) -> _Edit | None:
    words = line.words
    table = words.pop(0).lower() if words and words[0].lower() in ("always", "onsuccess") else ""
    if len(words) < 2 or (name := words[1].lower().removesuffix(":")) not in HEADERS_THAT_COUNT:
        return None
    if not (action := _ACTIONS.get(words[0].lower())):
        return None
    value, *conditions = words[2:] or [""]
    if action != "unset" and not (
        words[2:] and all(each.startswith(("env=", "expr=", "early")) for each in conditions)
    ):
        warn_of("give the header one value, in quotes", line.place, tally)
        return None
    is_sure = line.is_sure and not (conditions or "%" in value or value.startswith("expr="))
    return HeaderEdit(action, name, readable(value), line.place, table == "always"), is_sure
