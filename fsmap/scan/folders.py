"""Lists one folder: its pages, the folders to enter, and what names alone leave out."""

import errno
import os
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import FsmapError, cause
from fsmap.scan.ignore import EXCLUDE_FLAG, IGNORE_FILE, Rules, read_rules
from fsmap.settings import Settings
from fsmap.tally import EXCLUDED, Tally
from fsmap.textfile import name_bytes
from fsmap.urls import HTML_SUFFIXES, html_stem

SEPARATOR = os.fsencode(os.sep)
TOO_LONG = "Left out for a URL of 2,048 characters or more (shorten the path)"
UNREADABLE = "Left out as unreadable (mend the permissions, or exclude it)"
DANGLING = "Left out because the link leads nowhere (mend or delete it)"

Tracked = Mapping[bytes, Set[bytes]]  # the names that count in each real folder
Families = dict[bytes, tuple[bytes, ...]]  # by a path without extension, the files that could answer for it


class Skip(NamedTuple):
    path: bytes
    reason: str
    why: str
    url: str = ""  # the URL that it would have had, where that is known
    warning: str = ""


class Folder(NamedTuple):
    path: bytes  # from the root: b"" or b"a/b/"
    real: bytes  # absolute, links resolved, with a final separator
    rules: Rules
    hops: tuple[bytes, ...] = ()  # the real folders in which the way here followed a link
    namesakes: tuple[bytes, ...] = ()  # `a.html` for the folder `a`


@dataclass(slots=True)
class Listing:
    rules: Rules
    pages: list[bytes] = field(default_factory=list)  # sorted
    folders: list[bytes] = field(default_factory=list)  # sorted
    targets: dict[bytes, bytes] = field(default_factory=dict)  # where the followed links lead
    index: bytes | None = None
    families: Families = field(default_factory=dict)
    skips: list[Skip] = field(default_factory=list)
    tally: Tally | None = None


def skip_for(path: bytes, error: OSError) -> Skip | None:
    """What a failure to reach a file means. One that vanished is simply gone, and an I/O error ends the run."""
    if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError):
        return None
    if isinstance(error, PermissionError) or error.errno == errno.ELOOP:
        return Skip(path, "unreadable", cause(error).lower(), warning=UNREADABLE)
    if error.errno == errno.ENAMETOOLONG:
        return Skip(path, "too-long", "its path is longer than the system allows", warning=TOO_LONG)
    raise FsmapError(
        f"Cannot read {os.fsdecode(path) or 'the root'}: {cause(error)}. "
        "The old sitemap is kept. Check the disk or mount, and run again."
    ) from error


