"""A sitemap that another tool wrote. Its dates are where the pages' `content` dates start."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from fsmap.dates import w3c
from fsmap.dates.spread import DateSpread
from fsmap.errors import FsmapError
from fsmap.history.own import OldFile, beside
from fsmap.sitemap.format import Entry, date_in, marker_in
from fsmap.sitemap.reader import ENTRY_NAMES, DamagedError, Element, open_sitemap
from fsmap.sitemap.source import Fetched, Location, fetch, file_of_part
from fsmap.standards.urls import encode_path, origin_of, resolve

USUAL_NAMES = [
    f"{stem}.xml{suffix}"
    for stem in ("sitemap", "sitemap-index", "sitemap_index", "sitemapindex", "wp-sitemap", "sitemap/sitemap-index")
    for suffix in ("", ".gz")
]
_BARE_AMPERSAND = re.compile(rb"&(?!#?\w{1,10};)")
_BUILD_TIME = timedelta(hours=1)  # between reading the clock and writing the file, which may span midnight
_LATEST_ZONE = timedelta(hours=14)
ONE_RUN = timedelta(minutes=10)  # of a generator


@dataclass
class Extras:
    """What a sitemap has besides URLs and dates."""

    namespaces: set[str] = field(default_factory=set)  # of the extensions that its entries use
    translations: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # by URL: each language and its URL
    publication: str = ""  # of its news

    def add(self, other: "Extras") -> None:
        self.namespaces |= other.namespaces
        self.translations |= other.translations
        self.publication = self.publication or other.publication

    def add_entry(self, url: str, entry: Element) -> None:
        for tag in entry.children:
            if tag.namespace == entry.namespace:
                continue
            self.namespaces.add(tag.namespace)
            if tag.name == "link" and (code := tag.attributes.get("hreflang")):
                self.translations.setdefault(url, []).append((code.strip(), tag.attributes.get("href", "").strip()))
            for child in tag.children:
                if child.name == "publication":
                    self.publication = self.publication or child.value("name")


@dataclass(frozen=True)
class _Parsed:
    is_index: bool
    entries: list[Entry]  # up to any damage
    extras: Extras
    damage: FsmapError | None


@dataclass(frozen=True)
class ForeignSitemap:
    location: Location
    fetched: Fetched
    base: str  # of our site, against which its relative URLs are read
    fetch_part: Callable[[Location], Fetched] = fetch

    @property
    def damage(self) -> FsmapError | None:
        """Why its entry point cannot be read to the end."""
        return self._contents.damage

    @property
    def latest(self) -> str:
        """The latest date in it, if it is an index."""
        return max((entry.lastmod for entry in self._contents.entries if self._contents.is_index), default="")

    def has_true_dates(self) -> bool:
        files = self.files(lambda fault: None)
        return any(entry.lastmod and not is_build_time(entry.lastmod, file) for file in files for entry in file.entries)

    @cached_property
    def _build_dates(self) -> frozenset[str]:
        spread = DateSpread()
        for contents, _ in self._lists(lambda fault: None):
            for entry in contents.entries:
                if entry.lastmod:
                    spread.add(entry.lastmod)
        return spread.of_one_build()

    def is_made_after(self, file: bytes) -> bool:
        """Whether it could know of this file: one run of a generator may write the two in either order."""
        return is_written_with(self.fetched.written, file)

    @cached_property
    def extras(self) -> Extras:
        """What it and its parts have besides URLs and dates."""
        extras = Extras()
        for contents, _ in self._lists(lambda fault: None):
            extras.add(contents.extras)
        return extras

    def urls(self, on_fault: Callable[[FsmapError], None] = lambda fault: None) -> Iterator[str]:
        return (entry.url for contents, _ in self._lists(on_fault) for entry in contents.entries)

    def files(self, on_fault: Callable[[FsmapError], None]) -> Iterator[OldFile]:
        """Its lists of URLs, each as far as it can be read."""
        for contents, written in self._lists(on_fault):
            yield OldFile(contents.entries, written=written, build_dates=self._build_dates)

    def part_locations(self, on_fault: Callable[[FsmapError], None]) -> Iterator[Location]:
        """Where the parts are. They are sought under the index's own folder, whatever address it gives them."""
        for url in dict.fromkeys(entry.url for entry in self._contents.entries if self._contents.is_index):
            try:
                if isinstance(self.location, Path):
                    yield file_of_part(url, self.location, self.base)
                else:
                    yield _url_of_part(url, self.location, self.base)
            except FsmapError as error:
                on_fault(error)

    def parts_elsewhere(self) -> list[str]:
        """The URLs in an index on disk that have no file: the sitemaps of sites that are deployed apart."""
        if not (self._contents.is_index and isinstance(index := self.location, Path)):
            return []
        urls = dict.fromkeys(entry.url for entry in self._contents.entries)
        for url in list(urls):
            with suppress(FsmapError):
                file = file_of_part(url, index, self.base)
                # A file of the same name in another folder will do only where the address was a dev server's.
                path = unquote(url.removeprefix(self.base).partition("?")[0])
                if not url.startswith(self.base) or file.as_posix().endswith(path):
                    del urls[url]
        return list(urls)

    def _lists(self, on_fault: Callable[[FsmapError], None]) -> Iterator[tuple[_Parsed, datetime]]:
        if not self._contents.is_index:
            yield self._contents, self.fetched.written
        for location in self.part_locations(on_fault):
            try:
                fetched = self.fetch_part(location)
            except FsmapError as error:
                on_fault(error)
                continue
            if (part := _contents(fetched.data, location, self.base)).damage:
                on_fault(part.damage)
            if not part.is_index:
                yield part, fetched.written

    @cached_property
    def _contents(self) -> _Parsed:
        return _contents(self.fetched.data, self.location, self.base)


