"""Reads a sitemap that the user names by its folder, file or URL, as with `--previous`."""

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
from fsmap.sitemap.format import Part, marker_in
from fsmap.sitemap.source import Fetched, Location, MissingError, fetch

_SITEMAP_SUFFIXES = (".xml", ".gz", ".txt")
_OTHER_INDEX_NAMES = ("sitemap-index.xml", "sitemap_index.xml")


def is_url_of_sitemap(url: str) -> bool:
    """Return whether a URL that the user gave names a sitemap file, and not a site or a folder."""
    without_query = url.partition("?")[0]
    return without_query.lower().endswith(_SITEMAP_SUFFIXES)


class _Download(NamedTuple):
    """The offset and size of a downloaded part within the temporary file, and its modification time."""

    offset: int
    size: int
    written: datetime


class NamedSitemap:
    """A sitemap at a place that the user gave.

    It is read only once, and each part is downloaded only once. Close it to delete the downloads.
    """

    def __init__(self, given: str, settings: Settings, flag: str = "--previous") -> None:
        try:
            self.given = str(path_or_url(given))
        except ValueError as error:
            raise UsageError(f"{flag}: {error}") from None
        self.why_none = ""  # why there is no sitemap, if the cause is not simply a missing file
        self._settings = settings
        self._flag = flag
        self._downloads: dict[str, _Download] = {}
        self._resources = ExitStack()

    def close(self) -> None:
        self._resources.close()

    @cached_property
    def location(self) -> Location:
        """Return the path or URL of the entry point."""
        entry_name = self._settings.entry_name
        if "://" in self.given:
            if is_url_of_sitemap(self.given):
                return self.given
            return f"{self.given.rstrip('/')}/{entry_name}"
        if not os.path.isdir(self.given):
            return Path(self.given)
        folder = Path(self.given)
        if not os.path.lexists(folder / entry_name):
            foreign = next(foreign_sitemaps_in(folder, entry_name, self._settings.base_url), None)
            if foreign:
                return foreign.location
        return folder / entry_name

    @cached_property
    def sitemap(self) -> OwnSitemap | ForeignSitemap | None:
        """Return the sitemap, or None if there is no file. Raise FsmapError if it is not a complete sitemap."""
        return self._read_entry_point()

    def _read_entry_point(self) -> OwnSitemap | ForeignSitemap | None:
        location = self.location
        try:
            fetched = self._fetch_file(location)
        except MissingError:
            return self._index_under_another_name()
        if marker_in(fetched.data):
            return OwnSitemap.of(location, fetched.data, self._read_own_part)
        foreign = ForeignSitemap(location, fetched, self._settings.base_url, self._fetch_part)
        if foreign.damage:
            raise foreign.damage
        return foreign

    def whole(self) -> OwnSitemap | ForeignSitemap:
        """Return the sitemap, and raise FsmapError if it is missing or damaged. This is for flags that require one."""
        with self._adding_advice_to_errors():
            if not self.sitemap:
                raise UsageError(f"There is no sitemap at {self.location}")
            return self.sitemap

    def files(self) -> Iterator[OldFile]:
        """Yield all of the sitemap's lists of URLs, and raise FsmapError if one is missing or damaged."""

        def stop(error: FsmapError) -> None:
            raise error

        sitemap = self.whole()
        with self._adding_advice_to_errors():
            if isinstance(sitemap, ForeignSitemap):
                yield from sitemap.files(on_fault=stop)
            else:
                for name in sitemap.listing_parts:
                    yield own_file(sitemap.read_part(name))

    @contextmanager
    def _adding_advice_to_errors(self) -> Iterator[None]:
        try:
            yield
        except FsmapError as error:
            error_class = UsageError if isinstance(error, UsageError) else FsmapError
            advice = f"Give {self._flag} a complete sitemap: its file, folder or URL."
            raise error_class(f"{str(error).rstrip('.')}. {advice}") from error

    def _index_under_another_name(self) -> ForeignSitemap | None:
        """If the user gave a site's URL, try the names that Astro and others use in place of `sitemap.xml`."""
        is_url_of_site = isinstance(self.location, str) and self.location != self.given
        if not is_url_of_site:
            return None
        for name in _OTHER_INDEX_NAMES:
            location = beside(self.location, name)
            with suppress(FsmapError):
                fetched = fetch(location)
                foreign = ForeignSitemap(location, fetched, self._settings.base_url, self._fetch_part)
                if not (marker_in(fetched.data) or foreign.damage):
                    return foreign
        return None

    def _fetch_file(self, location: Location) -> Fetched:
        """Read or download one file. `LiveSitemap` overrides this to add retries."""
        return fetch(location)

    def _read_own_part(self, part: Part) -> bytes:
        return self._fetch_part(beside(self.location, part.name)).data

    def _fetch_part(self, location: Location) -> Fetched:
        """Read or download a part. A download is kept in a temporary file, in case it is needed again."""
        if isinstance(location, Path):
            return fetch(location)
        download = self._downloads.get(location)
        if download:
            self._download_file.seek(download.offset)
            return Fetched(self._download_file.read(download.size), download.written)
        fetched = self._fetch_file(location)
        offset = self._download_file.seek(0, os.SEEK_END)
        size = self._download_file.write(fetched.data)
        self._downloads[location] = _Download(offset, size, fetched.written)
        return fetched

    @cached_property
    def _download_file(self) -> IO[bytes]:
        return self._resources.enter_context(TemporaryFile())
