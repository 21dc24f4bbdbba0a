"""Reads a sitemap that another tool wrote. The pages' `content` dates start from the dates in it."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from fsmap.dates import w3c
from fsmap.dates.spread import DateSpread
from fsmap.errors import FsmapError
from fsmap.history.own import OldFile, beside
from fsmap.sitemap.format import Entry, date_in, marker_in
from fsmap.sitemap.part_files import file_of_part
from fsmap.sitemap.reader import ENTRY_NAMES, DamagedError, Element, open_sitemap
from fsmap.sitemap.source import Fetched, Location, fetch
from fsmap.standards.urls import encode_path, origin_of, resolve

_USUAL_STEMS = ("sitemap", "sitemap-index", "sitemap_index", "sitemapindex", "wp-sitemap", "sitemap/sitemap-index")
USUAL_NAMES = [stem + suffix for stem in _USUAL_STEMS for suffix in (".xml", ".xml.gz")]

ONE_RUN = timedelta(minutes=10)  # the longest that one run of a generator is assumed to take
_LONGEST_BUILD = timedelta(hours=1)  # from reading the clock to writing the sitemap, which may span midnight
_LARGEST_UTC_OFFSET = timedelta(hours=14)

_BARE_AMPERSAND = re.compile(rb"&(?!#?\w{1,10};)")

_OnError = Callable[[FsmapError], None]


def _ignore(error: FsmapError) -> None:
    pass


@dataclass
class Extras:
    """The things that a sitemap has besides URLs and dates."""

    namespaces: set[str] = field(default_factory=set)  # those of the extensions that its entries use
    translations: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # by URL: each language and its URL
    publication: str = ""  # the name of the publication in its news entries

    def add(self, other: "Extras") -> None:
        self.namespaces |= other.namespaces
        self.translations |= other.translations
        self.publication = self.publication or other.publication

    def add_entry(self, url: str, entry: Element) -> None:
        """Add what the extension tags of one `<url>` element say."""
        for tag in entry.children:
            if tag.namespace == entry.namespace:
                continue
            self.namespaces.add(tag.namespace)
            if tag.name == "link" and tag.attributes.get("hreflang"):
                language = tag.attributes["hreflang"].strip()
                translation_url = tag.attributes.get("href", "").strip()
                self.translations.setdefault(url, []).append((language, translation_url))
            for child in tag.children:
                if child.name == "publication":
                    self.publication = self.publication or child.value("name")


class _RawFile(NamedTuple):
    """One sitemap file, with its URLs as they are written in it."""

    is_index: bool
    locs_and_dates: list[tuple[str, str]]
    extras: Extras
    problem: str  # why the rest of the file cannot be read, or empty if all of it can


@dataclass(frozen=True)
class _ParsedFile:
    """One sitemap file, with its URLs made absolute and encoded as fsmap would write them."""

    is_index: bool
    entries: list[Entry]  # those that come before any damage
    extras: Extras
    damage: FsmapError | None


@dataclass(frozen=True)
class ForeignSitemap:
    """A sitemap that another tool wrote. It may be a plain list, or an index with its parts."""

    location: Location
    fetched: Fetched  # the entry point
    base: str  # the site's base URL, against which relative URLs are resolved
    fetch_part: Callable[[Location], Fetched] = fetch

    @property
    def damage(self) -> FsmapError | None:
        """Return the reason why the entry point cannot be read to its end, or None if it can."""
        return self._entry_point.damage

    @property
    def latest_part_date(self) -> str:
        """Return the latest date that the index gives a part. A plain list has none."""
        if not self._entry_point.is_index:
            return ""
        return max((entry.lastmod for entry in self._entry_point.entries), default="")

    def has_true_dates(self) -> bool:
        """Return whether any page has a date that is not merely the time of a build."""
        for file in self.files():
            if any(entry.lastmod and not is_build_time(entry.lastmod, file) for entry in file.entries):
                return True
        return False

    def is_made_after(self, file: bytes) -> bool:
        """Return whether the sitemap is new enough to know of this file. One run may write the two in either order."""
        return is_written_with(self.fetched.written, file)

    @cached_property
    def extras(self) -> Extras:
        """Return what the sitemap and its parts have besides URLs and dates."""
        extras = Extras()
        for url_list, _ in self._url_lists():
            extras.add(url_list.extras)
        return extras

    def urls(self, on_fault: _OnError = _ignore) -> Iterator[str]:
        for url_list, _ in self._url_lists(on_fault):
            for entry in url_list.entries:
                yield entry.url

    def files(self, on_fault: _OnError = _ignore) -> Iterator[OldFile]:
        """Yield each list of URLs as far as it can be read. `on_fault` is called for a missing or damaged part."""
        for url_list, written in self._url_lists(on_fault):
            yield OldFile(url_list.entries, written=written, build_dates=self._build_dates)

    def part_locations(self, on_fault: _OnError = _ignore) -> Iterator[Location]:
        """Yield the path or URL of each part. It is sought under the index's folder, whatever host the index names."""
        for url in self._part_urls():
            try:
                if isinstance(self.location, Path):
                    yield file_of_part(url, self.location, self.base)
                else:
                    yield _url_of_part(url, self.location, self.base)
            except FsmapError as error:
                on_fault(error)

    def parts_elsewhere(self) -> list[str]:
        """Return the part URLs that this index names and that have no local file. A downloaded index gives none.

        Such parts belong to sites that are deployed separately.
        """
        if not isinstance(self.location, Path):
            return []
        return [url for url in self._part_urls() if not self._has_file_for_part(url, self.location)]

    def _has_file_for_part(self, url: str, index: Path) -> bool:
        try:
            file = file_of_part(url, index, self.base)
        except FsmapError:
            return False
        # Under another origin, such as a dev server's, a file of the same name in any folder will do.
        if not url.startswith(self.base):
            return True
        path = unquote(url.removeprefix(self.base).partition("?")[0])
        return file.as_posix().endswith(path)

    def _part_urls(self) -> list[str]:
        """Return the URLs in the index, without repeats. A plain list has no parts."""
        if not self._entry_point.is_index:
            return []
        return list(dict.fromkeys(entry.url for entry in self._entry_point.entries))

    def _url_lists(self, on_fault: _OnError = _ignore) -> Iterator[tuple[_ParsedFile, datetime]]:
        """Yield each file that lists pages, with the time at which it was written."""
        if not self._entry_point.is_index:
            yield self._entry_point, self.fetched.written
        for location in self.part_locations(on_fault):
            try:
                fetched = self.fetch_part(location)
            except FsmapError as error:
                on_fault(error)
                continue
            part = _parse(fetched.data, location, self.base)
            if part.damage:
                on_fault(part.damage)
            if not part.is_index:
                yield part, fetched.written

    @cached_property
    def _build_dates(self) -> frozenset[str]:
        """Return the set of dates that look like the time of one build, as nearly all pages have them."""
        spread = DateSpread()
        for url_list, _ in self._url_lists():
            for entry in url_list.entries:
                if entry.lastmod:
                    spread.add(entry.lastmod)
        return spread.of_one_build()

    @cached_property
    def _entry_point(self) -> _ParsedFile:
        return _parse(self.fetched.data, self.location, self.base)


