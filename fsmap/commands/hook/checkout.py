"""Keeps a copy of the staged files, for the hook to read when the work tree differs from git's index.

The copy stays in `.git/fsmap` between runs, so that a run checks out and reads only the files that have changed.
It is not in the cache folder, which may lie inside the site or be uploaded by CI.
"""

import marshal
import os
import shutil
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_64_hexdigest

from fsmap.commands.hook.repository import git_folder_of
from fsmap.scan.signature import signature_of
from fsmap.system.git import Git
from fsmap.system.locks import locked

_SYMLINK_MODE = b"120000"

# The mode, blob and stage of each file, as `git ls-files --stage` prints them, by its path from the repository's top.
IndexEntries = dict[bytes, bytes]


def entries_to_copy(git: Git, needed: Set[bytes], available: Set[bytes]) -> IndexEntries:
    """Return the index entries of the `needed` paths, leaving out any that is not `available`.

    If one of them is a symlink, which may lead anywhere, return the entries of all the available paths.
    """
    all_entries = {}
    for line in git.fields("ls-files", "-z", "--stage"):
        entry, _, path = line.partition(b"\t")
        if path in available:
            all_entries[path] = entry
    needed_entries = {path: entry for path, entry in all_entries.items() if path in needed}
    has_symlink = any(entry.startswith(_SYMLINK_MODE) for entry in needed_entries.values())
    return all_entries if has_symlink else needed_entries


class Checkout:
    """A folder that holds copies of staged files, with a record of which version each one is."""

    def __init__(self, git: Git, folder: Path) -> None:
        """`git` must run in the top folder of the work tree."""
        self._git = git
        self._record_file = folder / "record"
        self.top = folder / "staged"

    def update(self, entries: IndexEntries, is_sparse: bool, set_mtimes: Callable[[list[bytes]], None]) -> None:
        """Make the folder hold exactly these entries. `is_sparse` says that some lie outside a sparse checkout.

        `set_mtimes` is called with the paths that were newly checked out, before their state is recorded.
        """
        old_entries = self._read_record()
        if entries == old_entries:
            return
        # If this run is interrupted, the next one finds no record, and starts from an empty folder.
        self._record_file.unlink(missing_ok=True)
        if not old_entries and self.top.exists():
            shutil.rmtree(self.top)
        for path, old_entry in old_entries.items():
            if entries.get(path) != old_entry:
                self._delete(path)
        new_paths = [path for path, entry in entries.items() if old_entries.get(path) != entry]
        self._check_out(new_paths, is_sparse)
        set_mtimes(new_paths)
        self._write_record(entries)

    def _check_out(self, paths: list[bytes], is_sparse: bool) -> None:
        options = ["-z", "--stdin", f"--prefix={self.top.as_posix()}/"]
        if is_sparse:
            options.append("--ignore-skip-worktree-bits")  # only when needed, since older gits lack it
        self._git.feed(b"\0".join(paths), "checkout-index", *options)

    def _delete(self, path: bytes) -> None:
        """Delete one copy, and any folders that this leaves empty."""
        file = self.top / os.fsdecode(path)
        is_submodule = file.is_dir() and not file.is_symlink()
        if is_submodule:
            file.rmdir()
        else:
            file.unlink()
        with suppress(OSError):  # which is raised at the first folder that is not empty
            for folder in file.relative_to(self.top).parents[:-1]:
                (self.top / folder).rmdir()

    def _write_record(self, entries: IndexEntries) -> None:
        fields = [self._checksum(entries)]
        for path, entry in entries.items():
            fields += (path, entry)
        self._record_file.write_bytes(b"\0".join(fields))

    def _read_record(self) -> IndexEntries:
        """Return the index entries that the folder has copies of, or {} if the record or a copy was changed or lost."""
        try:
            checksum, *fields = self._record_file.read_bytes().split(b"\0")
            entries = dict(zip(fields[::2], fields[1::2], strict=True))
            is_intact = checksum == self._checksum(entries)
        except (OSError, ValueError):
            return {}
        return entries if is_intact else {}

    def _checksum(self, entries: IndexEntries) -> bytes:
        """Return a hash of the entries, and of the size, times and inode that each copy has on disk now."""
        top = os.fsencode(os.path.join(self.top, ""))
        signatures = [signature_of(os.lstat(top + path)) for path in entries]
        # Later versions of marshal's format write a value differently when it is shared.
        return xxh3_64_hexdigest(marshal.dumps((entries, signatures), 2)).encode()


@contextmanager
def opened_checkout(git: Git, may_keep: bool) -> Iterator[Checkout]:
    """Lock and yield the `Checkout` in `.git/fsmap`, which lasts between runs.

    Yield a temporary one instead if `may_keep` is false or `.git` is not writable.
    """
    folder = git_folder_of(git) / "fsmap"
    if may_keep and _make_writable_folder(folder):
        with locked(folder):
            yield Checkout(git, folder.resolve())
    else:
        with TemporaryDirectory(prefix="fsmap-") as temporary:
            yield Checkout(git, Path(temporary).resolve())


def _make_writable_folder(folder: Path) -> bool:
    """Create the folder if it is missing, and return whether this user can write in it."""
    with suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)  # private, so that no copy in it belongs to another user
    return folder.is_dir() and os.access(folder, os.W_OK)
