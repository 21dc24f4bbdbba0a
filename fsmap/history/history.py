"""The previous sitemap: fsmap's own in the output folder, else `--previous`, else the saved copy."""

from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.history.published import NewerFormatError, OldFile, PublishedSitemap, foreign_sitemap, old_file, own_sitemap
from fsmap.history.saved import SavedCopy
from fsmap.settings import Settings
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import Part, digest_of, marker_in
from fsmap.sitemap.source import Location, read, read_if_there

_SITEMAP_SUFFIXES = (".xml", ".gz", ".txt")


class History:
    def __init__(self, settings: Settings, out: OutFolder) -> None:
        self._settings = settings
        self._out = out
        self._saved = SavedCopy(settings)
        self._faults: list[str] = []
        self._sources: list[Callable[[], PublishedSitemap | None]] = [
            cache(self._guarded(source)) for source in (self._published, self._previous, self._saved.sitemap)
        ]
        self.warnings: list[str] = []
        self.entry_point_on_disk: bytes | None = None
        self.in_folder = self._sources[0]()
        self.sitemap = next(self._sitemaps(), None)
        self.parts: dict[str, Part] = self.sitemap.parts if self.sitemap else {}
        self.exists = bool(self.sitemap or out.own_parts)
        if self._faults and not self.sitemap:
            self._do_without(" ".join(self._faults))

    @cached_property
    def has_fingerprints(self) -> bool:
        if self.sitemap:
            return bool(self.sitemap.marker and self.sitemap.marker.has_fingerprints)
        remains = [
            self.entry_point_on_disk,
            *(read_if_there(self._out.path / name) for name in [*self._out.own_parts][:1]),
        ]
        with suppress(FsmapError):
            remains.append(self._saved.entry_point())
        return any(marker.has_fingerprints for data in remains if data and (marker := marker_in(data)))

    @property
    def is_own(self) -> bool:
        return bool(self.sitemap and self.sitemap.marker)

    @property
    def base(self) -> str | None:
        return self.sitemap.marker.base if self.sitemap and self.sitemap.marker else None

    @cached_property
    def is_intact(self) -> bool:
        """Whether the folder holds just the parts that the index describes."""
        return self._out.own_parts == {name: part.digest for name, part in self.parts.items()}

    @property
    def latest(self) -> str:
        remembered = self.sitemap.marker.latest if self.sitemap and self.sitemap.marker else ""
        return max([remembered, *(part.date for part in self.parts.values())])

    @cached_property
    def urls(self) -> int:
        if self.is_own:
            return sum(part.urls for part in self.parts.values())
        return sum(len(file.entries) for file in self.files() if file.is_in_index)

    def intact_part(self, name: str) -> bytes | None:
        """Its text, if no crawler can have been served any other under the index's date."""
        part = self.parts.get(name)
        if not (part and self._out.digest(name) in (None, part.digest)):
            return None
        with suppress(FsmapError):
            if digest_of(data := self._part(name)[0]) == part.digest:
                return data
        return None

    def is_as_written(self, skip_parts: Set[str]) -> bool:
        """Whether every file is just as one update left it, so that each URL is on one line of one part."""
        if not (self.sitemap and self.base == self._settings.base_url and self.sitemap.is_as_written):
            return False
        if self._out.own_parts.items() - {(name, part.digest) for name, part in self.parts.items()}:
            return False
        return all(self._out.digest(name) or self.intact_part(name) for name in self.parts.keys() - skip_parts)

    def read_part(self, name: str) -> bytes:
        return self._part(name)[0]

    def files(self, skip_parts: Set[str] = frozenset()) -> Iterator[OldFile]:
        """What every old file listed, but for these parts."""
        for name in sorted(self.parts.keys() - skip_parts):
            try:
                yield old_file(*self._part(name), is_in_index=True)
            except FsmapError as error:
                if not (self.sitemap and self.sitemap.is_merging):  # where one side may have deleted it
                    self._do_without(str(error))
        for name, digest in self._out.own_parts.items():
            if name not in self.parts or (not self.in_folder and digest != self.parts[name].digest):
                with suppress(FsmapError):
                    yield old_file(read(self._out.path / name), self._out.path / name, is_in_index=False)

    def _part(self, name: str) -> tuple[bytes, Location]:
        if self._out.digest(name) == self.parts[name].digest:
            return read(self._out.path / name), self._out.path / name
        faults = []
        for sitemap in self._sitemaps():
            try:
                if name in sitemap.parts:
                    return sitemap.read_part(name), sitemap.locate(sitemap.parts[name])
            except FsmapError as error:
                faults.append(error)
        raise faults[0]

    def _sitemaps(self) -> Iterator[PublishedSitemap]:
        return filter(None, (source() for source in self._sources))

    def _guarded(self, source: Callable[[], PublishedSitemap | None]) -> Callable[[], PublishedSitemap | None]:
        def attempt() -> PublishedSitemap | None:
            try:
                return source()
            except NewerFormatError:
                raise
            except FsmapError as error:
                self._faults.append(f"{str(error).rstrip('.')}.")
                self.warnings += [f"Disregarded a previous sitemap: {self._faults[-1]}"]
                return None

        return attempt

    def _published(self) -> PublishedSitemap | None:
        location = self._out.path / self._settings.entry_name
        if (data := read_if_there(location)) is None:
            return None
        self.entry_point_on_disk = data
        if marker_in(data):
            return own_sitemap(location, data)
        if "content" in (self._settings.lastmod or ()):
            foreign_sitemap(location, data, self._settings.base_url)  # or it is ours, and too damaged to tell
        return None

    def _previous(self) -> PublishedSitemap | None:
        if not (given := self._settings.previous):
            return None
        location: Location
        if "://" in given:
            is_file = given.partition("?")[0].lower().endswith(_SITEMAP_SUFFIXES)
            location = given if is_file else f"{given.rstrip('/')}/{self._settings.entry_name}"
        else:
            location = Path(given, self._settings.entry_name) if Path(given).is_dir() else Path(given)
        if (data := read_if_there(location)) is None:
            return None
        return (
            own_sitemap(location, data) if marker_in(data) else foreign_sitemap(location, data, self._settings.base_url)
        )

    def _do_without(self, fault: str) -> None:
        """Lost history is worth only a warning, unless the pages' dates depend on it."""
        fault = fault.rstrip(".")
        chain = self._settings.lastmod
        # With --lastmod unset, only the sitemap that cannot be read could tell whether they do.
        unknown = not self.sitemap and self._settings.previous
        if "content" in chain if chain else (self.has_fingerprints or unknown):
            fix = "Restore it, or name a good copy with --previous. To date the pages afresh, run `fsmap build` once "
            fix += "with --lastmod mtime."
            if unknown:
                fix += " If no sitemap is published yet, leave out --previous this once."
            raise FsmapError(f"{fault}. Going on without it would re-date the site. {fix}")
        if self.sitemap and (warning := f"Disregarded a part of the previous sitemap: {fault}.") not in self.warnings:
            self.warnings.append(warning)
