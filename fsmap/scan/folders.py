"""Lists one folder: its pages, the folders to enter, and what is left out by name alone."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from fsmap import messages
from fsmap.errors import cause
from fsmap.scan.rulefiles import Input, RuleFiles, Where, files_by_path, with_files_of_folder
from fsmap.scan.skips import Skip, skip_for
from fsmap.scan.tally import Tally
from fsmap.scan.tree import SEPARATOR, Tree
from fsmap.settings import Settings
from fsmap.standards.urls import HTML_SUFFIXES, html_stem
from fsmap.system import shortcuts
from fsmap.system.textfile import name_bytes

_JUNCTION = 0xA0000003  # its reparse tag
_DOCUMENT_SUFFIXES = (b".php", b".doc", b".docx", b".odt", b".ppt", b".pptx", b".odp", b".xls", b".xlsx", b".ods")

# Files that could answer for one address, by the path that they share: `a` for `a.html`, `a.htm` and `a/index.html`.
Namesakes = dict[bytes, tuple[bytes, ...]]
_BROKEN_LINK = "the link leads nowhere"


class Folder(NamedTuple):
    path: bytes
    real: bytes  # with links resolved
    rule_files: RuleFiles  # of the folders above it
    linked_from: tuple[bytes, ...] = ()  # the real folders in which the way here followed a link
    namesakes: tuple[bytes, ...] = ()  # `a.html` for the folder `a/`


@dataclass(slots=True)
class Listing:
    """What one folder holds. The names are sorted."""

    path: bytes
    rule_files: RuleFiles  # with the folder's own
    files: list[bytes]  # of any kind
    pages: list[bytes]
    folders: list[bytes]
    real: bytes = b""  # empty where the folder was not listed, and only one name in it is asked about
    is_brought_back: Callable[[bytes], bool] = lambda path: False  # whether a `!pattern` names this file or folder
    other_documents: list[bytes] = field(default_factory=list)  # files that would be pages, with another `--ext`
    targets: dict[bytes, bytes] = field(default_factory=dict)  # the real paths behind mounts and followed links
    other_links: dict[bytes, bytes] = field(default_factory=dict)  # the same, for rule files and links to nowhere
    index_names: tuple[bytes, ...] | None = None  # where a rule overrides the setting
    index_name: bytes | None = None  # of the file that stands for the folder
    namesakes: Namesakes = field(default_factory=dict)
    skips: list[Skip] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)

    def leave_out(self, skips: dict[bytes, Skip]) -> None:
        """Take the pages and folders with these names out of the listing, and record why."""
        if skips:
            self.skips += skips.values()
            self.pages = [name for name in self.pages if name not in skips]
            self.folders = [name for name in self.folders if name not in skips]

    def leave_out_by_default(self, skips: dict[bytes, Skip]) -> None:
        """Leave these out, apart from those that a `!pattern` brings back."""
        self.leave_out({name: skip for name, skip in skips.items() if not self.is_brought_back(skip.path)})

    def leave_out_whole_by_default(self, skip: Skip) -> None:
        """Leave out the folder itself, unless a `!pattern` brings it back."""
        if not self.is_brought_back(self.path):
            self.skips, self.pages, self.folders, self.other_documents = [skip._replace(path=self.path)], [], [], []

    def paths(self) -> dict[bytes, bytes]:
        """Return the path of each page and folder, by its name. A folder's ends in a slash."""
        return {name: self.path + name for name in self.pages} | {
            name: self.path + name + b"/" for name in self.folders
        }


class NameRules(Protocol):
    """What the scan needs of the rules."""

    inputs: list[Input]

    def check_names(self, listing: Listing) -> None:
        """Leave out the pages and folders that are ruled out by name."""


