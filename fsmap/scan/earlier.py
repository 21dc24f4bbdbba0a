"""Another cache of the same site, from which a new one learns what the pages said.

Each release folder, and each change of settings, starts a new cache. Most of its pages have the same bytes as before.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path

from fsmap.scan.packing import DamagedCacheError, checked


class EarlierCache:
    """It is only read, and only ever saves time. So where it is gone, busy or damaged, it just knows nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None

    def __reduce__(self) -> tuple[type["EarlierCache"], tuple[Path]]:
        return EarlierCache, (self._path,)  # a worker opens it for itself

    def facts(self, key: bytes) -> bytes:
        """The packed facts of the batch with this key."""
        with suppress(sqlite3.Error, UnicodeDecodeError, DamagedCacheError):
            # Not `mode=ro`, which would leave the write-ahead log's files behind.
            self._database = self._database or sqlite3.connect(f"{self._path.as_uri()}?mode=rw", timeout=0, uri=True)
            for (facts,) in self._database.execute("SELECT facts FROM batch WHERE key = ?", (key,)).fetchall():
                return facts if checked(facts) else b""
        return b""

    def close(self) -> None:
        if self._database:
            self._database.close()
