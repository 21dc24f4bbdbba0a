"""Where the store lives: the cache file, or a temporary database when that is off, damaged, locked or unwritable."""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from fsmap import messages
from fsmap.messages import Notice
from fsmap.scan.packing import DamagedCacheError
from fsmap.scan.store import EarlierCache, Store
from fsmap.settings import Settings
from fsmap.system.textfile import name_bytes
from fsmap.version import __version__

CACHE_FAULTS = (sqlite3.Error, DamagedCacheError)

_DAY = 24 * 60 * 60
_UNUSED_DAYS = 30
_CACHES_PER_SITE = 4
BUSY_SECONDS = 1
_DAMAGED = ("SQLITE_NOTADB", "SQLITE_CORRUPT")
_WITHOUT_EFFECT = {
    *(
        "allow_shrink",
        "changes",
        "previous",
        "previous_in_ci",
        "keep_dates",
        "state_dir",
        "robots_line",
        "indexnow_endpoint",
        "ping",
    ),
    *("gone", "ignore_links", "require_redirects"),
    *("mute", "strict", "jobs", "cache", "cache_dir", "poll", "rescan"),
}
# An install from git can bring new code under the same version number, and CI installs the same code anew for each run.
# Read on import, since the files may later be replaced or out of reach.
_CODE_STAMP = sorted(xxh3_64_hexdigest(path.read_bytes()) for path in Path(__file__).parent.parent.glob("**/*.py"))


class Cache:
    def __init__(self, settings: Settings, hook_root: Path | None = None) -> None:
        """The hook gets a cache of its own for each `hook_root`: the site in the work tree, or in the staged copy.

        It sees only the staged pages, and a watch beside it would trust what the hook had stored.
        """
        self._path = _cache_file(settings, hook_root) if settings.cache else None
        self._sections = tuple(map(name_bytes, settings.section))
        self._temporary: sqlite3.Connection | None = None
        self._hints: list[Notice] = []

    @contextmanager
    def transaction(self) -> Iterator[Store]:
        """The store, for one update. A finished scan is kept even if the update then fails."""
        with self._database() as database:
            store, earlier = None, _earlier_cache(self._path) if self._path else None
            try:
                yield (store := Store(database, self._path, self._sections, earlier))
            finally:
                if earlier:
                    earlier.close()
                try:
                    database.execute("COMMIT" if store and store.is_regrouped else "ROLLBACK")
                except sqlite3.Error as error:
                    self.abandon(error)

    def abandon(self, fault: Exception) -> None:
        """Delete the cache and go on with an empty, temporary one. The next process makes a new file."""
        self._hints = [messages.CACHE_DISCARDED(cause=str(fault) or "its rows do not add up")]
        if self._path:
            _delete(self._path)
        self._path = None
        self.close()

    @property
    def is_kept(self) -> bool:
        """Whether the next run will find it."""
        return self._path is not None

    def take_hints(self) -> list[Notice]:
        hints, self._hints = self._hints, []
        return hints

    def close(self) -> None:
        if self._temporary:
            self._temporary.close()
            self._temporary = None

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        if self._path and (database := _begin_in_file(self._path)):
            with closing(database):
                yield database
            return
        # Never go back to the file, which would lack the changes that go into the temporary database.
        self._path = None
        self._temporary = self._temporary or sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._temporary.execute("BEGIN")
        yield self._temporary


def _begin_in_file(path: Path) -> sqlite3.Connection | None:
    database = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _mark_use(path)
        database = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        # Workers read the old rows while new ones are written, which takes a write-ahead log. A new file has no
        # old rows, and without the log its pages are written once instead of twice.
        if path.stat().st_size:
            database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("BEGIN IMMEDIATE")
    except (OSError, sqlite3.Error, UnicodeDecodeError) as error:  # the last if SQLite quotes a damaged schema
        if database:
            database.close()
        if isinstance(error, UnicodeDecodeError) or getattr(error, "sqlite_errorname", "") in _DAMAGED:
            _delete(path)
        return None
    return database


def _cache_file(settings: Settings, hook_root: Path | None) -> Path:
    """`fsmap-SITE-CODE-SETTINGS.sqlite`. Each root and set of settings has its own, so no run meets another's rows."""
    site = settings.base_url, settings.name
    code = __version__, _CODE_STAMP, sys.version_info[:2]
    rest = settings.root.absolute(), hook_root, settings.model_dump(exclude=_WITHOUT_EFFECT)
    hashes = (xxh3_64_hexdigest(ascii(each).encode()) for each in (site, code, rest))
    return settings.folders_for("cache")[0] / f"fsmap-{'-'.join(hashes)}.sqlite"


def _earlier_cache(path: Path) -> EarlierCache | None:
    """The cache that this code last wrote for the same site, under another root or other settings."""
    others = _last_uses(path, path.name.rpartition("-")[0])
    return EarlierCache(next(iter(others))) if others else None


def _mark_use(path: Path) -> None:
    """Once a day, note that this cache is in use, and delete those that are not."""
    now = time.time()
    if path.exists():
        if abs(now - path.stat().st_mtime) < _DAY:
            return
        path.touch()
    surplus = list(_last_uses(path, path.name.rsplit("-", 2)[0]))[_CACHES_PER_SITE - 1 :]
    unused = [other for other, used in _last_uses(path, "fsmap-*").items() if now - used > _UNUSED_DAYS * _DAY]
    for other in surplus + unused:
        _delete(other)


def _last_uses(path: Path, start: str) -> dict[Path, float]:
    """When each other cache whose name has this start was last used, the latest first."""
    uses = []
    with suppress(OSError):  # another process may be pruning
        uses = [(other.stat().st_mtime, other) for other in path.parent.glob(f"{start}-*.sqlite") if other != path]
    return {other: used for used, other in sorted(uses, reverse=True)}


def _delete(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        with suppress(OSError):
            os.unlink(f"{path}{suffix}")
