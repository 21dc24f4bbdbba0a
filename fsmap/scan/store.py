"""Stores the batches and ranges of a site in SQLite, so that memory use does not grow with the site."""

import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from fsmap.scan.batches import StoredBatch
from fsmap.scan.keys import END, WHOLE_SITE, Span, batch_key, folder_span, key_span, section_of
from fsmap.scan.packing import DamagedCacheError, pack, pack_tally, unpack, unpack_tally, verified_data
from fsmap.scan.ranges import PartRange, PublishedPart
from fsmap.wording import EXAMPLES

_T = TypeVar("_T")
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS batch (
        key BLOB NOT NULL UNIQUE, starts_part, stamp, size, tally, layout, outcomes, facts, notes, entries
    )""",
    "CREATE TABLE IF NOT EXISTS part_range (start BLOB PRIMARY KEY, size, tally, published)",
    "CREATE TABLE IF NOT EXISTS batch_value (name TEXT, key BLOB, value, UNIQUE (name, key))",
    "CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
)
_COLUMNS = "key, starts_part, stamp, size, tally, layout, outcomes, facts, notes, entries"
_IN_SPAN = "FROM batch WHERE key >= ? AND key < ?"


class EarlierCache:
    """Another cache of the same site, from which a new cache copies what was parsed from each page (its facts).

    It is never written to. It only saves time, so if it is missing, locked or damaged, it is treated as empty.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None

    def __reduce__(self) -> tuple[type["EarlierCache"], tuple[Path]]:
        return EarlierCache, (self._path,)  # Each worker opens its own connection.

    def facts(self, key: bytes) -> bytes:
        """Return the packed facts of the batch with this key, or empty bytes if they are not available."""
        with suppress(sqlite3.Error, UnicodeDecodeError, DamagedCacheError):
            if not self._database:
                # With `mode=ro`, SQLite would leave the files of the write-ahead log behind.
                self._database = sqlite3.connect(f"{self._path.as_uri()}?mode=rw", timeout=0, uri=True)
            rows = self._database.execute("SELECT facts FROM batch WHERE key = ?", (key,)).fetchall()
            facts: bytes = rows[0][0] if rows else b""
            if verified_data(facts):
                return facts
        return b""

    def close(self) -> None:
        if self._database:
            self._database.close()


@dataclass(frozen=True)
class CacheKey(Generic[_T]):
    """The name and type of a single value that the store keeps between runs."""

    name: str


@dataclass(frozen=True)
class BatchValues(Generic[_T]):
    """The name and type of a value that the store keeps for each batch, and that is computed after the scan."""

    name: str

    def get(self, store: "Store", key: bytes) -> _T | None:
        query = "SELECT value FROM batch_value WHERE name = ? AND key = ?"
        row = store.database.execute(query, (self.name, key)).fetchone()
        return unpack(row[0]) if row else None

    def put(self, store: "Store", key: bytes, value: _T) -> None:
        store.database.execute("INSERT OR REPLACE INTO batch_value VALUES (?, ?, ?)", (self.name, key, pack(value)))

    def prune(self, store: "Store") -> None:
        """Delete the values of batches that no longer exist."""
        statement = "DELETE FROM batch_value WHERE name = ? AND key NOT IN (SELECT key FROM batch)"
        store.database.execute(statement, (self.name,))


# This is a second record of each range's start and size. The table of ranges is checked against it, because the pages
# of a lost range would silently drop out of the sitemap.
_OUTLINE = CacheKey[list[tuple[bytes, int]]]("outline")


class StoreReader:
    """A read-only view of the store, in which a walk looks up the old batches. Without a database, it is empty."""

    def __init__(self, database: sqlite3.Connection | None, earlier: EarlierCache | None = None) -> None:
        self._database = database
        self.earlier = earlier

    @classmethod
    def of_file(cls, path: Path | None, earlier: EarlierCache | None) -> Self:
        """Open the store in a worker process. Without a path, only the earlier cache is read."""
        if not path:
            return cls(None, earlier)
        database = sqlite3.connect(path, isolation_level=None)
        # One transaction gives the whole scan the same snapshot, and saves taking a lock for each query.
        database.execute("BEGIN")
        return cls(database)

    def stamps(self, span: Span) -> dict[bytes, bytes]:
        """Map the key of each batch in the key interval `span` to its stamp, the hash of all that it depends on."""
        if not self._database:
            return {}
        return dict(self._database.execute(f"SELECT key, stamp {_IN_SPAN}", span))

    def batch(self, key: bytes) -> StoredBatch:
        """Return a batch that is known to be stored. If it is missing, the cache is damaged."""
        row = None
        if self._database:
            row = self._database.execute(f"SELECT {_COLUMNS} FROM batch WHERE key = ?", (key,)).fetchone()
        if not row:
            raise DamagedCacheError
        return StoredBatch(*row)

    def facts(self, key: bytes) -> bytes:
        """Return the packed facts from when a batch's pages were last read, or empty bytes if there are none."""
        if not self._database:
            return self.earlier.facts(key) if self.earlier else b""
        row = self._database.execute("SELECT facts FROM batch WHERE key = ?", (key,)).fetchone()
        return row[0] if row else b""


