"""Replaces files so that a reader gets the old one or the new one, through a crash or a full disk."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

STAGED_SUFFIX = ".fsmap-tmp"
MOST_UNSYNCED = 64  # Each is an open file, and macOS allows only 256 of those.
_SYNC_THREADS = 8

# Windows refuses to replace or delete a file while a server or a virus scanner has it open. These are the seconds
# between tries. Elsewhere a refusal is final.
PAUSES: tuple[float, ...] = (0.01, 0.02, 0.05, *[0.1] * 20) if sys.platform == "win32" else ()


class StagedFile:
    """The next version of a file, written beside it under a hidden name. The caller must hold the file's lock.

    It takes the mode of the file that it replaces, and that file's owner and group where this user may set them. If
    there is no file to replace, it takes them from the file `like`, but is always writable by its owner and never
    executable.
    """

    def __init__(self, path: Path, chunks: Iterable[bytes], like: Path | None = None) -> None:
        self.path = path
        self.temporary = path.with_name(f".{path.name}{STAGED_SUFFIX}")
        self.temporary.unlink(missing_ok=True)  # Never write through a link that someone left under this name.
        self._file: BinaryIO | None = None  # It stays open until it is synced.
        try:
            self._file = file = self.temporary.open("xb")
            if like and not path.exists():
                _copy_access(like, file.fileno(), lambda mode: mode & 0o666 | stat.S_IWUSR)
            else:
                _copy_access(path, file.fileno(), lambda mode: mode & 0o777)
            file.writelines(chunks)
            file.flush()
        except BaseException:
            self.discard()
            raise

    def sync(self) -> None:
        """Wait until the new bytes are on the disk, and close the file."""
        if self._file:
            with self._file as file:
                sync(file.fileno())
            self._file = None

    def put_in_place(self) -> None:
        """Rename the new version over the old one. If that fails, delete the new one."""
        try:
            self.sync()
            _retry_while_open(lambda: self.temporary.replace(self.path))
        except BaseException:
            self.discard()
            raise

    def discard(self) -> None:
        """Delete the new version. If that fails, the next run does it."""
        with suppress(OSError):
            if self._file:
                self._file.close()
        with suppress(OSError):
            self.temporary.unlink()


def sync_together(files: list[StagedFile]) -> None:
    """Fsync these files in parallel. The file system can then batch the writes, which is several times quicker."""
    with ThreadPoolExecutor(_SYNC_THREADS) as threads:
        list(threads.map(StagedFile.sync, files))


def replace_file(path: Path, chunks: Iterable[bytes], like: Path | None = None) -> None:
    """Atomically replace the file at `path` with `chunks`. If `path` is a symlink, its target is replaced."""
    StagedFile(Path(os.path.realpath(path)), chunks, like).put_in_place()


def copy_files(sources: dict[Path, Path]) -> None:
    """Copy files. `sources` maps each destination to its source. Each copy is atomic, but the set as a whole is not."""
    copies = list(sources)
    for start in range(0, len(copies), MOST_UNSYNCED):
        staged: list[StagedFile] = []
        try:
            for copy in copies[start : start + MOST_UNSYNCED]:
                staged.append(StagedFile(copy, [sources[copy].read_bytes()]))
            sync_together(staged)
            while staged:
                staged.pop().put_in_place()
        finally:
            for file in staged:
                file.discard()


def delete_file(path: Path) -> None:
    """Delete a file that a server may be reading, if it is there."""
    _retry_while_open(lambda: path.unlink(missing_ok=True))


def sync(handle: int) -> None:
    """Write an open file or folder to the disk, so that it survives a power cut."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Some file systems, such as network shares, have only fsync.
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)  # A plain fsync leaves the data in the drive's cache.
            return
    os.fsync(handle)


def sync_folder(folder: Path) -> None:
    """Fsync a folder, so that the renames made in it so far reach the disk before any later ones."""
    if sys.platform != "win32":
        handle = os.open(folder, os.O_RDONLY)
        try:
            sync(handle)
        finally:
            os.close(handle)


def _retry_while_open(change: Callable[[], object]) -> None:
    """Replace or delete a file, trying again for a while if another program has it open."""
    for pause in PAUSES:
        with suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


def _copy_access(model: Path, handle: int, adjusted: Callable[[int], int]) -> None:
    """Give the open file `handle` the owner and group of `model`, and its mode as changed by `adjusted`.

    Otherwise a run as root, or under a strict umask, would lock out the users of the old file. Failures are ignored.
    """
    if sys.platform != "win32":
        # The refusals vary: a container may not know the owner, and a file system may have no modes.
        with suppress(OSError):
            status = model.stat()
            os.fchmod(handle, adjusted(status.st_mode))
            os.fchown(handle, -1, status.st_gid)
            os.fchown(handle, status.st_uid, -1)
