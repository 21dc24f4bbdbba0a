"""Lists one folder, to find its pages, the subfolders to enter, and what is left out because of its name."""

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

_JUNCTION_REPARSE_TAG = 0xA0000003
_DOCUMENT_SUFFIXES = (b".php", b".doc", b".docx", b".odt", b".ppt", b".pptx", b".odp", b".xls", b".xlsx", b".ods")
_BROKEN_LINK = "it is a broken symlink"

# These are the groups of files that compete for one URL, by the stem that they share. For example, `a` is the stem of
# `a.html`, `a.htm` and `a/index.html`.
SameStemFiles = dict[bytes, tuple[bytes, ...]]


class Folder(NamedTuple):
    """A folder that is to be listed, with what it inherits from the folders above it."""

    path: bytes
    real: bytes  # its path on disk, with symlinks resolved
    rule_files: RuleFiles  # those of the folders above it
    linked_from: tuple[bytes, ...] = ()  # the real folders in which the walk followed a symlink to get here
    same_stem_files: tuple[bytes, ...] = ()  # the files beside it that compete for its URL, like `a.html` for `a/`


@dataclass(slots=True)
class Listing:
    """The contents of one folder. Each list of names is sorted."""

    path: bytes
    rule_files: RuleFiles  # the inherited ones, and the folder's own
    files: list[bytes]  # all its files, whether or not they are pages
    pages: list[bytes]
    folders: list[bytes]
    real: bytes = b""  # empty if the folder was not really listed, because only one name in it is being checked
    is_reincluded: Callable[[bytes], bool] = lambda path: False  # whether a `!pattern` includes a file or folder
    other_documents: list[bytes] = field(default_factory=list)  # the files that another `--ext` would make pages
    targets: dict[bytes, bytes] = field(default_factory=dict)  # the real path of each mount and followed symlink
    other_links: dict[bytes, bytes] = field(default_factory=dict)  # the same, for linked rule files and broken links
    index_names: tuple[bytes, ...] | None = None  # set if a rule overrides `--index-name` here
    index_name: bytes | None = None  # the file that is served at the folder's own URL
    same_stem_files: SameStemFiles = field(default_factory=dict)
    skips: list[Skip] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)

    def leave_out(self, skips: dict[bytes, Skip]) -> None:
        """Take the pages and folders with these names out of the listing, and record why."""
        if skips:
            self.skips += skips.values()
            self.pages = [name for name in self.pages if name not in skips]
            self.folders = [name for name in self.folders if name not in skips]

    def leave_out_by_default(self, skips: dict[bytes, Skip]) -> None:
        """Leave out these pages and folders, except those that a negated ignore pattern (`!pattern`) includes."""
        self.leave_out({name: skip for name, skip in skips.items() if not self.is_reincluded(skip.path)})

    def leave_out_whole_by_default(self, skip: Skip) -> None:
        """Leave out the folder itself, unless a negated ignore pattern (`!pattern`) includes it."""
        if self.is_reincluded(self.path):
            return
        self.skips = [skip._replace(path=self.path)]
        self.pages = []
        self.folders = []
        self.other_documents = []

    def paths(self) -> dict[bytes, bytes]:
        """Map the name of each page and subfolder to its path in the site. A folder's path ends in a slash."""
        paths = {name: self.path + name for name in self.pages}
        for name in self.folders:
            paths[name] = self.path + name + b"/"
        return paths


class NameRules(Protocol):
    """The interface through which `Lister` applies the rules that leave files out by name, such as ignore patterns."""

    inputs: list[Input]

    def check_names(self, listing: Listing) -> None:
        """Remove from the listing the pages and folders that are left out because of their names."""


