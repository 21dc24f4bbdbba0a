"""Opens the database that holds the store, and deletes old caches.

The database is the cache file. A temporary one is used if the cache is turned off, damaged, locked or unwritable.
"""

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

_DAY_SECONDS = 24 * 60 * 60
_UNUSED_DAYS = 30
_CACHES_PER_SITE = 4
BUSY_SECONDS = 1
_DAMAGE_ERRORS = ("SQLITE_NOTADB", "SQLITE_CORRUPT")
# These settings have no effect on what a scan stores, so changing one does not start a new cache.
_SETTINGS_WITHOUT_EFFECT = {
    "allow_shrink",
    "cache",
    "cache_dir",
    "changes",
    "gone",
    "ignore_links",
    "indexnow_endpoint",
    "jobs",
    "keep_dates",
    "mute",
    "ping",
    "poll",
    "previous",
    "previous_in_ci",
    "require_redirects",
    "rescan",
    "robots_line",
    "state_dir",
    "strict",
}
# The code is identified by its contents. The version number would not do, since an install from git can bring new code
# under the same one. Nor would the files' dates, since CI installs the same code again for each run.
# The files are read on import, because they may later be replaced or become unreachable.
_CODE_STAMP = sorted(xxh3_64_hexdigest(path.read_bytes()) for path in Path(__file__).parent.parent.glob("**/*.py"))


class Cache:
    """The cache of one site under one set of settings."""

    def __init__(self, settings: Settings, hook_root: Path | None = None) -> None:
        """Choose the cache file, without opening it.

        Only the pre-commit hook gives `hook_root`, which is the site's root in the work tree or in the staged copy.
        Each `hook_root` gets its own file, because the hook sees only the staged pages and a watch must not reuse its
        results.
        """
        self._path = _cache_file(settings, hook_root) if settings.cache else None
        self._sections = tuple(map(name_bytes, settings.section))
        self._temporary: sqlite3.Connection | None = None
        self._hints: list[Notice] = []

    @contextmanager
    def transaction(self) -> Iterator[Store]:
        """Open the store for one update. A finished scan is saved even if the update then fails."""
        with self._database() as database:
            earlier = _earlier_cache(self._path) if self._path else None
            store = None
            try:
                store = Store(database, self._path, self._sections, earlier)
                yield store
            finally:
                if earlier:
                    earlier.close()
                is_scan_finished = store is not None and store.is_regrouped
                try:
                    database.execute("COMMIT" if is_scan_finished else "ROLLBACK")
                except sqlite3.Error as error:
                    self.abandon(error)

    def abandon(self, fault: Exception) -> None:
        """Delete the cache and go on with an empty, temporary one. The next process makes a new file."""
        self._hints = [messages.CACHE_DISCARDED(cause=str(fault) or "its contents are damaged")]
        if self._path:
            _delete(self._path)
        self._path = None
        self.close()

    @property
    def is_kept(self) -> bool:
        """Return whether the store is in a file that the next run will find."""
        return self._path is not None

    def take_hints(self) -> list[Notice]:
        """Return the hints about the cache, and forget them."""
        hints = self._hints
        self._hints = []
        return hints

    def close(self) -> None:
        if self._temporary:
            self._temporary.close()
            self._temporary = None

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Begin a transaction in the cache file if possible, and otherwise in the temporary database."""
        database = _begin_in_file(self._path) if self._path else None
        if database:
            with closing(database):
                yield database
            return
        # Never go back to the file, which would lack the changes that go into the temporary database.
        self._path = None
        if not self._temporary:
            self._temporary = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._temporary.execute("BEGIN")
        yield self._temporary


def _begin_in_file(path: Path) -> sqlite3.Connection | None:
    """Open the cache file and begin a transaction. If that fails, return None, and delete the file if it is damaged."""
    database = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _mark_used_and_prune(path)
        database = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        # Workers read the old rows while new ones are written, which needs a write-ahead log. A new file has no
        # old rows, and without the log its pages are written once instead of twice.
        if path.stat().st_size:
            database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("BEGIN IMMEDIATE")
    except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
        if database:
            database.close()
        if _shows_damage(error):
            _delete(path)
        return None
    return database


def _shows_damage(error: Exception) -> bool:
    if isinstance(error, UnicodeDecodeError):  # This is raised when SQLite's own error quotes a damaged schema.
        return True
    return getattr(error, "sqlite_errorname", "") in _DAMAGE_ERRORS


def _cache_file(settings: Settings, hook_root: Path | None) -> Path:
    """Return the path of the cache file, `fsmap-SITE-CODE-SETTINGS.sqlite`.

    SITE is a hash of the base URL and sitemap name, CODE of fsmap's source code, and SETTINGS of the root and the
    settings. So a run never uses rows that were made under another root or other settings.
    """
    site = settings.base_url, settings.name
    code = __version__, _CODE_STAMP, sys.version_info[:2]
    other_settings = settings.root.absolute(), hook_root, settings.model_dump(exclude=_SETTINGS_WITHOUT_EFFECT)
    hashes = (xxh3_64_hexdigest(ascii(each).encode()) for each in (site, code, other_settings))
    return settings.folders_for("cache")[0] / f"fsmap-{'-'.join(hashes)}.sqlite"


def _earlier_cache(path: Path) -> EarlierCache | None:
    """Return the latest other cache for the same site and fsmap code, or None. Its root or settings differ."""
    same_site_and_code = path.name.rpartition("-")[0]
    latest = next(iter(_other_caches(path, same_site_and_code)), None)
    return EarlierCache(latest) if latest else None


def _mark_used_and_prune(path: Path) -> None:
    """Update this cache file's mtime to show that it is in use, and delete old caches. Do so at most once a day.

    A cache is deleted if it has been unused for `_UNUSED_DAYS`, or is not among the site's latest `_CACHES_PER_SITE`.
    """
    now = time.time()
    if path.exists():
        if abs(now - path.stat().st_mtime) < _DAY_SECONDS:
            return
        path.touch()
    same_site = path.name.rsplit("-", 2)[0]
    surplus = list(_other_caches(path, same_site))[_CACHES_PER_SITE - 1 :]
    cutoff = now - _UNUSED_DAYS * _DAY_SECONDS
    unused = [other for other, last_used in _other_caches(path, "fsmap-*").items() if last_used < cutoff]
    for other in surplus + unused:
        _delete(other)


def _other_caches(path: Path, prefix: str) -> dict[Path, float]:
    """Map each other cache file whose name starts with `prefix` to the time of its last use, latest first."""
    uses = []
    with suppress(OSError):  # Another process may be deleting them.
        uses = [(other.stat().st_mtime, other) for other in path.parent.glob(f"{prefix}-*.sqlite") if other != path]
    return {other: last_used for last_used, other in sorted(uses, reverse=True)}


def _delete(path: Path) -> None:
    """Delete a cache file, and the files that SQLite keeps beside it."""
    for suffix in ("-wal", "-shm", "-journal", ""):
        with suppress(OSError):
            os.unlink(f"{path}{suffix}")
