"""Finds when each file was last committed, in one pass over git's history. Times are in seconds since 1970."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from fsmap.scan.tree import SEPARATOR, Mount, Tree
from fsmap.system.git import Git, NoRepositoryError

# These two values stand in place of a time.
OLDER_THAN_CLONE = -1  # The last change is older than the history in a shallow clone.
NOT_YET_COMMITTED = -2

_SUBMODULE_MODE = b"160000"


def commit_dates_in(tree: Tree, suffixes: tuple[bytes, ...]) -> dict[bytes, int]:
    """Map each page's path on disk to the time of its last commit. Pages with uncommitted edits are omitted.

    Raises `NoRepositoryError` if neither the root nor any mounted folder is in git.
    """
    if tree.committed is not None:
        return dict(tree.committed)
    dates: dict[bytes, int] = {}
    failures = []
    for mount in tree.mounts:
        try:
            dates |= by_real_path(commit_dates(Git(mount.folder), suffixes), mount)
        except NoRepositoryError as error:
            failures.append(error)
    if len(failures) == len(tree.mounts):
        raise failures[0]
    return dates


def by_real_path(dates: dict[bytes, int], mount: Mount) -> dict[bytes, int]:
    """Return `dates` with each key changed from a path relative to `mount` to an absolute path on disk."""
    return {mount.real + path.replace(b"/", SEPARATOR): date for path, date in dates.items()}


def commit_dates(git: Git, suffixes: tuple[bytes, ...], as_staged: bool = False) -> dict[bytes, int]:
    """Map each page's path, relative to `git.folder`, to the time of its last commit. Submodules are included.

    A page with uncommitted edits is omitted. With `as_staged`, only staged edits count. The time is OLDER_THAN_CLONE if
    a shallow clone lacks the commit.
    """
    shallow_file = git.folder / os.fsdecode(git.line("rev-parse", "--git-path", "shallow"))
    head = git.line("rev-list", "--ignore-missing", "--max-count=1", "HEAD", "--").decode()
    if not head:  # There are no commits yet.
        return {}
    shallow_commits = frozenset(shallow_file.read_bytes().split() if shallow_file.exists() else ())
    committed, submodules = _dates_and_submodules(git, head, shallow_commits, suffixes)

    modified = git.differing(*_diff_options(as_staged), head) if committed else set()
    dates = {path: date for path, date in committed.items() if path not in modified}
    for submodule in submodules:
        folder = git.folder / os.fsdecode(submodule)
        if (folder / ".git").exists():
            for path, date in commit_dates(Git(folder), suffixes).items():
                dates[submodule + b"/" + path] = date
    return dates


def _diff_options(as_staged: bool) -> list[str]:
    return ["--cached"] if as_staged else []


@lru_cache(maxsize=8)  # A watch asks again at each update.
def _dates_and_submodules(
    git: Git, head: str, shallow_commits: frozenset[bytes], suffixes: tuple[bytes, ...]
) -> tuple[dict[bytes, int], list[bytes]]:
    """Return a map of each page in `head` to the time of its last commit, and a list of the submodules' paths."""
    undated = {}  # each page's blob, by its path
    submodules = []
    for record in git.fields("ls-tree", "-r", "-z", head):
        details, _, path = record.partition(b"\t")
        mode, _, blob = details.split()
        if mode == _SUBMODULE_MODE:
            submodules.append(path)
        elif path.lower().endswith(suffixes):
            undated[path] = blob
    if not undated:
        return {}, submodules

    dates = {}
    for commit, seconds, path, blob, _ in _changes(git, head):
        # Only a commit that gave the file its present content counts, and not an edit that a merge threw away.
        if undated.get(path) == blob:
            # The oldest commit of a shallow clone seems to add every file.
            dates[path] = OLDER_THAN_CLONE if commit in shallow_commits else seconds
            del undated[path]
            if not undated:
                break
    return dates, submodules


def rewrite_dates(git: Git, suffixes: tuple[bytes, ...], as_staged: bool) -> dict[bytes, int]:
    """Map each page's path, relative to `git.folder`, to the time at which an author last modified it.

    The time is NOT_YET_COMMITTED for an uncommitted edit. A commit does not count if it only added the page, or if it
    changed most pages, as an import or a formatter does. A page with no edit that counts is omitted.
    """

    def is_page(path: bytes) -> bool:
        return path.lower().endswith(suffixes)

    page_count = sum(map(is_page, git.fields("ls-tree", "-r", "-z", "--name-only", "HEAD")))
    modified_files = git.differing("--diff-filter=M", *_diff_options(as_staged), "HEAD")
    modified = list(filter(is_page, modified_files))
    dates: dict[bytes, int] = {}
    if not _is_mass_change(len(modified), page_count):
        dates = dict.fromkeys(modified, NOT_YET_COMMITTED)

    for _, in_commit in groupby(_changes(git, "HEAD"), attrgetter("commit")):
        changes = [change for change in in_commit if is_page(change.path)]
        rewritten = [change for change in changes if not change.is_added and change.blob.strip(b"0")]
        added_count = sum(change.is_added for change in changes)
        deleted_count = len(changes) - len(rewritten) - added_count
        page_count += deleted_count - added_count  # It is now the number of pages before this commit.
        if not _is_mass_change(len(rewritten), page_count):
            for change in rewritten:
                dates.setdefault(change.path, change.seconds)
    return dates


def _is_mass_change(changed_count: int, page_count: int) -> bool:
    """Return whether more than one page changed, and more than half of them."""
    return changed_count > 1 and 2 * changed_count > page_count


class _FileChange(NamedTuple):
    """What one commit did to one file."""

    commit: bytes
    seconds: int
    path: bytes
    blob: bytes  # all zeros if the file was deleted
    is_added: bool


def _changes(git: Git, head: str) -> Iterator[_FileChange]:
    """Yield each change that a commit made to a file, newest first.

    A merge commit counts as changing only the files in which it differs from all its parents.
    """
    prefix = git.line("rev-parse", "--show-prefix")
    fields = git.fields(
        *("-c", "log.follow=false", "log", "-z", "--format=%H %ct", "--date-order", "-c", "--raw", "--root"),
        *("--no-abbrev", "--no-renames", "--no-relative", "--no-show-signature", "--no-color", head, "--", "."),
    )
    commit = b""
    seconds = b"0"
    for field in filter(None, map(bytes.lstrip, fields)):
        if not field.startswith(b":"):
            commit, seconds = field.split()
            continue
        # A change has a colon for each parent, then the old and new modes, the old and new blobs, and a status.
        # The next field is its path.
        path = next(fields).removeprefix(prefix)
        parent_count = len(field) - len(field.lstrip(b":"))
        *old_blobs, blob = field.split()[parent_count + 1 : -1]
        if blob in old_blobs:  # Only the file's mode changed.
            continue
        is_added = not b"".join(old_blobs).strip(b"0")
        yield _FileChange(commit, int(seconds), path, blob, is_added)
