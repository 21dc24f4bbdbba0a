"""The old entries that matched no page in their own part. They are in a temporary table, to bound memory.

A URL is *removed* if the baseline has it and the new sitemap does not. A page has *gone* if it is no longer listed in
any spelling. The state folder remembers the pages that have gone, and those come back here as `Source.REMOVED`.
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
from fsmap.update.change import OldEntry, Origin, Source

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE old (
        url, address, lastmod, date, fingerprint, tags, original_part, origin,
        stem,                               -- the address without `.html`, `index.html` or a slash at its end
        is_url_listed DEFAULT FALSE,        -- a page has just this URL
        is_address_listed DEFAULT FALSE,    -- a page has this address, though the base URL may have changed
        is_respelt DEFAULT FALSE,           -- its page is listed in another spelling
        move_key                            -- by which a page that has moved finds it
    );
    CREATE INDEX old_by_url ON old (url);
    CREATE INDEX old_by_stem ON old (stem);
    CREATE INDEX old_by_move_key ON old (move_key) WHERE move_key IS NOT NULL;
"""
_COLUMNS = ", ".join(OldEntry._fields)
_MOST_CANDIDATES = 3  # for one move. Each costs a parse, and a site may have thousands of pages that look alike


class OldEntries:
    """Add all the entries, then note the listed pages, and only then look any up."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._origins: list[Origin] = []
        self._numbers: dict[Origin, int] = {}
        self._database = sqlite3.connect("", check_same_thread=False)  # which spills to a file as it grows
        weakref.finalize(self, self._database.close)
        self._database.executescript(_SCHEMA)

    def __bool__(self) -> bool:
        return bool(self._database.execute("SELECT 1 FROM old LIMIT 1").fetchone())

    def add(self, entries: Iterable[OldEntry]) -> None:
        rows = ((*entry[:-1], self._number(entry.origin), without_spelling(entry.address)) for entry in entries)
        self._database.executemany(f"INSERT INTO old ({_COLUMNS}, stem) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def note_listed(self, urls: Iterable[str]) -> bool:
        """Mark the entries that have a listed page, and return whether `find` has anything for any of these URLs."""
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

    def note_respelt(self, address: str) -> None:
        self._database.execute("UPDATE old SET is_respelt = TRUE WHERE stem = ?", (without_spelling(address),))

    def note_moved(self, address: str) -> None:
        """Keep a second page from finding the entry. It is still remembered, for a page that takes its address."""
        self._database.execute("UPDATE old SET move_key = NULL WHERE stem = ?", (without_spelling(address),))

    def removed(self) -> Iterator[OldEntry]:
        """Yield an entry for each URL in the baseline that is no longer listed, in the order of the URLs."""
        return self._select(f"{self._is_removed()} GROUP BY url ORDER BY url")

    def count_removed(self) -> int:
        count: int = self._database.execute(
            f"SELECT count(DISTINCT url) FROM old WHERE {self._is_removed()}"
        ).fetchone()[0]
        return count

    def index_gone(self, move_key: Callable[[OldEntry], str]) -> list[str]:
        """Give the latest entry of each page that has gone its key, and return the methods of their fingerprints."""
        methods = set()
        query = f"SELECT stem, rowid, {_COLUMNS} FROM old WHERE NOT (is_address_listed OR is_respelt) ORDER BY stem"

        def keys() -> Iterator[tuple[str, int]]:
            for _, rows in groupby(self._database.execute(query), itemgetter(0)):
                entries = {row[1]: self._entry(row[2:]) for row in rows}
                usable = [row_id for row_id, entry in entries.items() if _can_date_a_page(entry)]
                if usable:
                    latest = max(usable, key=lambda row_id: entries[row_id].date)
                    methods.add(Fingerprint.parse(entries[latest].fingerprint).method)
                    yield move_key(entries[latest]), latest

        self._database.executemany("UPDATE old SET move_key = ? WHERE rowid = ?", keys())
        return sorted(methods)

    def gone_with_key(self, start: str) -> list[OldEntry]:
        """Return the first few pages that have gone and whose keys start so."""
        condition = f"move_key >= ? AND move_key < ? ORDER BY move_key LIMIT {_MOST_CANDIDATES}"
        return list(self._select(condition, (start, f"{start}\x7f")))

    def gone_at(self, stem: str) -> OldEntry | None:
        return next(self._select("stem = ? AND +move_key IS NOT NULL", (stem,)), None)

    def has_gone_pages(self) -> bool:
        return any(map(_can_date_a_page, self._select("NOT (is_address_listed OR is_respelt)")))

    def to_remember(self, now: str) -> Iterator[RemovedEntry]:
        """Yield the new list of removed pages for the state folder: those that it had, and those that leave now."""
        query = f"SELECT is_address_listed OR is_respelt, {_COLUMNS} FROM old ORDER BY address, date, fingerprint"
        rows = ((row[0], self._entry(row[1:])) for row in self._database.execute(query))
        entries = (
            entry for has_page, entry in rows if entry.origin.removed_at or (_can_date_a_page(entry) and not has_page)
        )
        for (address, date, fingerprint), copies in groupby(entries, attrgetter("address", "date", "fingerprint")):
            origins = [entry.origin for entry in copies]
            # Another machine's sitemap may go on listing a page that left long ago.
            leaves_now = any(origin.source is Source.SITEMAP and origin.number == 0 for origin in origins)
            left_earlier = max(origin.removed_at for origin in origins)
            yield RemovedEntry(address, date, fingerprint, now if leaves_now or not left_earlier else left_earlier)

    def _is_removed(self) -> str:
        baseline = [str(number) for origin, number in self._numbers.items() if origin.is_baseline]
        return f"NOT is_url_listed AND origin IN ({', '.join(baseline)})"

    def _names_of(self, url: str) -> tuple[str, str, str]:
        """Return the URL, its address and its stem, which the queries call ?1, ?2 and ?3."""
        address = url.removeprefix(self._base)
        return url, address, without_spelling(address)

    def _number(self, origin: Origin) -> int:
        if origin not in self._numbers:
            self._numbers[origin] = len(self._origins)
            self._origins.append(origin)
        return self._numbers[origin]

    def _select(self, condition: str, values: Any = ()) -> Iterator[OldEntry]:
        return map(self._entry, self._database.execute(f"SELECT {_COLUMNS} FROM old WHERE {condition}", values))

    def _entry(self, row: tuple[Any, ...]) -> OldEntry:
        return OldEntry._make((*row[:-1], self._origins[row[-1]]))


def _can_date_a_page(entry: OldEntry) -> bool:
    """Return whether a page that turns up with the entry's content should get the entry's date."""
    is_current = entry.origin.source is Source.SITEMAP and not entry.origin.is_last_resort
    return is_current and bool(entry.fingerprint and entry.date)