def foreign_sitemaps_in(folder: Path, own_name: str, base: str) -> Iterator[ForeignSitemap]:
    """Yield other tools' sitemaps in the folder that have a usual name, or the name of fsmap's own entry point."""
    for name in dict.fromkeys([own_name, *USUAL_NAMES]):
        path = folder / name
        if not os.path.isfile(path):
            continue
        try:
            fetched = fetch(path)
        except FsmapError:  # A file that is too large or cannot be read is of no use.
            continue
        if not marker_in(fetched.data):
            yield ForeignSitemap(path, fetched, base)


def is_written_with(written: datetime, file: Path | bytes) -> bool:
    """Return whether a sitemap written at the time `written` is recent enough to know of `file`.

    It may be up to `ONE_RUN` older than the file, since one run of a generator may write the two in either order.
    """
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
        return written.date().isoformat() <= date <= (written + _LARGEST_UTC_OFFSET).date().isoformat()
    moment = w3c.to_datetime(date)
    return moment.date() == written.date() or abs(moment - written) < _LONGEST_BUILD


@lru_cache(maxsize=4)  # The guesses and the dates read the same few files.
def _parse(data: bytes, location: Location, base: str) -> _ParsedFile:
    raw = _parse_xml(data)
    urls = _absolute_urls([loc for loc, _ in raw.locs_and_dates], base)
    dates = [date for _, date in raw.locs_and_dates]
    entries = [Entry(_encoded_like_ours(url), date) for url, date in zip(urls, dates, strict=True) if url]
    damage = None
    if raw.problem:
        damage = FsmapError(f"{location} is not a complete sitemap: {raw.problem}.")
    return _ParsedFile(raw.is_index, entries, raw.extras, damage)


