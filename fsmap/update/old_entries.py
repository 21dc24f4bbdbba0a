"""Holds the old entries that matched no page in their own part. They are in a temporary table, to limit memory use.

A URL is *removed* if the new sitemap lacks it and the baseline (the sitemap that changes are reported against) has it.
A page has *gone* if it is no longer listed in any spelling. Spellings are forms of one address, such as `a`, `a/` and
`a.html`, and `a` is their stem. The state folder remembers the pages that have gone, and later updates load those into
this table as `SourceKind.REMOVED`.
"""

import sqlite3
import weakref
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from fsmap.history.state import RemovedEntry
from fsmap.pages.facts import Fingerprint
from fsmap.standards.urls import without_spelling
from fsmap.update.change import MAIN_SITEMAP, EntrySource, OldEntry, SourceKind

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE old (
        url, address, lastmod, date, fingerprint, tags, original_part, source,
        stem,                               -- the address without `.html`, `index.html` or a slash at its end
        is_url_listed DEFAULT FALSE,        -- a page has this exact URL
        is_address_listed DEFAULT FALSE,    -- a page has this address, though the base URL may have changed
        is_respelled DEFAULT FALSE,         -- its page is listed in another spelling
        move_key                            -- the key by which a page that has moved finds this entry
    );
    CREATE INDEX old_by_url ON old (url);
    CREATE INDEX old_by_stem ON old (stem);
    CREATE INDEX old_by_move_key ON old (move_key) WHERE move_key IS NOT NULL;
