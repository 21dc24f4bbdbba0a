"""The site as rows of SQLite, so that memory does not grow with it.

A stretch is the runs from one cut to the next. It becomes one part, or none if it is empty, or several at a cap.
"""

import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fsmap.scan.keys import END, Span, folder_span, section_of
from fsmap.scan.runs import DamagedCacheError, Run, pack, pack_tally, unpack, unpack_tally
from fsmap.tally import Tally

_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS run (
        key BLOB NOT NULL UNIQUE, starts_part, stamp, size, tally, layout, verdicts, facts, lines
    )""",
    "CREATE TABLE IF NOT EXISTS stretch (start BLOB PRIMARY KEY, size, tally, memo)",
    "CREATE TABLE IF NOT EXISTS note (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
)
_RUN = "key, starts_part, stamp, size, tally, layout, verdicts, facts, lines"
_OUTLINE = "outline"  # a note that vouches for the stretches, since losing one would lose its pages
_WITHIN = "FROM run WHERE key >= ? AND key < ?"


@dataclass
class Stretch:
    start: bytes
    size: int = 0
    tally: Tally = field(default_factory=Tally)
    memo: Any = None  # what was published for it; None once any of its runs has changed
    end: bytes = END

    @property
    def span(self) -> Span:
        return self.start, self.end


class Reader:
    """What a walker may ask. With no database, nothing is known."""

    def __init__(self, database: sqlite3.Connection | None) -> None:
        self._database = database

    @classmethod
    def of_file(cls, path: Path | None) -> "Reader":
        if not path:
            return cls(None)
        database = sqlite3.connect(path, isolation_level=None)
        database.execute("BEGIN")  # one snapshot for the whole scan, and no lock to take for each query
        return cls(database)

    def stamps(self, span: Span) -> dict[bytes, bytes]:
        return dict(self._database.execute(f"SELECT key, stamp {_WITHIN}", span)) if self._database else {}

    def run(self, key: bytes) -> Run:
        row = self._database and self._database.execute(f"SELECT {_RUN} FROM run WHERE key = ?", (key,)).fetchone()
        if not row:
            raise DamagedCacheError
        return Run(*row)


class Store:
    """One update's view of the database, inside its transaction."""

    def __init__(self, database: sqlite3.Connection, path: Path | None, sections: tuple[bytes, ...]) -> None:
        self._database = database
        self.sections = sections
        self.path = path  # None if no other process can open it
        for statement in _SCHEMA:
            database.execute(statement)
        rows = database.execute("SELECT start, size, tally, memo FROM stretch ORDER BY start")
        self.stretches = [Stretch(start, size, unpack_tally(tally), unpack(memo)) for start, size, tally, memo in rows]
        if self._outline() != (self.note(_OUTLINE) or []):
            raise DamagedCacheError
        self.was_empty = not self.stretches
        self.reader = Reader(None if self.was_empty else database)
        self.is_regrouped = False
        self._starts = [stretch.start for stretch in self.stretches]
        self._touched: set[int] = set()
        self._link_stretches()

    def runs(self, span: Span) -> Iterator[Run]:
        return map(Run._make, self._database.execute(f"SELECT {_RUN} {_WITHIN} ORDER BY key", span))

    def runs_of(self, folder: bytes) -> Iterator[Run]:
        return self.runs(self._span_of(folder))

    def lines(self, span: Span) -> str:
        return "".join([unpack(row[0]) for row in self._database.execute(f"SELECT lines {_WITHIN} ORDER BY key", span)])

    def sample(self, runs: int) -> Iterator[Run]:
        """Runs with pages, from all over the site. Stamps are hashes, so their order is as good as random."""
        chosen = "SELECT rowid FROM run WHERE size ORDER BY stamp LIMIT ?"
        return map(Run._make, self._database.execute(f"SELECT {_RUN} FROM run WHERE rowid IN ({chosen})", (runs,)))

    def put(self, runs: list[Run]) -> None:
        self._database.executemany("INSERT OR REPLACE INTO run VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", runs)
        if not self.was_empty:
            for run in runs:
                self.touch((run.key, run.key + b"\0"))

    def drop(self, span: Span) -> list[bytes]:
        keys = [key for (key,) in self._database.execute(f"SELECT key {_WITHIN}", span)]
        if keys:
            self._database.execute(f"DELETE {_WITHIN}", span)
            # A cut may have gone, and then the stretch before it takes over its runs.
            self._touched.add(max(bisect_left(self._starts, span[0]) - 1, 0))
            self.touch(span)
        return keys

    def touch(self, span: Span) -> None:
        """Mark the stretches that hold any of these keys as changed."""
        self._touched.update(range(max(bisect_right(self._starts, span[0]) - 1, 0), bisect_left(self._starts, span[1])))

    def touch_folder(self, folder: bytes) -> None:
        self.touch(self._span_of(folder))

    def regroup(self) -> None:
        """Bring the stretches up to date with the runs, reading only between the cuts around each change."""
        spans: list[Span] = [(b"", END)] if self.was_empty else []
        for place in sorted(self._touched) if self.stretches else ():
            start, end = self.stretches[place].start, self.stretches[place].end
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
        kept = [stretch for place, stretch in enumerate(self.stretches) if place not in self._touched]
        self.stretches = sorted([*kept, *(new for span in spans for new in self._group(span))], key=lambda s: s.start)
        self._starts = [stretch.start for stretch in self.stretches]
        self._touched.clear()
        self._link_stretches()
        self.keep_note(_OUTLINE, self._outline())
        self.was_empty, self.is_regrouped = False, True

    def remember(self, stretch: Stretch, memo: Any) -> None:
        if memo != stretch.memo:
            self._database.execute("UPDATE stretch SET memo = ? WHERE start = ?", (pack(memo), stretch.start))

    def note(self, name: str) -> Any:
        row = self._database.execute("SELECT value FROM note WHERE name = ?", (name,)).fetchone()
        return row and unpack(row[0])

    def keep_note(self, name: str, value: Any) -> None:
        if value != self.note(name):
            self._database.execute("INSERT OR REPLACE INTO note VALUES (?, ?)", (name, pack(value)))

    def _outline(self) -> list[tuple[bytes, int]]:
        return [(stretch.start, stretch.size) for stretch in self.stretches]

    def _span_of(self, folder: bytes) -> Span:
        return folder_span(section_of(folder, self.sections), folder)

    def _group(self, span: Span) -> list[Stretch]:
        stretches: list[Stretch] = []
        rows = self._database.execute(f"SELECT key, starts_part, size, tally {_WITHIN} ORDER BY key", span)
        for key, starts_part, size, tally in rows:
            if starts_part:
                stretches.append(Stretch(key))
            if not (stretches and isinstance(size, int)):
                raise DamagedCacheError
            stretches[-1].size += size
            if tally:
                stretches[-1].tally.add(unpack_tally(tally))
        self._database.execute("DELETE FROM stretch WHERE start >= ? AND start < ?", span)
        self._database.executemany(
            "INSERT INTO stretch VALUES (?, ?, ?, x'')", [(s.start, s.size, pack_tally(s.tally)) for s in stretches]
        )
        return stretches

    def _link_stretches(self) -> None:
        for stretch, end in zip(self.stretches, [*self._starts[1:], END], strict=False):
            stretch.end = end
