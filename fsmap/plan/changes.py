"""What an update changes for a crawler: the URLs that are added, changed and removed."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from fsmap.announce.changelog import Change
from fsmap.dates.content import are_comparable
from fsmap.history.published import OldFile
from fsmap.plan.dating import DatedPages
from fsmap.plan.pairing import Pairing
from fsmap.plan.scratch import Scratch
from fsmap.sitemap.format import Entry, entries_in

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS old (url, lastmod, tags, fingerprint, home, is_in_index);
    CREATE INDEX IF NOT EXISTS old_by_url ON old (url);
    CREATE TABLE IF NOT EXISTS new (url PRIMARY KEY, lastmod, tags, fingerprint, home) WITHOUT ROWID;
    DELETE FROM old;
    DELETE FROM new;
"""
_FIELDS = len(Entry._fields)


class _Difference(NamedTuple):
    """A listed URL whose line may not be the published one."""

    new: Entry
    old: list[Entry]  # several after a crash or a merge, and none if crawlers do not know the URL


class Changes:
    """Compares the new lines with the published ones, and keeps those that differ."""

    def __init__(self, pairing: Pairing, pages: DatedPages, scratch: Scratch) -> None:
        self._database = scratch.database
        self._database.executescript(_SCHEMA)
        for stretches, old_lines in pairing.pairs():
            old, new = _differing(old_lines, b"".join(map(pages.lines, stretches)))
            self._add_old(OldFile(list(entries_in(old)), None, is_in_index=True))
            self._database.executemany("INSERT OR IGNORE INTO new VALUES (?, ?, ?, ?, ?)", entries_in(new))
        for file in pairing.other_files():
            self._add_old(file)

    def each(self) -> Iterator[Change]:
        for new, old in self._differences():
            if not old or any(_has_news(entry, new) for entry in old):
                yield Change(new.url, "changed" if old else "added", new.lastmod)
        for (url,) in self._database.execute("SELECT DISTINCT url FROM old WHERE url NOT IN (SELECT url FROM new)"):
            yield Change(url, "removed", "")

    def recent_urls(self) -> Iterator[str]:
        """The URLs that belong in the recent part: those whose entry is new or different, or is there already."""
        return (new.url for new, old in self._differences() if not old or any(entry != new for entry in old))

    def _differences(self) -> Iterator[_Difference]:
        joined = self._database.execute("SELECT * FROM new LEFT JOIN old ON old.url = new.url ORDER BY new.url")
        for new, group in groupby(joined, key=lambda row: row[:_FIELDS]):
            rows = list(group)
            is_known = any(row[-1] for row in rows)  # or only a crash left it on the disk, and crawlers saw it gone
            yield _Difference(Entry(*new), [Entry(*row[_FIELDS:-1]) for row in rows if is_known])

    def _add_old(self, file: OldFile) -> None:
        rows = ((*entry, file.is_in_index) for entry in file.entries)
        self._database.executemany("INSERT INTO old VALUES (?, ?, ?, ?, ?, ?)", rows)


def _differing(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """The lines of each that the other lacks."""
    if old == new:
        return b"", b""
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    differing = set(old_lines).symmetric_difference(new_lines)
    return b"".join(filter(differing.__contains__, old_lines)), b"".join(filter(differing.__contains__, new_lines))


def _has_news(old: Entry, new: Entry) -> bool:
    if are_comparable(old.fingerprint, new.fingerprint) and old.fingerprint != new.fingerprint:
        return True
    # Gaining or losing a date, or its time of day, says nothing about the page.
    return not (old.lastmod.startswith(new.lastmod) or new.lastmod.startswith(old.lastmod))
