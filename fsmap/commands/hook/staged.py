"""Gives the hook the site as git's index has it, without untracked files or unstaged edits."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from fsmap.commands.hook.checkout import Checkout, entries_to_copy, opened_checkout
from fsmap.commands.hook.repository import at_top_of_work_tree, committing_git
from fsmap.dates.git import OLDER_THAN_CLONE, by_real_path, commit_dates
from fsmap.errors import FsmapError, UsageError
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.folders import page_suffixes
from fsmap.scan.rulefiles import Where
from fsmap.scan.tree import SEPARATOR, Mount, Tree
from fsmap.settings import Settings
from fsmap.system.git import Git
from fsmap.system.textfile import name_bytes
from fsmap.wording import some

# Two of the letters that `git ls-files -t` puts before a path.
_UNMERGED = b"M"
_OUTSIDE_SPARSE_CHECKOUT = b"S"


@contextmanager
def staged_tree(settings: Settings) -> Iterator[Tree]:
    """Yield a tree that shows only the staged version of the site.

    It reads the work tree if that has the staged version of every page and rule file, and otherwise a copy.
    The pre-commit framework stashes unstaged edits before it runs a hook, but git by itself does not.
    """
    _check_date_sources(settings)
    site = _StagedSite(settings)
    site.check_can_be_built()
    if site.matches_work_tree():
        yield site.in_work_tree()
    else:
        with opened_checkout(site.git, may_keep=settings.cache) as checkout:
            yield site.copied_to(checkout)


def _check_date_sources(settings: Settings) -> None:
    unstable_sources = {"mtime", "git"}.intersection(settings.lastmod or ())
    if unstable_sources:
        raise UsageError(
            f"--lastmod {min(unstable_sources)} changes with every checkout or commit, so the hook would never pass. "
            "Use content, meta or none."
        )


class _StagedSite:
    """The files of one site in git's index. Every path is from the top of the repository."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tree = Tree.of(settings)
        self._suffixes = page_suffixes(settings)
        self.git = at_top_of_work_tree(committing_git(self._tree.root.folder))
        self._status_letters = _status_letters(self.git)
        self._mount_paths = self._find_mount_paths()
        self._named_files = self._find_named_files()
        site_folders = tuple(self._mount_paths.values())
        self._files = [path for path in self._status_letters if path.startswith(site_folders)]
        self._pages = [path for path in self._files if path.lower().endswith(self._suffixes)]
        # These are the files whose contents decide what the sitemap says.
        self._inputs = {*self._pages, *self._find_rule_files(), *self._named_files.values()}

    def check_can_be_built(self) -> None:
        """Raise if no page is staged, or if a page or a rule file has a merge conflict."""
        if not self._pages:
            raise UsageError(
                f"git tracks no page under {self._settings.root}. Add the pages, or for a generated site run "
                "`fsmap build` after the generator instead."
            )
        unmerged = sorted(path for path in self._inputs if self._status_letters[path] == _UNMERGED)
        if unmerged:
            root = self._mount_paths[self._tree.root]
            names = [os.fsdecode(path.removeprefix(root)) for path in unmerged]
            raise FsmapError(f"The merge is unfinished in {some(names)}. Resolve and stage that, and run again.")

    def matches_work_tree(self) -> bool:
        """Return whether every page and rule file is on disk as it is staged, under the same name."""
        if self._is_sparse or not self._inputs.isdisjoint(self._unstaged):
            return False
        return _disk_has_same_unicode_forms(self._inputs, self.git.folder)

    def in_work_tree(self) -> Tree:
        """Return a tree that reads the work tree, and hides the untracked files in it."""
        return Tree(self._tree.mounts, self._tracked_names_under(self.git.folder))

    def copied_to(self, checkout: Checkout) -> Tree:
        """Bring the checkout up to date with the index, and return a tree that reads it."""
        top = checkout.top
        copies = {mount: Mount.of(mount.prefix, top / os.fsdecode(path)) for mount, path in self._mount_paths.items()}
        dates = _CommitDates(copies, self.git.index_file, self._suffixes)

        # git cannot check out a file with a conflict. Those outside a sparse checkout may have to be downloaded.
        unavailable = [_UNMERGED] if self._is_sparse else [_UNMERGED, _OUTSIDE_SPARSE_CHECKOUT]
        available = {path for path, letter in self._status_letters.items() if letter not in unavailable}
        entries = entries_to_copy(self.git, {*self._files, *self._named_files.values()}, available)
        checkout.update(entries, self._is_sparse, lambda new_paths: self._backdate_pages(new_paths, top, dates))
        return Tree(
            mounts=tuple(copies.get(mount, mount) for mount in self._tree.mounts),
            tracked=self._tracked_names_under(top),
            staged_copies={file: top / os.fsdecode(path) for file, path in self._named_files.items()},
            committed=dates,
        )

    @cached_property
    def _unstaged(self) -> set[bytes]:
        """The paths that are edited or deleted in the work tree, but not in the index."""
        return self.git.differing()

    @cached_property
    def _is_sparse(self) -> bool:
        """Whether a sparse checkout keeps any page or rule file out of the work tree."""
        return any(self._status_letters[path] == _OUTSIDE_SPARSE_CHECKOUT for path in self._inputs)

    def _find_mount_paths(self) -> dict[Mount, bytes]:
        """Return a dict that maps the root and each mount to its path in the repository.

        A mount outside the repository is omitted, and is read as it is on disk.
        """
        paths = {}
        for mount in self._tree.mounts:
            path = self._path_in_repository(mount.folder)
            if path is not None:
                folder = path + b"/" if path else b""
                paths[mount] = _in_unicode_form_of_index(folder, self._status_letters)
        return paths

    def _find_named_files(self) -> dict[Path, bytes]:
        """Return the path of each tracked input that may lie outside the root, such as the list of extra URLs."""
        files = [Path(source.name) for source in inputs_of_rules(self._settings) if source.where is Where.PATH]
        if self._settings.extra_urls:
            files.append(self._settings.extra_urls)
        paths = {}
        for file in files:
            path = self._path_in_repository(file)
            if path and path in self._status_letters:
                paths[file] = path
        return paths

    def _find_rule_files(self) -> list[bytes]:
        """Return the rule files that are inside the site, such as robots.txt."""
        sources = inputs_of_rules(self._settings)
        names = {name_bytes(source.name) for source in sources if source.where is not Where.PATH}
        return [path for path in self._files if path.rpartition(b"/")[2] in names]

    def _path_in_repository(self, file: Path) -> bytes | None:
        """Return the file's path relative to the top of the repository: b"" for the top itself, None if outside."""
        real = Path(os.path.realpath(file))
        if real == self.git.folder:
            return b""
        if not real.is_relative_to(self.git.folder):
            return None
        return os.fsencode(real.relative_to(self.git.folder).as_posix())

    def _tracked_names_under(self, top: Path) -> dict[bytes, set[bytes]]:
        return _names_by_real_folder(top, self._files, always_included=self._mount_paths.values())

    def _backdate_pages(self, paths: list[bytes], top: Path, dates: Mapping[bytes, int]) -> None:
        """Give each new copy of a page its original's mtime, or else the time of copying would become the page's date.

        If the original has unstaged edits or is missing, use the time of the page's last commit instead.
        """
        pages = set(self._pages)
        for path in filter(pages.__contains__, paths):
            copy = os.path.join(top, os.path.normpath(os.fsdecode(path)))
            original = os.path.join(self.git.folder, os.fsdecode(path))
            if os.path.islink(copy):
                continue
            seconds: float = OLDER_THAN_CLONE
            if path in self._unstaged or not os.path.exists(original):
                seconds = dates.get(os.fsencode(copy), OLDER_THAN_CLONE)
            with suppress(FileNotFoundError):
                if seconds == OLDER_THAN_CLONE:
                    seconds = os.stat(original).st_mtime
                os.utime(copy, (seconds, seconds))


