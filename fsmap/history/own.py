"""Reads a sitemap that fsmap wrote, whether it is on disk, in git or on a server."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self
from xml.parsers import expat

from fsmap.errors import FsmapError
from fsmap.pages.facts import LATEST_FORMAT
from fsmap.sitemap.format import (
    Entry,
    Marker,
    Part,
    digest_of,
    entries_in,
    lines_in,
    marker_in,
    parts_in,
    urls_in,
)
from fsmap.sitemap.partition import news_name, part_name_pattern
from fsmap.sitemap.source import Location, read

_CONFLICT = re.compile(rb"^<{7}.*?^={7}", re.MULTILINE | re.DOTALL)


class OldFile(NamedTuple):
    """One list of URLs from an earlier sitemap: a part, or a whole sitemap that has no index."""

    entries: list[Entry]
    base: str | None = None  # the base URL that the site had then, or None if the file does not say
    is_in_index: bool = True  # a crash can leave a part that the index does not name
    written: datetime | None = None  # when the file was written. It is set only for another tool's
    build_dates: frozenset[str] = frozenset()  # dates that another tool gave to nearly all pages in one build


class NewerFormatError(FsmapError):
    """A later release of fsmap wrote the sitemap, in a format that this one cannot read."""


@dataclass(frozen=True)
class OwnSitemap:
    """A sitemap that fsmap wrote. Its entry point is in memory, and its parts are read when they are needed."""

    location: Location
    data: bytes  # the entry point
    marker: Marker
    is_index: bool
    parts: dict[str, Part]  # by name. A plain list is its own only part
    fetch: Callable[[Part], bytes]  # reads a part

    @classmethod
    def of(cls, location: Location, data: bytes, fetch: Callable[[Part], bytes] | None = None) -> Self:
        """Parse an entry point, and raise FsmapError if it is damaged. By default, parts are read from beside it."""

        def read_beside(part: Part) -> bytes:
            return read(beside(location, part.name))

        marker = _checked_marker(data, location)
        is_index = b"<sitemapindex" in data
        parts = _parts_of_index(data, marker) if is_index else _list_as_only_part(data, marker)
        if not parts:
            raise FsmapError(f"{location} is damaged: it is a sitemap index that lists no sitemaps.")
        return cls(location, data, marker, is_index, parts, fetch or read_beside)

    @property
    def listing_parts(self) -> dict[str, Part]:
        """Map part names to parts, omitting the news part, which only repeats URLs that other parts list."""
        return {name: part for name, part in self.parts.items() if name != news_name(self.marker.name)}

    @property
    def latest_part_date(self) -> str:
        """Return the latest date that any of its parts has ever had."""
        return max([self.marker.latest, *(part.date for part in self.parts.values())])

    @property
    def is_merging(self) -> bool:
        """Return whether git has left conflict markers in the entry point."""
        return _has_conflict(self.data)

    @property
    def is_as_written(self) -> bool:
        """Return whether the entry point is still as fsmap wrote it, and has not been merged or reformatted."""
        if self.is_index:
            return not self.is_merging
        lines = lines_in(self.data)
        distinct_urls = set(urls_in(lines))
        return len(distinct_urls) == lines.count(b"\n") == self.data.count(b"<url>")

    def read_part(self, name: str) -> bytes:
        """Return a part's bytes, and raise FsmapError if it is missing or damaged."""
        if not self.is_index:
            return self.data
        data = self.fetch(self.parts[name])
        if digest_of(data) != self.parts[name].digest:
            _checked_marker(data, beside(self.location, name))
        return data


def own_file(data: bytes, is_in_index: bool = True) -> OldFile:
    """Parse a list of URLs that fsmap wrote."""
    marker = marker_in(data)
    base = marker.base if marker else None
    return OldFile(list(entries_in(data)), base, is_in_index)


def beside(index: Location, name: str) -> Location:
    """Return the path or URL of the file with this name in the same folder as `index`."""
    if isinstance(index, Path):
        return index.parent / name
    without_query = index.partition("?")[0]
    folder = without_query.rpartition("/")[0]
    return f"{folder}/{name}"


def _parts_of_index(index: bytes, marker: Marker) -> dict[str, Part]:
    """Map part names to the parts that fsmap wrote in an index.

    After a merge the index may name a part twice, and then the one with the later date is used.
    """
    is_part_name = part_name_pattern(marker.name).fullmatch
    oldest_first = sorted(parts_in(index), key=lambda part: part.date)
    return {part.name: part for part in oldest_first if is_part_name(part.name)}


def _list_as_only_part(data: bytes, marker: Marker) -> dict[str, Part]:
    name = f"{marker.name}.xml"
    url_count = data.count(b"<url>")
    if _has_conflict(data):  # The two sides of a merge may both have a URL.
        url_count = len({entry.url for entry in entries_in(data)})
    return {name: Part(name, "", digest_of(data), url_count)}


def _checked_marker(data: bytes, location: Location) -> Marker:
    """Return the file's `Marker`, the comment that identifies it as fsmap's.

    Raise FsmapError if the marker is missing, the XML is malformed, or the format is newer than fsmap can read.
    """
    marker = marker_in(data)
    if not marker:
        raise FsmapError(f"{location} is damaged: it lacks fsmap's marker.")
    if marker.version > LATEST_FORMAT:
        raise NewerFormatError(f"{location} was written by a newer fsmap, in format {marker.version}. Upgrade fsmap.")
    try:
        if not _has_conflict(data):
            expat.ParserCreate("utf-8").Parse(data, True)
    except expat.ExpatError as error:
        raise FsmapError(f"{location} is damaged: {error}.") from None
    return marker


def _has_conflict(data: bytes) -> bool:
    """Return whether the file has git's conflict markers."""
    start = data.find(b"\n<<<<<<<")
    return start >= 0 and bool(_CONFLICT.match(data, start + 1))
