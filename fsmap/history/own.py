"""A sitemap that fsmap published, wherever it lies."""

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
    entries: list[Entry]
    base: str | None = None  # None if the file does not say
    is_in_index: bool = True  # a crash can leave a part that is not
    written: datetime | None = None  # known only for another tool's
    build_dates: frozenset[str] = frozenset()  # in another tool's: the time of one build, which nearly all pages have


class NewerFormatError(FsmapError):
    pass


@dataclass(frozen=True)
class OwnSitemap:
    location: Location
    data: bytes  # of its entry point
    marker: Marker
    is_index: bool
    parts: dict[str, Part]  # a plain list is its own only part
    fetch: Callable[[Part], bytes]

    @classmethod
    def of(cls, location: Location, data: bytes, fetch: Callable[[Part], bytes] | None = None) -> Self:
        """Raises FsmapError if `data` is damaged. By default, its parts are read from beside it."""
        marker = _checked_marker(data, location)
        is_index = b"<sitemapindex" in data
        if is_index:
            is_part = part_name_pattern(marker.name).fullmatch
            # After a merge the index may name a part twice, and the later date counts.
            parts = {each.name: each for each in sorted(parts_in(data), key=lambda p: p.date) if is_part(each.name)}
        else:
            name = f"{marker.name}.xml"
            urls = len({entry.url for entry in entries_in(data)}) if _has_conflict(data) else data.count(b"<url>")
            parts = {name: Part(name, "", digest_of(data), urls)}
        if not parts:
            raise FsmapError(f"{location} is damaged: it names no part.")
        return cls(location, data, marker, is_index, parts, fetch or (lambda part: read(beside(location, part.name))))

    @property
    def listing_parts(self) -> dict[str, Part]:
        """All but the news part, which only repeats some of the others' URLs, without their dates."""
        return {name: part for name, part in self.parts.items() if name != news_name(self.marker.name)}

    @property
    def latest(self) -> str:
        """The latest date that any of its parts has had."""
        return max([self.marker.latest, *(part.date for part in self.parts.values())])

    @property
    def is_merging(self) -> bool:
        """Whether git has left conflict markers in it."""
        return _has_conflict(self.data)

    @property
    def is_as_written(self) -> bool:
        """Whether the entry point is still as fsmap wrote it: not merged, and not laid out anew by a formatter."""
        if self.is_index:
            return not self.is_merging
        lines = lines_in(self.data)
        return len(set(urls_in(lines))) == lines.count(b"\n") == self.data.count(b"<url>")

    def read_part(self, name: str) -> bytes:
        """Raises FsmapError if it is missing or damaged."""
        if not self.is_index:
            return self.data
        data = self.fetch(self.parts[name])
        if digest_of(data) != self.parts[name].digest:
            _checked_marker(data, beside(self.location, name))
        return data


def own_file(data: bytes, is_in_index: bool = True) -> OldFile:
    marker = marker_in(data)
    return OldFile(list(entries_in(data)), marker and marker.base, is_in_index)


def beside(index: Location, name: str) -> Location:
    return index.parent / name if isinstance(index, Path) else f"{index.partition('?')[0].rpartition('/')[0]}/{name}"


def _checked_marker(data: bytes, location: Location) -> Marker:
    """The file's marker. Raises unless `data` is a whole file of fsmap's."""
    if not (marker := marker_in(data)):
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
    start = data.find(b"\n<<<<<<<")
    return start >= 0 and bool(_CONFLICT.match(data, start + 1))