class Lister:
    def __init__(self, settings: Settings, tree: Tree, rules: NameRules) -> None:
        self._tree, self._rules = tree, rules
        self._symlinks = settings.symlinks
        self._suffixes = page_suffixes(settings)
        self._other_suffixes = tuple(set(_DOCUMENT_SUFFIXES) - set(self._suffixes))
        self._index_names = tuple(map(name_bytes, settings.index_name))
        self._inputs_in_root = {name_bytes(each.name): each for each in rules.inputs if each.where is not Where.PATH}
        self._inputs_below = {name: each for name, each in self._inputs_in_root.items() if each.where is not Where.ROOT}
        self._inputs_by_subfolder = {each.subfolder_sign: each for each in rules.inputs if each.subfolder_sign}
        self.root = Folder(b"", tree.root.real, files_by_path(rules.inputs, tree))

    def list_folder(self, folder: Folder) -> Listing:
        try:
            files, folders, links = self._names_in(folder)
        except OSError as error:
            skip = skip_for(folder.path, error)
            return Listing(folder.path, folder.rule_files, [], [], [], skips=[skip] if skip else [])
        rule_files = folder.rule_files
        inputs = self._inputs_below if folder.path else self._inputs_in_root
        present = [each for name, each in inputs.items() if name in files]
        if folders:
            present += [each for sign, each in self._inputs_by_subfolder.items() if any(map(sign.fullmatch, folders))]
        if present:
            rule_files = with_files_of_folder(rule_files, dict.fromkeys(present), folder.path, folder.real, self._tree)
        pages = [name for name in files if name.lower().endswith(self._suffixes)]
        listing = Listing(folder.path, rule_files, files, pages, folders, folder.real)
        if len(pages) < len(files):
            listing.other_documents = [name for name in files if name.lower().endswith(self._other_suffixes)]
        self._rules.check_names(listing)
        for name in listing.other_documents:
            listing.tally.tell(
                messages.OTHER_DOCUMENTS, os.fsdecode(folder.path + name), ext=name.rpartition(b".")[2].lower().decode()
            )
        listing.targets |= self._tree.mounted_in(folder.path)
        if links:
            self._follow_links(folder, listing, links)
            listing.other_links |= {name: os.path.realpath(folder.real + name) for name in links.intersection(inputs)}
            files = [name for name in files if name not in links or os.path.exists(folder.real + name)]
        index_names = self._index_names if listing.index_names is None else listing.index_names
        indexes = [name for name in dict.fromkeys(index_names) if name in files]
        listing.index_name = indexes[0] if indexes else None
        listing.namesakes = self._namesakes(folder.path, pages, files, folders)
        if indexes and len(indexes) + len(folder.namesakes) > 1:
            listing.namesakes[folder.path[:-1]] = (*folder.namesakes, *(folder.path + name for name in indexes))
        return listing

    def subfolder(self, parent: Folder, listing: Listing, name: bytes) -> Folder:
        path = parent.path + name
        namesakes = tuple(file for file in listing.namesakes.get(path, ()) if not file.startswith(path + b"/"))
        if target := listing.targets.get(name):
            linked_from = () if name in self._tree.mounted_in(parent.path) else (*parent.linked_from, parent.real)
            return Folder(path + b"/", target, listing.rule_files, linked_from, namesakes)
        return Folder(path + b"/", parent.real + name + SEPARATOR, listing.rule_files, parent.linked_from, namesakes)

    def _names_in(self, folder: Folder) -> tuple[list[bytes], list[bytes], set[bytes]]:
        """The files, the folders, and which of either are links."""
        files: list[bytes] = []
        folders: list[bytes] = []
        links = set()
        toward_mounts = self._tree.steps_toward_mounts(folder.path)
        try:
            with os.scandir(folder.real) as children:
                for child in children:
                    if _is_link(child):
                        links.add(child.name)
                        (folders if os.path.isdir(child.path) else files).append(child.name)
                    elif child.is_dir():
                        folders.append(child.name)
                    else:
                        files.append(child.name)
        except (FileNotFoundError, NotADirectoryError):
            if not toward_mounts:
                raise
        if (tracked := self._tree.names_tracked_in(folder.real)) is not None:
            files, folders = [n for n in files if n in tracked], [n for n in folders if n in tracked]
        if toward_mounts:  # which hide what the disk has under their names
            files = [name for name in files if name not in toward_mounts]
            links -= self._tree.mounted_in(folder.path).keys() | (toward_mounts - set(folders))
            folders = [*toward_mounts.union(folders)]
        files.sort()
        folders.sort()
        return files, folders, links

    def _follow_links(self, folder: Folder, listing: Listing, links: set[bytes]) -> None:
        skips = {}
        for names, slash in ((listing.pages, b""), (listing.folders, b"/")):
            for name in filter(links.__contains__, names):
                found = self._target(folder, name, folder.path + name + slash)
                if isinstance(found, Skip):
                    skips[name] = found
                    if found.cause == _BROKEN_LINK:
                        listing.other_links[name] = os.path.realpath(folder.real + name)
                else:
                    listing.targets[name] = found
        listing.leave_out(skips)

    def _target(self, folder: Folder, name: bytes, path: bytes) -> bytes | Skip:
        """The real path behind a link, or why it is not followed."""
        if self._symlinks == "none":
            return Skip("symlink", "it is a link, and --symlinks is none", path=path)
        try:
            target = os.path.realpath(folder.real + name, strict=True)
        except PermissionError as error:
            return Skip("unreadable", cause(error).lower(), path=path, warning=messages.UNREADABLE_FILE.name)
        except OSError:
            return Skip("symlink", _BROKEN_LINK, path=path, warning=messages.UNREADABLE_FILE.name)
        if path.endswith(b"/"):
            target = target.rstrip(SEPARATOR) + SEPARATOR
            if any(
                passed.startswith(target)
                for passed in (*folder.linked_from, folder.real, *self._tree.mounts_above(path))
            ):
                return Skip("symlink", "the link leads back to a folder above it", path=path)
        if self._symlinks == "inside" and not self._tree.holds(target):
            return Skip("symlink", "the link leads out of the root; --symlinks all would follow it", path=path)
        return target

    def _namesakes(self, folder: bytes, pages: list[bytes], files: list[bytes], folders: list[bytes]) -> Namesakes:
        if shortcuts.ENABLED and not _may_have_namesakes(pages, files, folders):
            return {}
        members: dict[bytes, list[bytes]] = {}
        for name in sorted(filter(html_stem, set(pages).intersection(files)), key=_html_rank):
            members.setdefault(name.rpartition(b".")[0], []).append(name)
        for name in filter(members.__contains__, files):
            members[name].append(name)
        for name in filter(members.__contains__, folders):
            indexes = (name + b"/" + index for index in self._index_names)
            members[name] += [index for index in indexes if self._tree.is_file(folder + index)]
        return {
            folder + stem: tuple(folder + name for name in names) for stem, names in members.items() if len(names) > 1
        }


def page_suffixes(settings: Settings) -> tuple[bytes, ...]:
    return tuple(name_bytes(f".{extension}") for extension in settings.ext)


def _is_link_or_junction(child: os.DirEntry[bytes]) -> bool:
    """Whether it is a link, or a Windows junction, which can as well lead out of the root or round in a loop."""
    return child.is_symlink() or getattr(child.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION


_is_link = _is_link_or_junction if sys.platform == "win32" else os.DirEntry.is_symlink


def _may_have_namesakes(pages: list[bytes], files: list[bytes], folders: list[bytes]) -> bool:
    if len(files) + len(folders) < 2:
        return False
    stems = {name.rpartition(b".")[0] for name in pages}
    return not (len(stems) == len(pages) and stems.isdisjoint(files) and stems.isdisjoint(folders))


def _html_rank(name: bytes) -> tuple[int, bytes]:
    """A sort key, since `a.html` answers for `a` before `a.htm` does."""
    return HTML_SUFFIXES.index(name[name.rindex(b".") :].lower()), name