class Lister:
    def __init__(self, settings: Settings, root: bytes, tracked: Tracked | None) -> None:
        self._root = root
        self._tracked = tracked
        self._symlinks = settings.symlinks
        self._suffixes = page_suffixes(settings)
        self._index_names = tuple(map(name_bytes, settings.index_name))
        self._has_excludes = bool(settings.exclude)

    def list_folder(self, folder: Folder) -> Listing:
        try:
            files, folders, links = self._entries(folder.real)
        except OSError as error:
            skip = skip_for(folder.path, error)
            return Listing(folder.rules, skips=[skip] if skip else [])
        listing = Listing(folder.rules)
        if IGNORE_FILE in files:
            self._read_ignore_file(folder, listing)
        pages = [name for name in files if name.lower().endswith(self._suffixes)]
        listing.pages, listing.folders = pages, folders
        self._apply_rules(folder, listing, files if self._has_excludes else pages)
        if links:
            self._follow(folder, listing, links)
            files = [name for name in files if name not in links or os.path.exists(folder.real + name)]
        indexes = [name for name in self._index_names if name in files]
        listing.index = indexes[0] if indexes else None
        listing.families = self._families(folder, pages, files, folders)
        if indexes and len(indexes) + len(folder.namesakes) > 1:
            listing.families[folder.path[:-1]] = (*folder.namesakes, *(folder.path + name for name in indexes))
        return listing

    def _entries(self, real: bytes) -> tuple[list[bytes], list[bytes], set[bytes]]:
        files: list[bytes] = []
        folders: list[bytes] = []
        links = set()
        with os.scandir(real) as entries:
            for entry in entries:
                if entry.is_symlink():
                    links.add(entry.name)
                    (folders if os.path.isdir(entry.path) else files).append(entry.name)
                elif entry.is_dir():
                    folders.append(entry.name)
                else:
                    files.append(entry.name)
        if self._tracked is not None and real.startswith(self._root):
            tracked = self._tracked.get(real, frozenset())
            files, folders = [n for n in files if n in tracked], [n for n in folders if n in tracked]
        files.sort()
        folders.sort()
        return files, folders, links

    def _read_ignore_file(self, folder: Folder, listing: Listing) -> None:
        path = Path(os.fsdecode(folder.real + IGNORE_FILE))
        if not path.exists():  # gone again
            return
        rules = read_rules(path, os.fsdecode(folder.path + IGNORE_FILE), folder.path)
        listing.rules = folder.rules.extended(rules)
        listing.tally = Tally()
        for rule in rules:
            if rule.text[0].isspace() or rule.text[-1] == "\t":
                listing.tally.warn(
                    "As in git, a space at a pattern's start is part of the name (remove it)", rule.place
                )

    def _apply_rules(self, folder: Folder, listing: Listing, files: list[bytes]) -> None:
        matcher = listing.rules.at(folder.path)
        suspects = [(name, False) for name in filter(matcher.may_match, files)]
        if listing.folders:
            suspects += [(name, True) for name in filter(matcher.may_match, listing.folders)]
        skips = {}
        for name, is_folder in suspects:
            matches = matcher.matches(name, is_folder)
            for rule in matches:
                if rule.place == EXCLUDE_FLAG:
                    listing.tally = listing.tally or Tally()
                    listing.tally.counts[EXCLUDED, rule.text] = 1
            if matches and not matches[0].negated and (is_folder or name.lower().endswith(self._suffixes)):
                why = f"it matches `{matches[0].text}` ({matches[0].place})"
                skips[name] = Skip(folder.path + name + b"/" * is_folder, "ignored", why)
        if skips:
            _leave_out(listing, skips)

    def _follow(self, folder: Folder, listing: Listing, links: set[bytes]) -> None:
        skips = {}
        for names, slash in ((listing.pages, b""), (listing.folders, b"/")):
            for name in filter(links.__contains__, names):
                found = self._target(folder, name, folder.path + name + slash)
                if isinstance(found, Skip):
                    skips[name] = found
                else:
                    listing.targets[name] = found
        _leave_out(listing, skips)

    def _target(self, folder: Folder, name: bytes, path: bytes) -> bytes | Skip:
        if self._symlinks == "none":
            return Skip(path, "symlink", "it is a link, and --symlinks is none")
        try:
            target = os.path.realpath(folder.real + name, strict=True)
        except PermissionError as error:
            return Skip(path, "unreadable", cause(error).lower(), warning=UNREADABLE)
        except OSError:
            return Skip(path, "symlink", "the link leads nowhere", warning=DANGLING)
        if path.endswith(b"/"):
            target = target.rstrip(SEPARATOR) + SEPARATOR
            if any(passed.startswith(target) for passed in (*folder.hops, folder.real)):
                return Skip(path, "symlink", "the link leads back to a folder above it")
        if self._symlinks == "inside" and not target.startswith(self._root):
            return Skip(path, "symlink", "the link leads out of the root; --symlinks all would follow it")
        return target

    def _families(self, folder: Folder, pages: list[bytes], files: list[bytes], folders: list[bytes]) -> Families:
        """Nearly always empty, which a few set operations show."""
        if len(files) + len(folders) < 2:
            return {}
        stems = {name.rpartition(b".")[0] for name in pages}
        if len(stems) == len(pages) and stems.isdisjoint(files) and stems.isdisjoint(folders):
            return {}
        members: dict[bytes, list[bytes]] = {}
        for name in sorted(filter(html_stem, set(pages).intersection(files)), key=_html_rank):
            members.setdefault(name.rpartition(b".")[0], []).append(name)
        for name in filter(members.__contains__, files):
            members[name].append(name)
        for name in filter(members.__contains__, folders):
            members[name] += [
                name + b"/" + index for index in self._index_names if self._is_file(folder.real + name, index)
            ]
        return {
            folder.path + stem: tuple(folder.path + name for name in names)
            for stem, names in members.items()
            if len(names) > 1
        }

    def _is_file(self, folder: bytes, name: bytes) -> bool:
        if self._tracked is not None and name not in self._tracked.get(os.path.realpath(folder) + SEPARATOR, ()):
            return False
        return os.path.isfile(folder + SEPARATOR + name)


def page_suffixes(settings: Settings) -> tuple[bytes, ...]:
    return tuple(name_bytes(f".{extension}") for extension in settings.ext)


def subfolder(parent: Folder, listing: Listing, name: bytes) -> Folder:
    path = parent.path + name
    namesakes = tuple(file for file in listing.families.get(path, ()) if not file.startswith(path + b"/"))
    if target := listing.targets.get(name):
        return Folder(path + b"/", target, listing.rules, (*parent.hops, parent.real), namesakes)
    return Folder(path + b"/", parent.real + name + SEPARATOR, listing.rules, parent.hops, namesakes)


def _leave_out(listing: Listing, skips: dict[bytes, Skip]) -> None:
    listing.skips += skips.values()
    listing.pages = [name for name in listing.pages if name not in skips]
    listing.folders = [name for name in listing.folders if name not in skips]


def _html_rank(name: bytes) -> tuple[int, bytes]:
    """`a.html` answers for `a` before `a.htm` does."""
    return HTML_SUFFIXES.index(name[name.rindex(b".") :].lower()), name
