"""Listed pages, and the two forms in which a batch stores them. No other module tells the two apart.

Entries that are final are stored as the lines of the sitemap. Those to which history or other pages have yet to add
are stored as a list for each field.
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
    stated_date: str = ""  # from which its `content` date may start


class Pages(NamedTuple):
    """Listed pages, as columns.

    There is a list for each field, since an object for each page would cost more than all else that is done with it.
    """

    paths: list[bytes | None]
    date_sources: list[str]
    urls: list[str]
    dates: list[str]
    tags: list[str]  # as XML
    fingerprints: list[str]
    stated_dates: list[str]  # from which a page's `content` date may start

    @classmethod
    def empty(cls) -> Self:
        return cls._make([] for _ in cls._fields)

    @classmethod
    def of_entries(cls, urls: list[str], dates: list[str], tags: list[str]) -> Self:
        """With no fingerprints, and without the two fields that a batch keeps for itself."""
        nothing = [""] * len(urls)
        return cls([], [], urls, dates, tags, nothing, nothing)

    def stored(self, are_final: bool) -> object:
        """As a batch keeps them."""
        return self.lines() if are_final else tuple(self)

    def add(self, batch: StoredBatch) -> None:
        folder, has_files = batch.folder, not batch.key.startswith(EXTRA_SECTION)
        self.paths.extend([folder + name if has_files else None for name in batch.names])
        self.date_sources.extend(batch.date_sources)
        for own, added in zip(self, _entries_of(batch), strict=True):
            own.extend(added)  # type: ignore[attr-defined]

    def each(self) -> Iterator[Page]:
        return map(
            Page, self.paths, self.urls, self.dates, self.date_sources, self.tags, self.fingerprints, self.stated_dates
        )

    def lines(self) -> bytes:
        return entry_lines(self.urls, self.dates, self.tags, self.fingerprints)


def urls_by_name(batch: StoredBatch) -> dict[bytes, str]:
    stored = batch.entries
    return dict(zip(batch.names, urls_in(stored) if isinstance(stored, bytes) else Pages(*stored).urls, strict=True))


def dates_of(batch: StoredBatch) -> list[str]:
    stored = batch.entries
    return dates_in(stored) if isinstance(stored, bytes) else Pages(*stored).dates


def final_lines(store: Store, span: Span) -> bytes | None:
    """The lines of these batches. None unless they are stored as lines."""
    stored = store.entries(span)
    return b"".join(stored) if all(isinstance(each, bytes) for each in stored) else None


def _entries_of(batch: StoredBatch) -> Pages:
    if not isinstance(stored := batch.entries, bytes):
        return Pages(*stored)
    entries = list(entries_in(stored))
    return Pages.of_entries([e.url for e in entries], [e.lastmod for e in entries], [e.tags for e in entries])