"""
_COLUMNS = ", ".join(OldEntry._fields)
_HAS_PAGE = "(is_address_listed OR is_respelled)"
# Only this many entries are tried for one move. Each costs a parse, and thousands of pages may look alike.
_MOST_CANDIDATES = 3


class OldEntries:
    """A table of old entries. First add all the entries, then note the listed pages, and only then look any up."""

    def __init__(self, base: str) -> None:
        self._base = base
        # The table holds a number in place of each entry's source. That is its position in this list.
        self._sources: list[EntrySource] = []
        self._source_ids: dict[EntrySource, int] = {}
        # A database with no name stays in memory while it is small, and spills to a temporary file as it grows.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.executescript(_SCHEMA)

    def __bool__(self) -> bool:
        return bool(self._database.execute("SELECT 1 FROM old LIMIT 1").fetchone())

    def add(self, entries: Iterable[OldEntry]) -> None:
        # The source is an entry's last field.
        rows = ((*entry[:-1], self._id_of(entry.source), without_spelling(entry.address)) for entry in entries)
        self._database.executemany(f"INSERT INTO old ({_COLUMNS}, stem) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def note_listed(self, urls: Iterable[str]) -> bool:
        """Mark the entries that belong to these listed URLs. Return whether any entry matches one, in any spelling."""
        update = """
            UPDATE old SET
                is_url_listed = is_url_listed OR url = ?1,
                is_address_listed = is_address_listed OR address = ?2
            WHERE url = ?1 OR stem = ?3
        """
        return self._database.executemany(update, map(self._names_of, urls)).rowcount > 0

    def find(self, url: str) -> list[OldEntry]:
        """Return the entries for this URL, and those for any other spelling of it that is not listed itself."""
        condition = "url = ?1 OR (stem = ?3 AND (address = ?2 OR NOT is_address_listed))"
        return list(self._select(condition, self._names_of(url)))

    def note_respelled(self, address: str) -> None:
        """Record that the page at this address was published in another spelling, so that it has not gone."""
        self._database.execute("UPDATE old SET is_respelled = TRUE WHERE stem = ?", (without_spelling(address),))

    def note_moved(self, address: str) -> None:
        """Record that the page at this address has moved, so that no second page is matched with its entry.

        The state folder still remembers the entry, for a page that later takes the address.
        """
        self._database.execute("UPDATE old SET move_key = NULL WHERE stem = ?", (without_spelling(address),))

    def removed(self) -> Iterator[OldEntry]:
        """Yield an entry for each URL in the baseline that is no longer listed, in the order of the URLs."""
        return self._select(f"{self._condition_for_removed()} GROUP BY url ORDER BY url")

    def count_removed(self) -> int:
        query = f"SELECT count(DISTINCT url) FROM old WHERE {self._condition_for_removed()}"
        count: int = self._database.execute(query).fetchone()[0]
        return count

    def index_gone(self, move_key: Callable[[OldEntry], str]) -> list[str]:
        """Store `move_key(entry)` with the latest entry of each page that has gone, for `gone_with_key` to search.

        Return the distinct `Fingerprint.method` values of those entries, sorted.
        """
        methods = set()
        query = f"SELECT stem, rowid, {_COLUMNS} FROM old WHERE NOT {_HAS_PAGE} ORDER BY stem"

        def keys_and_row_ids() -> Iterator[tuple[str, int]]:
            for _stem, rows in groupby(self._database.execute(query), itemgetter(0)):
                entry_by_row_id = {row[1]: self._entry(row[2:]) for row in rows}
                usable_ids = [row_id for row_id, entry in entry_by_row_id.items() if _can_date_a_page(entry)]
                if usable_ids:
                    latest_id = max(usable_ids, key=lambda row_id: entry_by_row_id[row_id].date)
                    latest = entry_by_row_id[latest_id]
                    methods.add(Fingerprint.parse(latest.fingerprint).method)
                    yield move_key(latest), latest_id

        self._database.executemany("UPDATE old SET move_key = ? WHERE rowid = ?", keys_and_row_ids())
        return sorted(methods)

    def gone_with_key(self, prefix: str) -> list[OldEntry]:
        """Return the entries of the first few pages that have gone and whose move keys start with the prefix."""
        condition = f"move_key >= ? AND move_key < ? ORDER BY move_key LIMIT {_MOST_CANDIDATES}"
        after_all_matches = f"{prefix}\x7f"
        return list(self._select(condition, (prefix, after_all_matches)))

    def gone_at(self, stem: str) -> OldEntry | None:
        """Return the entry of the gone page with this stem, or None if there is none or it is already matched."""
        # The + keeps SQLite from using the index of move keys, when that of stems is far more selective.
        return next(self._select("stem = ? AND +move_key IS NOT NULL", (stem,)), None)

    def has_gone_pages(self) -> bool:
        """Return whether any page has gone whose entry could date a page that moves or returns."""
        return any(map(_can_date_a_page, self._select(f"NOT {_HAS_PAGE}")))

    def to_remember(self, now: str) -> Iterator[RemovedEntry]:
        """Yield the state folder's new list of removed pages: those already on it, and those that have just gone."""
        identity = attrgetter("address", "date", "fingerprint")
        for (address, date, fingerprint), copies in groupby(self._entries_to_remember(), identity):
            sources = [entry.source for entry in copies]
            # Only the main sitemap counts here, since another machine's may go on listing a page that left long ago.
            leaves_now = any(source.kind is SourceKind.SITEMAP and source.number == MAIN_SITEMAP for source in sources)
            removed_at = max(source.removed_at for source in sources)
            if leaves_now or not removed_at:
                removed_at = now
            yield RemovedEntry(address, date, fingerprint, removed_at)

    def _entries_to_remember(self) -> Iterator[OldEntry]:
        """Yield the entries from the list of removed pages, and those of pages that have just gone.

        They are sorted by address, date and fingerprint, so duplicates are adjacent.
        """
        query = f"SELECT {_HAS_PAGE}, {_COLUMNS} FROM old ORDER BY address, date, fingerprint"
        for row in self._database.execute(query):
            has_page = row[0]
            entry = self._entry(row[1:])
            if entry.source.removed_at or (_can_date_a_page(entry) and not has_page):
                yield entry

    def _condition_for_removed(self) -> str:
        baseline_ids = [str(source_id) for source, source_id in self._source_ids.items() if source.is_baseline]
        return f"NOT is_url_listed AND source IN ({', '.join(baseline_ids)})"

    def _names_of(self, url: str) -> tuple[str, str, str]:
        """Return the URL, its address and its stem, which the queries call ?1, ?2 and ?3."""
        address = url.removeprefix(self._base)
        return url, address, without_spelling(address)

    def _id_of(self, source: EntrySource) -> int:
        if source not in self._source_ids:
            self._source_ids[source] = len(self._sources)
            self._sources.append(source)
        return self._source_ids[source]

    def _select(self, condition: str, values: Any = ()) -> Iterator[OldEntry]:
        return map(self._entry, self._database.execute(f"SELECT {_COLUMNS} FROM old WHERE {condition}", values))

    def _entry(self, row: tuple[Any, ...]) -> OldEntry:
        return OldEntry._make((*row[:-1], self._sources[row[-1]]))


def _can_date_a_page(entry: OldEntry) -> bool:
    """Return whether the entry could give its date to a page that moves or returns with the same content.

    It must have a date and a fingerprint, and come from a sitemap that is not just a last resort.
    """
    is_current = entry.source.kind is SourceKind.SITEMAP and not entry.source.is_last_resort
    return is_current and bool(entry.fingerprint and entry.date)