class _CommitDates(Mapping[bytes, int]):
    """A mapping from the real path of each page's copy to the time of that page's last commit.

    It is read from git's history only when it is first used, since most runs of the hook do not need it.
    """

    def __init__(self, copies: dict[Mount, Mount], index_file: str | None, suffixes: tuple[bytes, ...]) -> None:
        self._copies = copies
        self._index_file = index_file
        self._suffixes = suffixes

    def __getitem__(self, real: bytes) -> int:
        return self._dates[real]

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._dates)

    def __len__(self) -> int:
        return len(self._dates)

    @cached_property
    def _dates(self) -> dict[bytes, int]:
        dates: dict[bytes, int] = {}
        for original, copy in self._copies.items():
            git = Git(original.folder, self._index_file)
            dates |= by_real_path(commit_dates(git, self._suffixes, as_staged=True), copy)
        return dates


def _status_letters(git: Git) -> dict[bytes, bytes]:
    """Return a dict that maps each staged path to its status letter in `git ls-files -t`."""
    not_yet_added = git.differing("--diff-filter=A")  # after `git add --intent-to-add`
    return {line[2:]: line[:1] for line in git.fields("ls-files", "-z", "-t") if line[2:] not in not_yet_added}


def _in_unicode_form_of_index(folder: bytes, staged_paths: Iterable[bytes]) -> bytes:
    """Return a folder's path in the Unicode normalisation form that git's index uses for it.

    On macOS, git stores names composed (NFC), while the disk may store them decomposed (NFD).
    """
    composed = os.fsencode(unicodedata.normalize("NFC", os.fsdecode(folder)))
    if composed == folder or any(path.startswith(folder) for path in staged_paths):
        return folder
    return composed


def _disk_has_same_unicode_forms(paths: Iterable[bytes], top: Path) -> bool:
    """Return whether each path has the same Unicode normalisation form on disk as in git.

    The server will have git's form.
    """
    names_by_folder = _names_by_real_folder(top, (path for path in paths if not path.isascii()))
    for folder, names in names_by_folder.items():
        if not (os.path.isdir(folder) and names.issubset(os.listdir(folder))):
            return False
    return True


def _names_by_real_folder(
    top: Path, paths: Iterable[bytes], always_included: Iterable[bytes] = ()
) -> dict[bytes, set[bytes]]:
    """Return a dict that maps each folder's real path to the names of its children that occur in `paths`.

    `paths` are relative to `top`. The `always_included` folders are in the result even if no path goes through them.
    """
    real_top = Mount.of(b"", top).real
    names: dict[bytes, set[bytes]] = {real_top + folder.replace(b"/", SEPARATOR): set() for folder in always_included}
    for path in paths:
        folder = real_top
        for name in path.split(b"/"):
            names.setdefault(folder, set()).add(name)
            folder += name + SEPARATOR
    return names
