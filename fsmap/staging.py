"""Replaces files so that a reader gets the old one or the new one, through a crash or a full disk."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

STAGED_SUFFIX = ".fsmap-tmp"


def stage(path: Path, chunks: Iterable[bytes]) -> Path:
    """Write the next version of `path` beside it, hidden. The caller holds the lock that covers `path`."""
    staged = path.with_name(f".{path.name}{STAGED_SUFFIX}")
    staged.unlink(missing_ok=True)  # never write through a link that someone left under this name
    try:
        with staged.open("xb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        staged.unlink(missing_ok=True)
        raise
    return staged


def sync_folder(folder: Path) -> None:
    """Make the renames so far outlast a power cut, before any that follow."""
    if sys.platform != "win32":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
