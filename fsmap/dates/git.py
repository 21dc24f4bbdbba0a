"""When each file was last committed, from one pass over the history."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from fsmap.scan.tree import SEPARATOR, Mount, Tree
from fsmap.system.git import Git, NoRepositoryError

BEYOND_THE_CLONE, NOT_YET_COMMITTED = -1, -2
_SUBMODULE = b"160000"


def commit_dates_in(tree: Tree, suffixes: tuple[bytes, ...]) -> dict[bytes, int]:
    """Seconds by real path, for the site's pages that are committed and unchanged since."""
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
    return {mount.real + path.replace(b"/", SEPARATOR): date for path, date in dates.items()}


def commit_dates(git: Git, suffixes: tuple[bytes, ...], as_staged: bool = False) -> dict[bytes, int]:
    """Seconds by path from git's folder, for the pages that are committed and unchanged since."""
    folder = git.folder
    shallow_file = folder / os.fsdecode(git.line("rev-parse", "--git-path", "shallow"))
    if not (head := git.line("rev-list", "--ignore-missing", "--max-count=1", "HEAD", "--").decode()):
        return {}
    boundary = frozenset(shallow_file.read_bytes().split() if shallow_file.exists() else ())
    committed, submodules = _history(git, head, boundary, suffixes)
    modified = git.differing(*["--cached"] * as_staged, head) if committed else set()
    dates = {path: date for path, date in committed.items() if path not in modified}
    for path in submodules:
        if (inner := folder / os.fsdecode(path)).joinpath(".git").exists():
            dates |= {path + b"/" + page: date for page, date in commit_dates(Git(inner), suffixes).items()}
    return dates


@lru_cache(maxsize=8)  # a watch asks again at each update
def _history(
    git: Git, head: str, boundary: frozenset[bytes], suffixes: tuple[bytes, ...]
) -> tuple[dict[bytes, int], list[bytes]]:
    undated, submodules = {}, []
    for record in git.fields("ls-tree", "-r", "-z", head):
        about, _, path = record.partition(b"\t")
        mode, _, blob = about.split()
        if mode == _SUBMODULE:
            submodules.append(path)
        elif path.lower().endswith(suffixes):
            undated[path] = blob
    dates = {}
    # Only a commit that gave the file its present content counts: not an edit that a merge threw away.
    for commit, seconds, path, blob, _ in _changes(git, head) if undated else ():
        if undated.get(path) == blob:
            # The oldest commit of a shallow clone seems to add every file.
            dates[path] = BEYOND_THE_CLONE if commit in boundary else seconds
            del undated[path]
            if not undated:
                break
    return dates, submodules


def rewrite_dates(git: Git, suffixes: tuple[bytes, ...], as_staged: bool) -> dict[bytes, int]:
    """Return when an author last rewrote each page, by its path from git's folder. It may be NOT_YET_COMMITTED.

    A commit does not count if it only added the page, or changed most pages, as an import or a formatter does.
    """

    def is_page(path: bytes) -> bool:
        return path.lower().endswith(suffixes)

    pages = sum(map(is_page, git.fields("ls-tree", "-r", "-z", "--name-only", "HEAD")))
    modified = list(filter(is_page, git.differing("--diff-filter=M", *["--cached"] * as_staged, "HEAD")))
    dates = {} if _are_most(len(modified), pages) else dict.fromkeys(modified, NOT_YET_COMMITTED)
    for _, in_commit in groupby(_changes(git, "HEAD"), attrgetter("commit")):
        changes = [change for change in in_commit if is_page(change.path)]
        rewritten = [change for change in changes if not change.is_added and change.blob.strip(b"0")]
        added = sum(change.is_added for change in changes)
        deleted = len(changes) - len(rewritten) - added
        pages += deleted - added  # as they were before this commit
        if not _are_most(len(rewritten), pages):
            for change in rewritten:
                dates.setdefault(change.path, change.seconds)
    return dates


def _are_most(changed: int, pages: int) -> bool:
    return changed > 1 and 2 * changed > pages


class _FileChange(NamedTuple):
    commit: bytes
    seconds: int
    path: bytes
    blob: bytes  # all zeros if the file was deleted
    is_added: bool


def _changes(git: Git, head: str) -> Iterator[_FileChange]:
    """Yield each change to a file, the newest first. A merge counts where it differs from all its parents."""
    prefix = git.line("rev-parse", "--show-prefix")
    fields = git.fields(
        *("-c", "log.follow=false", "log", "-z", "--format=%H %ct", "--date-order", "-c", "--raw", "--root"),
        *("--no-abbrev", "--no-renames", "--no-relative", "--no-show-signature", "--no-color", head, "--", "."),
    )
    commit, seconds = b"", b"0"
    for field in filter(None, map(bytes.lstrip, fields)):
        if not field.startswith(b":"):
            commit, seconds = field.split()
            continue
        path = next(fields).removeprefix(prefix)
        parents = len(field) - len(field.lstrip(b":"))
        *old_blobs, blob = field.split()[parents + 1 : -1]
        if blob not in old_blobs:  # or only its mode changed
            yield _FileChange(commit, int(seconds), path, blob, is_added=not b"".join(old_blobs).strip(b"0"))
