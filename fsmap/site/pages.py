"""Describes listed pages, and the two forms in which a batch stores them. Other modules need not know the form.

An entry is final if it depends neither on earlier sitemaps nor on other pages. Final entries are stored as the XML
lines of the sitemap. Other entries are stored as one list for each field.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

from fsmap.scan.batches import StoredBatch
from fsmap.scan.keys import EXTRA_SECTION, Span
from fsmap.scan.store import Store
from fsmap.sitemap.format import dates_in, entries_in, entry_lines, urls_in


class Page(NamedTuple):
    """A listed page."""

    path: bytes | None  # None for an extra URL
    url: str
    date: str
    date_source: str = ""
    tags: str = ""  # as XML
    fingerprint: str = ""
    stated_date: str = ""  # the date that the page itself gives, which may become its first `content` date


class Pages(NamedTuple):
    """Listed pages, with one list for each field of `Page`.

    Making an object for each page would take longer than all the other work that is done on it.
    """

    paths: list[bytes | None]
    date_sources: list[str]
    urls: list[str]
    dates: list[str]
    tags: list[str]  # as XML
    fingerprints: list[str]
    stated_dates: list[str]

    @classmethod
    def empty(cls) -> Self:
        return cls._make([] for _ in cls._fields)

    @classmethod
    def of_entries(cls, urls: list[str], dates: list[str], tags: list[str]) -> Self:
        """Return pages that have no fingerprints or stated dates.

        The lists of paths and date sources are left empty, because a batch stores those apart from its entries.
        """
        blanks = [""] * len(urls)
        return cls([], [], urls, dates, tags, blanks, blanks)

    def stored(self, are_final: bool) -> object:
        """Return the pages as a batch stores them: as XML lines if `are_final`, and otherwise as a tuple of lists."""
        return self.lines() if are_final else tuple(self)

    def add(self, batch: StoredBatch) -> None:
        """Append the listed pages of a batch."""
        folder = batch.folder
        has_files = not batch.key.startswith(EXTRA_SECTION)
        self.paths.extend([folder + name if has_files else None for name in batch.names])
        self.date_sources.extend(batch.date_sources)
        entries = _entries_of(batch)
        self.urls.extend(entries.urls)
        self.dates.extend(entries.dates)
        self.tags.extend(entries.tags)
        self.fingerprints.extend(entries.fingerprints)
        self.stated_dates.extend(entries.stated_dates)

    def each(self) -> Iterator[Page]:
        return map(
            Page, self.paths, self.urls, self.dates, self.date_sources, self.tags, self.fingerprints, self.stated_dates
        )

    def lines(self) -> bytes:
        """Return the pages as the XML lines of a sitemap."""
        return entry_lines(self.urls, self.dates, self.tags, self.fingerprints)


def urls_by_name(batch: StoredBatch) -> dict[bytes, str]:
    """Map the file name of each listed page in a batch to its URL."""
    stored = batch.entries
    urls = urls_in(stored) if isinstance(stored, bytes) else Pages(*stored).urls
    return dict(zip(batch.names, urls, strict=True))


def dates_of(batch: StoredBatch) -> list[str]:
    stored = batch.entries
    return dates_in(stored) if isinstance(stored, bytes) else Pages(*stored).dates


def final_lines(store: Store, span: Span) -> bytes | None:
    """Return the XML lines of the batches in the key interval `span`, or None if any is not stored as lines."""
    stored = store.entries(span)
    if all(isinstance(entries, bytes) for entries in stored):
        return b"".join(stored)
    return None


def _entries_of(batch: StoredBatch) -> Pages:
    stored = batch.entries
    if not isinstance(stored, bytes):
        return Pages(*stored)
    entries = list(entries_in(stored))
    urls = [entry.url for entry in entries]
    dates = [entry.lastmod for entry in entries]
    tags = [entry.tags for entry in entries]
    return Pages.of_entries(urls, dates, tags)
