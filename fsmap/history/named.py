"""A sitemap that the user names by its folder, file or URL, as with `--previous`."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from fsmap.errors import FsmapError, UsageError
from fsmap.history.foreign import ForeignSitemap, foreign_sitemaps_in
from fsmap.history.own import OldFile, OwnSitemap, beside, own_file
from fsmap.settings import Settings
from fsmap.settings.types import path_or_url
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.source import Fetched, Location, MissingError, fetch

_SITEMAP_SUFFIXES = (".xml", ".gz", ".txt")
_OTHER_INDEXES = ("sitemap-index.xml", "sitemap_index.xml")


class _Download(NamedTuple):
    offset: int
    size: int
    written: datetime


class NamedSitemap:
    """It is read once, and so is each of its parts that is downloaded. Close it to delete those."""

    def __init__(self, given: str, settings: Settings, flag: str = "--previous") -> None:
        self.why_none = ""  # where there is none, for another cause than a missing file
        try:
            self.given, self._settings, self._flag = str(path_or_url(given)), settings, flag
        except ValueError as error:
            raise UsageError(f"{flag}: {error}") from None
        self._downloads: dict[str, _Download] = {}
        self._resources = ExitStack()

    def close(self) -> None:
        self._resources.close()

    @cached_property
    def location(self) -> Location:
        given, name = self.given, self._settings.entry_name
        if "://" in given:
            is_file = given.partition("?")[0].lower().endswith(_SITEMAP_SUFFIXES)
            return given if is_file else f"{given.rstrip('/')}/{name}"
        if not os.path.isdir(given):
            return Path(given)
        if os.path.lexists(usual := Path(given, name)):
            return usual
        return next((each.location for each in foreign_sitemaps_in(Path(given), name, self._settings.base_url)), usual)

    @cached_property
    def sitemap(self) -> OwnSitemap | ForeignSitemap | None:
        """None if there is none. Raises FsmapError for anything else that is not a whole sitemap."""
        return self._read_entry_point()

    def _read_entry_point(self) -> OwnSitemap | ForeignSitemap | None:
        location = self.location
        try:
            fetched = self._fetch_file(location)
        except MissingError:
            return self._index_under_another_name()
        if marker_in(fetched.data):
            return OwnSitemap.of(location, fetched.data, lambda part: self._fetch(beside(location, part.name)).data)
        foreign = ForeignSitemap(location, fetched, self._settings.base_url, self._fetch)
        if foreign.damage:
            raise foreign.damage
        return foreign

    def whole(self) -> OwnSitemap | ForeignSitemap:
        """Like `sitemap`, for a flag that cannot do without one."""
        with self._naming_the_fix():
            if not self.sitemap:
                raise UsageError(f"There is no sitemap at {self.location}")
            return self.sitemap

    def files(self) -> Iterator[OldFile]:
        """All its lists of URLs. Raises FsmapError if one is missing or damaged."""

        def stop(error: FsmapError) -> None:
            raise error

        sitemap = self.whole()
        with self._naming_the_fix():
            if isinstance(sitemap, ForeignSitemap):
                yield from sitemap.files(on_fault=stop)
            else:
                yield from (own_file(sitemap.read_part(name)) for name in sitemap.listing_parts)

    @contextmanager
    def _naming_the_fix(self) -> Iterator[None]:
        try:
            yield
        except FsmapError as error:
            kind = UsageError if isinstance(error, UsageError) else FsmapError
            fix = f"Give {self._flag} a whole sitemap: its file, folder or URL."
            raise kind(f"{str(error).rstrip('.')}. {fix}") from error

    def _index_under_another_name(self) -> ForeignSitemap | None:
        """For a site's address, where Astro and others have no `sitemap.xml`."""
        is_site = isinstance(self.location, str) and self.location != self.given
        for location in [beside(self.location, name) for name in _OTHER_INDEXES if is_site]:
            with suppress(FsmapError):
                fetched = fetch(location)
                foreign = ForeignSitemap(location, fetched, self._settings.base_url, self._fetch)
                if not (marker_in(fetched.data) or foreign.damage):
                    return foreign
        return None

    def _fetch_file(self, location: Location) -> Fetched:
        return fetch(location)

    def _fetch(self, location: Location) -> Fetched:
        if isinstance(location, Path):
            return fetch(location)
        if download := self._downloads.get(location):
            self._file.seek(download.offset)
            return Fetched(self._file.read(download.size), download.written)
        fetched = self._fetch_file(location)
        offset = self._file.seek(0, os.SEEK_END)
        self._downloads[location] = _Download(offset, self._file.write(fetched.data), fetched.written)
        return fetched

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._resources.enter_context(TemporaryFile())
