"""What an update changes for a crawler: the URLs that are added, changed and removed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from fsmap.announce.changelog import Change
from fsmap.dates.content import ChangeKind, change_kind
from fsmap.history.own import OldFile
from fsmap.sitemap.format import Entry, dates_by_url, entries_in, has_fingerprints_in, urls_in
from fsmap.system import shortcuts
from fsmap.update.snapshot import Scratch

KINDS = ("added", "changed", "removed")
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS old (url, lastmod, tags, fingerprint, original part, is_in_index);
    CREATE INDEX IF NOT EXISTS old_by_url ON old (url);
    CREATE TABLE IF NOT EXISTS new (url PRIMARY KEY, lastmod, tags, fingerprint, original part) WITHOUT ROWID;
    DELETE FROM old;
    DELETE FROM new;
"""
_MOST_EXAMPLES = 1000
_FIELDS = len(Entry._fields)

_SHORTEST_HALVED = 1024  # bytes
_FURTHEST_SHIFT = 16_384  # how far ahead of its place a line is looked for


@dataclass
class ChangeCounts:
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(KINDS, 0))
    examples: dict[str, list[str]] = field(default_factory=lambda: {kind: [] for kind in KINDS})

    def add(self, kind: str, urls: list[str], count: int | None = None) -> None:
        self.counts[kind] += len(urls) if count is None else count
        self.examples[kind] += urls[: _MOST_EXAMPLES - len(self.examples[kind])]


class _Difference(NamedTuple):
    """A listed URL whose line may not be the published one."""

    new: Entry
    old: list[Entry]  # several after a crash or a merge, and none if crawlers do not know the URL


class Changes:
    """Compares new lines with published ones, and keeps in the scratch those that differ.

    Without `keeps_each`, a URL whose date alone differs is only counted, and `each` and `recent_urls` are of no use.
    """

    def __init__(self, scratch: Scratch, is_date_kept: Callable[[str], bool], keeps_each: bool) -> None:
        self._database, self._is_date_kept = scratch.database, is_date_kept
        self._keeps_each = keeps_each or not shortcuts.ENABLED
        self._counted = ChangeCounts()
        self._database.executescript(_SCHEMA)

    def compare(self, old_lines: bytes, new_lines: bytes) -> None:
        """Take some new lines, with the published ones among which most of their URLs are expected."""
        if old_lines == new_lines:
            return
        if self._keeps_each or not old_lines or has_fingerprints_in(new_lines):
            old_lines, new_lines = differing(old_lines, new_lines)
        else:
            old_lines, new_lines = self._count_new_dates(*without_shared_runs(old_lines, new_lines))
        self.add_old([OldFile(list(entries_in(old_lines)))])
        self._database.executemany("INSERT OR IGNORE INTO new VALUES (?, ?, ?, ?, ?)", entries_in(new_lines))

    def add_old(self, files: Iterable[OldFile]) -> None:
        """Take the published entries that were not given to `compare`."""
        for file in files:
            rows = ((*entry, file.is_in_index) for entry in file.entries)
            self._database.executemany("INSERT INTO old VALUES (?, ?, ?, ?, ?, ?)", rows)

    def each(self) -> Iterator[Change]:
        for new, old in self._differences():
            if not old:
                yield Change(new.url, "added", new.lastmod)
            elif outdated := [entry.lastmod for entry in old if self._has_news(entry, new)]:
                yield Change(new.url, "changed", new.lastmod, max(outdated))
        yield from (Change(entry.url, "removed", "") for entry in self.removed())

    def removed(self) -> Iterator[Entry]:
        gone = "SELECT * FROM old WHERE url NOT IN (SELECT url FROM new) GROUP BY url ORDER BY url"
        return (Entry(*row[:_FIELDS]) for row in self._database.execute(gone))

    def added(self) -> Iterator[Entry]:
        return (new for new, old in self._differences() if not old)

    def count(self) -> ChangeCounts:
        """Call it once, when all the lines have been compared."""
        for change in self.each():
            self._counted.add(change.change, [change.url])
        return self._counted

    def recent_urls(self) -> Iterator[str]:
        """The URLs that belong in the recent part: those whose entry is new or different, or is there already."""
        for new, old in self._differences():
            if not old or any(entry._replace(fingerprint=new.fingerprint) != new for entry in old):
                yield new.url

    def _count_new_dates(self, old_lines: bytes, new_lines: bytes) -> tuple[bytes, bytes]:
        """Count the URLs on both sides whose dates differ, and return the lines of the URLs on one side only."""
        before, after = dates_by_url(old_lines), dates_by_url(new_lines)
        self._counted.add("changed", [url for url, date in after.items() if _is_other_date(before.get(url, ""), date)])
        if before.keys() == after.keys():
            return b"", b""
        return _lines_of(old_lines, before.keys() - after.keys()), _lines_of(new_lines, after.keys() - before.keys())

    def _has_news(self, old: Entry, new: Entry) -> bool:
        if _is_other_date(old.lastmod, new.lastmod):
            return True
        # An edit can leave the date as it was: with --date-only, or where the page states its own.
        return change_kind(old.fingerprint, new.fingerprint) >= ChangeKind.EDITED and not self._is_date_kept(new.url)

    def _differences(self) -> Iterator[_Difference]:
        joined = self._database.execute("SELECT * FROM new LEFT JOIN old ON old.url = new.url ORDER BY new.url")
        for new, group in groupby(joined, key=lambda row: row[:_FIELDS]):
            rows = list(group)
            is_known = any(row[-1] for row in rows)  # or only a crash left it on the disk, and crawlers saw it gone
            yield _Difference(Entry(*new), [Entry(*row[_FIELDS:-1]) for row in rows if is_known])