def foreign_sitemaps_in(folder: Path, own_name: str, base: str) -> Iterator[ForeignSitemap]:
    """Those that lie under a usual name, or under the name of fsmap's own entry point."""
    for path in (folder / name for name in dict.fromkeys([own_name, *USUAL_NAMES])):
        try:
            if os.path.isfile(path) and not marker_in((fetched := fetch(path)).data):
                yield ForeignSitemap(path, fetched, base)
        except FsmapError:
            continue  # too large or not to be read, and so of no use


def is_written_with(written: datetime, file: Path | bytes) -> bool:
    """Return whether a sitemap that was written at this time is no older than the run which wrote the file."""
    try:
        modified = datetime.fromtimestamp(os.stat(file).st_mtime, UTC)
    except (OSError, ValueError, OverflowError):
        return False
    return written > modified - ONE_RUN


def is_build_time(date: str, file: OldFile) -> bool:
    """Return whether a date in this file is only the time of a build, as many generators give to every page."""
    written = file.written
    if date in file.build_dates:
        return True
    if written is None:
        return False
    if len(date) == w3c.DAY_LENGTH:
        # The generator's time zone is not known. A day that had not begun in UTC can only be its "today".
        return written.date().isoformat() <= date <= (written + _LATEST_ZONE).date().isoformat()
    moment = w3c.to_datetime(date)
    return moment.date() == written.date() or abs(moment - written) < _BUILD_TIME


@lru_cache(maxsize=4)  # the guesses and the dates read the same few files
def _contents(data: bytes, location: Location, base: str) -> _Parsed:
    is_index, listed, extras, problem = _as_written(data)
    urls = _absolute([loc for loc, _ in listed], base)
    entries = [Entry(_in_our_encoding(url), date) for url, (_, date) in zip(urls, listed, strict=True) if url]
    damage = FsmapError(f"{location} is not a whole sitemap: {problem}.") if problem else None
    return _Parsed(is_index, entries, extras, damage)


@lru_cache(maxsize=2)
def _as_written(data: bytes) -> tuple[bool, list[tuple[str, str]], Extras, str]:
    """Return whether it is an index, each location with its date, the extras, and why the rest cannot be read."""
    is_index, listed, extras = False, [], Extras()
    try:
        # Hugo may start with a blank line, and a template may leave an & unescaped.
        sitemap = open_sitemap([_BARE_AMPERSAND.sub(b"&amp;", data.removeprefix(BOM_UTF8).lstrip())])
        is_index = sitemap.is_index
        for element in sitemap.content:
            if element.name == ENTRY_NAMES[sitemap.root.name] and (loc := element.value("loc")):
                listed.append((loc, _date(element.value("lastmod"))))
                extras.add_entry(loc, element)
    except DamagedError as error:
        return is_index, listed, extras, str(error).rstrip(".")
    return is_index, listed, extras, ""


def _absolute(locs: list[str], base: str) -> list[str | None]:
    """A generator that was not told the site's address writes paths, which may lack the folder of the base URL."""
    folder = urlsplit(base).path
    paths = [loc for loc in locs if loc.startswith("/") and not loc.startswith("//")]
    lacking = set() if all(f"{path}/".startswith(folder) for path in paths) else set(paths)
    return [resolve(f".{loc}" if loc in lacking else loc, base if loc.startswith("/") else None) for loc in locs]


def _date(text: str) -> str:
    """The W3C allows a month alone."""
    return date_in(f"{text}-01" if re.fullmatch(r"\d{4}-\d\d", text) else text)


def _in_our_encoding(url: str) -> str:
    origin, path = origin_of(url), url.removeprefix(origin_of(url))
    return url if "?" in path or "%2f" in path.lower() else origin + encode_path(unquote_to_bytes(path))


def _url_of_part(url: str, index: str, base: str) -> Location:
    path = url.removeprefix(origin_of(url))
    folders = (urlsplit(str(beside(index, ""))).path, urlsplit(base).path, "/")
    return beside(index, path.removeprefix(next(filter(path.startswith, folders))).lstrip("/"))
