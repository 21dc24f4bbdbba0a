"""Replaces files so that a reader gets the old one or the new one, through a crash or a full disk."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

STAGED_SUFFIX = ".fsmap-tmp"


class StagedFile:
    """The next version of `path`, written beside it under a hidden name. The caller holds the lock that covers `path`.

    It takes the mode of the file that it replaces, and the owner and group where this user may set them.
    """

    def __init__(self, path: Path, chunks: Iterable[bytes]) -> None:
        self.path = path
        self.temporary = path.with_name(f".{path.name}{STAGED_SUFFIX}")
        self.temporary.unlink(missing_ok=True)  # never write through a link that someone left under this name
        try:
            with self.temporary.open("xb") as file:
                _copy_access(path, file.fileno())
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            self.discard()
            raise

    def put_in_place(self) -> None:
        self.temporary.replace(self.path)

    def discard(self) -> None:
        with suppress(OSError):  # the next run clears up
            self.temporary.unlink()


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    """Stage one file and put it in place. Where `path` is a link, the link stays and its target is replaced."""
    staged = StagedFile(Path(os.path.realpath(path)), chunks)
    try:
        staged.put_in_place()
    except BaseException:
        staged.discard()
        raise


def sync_folder(folder: Path) -> None:
    """Make the renames so far outlast a power cut, before any that follow."""
    if sys.platform != "win32":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _copy_access(old: Path, handle: int) -> None:
    """So that a run as root, or under a strict umask, leaves the file usable by those who used it before."""
    if sys.platform != "win32":
        with suppress(FileNotFoundError, PermissionError):
            status = old.stat()
            os.fchmod(handle, stat.S_IMODE(status.st_mode) & 0o777)
            os.fchown(handle, -1, status.st_gid)
            os.fchown(handle, status.st_uid, -1)
