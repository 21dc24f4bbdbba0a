"""One published sitemap, wherever it lies: in the output folder, at `--previous`, or in the saved copy."""

import errno
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_to_bytes
from xml.parsers import expat

from fsmap.errors import FsmapError
from fsmap.sitemap.partition import part_name_pattern
from fsmap.sitemap.reader import DamagedError, read_sitemap
from fsmap.sitemap.source import MissingError, chunks_of
from fsmap.sitemap.text import FORMAT, Entry, Marker, Row, date_in, digest_of, entries_in, marker_in, rows_in
from fsmap.urls import encode_path, origin_of, resolve

Place = Path | str  # a file, or a URL
_CONFLICT = re.compile(rb"^<{7}.*?^={7}", re.MULTILINE | re.DOTALL)
_PASSING_ERRORS = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class DiskError(Exception):
    """The file may well be whole. So this is no FsmapError, which would have it disregarded as damaged."""


class NewerFormatError(FsmapError):
    pass


@dataclass(frozen=True)
class Record:
    place: Place
    data: bytes
    marker: Marker | None  # None for another tool's sitemap
    is_index: bool
    rows: dict[str, Row]  # a plain list is its own only part
    locate: Callable[[Row], Place]

    @property
    def is_merging(self) -> bool:
        return _has_conflict(self.data)

    def part(self, name: str) -> bytes:
        """Raises FsmapError if it is missing or damaged."""
        if not self.is_index:
            return self.data
        place = self.locate(self.rows[name])
        data = read(place)
        if self.marker and digest_of(data) != self.rows[name].digest:
            _checked_marker(data, place)
        return data


def read(place: Place) -> bytes:
    try:
        return b"".join(chunks_of(place))
    except FsmapError as error:
        if getattr(error.__cause__, "errno", None) in _PASSING_ERRORS:
            raise DiskError(str(error)) from error
        raise


def own_record(place: Place, data: bytes, locate: Callable[[Row], Place] | None = None) -> Record:
    marker = _checked_marker(data, place)
    text = data.decode(errors="replace")
    is_index = "<sitemapindex" in text
    if is_index:
        is_part = part_name_pattern(marker.name).fullmatch
        # After a merge a part may have two rows, of which the later counts.
        rows = {row.name: row for row in sorted(rows_in(text), key=lambda row: row.date) if is_part(row.name)}
    else:
        name = f"{marker.name}.xml"
        urls = len({entry.url for entry in entries_in(text)}) if _has_conflict(data) else text.count("<url>")
        rows = {name: Row(name, "", digest_of(data), urls)}
    if not rows:
        raise FsmapError(f"{place} is damaged: it names no part.")
    return Record(place, data, marker, is_index, rows, locate or (lambda row: _beside(place, row.name)))


def foreign_record(place: Place, data: bytes, base: str) -> Record:
    is_index, items = _read_foreign(data, place)
    rows = [Row(_name_of(loc, base), date_in(date), "", 0) for loc, date in items] if is_index else [Row("", "", "", 0)]
    return Record(place, data, None, is_index, {row.name: row for row in rows}, lambda row: _beside(place, row.name))


def entries_of(data: bytes, place: Place) -> Iterator[Entry]:
    if marker_in(data):
        yield from entries_in(data.decode(errors="replace"))
        return
    for loc, date in _read_foreign(data, place)[1]:
        if url := resolve(loc):
            origin, path = origin_of(url), url.removeprefix(origin_of(url))
            is_file = "?" not in path and "%2f" not in path.lower()
            yield Entry(origin + encode_path(unquote_to_bytes(path)) if is_file else url, date_in(date))


def _checked_marker(data: bytes, place: Place) -> Marker:
    """Raises unless `data` is a whole file of fsmap's."""
    if not (marker := marker_in(data)):
        raise FsmapError(f"{place} is damaged: it lacks fsmap's marker.")
    if marker.version > FORMAT:
        raise NewerFormatError(f"{place} was written by a newer fsmap, in format {marker.version}. Upgrade fsmap.")
    try:
        if not _has_conflict(data):
            expat.ParserCreate("utf-8").Parse(data, True)
    except expat.ExpatError as error:
        raise FsmapError(f"{place} is damaged: {error}.") from None
    return marker


def read_if_there(place: Place) -> bytes | None:
    try:
        return read(place)
    except MissingError:
        return None


def _has_conflict(data: bytes) -> bool:
    start = data.find(b"\n<<<<<<<")
    return start >= 0 and bool(_CONFLICT.match(data, start + 1))


def _read_foreign(data: bytes, place: Place) -> tuple[bool, list[tuple[str, str]]]:
    try:
        return read_sitemap([data])
    except DamagedError as error:
        raise FsmapError(f"{place} is not a whole sitemap: {str(error).rstrip('.')}.") from None


def _name_of(loc: str, base: str) -> str:
    """Where a part lies, seen from its index. It never leads out of the index's folder."""
    path = loc.removeprefix(base)
    name = path if re.fullmatch(r"(?:[\w-]+/)*[\w-][\w.-]*", path) else re.split(r"[/\\:]", loc)[-1]
    return name.replace("\0", "")


def _beside(place: Place, name: str) -> Place:
    return place.parent / name if isinstance(place, Path) else f"{place.partition('?')[0].rpartition('/')[0]}/{name}"
