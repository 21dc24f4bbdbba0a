"""The previous sitemap: fsmap's own in the output folder, else `--previous`, else the saved copy."""

from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import FsmapError
from fsmap.settings import Settings
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.record import (
    NewerFormatError,
    Place,
    Record,
    entries_of,
    foreign_record,
    own_record,
    read,
    read_if_there,
)
from fsmap.sitemap.saved import SavedCopy
from fsmap.sitemap.text import Entry, Row, digest_of, marker_in

_SITEMAP_SUFFIXES = (".xml", ".gz", ".txt")


class Past(NamedTuple):
    """The entries of one old file."""

    entries: list[Entry]
    base: str | None  # None if the file does not say
    is_named: bool  # by the index. A crash can leave parts that are not


class History:
    def __init__(self, settings: Settings, out: OutFolder) -> None:
        self._settings = settings
        self._out = out
        self._saved = SavedCopy(settings)
        self._faults: list[str] = []
        self._sources: list[Callable[[], Record | None]] = [
            cache(self._guarded(source)) for source in (self._published, self._previous, self._saved.record)
        ]
        self.warnings: list[str] = []
        self.entry_on_disk: bytes | None = None
        self.in_folder = self._sources[0]()
        self.record = next(self._records(), None)
        self.rows: dict[str, Row] = self.record.rows if self.record else {}
        self.exists = bool(self.record or out.own_parts)
        if self._faults and not self.record:
            self._do_without(" ".join(self._faults))

    @cached_property
    def has_fingerprints(self) -> bool:
        if self.record:
            return bool(self.record.marker and self.record.marker.has_fingerprints)
        remains = [self.entry_on_disk, *(read_if_there(self._out.path / name) for name in [*self._out.own_parts][:1])]
        with suppress(FsmapError):
            remains.append(self._saved.entry())
        return any(marker.has_fingerprints for data in remains if data and (marker := marker_in(data)))

    @property
    def is_own(self) -> bool:
        return bool(self.record and self.record.marker)

    @property
    def base(self) -> str | None:
        return self.record.marker.base if self.record and self.record.marker else None

    @cached_property
    def is_intact(self) -> bool:
        """Whether the folder holds just the parts that the index describes."""
        return self._out.own_parts == {name: row.digest for name, row in self.rows.items()}

    @property
    def latest(self) -> str:
        remembered = self.record.marker.latest if self.record and self.record.marker else ""
        return max([remembered, *(row.date for row in self.rows.values())])

    @cached_property
    def urls(self) -> int:
        if self.is_own:
            return sum(row.urls for row in self.rows.values())
        return sum(len(past.entries) for past in self.pasts() if past.is_named)

    def intact_part(self, name: str) -> bytes | None:
        """Its text, if no crawler can have been served any other under the index's date."""
        row = self.rows.get(name)
        if not (row and self._out.digest(name) in (None, row.digest)):
            return None
        with suppress(FsmapError):
            if digest_of(data := self._part(name)[0]) == row.digest:
                return data
        return None

    def text_of(self, name: str) -> str:
        return self._part(name)[0].decode(errors="replace").replace("\r\n", "\n")

    def pasts(self, settled: Set[str] = frozenset()) -> Iterator[Past]:
        """What every old file listed, but for the parts that are `settled`."""
        for name in sorted(self.rows.keys() - settled):
            try:
                yield _past(*self._part(name), is_named=True)
            except FsmapError as error:
                if not (self.record and self.record.is_merging):  # where one side may have deleted it
                    self._do_without(str(error))
        for name, digest in self._out.own_parts.items():
            if name not in self.rows or (not self.in_folder and digest != self.rows[name].digest):
                with suppress(FsmapError):
                    yield _past(read(self._out.path / name), self._out.path / name, is_named=False)

    def _part(self, name: str) -> tuple[bytes, Place]:
        if self._out.digest(name) == self.rows[name].digest:
            return read(self._out.path / name), self._out.path / name
        faults = []
        for record in self._records():
            try:
                if name in record.rows:
                    return record.part(name), record.locate(record.rows[name])
            except FsmapError as error:
                faults.append(error)
        raise faults[0]

    def _records(self) -> Iterator[Record]:
        return filter(None, (source() for source in self._sources))

    def _guarded(self, source: Callable[[], Record | None]) -> Callable[[], Record | None]:
        def attempt() -> Record | None:
            try:
                return source()
            except NewerFormatError:
                raise
            except FsmapError as error:
                self._faults.append(f"{str(error).rstrip('.')}.")
                self.warnings += [f"Disregarded a previous sitemap: {self._faults[-1]}"]
                return None

        return attempt

    def _published(self) -> Record | None:
        place = self._out.path / self._settings.entry_name
        if (data := read_if_there(place)) is None:
            return None
        self.entry_on_disk = data
        if marker_in(data):
            return own_record(place, data)
        if "content" in (self._settings.lastmod or ()):
            foreign_record(place, data, self._settings.base_url)  # or it is ours, and too damaged to tell
        return None

    def _previous(self) -> Record | None:
        if not (given := self._settings.previous):
            return None
        place: Place
        if "://" in given:
            is_file = given.partition("?")[0].lower().endswith(_SITEMAP_SUFFIXES)
            place = given if is_file else f"{given.rstrip('/')}/{self._settings.entry_name}"
        else:
            place = Path(given, self._settings.entry_name) if Path(given).is_dir() else Path(given)
        if (data := read_if_there(place)) is None:
            return None
        return own_record(place, data) if marker_in(data) else foreign_record(place, data, self._settings.base_url)

    def _do_without(self, fault: str) -> None:
        """Lost history is worth only a warning, unless the pages' dates depend on it."""
        fault = fault.rstrip(".")
        chain = self._settings.lastmod
        # With --lastmod unset, only the sitemap that cannot be read could tell whether they do.
        unknown = not self.record and self._settings.previous
        if "content" in chain if chain else (self.has_fingerprints or unknown):
            fix = "Restore it, or name a good copy with --previous. To date the pages afresh, run `fsmap build` once "
            fix += "with --lastmod mtime."
            if unknown:
                fix += " If no sitemap is published yet, leave out --previous this once."
            raise FsmapError(f"{fault}. Going on without it would re-date the site. {fix}")
        if self.record and (warning := f"Disregarded a part of the previous sitemap: {fault}.") not in self.warnings:
            self.warnings.append(warning)


def _past(data: bytes, place: Place, is_named: bool) -> Past:
    marker = marker_in(data)
    return Past(list(entries_of(data, place)), marker.base if marker else None, is_named)
