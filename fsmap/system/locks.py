"""Provides locks between processes and between users, by calling `flock` on an existing file or folder.

The `filelock` package would be simpler, but it needs a lock file. One in the web root would be published, and one
elsewhere would not be shared by two containers that mount the same folder. So `filelock` is used only on Windows, which
cannot lock a folder.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash

from fsmap.errors import FsmapError

PATIENCE_SECONDS = 600
_RETRY_SECONDS = 0.02
_ANNOUNCE_AFTER_SECONDS = 2


@contextmanager
def locked(path: Path, on_wait: Callable[[str], None] | None = None) -> Iterator[None]:
    """Lock an existing file or folder against every other fsmap, waiting if another has it."""
    started = time.monotonic()
    release = _try_lock(path)
    while release is None:
        waited = time.monotonic() - started
        if waited > PATIENCE_SECONDS:
            raise FsmapError(
                f"Another process has kept {path} locked for {PATIENCE_SECONDS // 60} minutes. "
                "Let it finish, or end it, and run again."
            )
        if on_wait and waited > _ANNOUNCE_AFTER_SECONDS:
            on_wait(f"Waiting for another process to release {path}.")
            on_wait = None
        time.sleep(_RETRY_SECONDS)
        release = _try_lock(path)
    try:
        yield
    finally:
        release()


def _try_lock(path: Path) -> Callable[[], None] | None:
    """Take the lock, and return the function that releases it. Return None if another process has it."""
    if sys.platform == "win32":
        import filelock
        import platformdirs

        # A file stands in for the folder, in a place that all users share.
        # A file that is being replaced or deleted may resolve to another spelling, so only a link is followed.
        real = path.resolve() if path.is_symlink() else path.parent.resolve() / path.name
        name = xxhash.xxh3_64_hexdigest(os.fsencode(os.path.normcase(real)))
        lock = filelock.FileLock(platformdirs.site_data_path("fsmap", appauthor=False) / f"{name}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            return None
        return lambda: lock.release()
    else:  # noqa: RET505, since mypy follows the platform only through an else
        import fcntl

        handle = os.open(path, os.O_RDONLY)
        held = False
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have replaced the file, and a lock on the old one would keep nobody out.
            held = os.path.samestat(os.fstat(handle), os.stat(path))
        except BlockingIOError:
            pass
        finally:
            if not held:
                os.close(handle)
        return (lambda: os.close(handle)) if held else None