class Lister:
    """An object that lists the site's folders, reads their rule files, and applies the rules about names."""

    def __init__(self, settings: Settings, tree: Tree, rules: NameRules) -> None:
        self._tree = tree
        self._rules = rules
        self._symlinks = settings.symlinks
        self._suffixes = page_suffixes(settings)
        self._other_suffixes = tuple(set(_DOCUMENT_SUFFIXES) - set(self._suffixes))
        self._index_names = tuple(map(name_bytes, settings.index_name))
        self._inputs_in_root = {name_bytes(each.name): each for each in rules.inputs if each.where is not Where.PATH}
        self._inputs_below = {name: each for name, each in self._inputs_in_root.items() if each.where is not Where.ROOT}
        self._inputs_by_subfolder = {each.subfolder_pattern: each for each in rules.inputs if each.subfolder_pattern}
        self.root = Folder(b"", tree.root.real, files_by_path(rules.inputs, tree))

    def list_folder(self, folder: Folder) -> Listing:
        try:
            files, folders, links = self._names_in(folder)
        except OSError as error:
            skip = skip_for(folder.path, error)
            return Listing(folder.path, folder.rule_files, [], [], [], skips=[skip] if skip else [])

        inputs = self._inputs_below if folder.path else self._inputs_in_root
        rule_files = self._read_rule_files(folder, inputs, files, folders)
        pages = [name for name in files if name.lower().endswith(self._suffixes)]
        listing = Listing(folder.path, rule_files, files, pages, folders, folder.real)
        if len(pages) < len(files):
            listing.other_documents = [name for name in files if name.lower().endswith(self._other_suffixes)]
        self._rules.check_names(listing)
        for name in listing.other_documents:
            extension = name.rpartition(b".")[2].lower().decode()
            listing.tally.report(messages.OTHER_DOCUMENTS, os.fsdecode(folder.path + name), ext=extension)

        listing.targets |= self._tree.mounted_in(folder.path)
        if links:
            self._follow_links(folder, listing, links)
            for name in links.intersection(inputs):
                listing.other_links[name] = os.path.realpath(folder.real + name)
            files = [name for name in files if name not in links or os.path.exists(folder.real + name)]

        # The server does not know what the rules left out, so the rest uses the names from before they were applied.
        index_names = self._index_names if listing.index_names is None else listing.index_names
        index_files = [name for name in dict.fromkeys(index_names) if name in files]
        listing.same_stem_files = self._group_by_stem(folder.path, pages, files, folders)
        if index_files:
            listing.index_name = index_files[0]
            if len(index_files) > 1 or folder.same_stem_files:
                index_paths = [folder.path + name for name in index_files]
                listing.same_stem_files[folder.path[:-1]] = (*folder.same_stem_files, *index_paths)
        return listing

    def subfolder(self, parent: Folder, listing: Listing, name: bytes) -> Folder:
        """Return the subfolder with this name, ready to be listed. `listing` is that of its parent."""
        stem = parent.path + name
        path = stem + b"/"
        files_beside = tuple(file for file in listing.same_stem_files.get(stem, ()) if not file.startswith(path))
        target = listing.targets.get(name)
        if not target:
            return Folder(path, parent.real + name + SEPARATOR, listing.rule_files, parent.linked_from, files_beside)
        is_mount = name in self._tree.mounted_in(parent.path)
        linked_from = () if is_mount else (*parent.linked_from, parent.real)
        return Folder(path, target, listing.rule_files, linked_from, files_beside)

    def _names_in(self, folder: Folder) -> tuple[list[bytes], list[bytes], set[bytes]]:
        """Return the names of a folder's files, the names of its subfolders, and the set of those that are symlinks."""
        files: list[bytes] = []
        folders: list[bytes] = []
        links = set()
        toward_mounts = self._tree.steps_toward_mounts(folder.path)
        try:
            with os.scandir(folder.real) as children:
                for child in children:
                    if _is_link(child):
                        links.add(child.name)
                        is_folder = os.path.isdir(child.path)
                    else:
                        is_folder = child.is_dir()
                    if is_folder:
                        folders.append(child.name)
                    else:
                        files.append(child.name)
        except (FileNotFoundError, NotADirectoryError):
            if not toward_mounts:  # A folder that leads to a mount need not exist on disk.
                raise
        tracked = self._tree.names_tracked_in(folder.real)
        if tracked is not None:
            files = [name for name in files if name in tracked]
            folders = [name for name in folders if name in tracked]
        if toward_mounts:
            # A mount hides whatever is on disk under its name. A name that only leads to a mount hides a file, but it
            # may still be a link to a folder.
            files = [name for name in files if name not in toward_mounts]
            links.difference_update(self._tree.mounted_in(folder.path), toward_mounts.difference(folders))
            folders = list(toward_mounts.union(folders))
        files.sort()
        folders.sort()
        return files, folders, links

    def _read_rule_files(
        self, folder: Folder, inputs: dict[bytes, Input], files: list[bytes], folders: list[bytes]
    ) -> RuleFiles:
        """Return the rule files that a folder inherits, followed by its own."""
        present = [source for name, source in inputs.items() if name in files]
        if folders:
            for pattern, source in self._inputs_by_subfolder.items():
                if any(map(pattern.fullmatch, folders)):
                    present.append(source)
        if not present:
            return folder.rule_files
        return with_files_of_folder(folder.rule_files, dict.fromkeys(present), folder.path, folder.real, self._tree)

    def _follow_links(self, folder: Folder, listing: Listing, links: set[bytes]) -> None:
        """Record the target of each page and subfolder that is a symlink, or leave it out if it is not followed."""
        paths = {name: folder.path + name for name in listing.pages if name in links}
        paths |= {name: folder.path + name + b"/" for name in listing.folders if name in links}
        skips = {}
        for name, path in paths.items():
            outcome = self._resolve_link(folder, name, path)
            if isinstance(outcome, Skip):
                skips[name] = outcome
                if outcome.cause == _BROKEN_LINK:  # A watch needs to notice when its target appears.
                    listing.other_links[name] = os.path.realpath(folder.real + name)
            else:
                listing.targets[name] = outcome
        listing.leave_out(skips)

    def _resolve_link(self, folder: Folder, name: bytes, path: bytes) -> bytes | Skip:
        """Return the real path that a symlink leads to, or the reason why it is not followed."""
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
            folders_passed = (*folder.linked_from, folder.real, *self._tree.mounts_above(path))
            is_loop = any(passed.startswith(target) for passed in folders_passed)
            if is_loop:
                return Skip("symlink", "the link leads back to a folder above it", path=path)
        if self._symlinks == "inside" and not self._tree.holds(target):
            return Skip("symlink", "the link leads out of the root; --symlinks all would follow it", path=path)
        return target

    def _group_by_stem(
        self, folder: bytes, pages: list[bytes], files: list[bytes], folders: list[bytes]
    ) -> SameStemFiles:
        """Find the files that compete for one URL, such as `a.html`, `a.htm`, `a` and `a/index.html`.

        Return a map of each shared stem, here `a`, to the files' paths. The HTML pages come first, then any file
        without an extension, then the index pages of a subfolder.
        """
        if shortcuts.ENABLED and not _may_share_a_stem(pages, files, folders):
            return {}
        html_pages = filter(html_stem, set(pages).intersection(files))
        names_by_stem: dict[bytes, list[bytes]] = {}
        for name in sorted(html_pages, key=_html_rank):
            names_by_stem.setdefault(name.rpartition(b".")[0], []).append(name)
        for name in names_by_stem.keys() & files:
            names_by_stem[name].append(name)
        for name in names_by_stem.keys() & folders:
            index_pages = (name + b"/" + index_name for index_name in self._index_names)
            names_by_stem[name] += [page for page in index_pages if self._tree.is_file(folder + page)]
        groups = {}
        for stem, names in names_by_stem.items():
            if len(names) > 1:
                groups[folder + stem] = tuple(folder + name for name in names)
        return groups


