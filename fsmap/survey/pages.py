"""Listed pages, read back from the store."""

from collections.abc import Iterator
from typing import NamedTuple, Self

from fsmap.scan.batches import Columns, StoredBatch
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.sitemap.format import entries_in, entry_lines, urls_in


class Page(NamedTuple):
    path: bytes | None  # None for an extra URL
    url: str
    date: str
    date_source: str


class Pages(NamedTuple):
    """A list for each field, since an object for each page would cost more than all else that is done with it."""

    paths: list[bytes | None]
    date_sources: list[str]
    urls: list[str]
    dates: list[str]
    tags: list[str]
    fingerprints: list[str]
    v1_fingerprints: list[str]
    stated_dates: list[str]

    @classmethod
    def empty(cls) -> Self:
        return cls._make([] for _ in cls._fields)

    def add(self, batch: StoredBatch) -> None:
        folder, has_files = batch.folder, not batch.key.startswith(EXTRA_SECTION)
        self.paths.extend([folder + name if has_files else None for name in batch.names])
        self.date_sources.extend(batch.date_sources)
        columns = _columns_of(batch)
        self.urls.extend(columns.urls)
        self.dates.extend(columns.dates)
        self.tags.extend(columns.tags)
        self.fingerprints.extend(columns.fingerprints)
        self.v1_fingerprints.extend(columns.v1_fingerprints)
        self.stated_dates.extend(columns.stated_dates)

    def each(self) -> Iterator[Page]:
        return map(Page, self.paths, self.urls, self.dates, self.date_sources)

    def lines(self) -> bytes:
        return entry_lines(self.urls, self.dates, self.tags, self.fingerprints)


def urls_by_name(batch: StoredBatch) -> dict[bytes, str]:
    entries = batch.entries
    return dict(zip(batch.names, urls_in(entries) if isinstance(entries, bytes) else entries.urls, strict=True))


def _columns_of(batch: StoredBatch) -> Columns:
    if isinstance(stored := batch.entries, Columns):
        return stored
    entries = list(entries_in(stored))
    return Columns.without_fingerprints(
        [e.url for e in entries], [e.lastmod for e in entries], [e.tags for e in entries]
    )
