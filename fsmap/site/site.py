"""Gives the higher layers access to the result of a scan, and hides from them how the cache stores it."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from fsmap.dates.clock import Clock
from fsmap.messages import Notice
from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import LATEST_FORMAT, Facts, Wanted
from fsmap.pages.read import read_again
from fsmap.rules.host import HostRule
from fsmap.rules.judge import Judge
from fsmap.scan.batches import StoredBatch
from fsmap.scan.keys import EXTRA_URLS, FILES
from fsmap.scan.packing import unpack_tally
from fsmap.scan.probe import Probe
from fsmap.scan.ranges import PartRange, PublishedPart
from fsmap.scan.skips import Skip
from fsmap.scan.store import CacheKey, Store
from fsmap.scan.tally import SKIPPED, Tally
from fsmap.scan.tree import Tree, folder_of
from fsmap.settings import Settings
from fsmap.site.batch_facts import cached_facts
from fsmap.site.hidden import GENERATOR, Hidden
from fsmap.site.page_filter import ServerSkips
from fsmap.site.pages import Page, Pages, dates_of, final_lines, urls_by_name
from fsmap.sitemap.extensions.extension import Extension, SiteExtension, Tagger
from fsmap.sitemap.extensions.news import News, NewsPart, news_part
from fsmap.sitemap.folder import PartDigests

PART_DIGESTS = CacheKey[PartDigests]("part digests")

_HINTS_GIVEN = CacheKey[list[str]]("hints given")
_MOST_HINTS_REMEMBERED = 100
_FOLDERS_REMEMBERED = 64


@dataclass(frozen=True)
class Site:
    """The site as the latest scan found it."""

    settings: Settings
    tree: Tree
    _store: Store
    judge: Judge
    clock: Clock
    date_sources: tuple[str, ...]
    wanted: Wanted  # the facts that were read from the pages
    git_dates: dict[bytes, int]  # by real path; empty unless git is one of the date sources
    server_skips: ServerSkips
    hidden: Hidden  # the pages that the generator hid
    extensions: list[Extension]
    tally: Tally
    urls: int  # the number of listed URLs
    # This is the format of the entries' fingerprints. An older one is set to compare the site with an older sitemap.
    format_version: int = LATEST_FORMAT

    @property
    def addresses(self) -> Addresses:
        return self.judge.addresses

    @property
    def has_fingerprints(self) -> bool:
        return self.wanted.fingerprint

    @property
    def fingerprint_version(self) -> int | None:
        return self.format_version if self.has_fingerprints else None

    @property
    def sections(self) -> tuple[bytes, ...]:
        return self._store.sections

    @cached_property
    def part_ranges(self) -> list[PartRange]:
        """Return the ranges that have a listed page, in order."""
        return [part_range for part_range in self._store.part_ranges if part_range.size]

    def part_ranges_with(self, path: bytes | None) -> list[PartRange]:
        """Return the ranges that may hold the page at this path. For None, return those of the extra URLs."""
        span = EXTRA_URLS if path is None else self._store.span_of(folder_of(path))
        return [each for each in self.part_ranges if each.start < span.end and span.start < each.end]

    def pages(self, part_ranges: Iterable[PartRange] | None = None) -> Iterator[Page]:
        """Yield the listed pages of these ranges, or by default of the whole site.

        The pages lack the tags that depend on other pages, such as hreflang links.
        """
        if part_ranges is None:
            part_ranges = self.part_ranges
        for part_range in part_ranges:
            for batch in self._store.batches(part_range.span):
                if batch.size:
                    pages = Pages.empty()
                    pages.add(batch)
                    yield from pages.each()

    def pages_in(self, part_range: PartRange) -> Pages:
        """Return the listed pages of a range, with all their tags.

        For a page with a `content` date, the date here is only its mtime. The update decides the final date later.
        """
        pages = Pages.empty()
        for batch in self._store.batches(part_range.span):
            if batch.size:
                start = len(pages.urls)
                pages.add(batch)
                self._add_site_wide_tags(batch, pages, start)
        if self.format_version != LATEST_FORMAT:
            older = [self._fingerprint_in(self.format_version, page) for page in pages.each()]
            return pages._replace(fingerprints=older)
        return pages

    def _add_site_wide_tags(self, batch: StoredBatch, pages: Pages, start: int) -> None:
        """Add the tags that depend on other pages, such as hreflang links. The batch's pages begin at `start`."""
        for tagger in self._taggers:
            tags_by_name = tagger(batch)
            if tags_by_name:
                for position, name in enumerate(batch.names, start):
                    pages.tags[position] += tags_by_name.get(name, "")

    def lines_in(self, part_range: PartRange) -> bytes:
        """Return the entries of a range as XML, for a site without `content` dates."""
        lines = final_lines(self._store, part_range.span)
        return self.pages_in(part_range).lines() if lines is None else lines

    def listed_urls(self) -> Iterator[str]:
        for batch in self._store.batches():
            yield from urls_by_name(batch).values()

    def listed_dates(self) -> Iterator[str]:
        for batch in self._store.batches():
            yield from dates_of(batch)

    def listed_files(self) -> Iterator[tuple[bytes, str]]:
        """Yield the path and URL of each file that is listed."""
        for batch in self._store.batches(FILES):
            folder = batch.folder
            yield from ((folder + name, url) for name, url in urls_by_name(batch).items())

    def listed_or_hidden(self) -> Iterator[tuple[bytes, str]]:
        """Yield the path and URL of each file that is listed, or would be if the generator's sitemap had it."""
        for batch in self._store.batches(FILES):
            folder = batch.folder
            yield from ((folder + name, url) for name, url in urls_by_name(batch).items())
            if self.hidden:
                yield from ((skip.path, skip.url) for skip in batch.skips if skip.reason == GENERATOR)

    @cached_property
    def extra_urls(self) -> set[str]:
        """Return the listed URLs that have no file."""
        return {url for batch in self._store.batches(EXTRA_URLS) for url in urls_by_name(batch).values()}

    def skips(self) -> Iterator[Skip]:
        """Yield the files and folders that are left out."""
        return _skips_of(self._store.batches(FILES))

    def skips_in(self, folder: bytes) -> Iterator[Skip]:
        return _skips_of(self._store.batches_of(folder))

    def skips_for(self, reason: str) -> Iterator[Skip]:
        """Yield what is left out for this reason. Only the ranges that have counted such a skip are read."""
        for part_range in self._store.part_ranges:
            if (SKIPPED, reason) in part_range.tally.counts:
                for batch in self._store.batches(part_range.span):
                    yield from (skip for skip in batch.skips if skip.reason == reason)

    def skipped_extra_urls(self) -> Iterator[Skip]:
        return _skips_of(self._store.batches(EXTRA_URLS))

    def folders(self) -> list[bytes]:
        """Return the folders that the scan went into."""
        return list(dict.fromkeys(batch.folder for batch in self._store.batches(FILES)))

    def has_folder(self, folder: bytes) -> bool:
        """Return whether the scan went into this folder."""
        return any(self._store.batches_of(folder))

    def facts_in(self, folder: bytes) -> dict[bytes, Facts]:
        """Map the file name of each page in the folder to the facts that the scan read from it."""
        facts: dict[bytes, Facts] = {}
        for batch in self._store.batches_of(folder):
            facts |= cached_facts(batch.packed_facts)
        return facts

    def stubs(self) -> Iterator[bytes]:
        """Yield the path of each page that is left out and that redirects."""
        for batch in self._store.batches(FILES):
            facts = cached_facts(batch.packed_facts)
            if batch.size < len(facts):
                left_out = sorted(facts.keys() - batch.names)
                yield from (batch.folder + name for name in left_out if facts[name].redirect)

    def places_of(self, notices: list[Notice]) -> dict[str, list[str]]:
        """Map each notice's topic to all the files or URLs that it is about. `tally` holds only the first few."""
        wanted = {(notice.message.name, notice.topic) for notice in notices}
        places: dict[str, list[str]] = {notice.topic: [] for notice in notices}
        for part_range in self._store.part_ranges:
            if wanted.intersection(part_range.tally.counts):
                for batch in self._store.batches(part_range.span):
                    for topic, examples in unpack_tally(batch.packed_tally).examples.items():
                        if topic in places:
                            places[topic] += examples
        return places

    def not_given_before(self, hints: Iterable[Notice]) -> list[Notice]:
        """Return the hints that no earlier run has given, and record them in the cache as given."""
        given = self._store.kept(_HINTS_GIVEN) or []
        new = [hint for hint in hints if hint not in given]
        self._store.keep(_HINTS_GIVEN, [*given, *map(str, new)][-_MOST_HINTS_REMEMBERED:])
        return new

    def remember(self, name: str, value: Any) -> None:
        """Store a value of built-in types in the cache. This is for commands that do more work than a build."""
        self._store.keep(CacheKey(name), value)

    def recall(self, name: str) -> Any:
        """Return the value that was remembered under this name, or None."""
        return self._store.kept(CacheKey(name))

    def remember_published(self, ranges: list[tuple[PartRange, list[PublishedPart]]], digests: PartDigests) -> None:
        """Record the parts that were made from each range, so that the next update can skip the unchanged ones."""
        for part_range, parts in ranges:
            self._store.keep_published(part_range, parts)
        self._store.keep(PART_DIGESTS, digests)

    def is_reincluded(self, path: bytes) -> bool:
        """Return whether an ignore pattern that starts with `!` includes this file, or a folder above it."""
        return self.judge.is_reincluded(path, self.probe)

    def markup_at(self, path: bytes) -> bytes | None:
        """Read a page from disk. Return None if it has gone since the scan, or is too large to parse."""
        return read_again(self.tree.real(path))

    def fingerprint_like(self, old: str, page: Page) -> str:
        """Return the page's fingerprint in the format of an old one, so that the two can be compared."""
        version = self.wanted.selectors.version_of(old)
        if version is None or version == self.format_version:
            return page.fingerprint
        return self._fingerprint_in(version, page)

    def _fingerprint_in(self, version: int, page: Page) -> str:
        from fsmap.pages.fingerprint.formats import fingerprint_in

        return fingerprint_in(version, page.fingerprint, page.path, self.markup_at, self.wanted.selectors)

    def file_at(self, url: str) -> bytes | None:
        """Return the path of the file that is served at this URL, whether or not it is listed."""
        return self.addresses.file_at(url, self.tree.is_file)

    def listed_file_at(self, url: str) -> bytes | None:
        """Return the path of the page that is listed at exactly this URL, if there is one."""
        for path in self.addresses.paths_at(url):
            name = path.rpartition(b"/")[2]
            if self.urls_in(folder_of(path)).get(name) == url:
                return path
        return None

    @cached_property
    def home_page(self) -> Path | None:
        """Return the home page's file on disk. If there is none, return that of the first listed page."""
        indexes = filter(self.tree.is_file, self.addresses.index_names)
        listed = (batch.folder + name for batch in self._store.batches(FILES) for name in batch.names)
        path = next(indexes, None) or next(listed, None)
        return Path(os.fsdecode(self.tree.real(path))) if path else None

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.tree, self.judge)

    @cached_property
    def host_rule(self) -> HostRule:
        return self.judge.host_rule(self.probe)

    @cached_property
    def news(self) -> NewsPart | None:
        """Return the Google News sitemap, or None if that is turned off or no URL is listed."""
        news = next((each for each in self.extensions if isinstance(each, News)), None)
        if not news or not self.urls:
            return None
        first_url = next(self.listed_urls())
        return news_part(news, news.articles_at(self._store, self.clock.now), first_url, self.fingerprint_version)

    @cached_property
    def _taggers(self) -> list[Tagger]:
        return [each.tagger(self._store) for each in self.extensions if isinstance(each, SiteExtension)]

    @cached_property
    def urls_in(self) -> Callable[[bytes], dict[bytes, str]]:
        """Return a cached function that takes a folder, and maps its listed pages' file names to their URLs."""
        store = self._store

        @lru_cache(maxsize=_FOLDERS_REMEMBERED)
        def urls_in(folder: bytes) -> dict[bytes, str]:
            urls: dict[bytes, str] = {}
            for batch in store.batches_of(folder):
                urls |= urls_by_name(batch)
            return urls

        return urls_in


def _skips_of(batches: Iterable[StoredBatch]) -> Iterator[Skip]:
    for batch in batches:
        yield from sorted(batch.skips, key=attrgetter("path"))
