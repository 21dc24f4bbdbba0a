"""The site as rows of SQLite, so that memory does not grow with it."""

import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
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
        key BLOB NOT NULL UNIQUE, starts_part, stamp, size, tally, layout, verdicts, facts, notes, entries
    )""",
    "CREATE TABLE IF NOT EXISTS part_range (start BLOB PRIMARY KEY, size, tally, published)",
    "CREATE TABLE IF NOT EXISTS beside (name TEXT, key BLOB, value, UNIQUE (name, key))",
    "CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
)
_BATCH = "key, starts_part, stamp, size, tally, layout, verdicts, facts, notes, entries"
_WITHIN = "FROM batch WHERE key >= ? AND key < ?"


class EarlierCache:
    """Another cache of this site, from which a new one takes the pages' facts.

    It is only read, and only saves time, so where it is gone, busy or damaged it just knows nothing.
    """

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
                return facts if verified_data(facts) else b""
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
    """The name and type of a value that the store keeps beside each batch, for what the scan itself cannot work out."""

    name: str

    def get(self, store: "Store", key: bytes) -> _T | None:
        row = store.database.execute("SELECT value FROM beside WHERE name = ? AND key = ?", (self.name, key)).fetchone()
        return unpack(row[0]) if row else None

    def put(self, store: "Store", key: bytes, value: _T) -> None:
        store.database.execute("INSERT OR REPLACE INTO beside VALUES (?, ?, ?)", (self.name, key, pack(value)))

    def prune(self, store: "Store") -> None:
        """Forget the values of batches that are gone."""
        store.database.execute("DELETE FROM beside WHERE name = ? AND key NOT IN (SELECT key FROM batch)", (self.name,))


# The start and size of each range, to check the table against: a lost range would silently lose its pages.
_OUTLINE = CacheKey[list[tuple[bytes, int]]]("outline")


class StoreReader:
    """The store as it was before this scan, for the walkers. With no database, nothing is known."""

    def __init__(self, database: sqlite3.Connection | None, earlier: EarlierCache | None = None) -> None:
        self._database, self.earlier = database, earlier

    @classmethod
    def of_file(cls, path: Path | None, earlier: EarlierCache | None) -> Self:
        if not path:
            return cls(None, earlier)
        database = sqlite3.connect(path, isolation_level=None)
        database.execute("BEGIN")  # one snapshot for the whole scan, and no lock to take for each query
        return cls(database)

    def stamps(self, span: Span) -> dict[bytes, bytes]:
        return dict(self._database.execute(f"SELECT key, stamp {_WITHIN}", span)) if self._database else {}

    def batch(self, key: bytes) -> StoredBatch:
        row = self._database and self._database.execute(f"SELECT {_BATCH} FROM batch WHERE key = ?", (key,)).fetchone()
        if not row:
            raise DamagedCacheError
        return StoredBatch(*row)

    def facts(self, key: bytes) -> bytes:
        """What the batch's pages said when they were last read, packed. Empty if that is not known."""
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
        rows = database.execute("SELECT start, size, tally, published FROM part_range ORDER BY start")
        self.part_ranges = [
            PartRange(start, size, unpack_tally(tally), [PublishedPart(*part) for part in unpack(published) or ()])
            for start, size, tally, published in rows
        ]
        if self._outline() != (self.kept(_OUTLINE) or []):
            raise DamagedCacheError
        self.was_empty = not self.part_ranges
        self.reader = StoreReader(None, earlier) if self.was_empty else StoreReader(database)
        self.is_regrouped = False
        self._starts = [part_range.start for part_range in self.part_ranges]
        self._changed: set[int] = set()  # positions in `part_ranges`
        self._link_ranges()

    def batches(self, span: Span = WHOLE_SITE) -> Iterator[StoredBatch]:
        return map(StoredBatch._make, self.database.execute(f"SELECT {_BATCH} {_WITHIN} ORDER BY key", span))

    def batches_of(self, folder: bytes) -> Iterator[StoredBatch]:
        return self.batches(self.span_of(folder))

    def batches_between(self, folder: bytes, first: bytes, last: bytes) -> Iterator[StoredBatch]:
        """The batches of a folder that may hold these two names, or any between them."""
        section = section_of(folder, self.sections)
        head, low, high = (batch_key(section, folder, name) for name in (b"", first, last))
        start = "(SELECT max(key) FROM batch WHERE key BETWEEN ? AND ?)"
        query = f"SELECT {_BATCH} FROM batch WHERE key BETWEEN {start} AND ? ORDER BY key"
        return map(StoredBatch._make, self.database.execute(query, (head, low, high)))

    def entries(self, span: Span) -> list[Any]:
        """The `entries` of each batch in the span, without the cost of reading the rest of its row."""
        return [unpack(each) for (each,) in self.database.execute(f"SELECT entries {_WITHIN} ORDER BY key", span)]

    def sample(self, size: int) -> Iterator[StoredBatch]:
        """Batches with pages, from all over the site. Stamps are hashes, so their order is as good as random."""
        chosen = "SELECT rowid FROM batch WHERE size ORDER BY stamp LIMIT ?"
        rows = self.database.execute(f"SELECT {_BATCH} FROM batch WHERE rowid IN ({chosen})", (size,))
        return map(StoredBatch._make, rows)

    def put(self, batches: list[StoredBatch]) -> None:
        self.database.executemany("INSERT OR REPLACE INTO batch VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", batches)
        if not self.was_empty:
            for batch in batches:
                self.mark_changed(key_span(batch.key))

    def drop(self, span: Span) -> list[bytes]:
        """Delete these batches, and return their keys."""
        keys = [key for (key,) in self.database.execute(f"SELECT key {_WITHIN}", span)]
        if keys:
            self.database.execute(f"DELETE {_WITHIN}", span)
            # A cut may have gone, and then the range before it takes over the batches after it.
            self._changed.add(max(bisect_left(self._starts, span.start) - 1, 0))
            self.mark_changed(span)
        return keys

    def mark_changed(self, span: Span) -> None:
        """Have the ranges that hold any of these keys planned again."""
        first = max(bisect_right(self._starts, span.start) - 1, 0)
        self._changed.update(range(first, bisect_left(self._starts, span.end)))

    def mark_folder_changed(self, folder: bytes) -> None:
        self.mark_changed(self.span_of(folder))

    def regroup(self) -> None:
        """Bring the ranges up to date with the batches, reading only between the cuts around each change."""
        spans = [WHOLE_SITE] if self.was_empty else []
        for position in sorted(self._changed) if self.part_ranges else ():
            start, end = self.part_ranges[position].span
            spans.append(Span(spans.pop().start if spans and spans[-1].end == start else start, end))
        kept = [part_range for position, part_range in enumerate(self.part_ranges) if position not in self._changed]
        self.part_ranges = sorted([*kept, *(new for span in spans for new in self._group(span))], key=lambda s: s.start)
        self._starts = [part_range.start for part_range in self.part_ranges]
        self._changed.clear()
        self._link_ranges()
        self.keep(_OUTLINE, self._outline())
        self.was_empty, self.is_regrouped = False, True

    def reopen(self) -> None:
        """Get ready for a second scan in this update. Workers cannot join in, since they would not see the first."""
        self.reader, self.path, self.is_regrouped = StoreReader(self.database), None, False

    def keep_published(self, part_range: PartRange, parts: list[PublishedPart]) -> None:
        if parts != part_range.published:
            packed = pack(list(map(tuple, parts)))
            self.database.execute("UPDATE part_range SET published = ? WHERE start = ?", (packed, part_range.start))

    def kept(self, key: CacheKey[_T]) -> _T | None:
        row = self.database.execute("SELECT value FROM kept WHERE name = ?", (key.name,)).fetchone()
        return unpack(row[0]) if row else None

    def keep(self, key: CacheKey[_T], value: _T | None) -> None:
        if value != self.kept(key):
            self.database.execute("INSERT OR REPLACE INTO kept VALUES (?, ?)", (key.name, pack(value)))

    def _outline(self) -> list[tuple[bytes, int]]:
        return [(part_range.start, part_range.size) for part_range in self.part_ranges]

    def span_of(self, folder: bytes) -> Span:
        return folder_span(section_of(folder, self.sections), folder)

    def _group(self, span: Span) -> list[PartRange]:
        part_ranges: list[PartRange] = []
        rows = self.database.execute(f"SELECT key, starts_part, size, tally {_WITHIN} ORDER BY key", span)
        for key, starts_part, size, tally in rows:
            if starts_part:
                part_ranges.append(PartRange(key))
            if not (part_ranges and isinstance(size, int)):
                raise DamagedCacheError
            part_ranges[-1].size += size
            if tally:  # every update holds all the ranges in memory, so they keep few examples
                part_ranges[-1].tally.add(unpack_tally(tally), EXAMPLES)
        self.database.execute("DELETE FROM part_range WHERE start >= ? AND start < ?", span)
        self.database.executemany(
            "INSERT INTO part_range VALUES (?, ?, ?, x'')",
            [(s.start, s.size, pack_tally(s.tally)) for s in part_ranges],
        )
        return part_ranges

    def _link_ranges(self) -> None:
        for part_range, end in zip(self.part_ranges, [*self._starts[1:], END], strict=False):
            part_range.end = end