@lru_cache(maxsize=2)
def _parse_xml(data: bytes) -> _RawFile:
    # Hugo may start with a blank line, and a template may leave an & unescaped.
    repaired = _BARE_AMPERSAND.sub(b"&amp;", data.removeprefix(BOM_UTF8).lstrip())
    is_index = False
    locs_and_dates = []
    extras = Extras()
    problem = ""
    try:
        sitemap = open_sitemap([repaired])
        is_index = sitemap.is_index
        for element in sitemap.content:
            if element.name != ENTRY_NAMES[sitemap.root.name]:
                continue
            loc = element.value("loc")
            if loc:
                locs_and_dates.append((loc, _parse_date(element.value("lastmod"))))
                extras.add_entry(loc, element)
    except DamagedError as error:
        problem = str(error).rstrip(".")
    return _RawFile(is_index, locs_and_dates, extras, problem)


def _absolute_urls(locs: list[str], base: str) -> list[str | None]:
    """Return an absolute URL for each `<loc>`, or None for one that is not valid.

    A generator that was not told the site's URL writes paths like `/a`. If all such paths start with the base URL's
    path, they are resolved against its origin. Otherwise they are appended to the whole base URL.
    """
    base_path = urlsplit(base).path
    paths = [loc for loc in locs if loc.startswith("/") and not loc.startswith("//")]
    all_have_base_path = all(f"{path}/".startswith(base_path) for path in paths)
    relative_paths = set() if all_have_base_path else set(paths)
    urls = []
    for loc in locs:
        if loc in relative_paths:
            urls.append(resolve(f".{loc}", base))
        elif loc.startswith("/"):
            urls.append(resolve(loc, base))
        else:
            urls.append(resolve(loc))
    return urls


def _parse_date(text: str) -> str:
    """Return the date in a `<lastmod>`. The W3C format allows a month with no day, which counts as its first day."""
    if re.fullmatch(r"\d{4}-\d\d", text):
        text += "-01"
    return date_in(text)


def _encoded_like_ours(url: str) -> str:
    """Return the URL with fsmap's own percent-encoding, unless it has a query or an encoded slash."""
    origin = origin_of(url)
    path = url.removeprefix(origin)
    if "?" in path or "%2f" in path.lower():
        return url
    return origin + encode_path(unquote_to_bytes(path))


def _url_of_part(url: str, index: str, base: str) -> Location:
    """Return where to download a part: under the folder of the index's own URL, whatever host the index names."""
    path = url.removeprefix(origin_of(url))
    index_folder = urlsplit(str(beside(index, ""))).path
    base_folder = urlsplit(base).path
    folder = next(filter(path.startswith, (index_folder, base_folder, "/")))
    return beside(index, path.removeprefix(folder).lstrip("/"))