class Store:
    """One update's view of the database, inside its transaction."""

    def __init__(
        self,
        database: sqlite3.Connection,
        path: Path | None,
        sections: tuple[bytes, ...],
        earlier: EarlierCache | None = None,
    ) -> None:
        self.database = database
        self.sections = sections
        self.path = path  # None if no other process can open it
        for statement in _SCHEMA:
            database.execute(statement)
        self.part_ranges = self._read_ranges()
        if self._outline() != (self.kept(_OUTLINE) or []):
            raise DamagedCacheError
        self.was_empty = not self.part_ranges
        self.reader = StoreReader(None, earlier) if self.was_empty else StoreReader(database)
        self.is_regrouped = False  # whether the ranges are up to date, so that the transaction may be committed
        self._starts = [part_range.start for part_range in self.part_ranges]
        self._changed_positions: set[int] = set()  # the positions in `part_ranges` of those that need rebuilding
        self._set_range_ends()

    def batches(self, span: Span = WHOLE_SITE) -> Iterator[StoredBatch]:
        return map(StoredBatch._make, self.database.execute(f"SELECT {_COLUMNS} {_IN_SPAN} ORDER BY key", span))

    def batches_of(self, folder: bytes) -> Iterator[StoredBatch]:
        """Return a folder's own batches, without those of its subfolders."""
        return self.batches(self.span_of(folder))

    def batches_between(self, folder: bytes, first: bytes, last: bytes) -> Iterator[StoredBatch]:
        """Return the batches of a folder that may hold the file names from `first` to `last`."""
        section = section_of(folder, self.sections)
        keys = {
            "folder": batch_key(section, folder),
            "first": batch_key(section, folder, first),
            "last": batch_key(section, folder, last),
        }
        batch_with_first = "SELECT max(key) FROM batch WHERE key BETWEEN :folder AND :first"
        query = f"SELECT {_COLUMNS} FROM batch WHERE key BETWEEN ({batch_with_first}) AND :last ORDER BY key"
        return map(StoredBatch._make, self.database.execute(query, keys))

    def entries(self, span: Span) -> list[Any]:
        """Return the `entries` of each batch in the key interval `span`, without reading the rest of its row."""
        rows = self.database.execute(f"SELECT entries {_IN_SPAN} ORDER BY key", span)
        return [unpack(packed) for (packed,) in rows]

    def sample(self, size: int) -> Iterator[StoredBatch]:
        """Return up to `size` batches that have listed pages, from all over the site."""
        # Stamps are hashes, so their order is as good as random.
        chosen = "SELECT rowid FROM batch WHERE size ORDER BY stamp LIMIT ?"
        rows = self.database.execute(f"SELECT {_COLUMNS} FROM batch WHERE rowid IN ({chosen})", (size,))
        return map(StoredBatch._make, rows)

    def put(self, batches: list[StoredBatch]) -> None:
        """Add or replace these batches, and mark their ranges as changed."""
        self.database.executemany("INSERT OR REPLACE INTO batch VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", batches)
        if not self.was_empty:
            for batch in batches:
                self.mark_changed(key_span(batch.key))

    def drop(self, span: Span) -> list[bytes]:
        """Delete the batches in the key interval `span`, and return their keys."""
        keys = [key for (key,) in self.database.execute(f"SELECT key {_IN_SPAN}", span)]
        if keys:
            self.database.execute(f"DELETE {_IN_SPAN}", span)
            # If a part boundary was deleted, the range before it takes over the batches after it.
            range_before = max(bisect_left(self._starts, span.start) - 1, 0)
            self._changed_positions.add(range_before)
            self.mark_changed(span)
        return keys

    def mark_changed(self, span: Span) -> None:
        """Mark the ranges that overlap the key interval `span` as changed, so that their parts are planned again."""
        first = max(bisect_right(self._starts, span.start) - 1, 0)
        end = bisect_left(self._starts, span.end)
        self._changed_positions.update(range(first, end))

    def mark_folder_changed(self, folder: bytes) -> None:
        self.mark_changed(self.span_of(folder))

    def regroup(self) -> None:
        """Bring the ranges up to date with the batches. Only the batches of changed ranges are read."""
        part_ranges = [
            each for position, each in enumerate(self.part_ranges) if position not in self._changed_positions
        ]
        for span in self._changed_spans():
            part_ranges += self._rebuild_ranges(span)
        self.part_ranges = sorted(part_ranges, key=attrgetter("start"))
        self._starts = [part_range.start for part_range in self.part_ranges]
        self._changed_positions.clear()
        self._set_range_ends()
        self.keep(_OUTLINE, self._outline())
        self.was_empty = False
        self.is_regrouped = True

    def reopen(self) -> None:
        """Prepare for another scan in the same update.

        That scan cannot use workers, because they would not see the uncommitted results of the first.
        """
        self.reader = StoreReader(self.database)
        self.path = None
        self.is_regrouped = False

    def keep_published(self, part_range: PartRange, parts: list[PublishedPart]) -> None:
        """Record which sitemap files were made from a range."""
        if parts != part_range.published:
            packed = pack(list(map(tuple, parts)))
            self.database.execute("UPDATE part_range SET published = ? WHERE start = ?", (packed, part_range.start))

    def kept(self, key: CacheKey[_T]) -> _T | None:
        """Return the value that `keep` stored under this key, or None."""
        row = self.database.execute("SELECT value FROM kept WHERE name = ?", (key.name,)).fetchone()
        return unpack(row[0]) if row else None

    def keep(self, key: CacheKey[_T], value: _T | None) -> None:
        """Store a value of built-in types for later runs."""
        if value != self.kept(key):
            self.database.execute("INSERT OR REPLACE INTO kept VALUES (?, ?)", (key.name, pack(value)))

    def span_of(self, folder: bytes) -> Span:
        return folder_span(section_of(folder, self.sections), folder)

    def _read_ranges(self) -> list[PartRange]:
        part_ranges = []
        rows = self.database.execute("SELECT start, size, tally, published FROM part_range ORDER BY start")
        for start, size, packed_tally, packed_parts in rows:
            published = [PublishedPart(*fields) for fields in unpack(packed_parts) or ()]
            part_ranges.append(PartRange(start, size, unpack_tally(packed_tally), published))
        return part_ranges

    def _outline(self) -> list[tuple[bytes, int]]:
        return [(part_range.start, part_range.size) for part_range in self.part_ranges]

    def _changed_spans(self) -> list[Span]:
        """Return the span of batch keys that each changed `PartRange` covers.

        Spans that touch are merged, because the batch that divided them may no longer start a part.
        """
        if self.was_empty:
            return [WHOLE_SITE]
        if not self.part_ranges:
            return []
        spans: list[Span] = []
        for position in sorted(self._changed_positions):
            span = self.part_ranges[position].span
            if spans and spans[-1].end == span.start:
                spans[-1] = Span(spans[-1].start, span.end)
            else:
                spans.append(span)
        return spans

    def _rebuild_ranges(self, span: Span) -> list[PartRange]:
        """Group the batches in the key interval `span` into ranges, store them over the old, and return them."""
        part_ranges: list[PartRange] = []
        rows = self.database.execute(f"SELECT key, starts_part, size, tally {_IN_SPAN} ORDER BY key", span)
        for key, starts_part, size, tally in rows:
            if starts_part:
                part_ranges.append(PartRange(key))
            if not part_ranges or not isinstance(size, int):
                raise DamagedCacheError
            part_ranges[-1].size += size
            if tally:  # Every update holds all the ranges in memory, so they keep only a few examples.
                part_ranges[-1].tally.add(unpack_tally(tally), EXAMPLES)
        self.database.execute("DELETE FROM part_range WHERE start >= ? AND start < ?", span)
        self.database.executemany(
            "INSERT INTO part_range VALUES (?, ?, ?, x'')",
            [(each.start, each.size, pack_tally(each.tally)) for each in part_ranges],
        )
        return part_ranges

    def _set_range_ends(self) -> None:
        """Make each range end where the next one starts."""
        for part_range, end in zip(self.part_ranges, [*self._starts[1:], END], strict=False):
            part_range.end = end