def _lines_of(lines: bytes, urls: set[str]) -> bytes:
    each = zip(lines.splitlines(keepends=True), urls_in(lines), strict=True)
    return b"".join([line for line, url in each if url in urls])


def _is_other_date(old: str, new: str) -> bool:
    """Gaining or losing a date, or its time of day, says nothing about the page."""
    return not (old.startswith(new) or new.startswith(old))


def differing(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """The lines of each that the other lacks."""
    old, new = without_shared_runs(old, new)
    if not (old and new):
        return old, new
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    unshared = set(old_lines).symmetric_difference(new_lines)
    return b"".join(filter(unshared.__contains__, old_lines)), b"".join(filter(unshared.__contains__, new_lines))


def without_shared_runs(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Both without the long runs of lines that they share. After a few edits, that leaves little else to sift."""
    if not shortcuts.ENABLED:
        return old, new
    pieces = list(_unlike_pieces(old, slice(0, len(old)), new, slice(0, len(new))))
    return b"".join([old[piece] for piece, _ in pieces]), b"".join([new[piece] for _, piece in pieces])


def _unlike_pieces(old: bytes, in_old: slice, new: bytes, in_new: slice) -> Iterator[tuple[slice, slice]]:
    """Halves both at a line that they share, again and again, and gives the halves that are not the same."""
    old_size, new_size = in_old.stop - in_old.start, in_new.stop - in_new.start
    if old_size == new_size and new.startswith(memoryview(old)[in_old], in_new.start):
        return
    # Lines are found by the end of the one before.
    new_end = new.rfind(b"\n", in_new.start, in_new.start + new_size // 2) if new_size > _SHORTEST_HALVED else -1
    if new_end >= 0:
        line = new[new_end : new.find(b"\n", new_end + 1) + 1]
        earliest = in_old.start + max(new_end - in_new.start - _FURTHEST_SHIFT, 0)
        if (old_end := old.find(line, earliest, in_old.stop)) >= 0:
            yield from _unlike_pieces(old, slice(in_old.start, old_end + 1), new, slice(in_new.start, new_end + 1))
            yield from _unlike_pieces(old, slice(old_end + 1, in_old.stop), new, slice(new_end + 1, in_new.stop))
            return
    yield in_old, in_new
