"""One published sitemap, wherever it lies: in the output folder, at `--previous`, or in the saved copy."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from xml.parsers import expat

from fsmap.errors import FsmapError
from fsmap.sitemap.format import (
    FORMAT,
    Entry,
    Marker,
    Part,
    date_in,
    digest_of,
    entries_in,
    lines_in,
    marker_in,
    parts_in,
    urls_in,
)
from fsmap.sitemap.partition import part_name_pattern
from fsmap.sitemap.reader import DamagedError, read_sitemap
from fsmap.sitemap.source import Location, read
from fsmap.urls import encode_path, origin_of, resolve

_CONFLICT = re.compile(rb"^<{7}.*?^={7}", re.MULTILINE | re.DOTALL)


class NewerFormatError(FsmapError):
    pass


class OldFile(NamedTuple):
    """The entries of one file that was published."""

    entries: list[Entry]
    base: str | None  # None if the file does not say
    is_in_index: bool  # a crash can leave a part that is not


@dataclass(frozen=True)
class PublishedSitemap:
    location: Location
    data: bytes  # of its entry point
    marker: Marker | None  # None for another tool's sitemap
    is_index: bool
    parts: dict[str, Part]  # a plain list is its own only part
    locate: Callable[[Part], Location]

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
        location = self.locate(self.parts[name])
        data = read(location)
        if self.marker and digest_of(data) != self.parts[name].digest:
            _checked_marker(data, location)
        return data


def own_sitemap(location: Location, data: bytes, locate: Callable[[Part], Location] | None = None) -> PublishedSitemap:
    marker = _checked_marker(data, location)
    is_index = b"<sitemapindex" in data
    if is_index:
        is_part = part_name_pattern(marker.name).fullmatch
        # After a merge the index may name a part twice, and the later date counts.
        parts = {part.name: part for part in sorted(parts_in(data), key=lambda part: part.date) if is_part(part.name)}
    else:
        name = f"{marker.name}.xml"
        urls = len({entry.url for entry in entries_in(data)}) if _has_conflict(data) else data.count(b"<url>")
        parts = {name: Part(name, "", digest_of(data), urls)}
    if not parts:
        raise FsmapError(f"{location} is damaged: it names no part.")
    return PublishedSitemap(location, data, marker, is_index, parts, locate or (lambda part: _beside(location, part)))


def foreign_sitemap(location: Location, data: bytes, base: str) -> PublishedSitemap:
    is_index, items = _read_foreign(data, location)
    parts = (
        [Part(_name_of(loc, base), date_in(date), "", 0) for loc, date in items] if is_index else [Part("", "", "", 0)]
    )
    by_name = {part.name: part for part in parts}
    return PublishedSitemap(location, data, None, is_index, by_name, lambda part: _beside(location, part))


def old_file(data: bytes, location: Location, is_in_index: bool) -> OldFile:
    if marker := marker_in(data):
        return OldFile(list(entries_in(data)), marker.base, is_in_index)
    return OldFile(list(_foreign_entries(data, location)), None, is_in_index)


def _foreign_entries(data: bytes, location: Location) -> Iterator[Entry]:
    for loc, date in _read_foreign(data, location)[1]:
        if url := resolve(loc):
            origin, path = origin_of(url), url.removeprefix(origin_of(url))
            is_file = "?" not in path and "%2f" not in path.lower()
            yield Entry(origin + encode_path(unquote_to_bytes(path)) if is_file else url, date_in(date))


def _checked_marker(data: bytes, location: Location) -> Marker:
    """The file's marker. Raises unless `data` is a whole file of fsmap's."""
    if not (marker := marker_in(data)):
        raise FsmapError(f"{location} is damaged: it lacks fsmap's marker.")
    if marker.version > FORMAT:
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


def _read_foreign(data: bytes, location: Location) -> tuple[bool, list[tuple[str, str]]]:
    try:
        return read_sitemap([data])
    except DamagedError as error:
        raise FsmapError(f"{location} is not a whole sitemap: {str(error).rstrip('.')}.") from None


def _name_of(loc: str, base: str) -> str:
    """A part's path from its index's folder. It never leads out of that folder."""
    path = loc.removeprefix(base)
    name = path if re.fullmatch(r"(?:[\w-]+/)*[\w-][\w.-]*", path) else re.split(r"[/\\:]", loc)[-1]
    return name.replace("\0", "")


def _beside(index: Location, part: Part) -> Location:
    if isinstance(index, Path):
        return index.parent / part.name
    return f"{index.partition('?')[0].rpartition('/')[0]}/{part.name}"