def page_suffixes(settings: Settings) -> tuple[bytes, ...]:
    """Return the endings that make a file a page, such as `.html`."""
    return tuple(name_bytes(f".{extension}") for extension in settings.ext)


def _is_link_or_junction(child: os.DirEntry[bytes]) -> bool:
    """Return whether this is a symlink or a Windows junction, which can also lead out of the root or form a loop."""
    if child.is_symlink():
        return True
    status = child.stat(follow_symlinks=False)
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION_REPARSE_TAG


_is_link = _is_link_or_junction if sys.platform == "win32" else os.DirEntry.is_symlink


def _may_share_a_stem(pages: list[bytes], files: list[bytes], folders: list[bytes]) -> bool:
    """Return whether any page's stem (its name without the extension) is another page's stem, or a name in the folder.

    This is much faster than grouping the files, and in most folders the answer is no.
    """
    if len(files) + len(folders) < 2:
        return False
    stems = {name.rpartition(b".")[0] for name in pages}
    return len(stems) < len(pages) or not stems.isdisjoint(files) or not stems.isdisjoint(folders)


def _html_rank(name: bytes) -> tuple[int, bytes]:
    """Return a sort key that puts `a.html` before `a.htm`, since that is the one which is served at `a`."""
    suffix = name[name.rindex(b".") :].lower()
    return HTML_SUFFIXES.index(suffix), name
