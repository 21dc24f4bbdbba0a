"""Runs a whole validation. It reads a sitemap and its parts, checks every entry, and fetches the pages if asked."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fsmap.commands.validate import checks
from fsmap.commands.validate.checks import Problem
from fsmap.commands.validate.entries import (
    check_dates_differ,
    check_entry,
    check_head,
    check_non_entry,
    check_value,
    is_entry,
    moment_in,
)
from fsmap.commands.validate.extensions import check_media, check_translations, has_news, purpose_of, translations_in
from fsmap.commands.validate.findings import Findings
from fsmap.commands.validate.listed import ListedUrls, temporary_listed_urls
from fsmap.commands.validate.urls import AllowedFolders, check_scope, check_syntax, url_in
from fsmap.dates.spread import DateSpread
from fsmap.errors import FsmapError, UsageError
from fsmap.settings.types import PROTOCOL_MAX_URLS
from fsmap.sitemap.extensions.news import MAX_ARTICLES
from fsmap.sitemap.part_files import file_of_part, file_served_at
from fsmap.sitemap.reader import XML_SPACE, Damage, DamagedError, Element, Sitemap, open_sitemap
from fsmap.sitemap.source import (
    BadGzipError,
    MissingError,
    OnRedirect,
    TooLargeError,
    chunks_of,
)
from fsmap.standards.robots_txt import ROBOTS_FILE, RobotsTxt
from fsmap.standards.urls import host_of, origin_of
from fsmap.system.progress import ProgressBar

_UNKNOWN_HOST = checks.PAGES_UNCHECKED._replace(fix="Say where the file is served, with --base-url.")

_CHECK_FOR = {
    Damage.EMPTY: checks.EMPTY,
    Damage.ENCODING: checks.ENCODING,
    Damage.ENTITIES: checks.ENTITIES,
    Damage.ESCAPING: checks.XML_ESCAPING,
    Damage.MALFORMED: checks.MALFORMED,
    Damage.NOT_A_SITEMAP: checks.NOT_A_SITEMAP,
}


class Fetching(NamedTuple):
    """The number of pages to fetch at once, and the number to fetch in all. A `sample` of None means every page."""

    jobs: int
    sample: int | None = None


def validate(start: Path | str, address: str | None, fetching: Fetching | None, progress_bar: ProgressBar) -> Findings:
    """Check the sitemap at `start`, which is a file or a URL.

    `address` is the URL at which the sitemap or its folder is served, if known. The listed pages are fetched and
    checked only if `fetching` is given.
    """
    with temporary_listed_urls() as listed_urls:
        with progress_bar("Reading") as progress:
            checker = SitemapChecker(start, address, listed_urls, progress)
            report = checker.run()
        if fetching and checker.scope:
            if address or not report.has(checks.OTHER_HOST):
                _fetch(listed_urls, host_of(checker.scope.folder), fetching, report, progress_bar)
            else:
                report.add(str(start), [Problem(_UNKNOWN_HOST, None, "it lists several hosts, so its own is unknown")])
    return report


def _fetch(listed_urls: ListedUrls, host: str, fetching: Fetching, report: Findings, progress_bar: ProgressBar) -> None:
    # This is imported late, since the HTTP client and the HTML parser are slow to load.
    from fsmap.commands.validate.pages import check_pages

    listed = listed_urls.count_on(host)
    total = min(listed, fetching.sample or listed)
    with progress_bar("Fetching") as progress:
        sample = total if total < listed else None
        listings = listed_urls.listings_on(host, sample)
        check_pages(listings, fetching.jobs, report, lambda: progress(report.pages, total))


class _NestedIndexError(Exception):
    """A part is itself an index."""


def _up_to_max_errors(problems: Iterator[Problem]) -> Iterator[Problem]:
    errors = 0
    for problem in problems:
        yield problem
        if problem.check.severity == "error":
            errors += 1
        if errors == checks.MAX_ERRORS:
            yield Problem(checks.TOO_MANY_ERRORS, problem.line)
            return


def _stay_on_host(url: str, target: str) -> None:
    if host_of(target) != host_of(url):
        raise FsmapError(f"{url} redirects to another host, which fsmap does not contact: {target}")


class SitemapChecker:
    """An object that checks a sitemap and its parts, without fetching the pages.

    `address` is the URL at which `start` is served. If it is None, the sitemap is assumed to be on the host of its
    first URL.
    """

    def __init__(
        self, start: Path | str, address: str | None, listed_urls: ListedUrls, progress: Callable[[int, None], None]
    ) -> None:
        self.report = Findings()
        self.scope = AllowedFolders.around(address) if address else None
        self._start = start
        self._knows_address = address is not None
        self._listed = listed_urls
        self._progress = progress
        self._now = datetime.now(UTC)
        self._dates = DateSpread()
        self._robots: RobotsTxt | None = None  # read at the first page, once the host is known
        self._parts: dict[str, int] = {}  # the URL of each part, with the line of the index that names it

    def run(self) -> Findings:
        try:
            self.report.add(str(self._start), self._check_file(self._start, None))
        except FsmapError as error:
            if isinstance(self._start, Path):
                raise UsageError(f"{error}. Name a sitemap's file, or its URL with https://.") from error
            raise FsmapError(f"{error}. Check the sitemap's address.") from error
        self._check_parts()
        for (url, file, line), target in self._listed.links_without_return():
            self.report.add(file, [Problem(checks.HREFLANG_RETURN, line, f"{target} has no link to {url}")])
        self.report.add(str(self._start), check_dates_differ(self._dates))
        return self.report

    def _check_parts(self) -> None:
        """Check each part that the index names, except for those on other hosts."""
        scope = self.scope
        if not scope:
            return
        for url, line in self._parts.items():
            if host_of(url) != host_of(scope.folder):
                continue
            try:
                location: Path | str = url
                if isinstance(self._start, Path):
                    location = self._file_of(url, line, self._start, scope)
                self.report.add(str(location), self._check_file(location, scope.of_part(url)))
            except _NestedIndexError:
                self.report.add(str(self._start), [Problem(checks.NESTED_INDEX, line, url)])
            except FsmapError as error:
                check = checks.MISSING_PART if isinstance(error, MissingError) else checks.UNREADABLE_PART
                self.report.add(str(self._start), [Problem(check, line, str(error))])

    def _file_of(self, url: str, line: int, index: Path, scope: AllowedFolders) -> Path:
        """Return the path on disk of the sitemap part that the index lists as `url`.

        If that file would be served at a different URL, report the mismatch, and return the path anyway.
        """
        if not self._knows_address:
            return file_of_part(url, index, scope.folder)
        file = file_served_at(url, index, scope.folder)
        if file:
            return file
        file = file_of_part(url, index, scope.folder)
        served_at = scope.folder + quote(os.fsencode(file.relative_to(index.parent).as_posix()))
        self.report.add(str(index), [Problem(checks.MISSING_PART, line, f"{url} has no file; it is at {served_at}")])
        return file

    def _check_file(self, location: Path | str, part_scope: AllowedFolders | None) -> Iterator[Problem]:
        """Yield the problems in a file. Raises `FsmapError` if it cannot be read or fetched.

        `part_scope` is given only for a part of an index.
        """
        try:
            with closing(chunks_of(location, on_redirect=partial(self._on_redirect, str(location)))) as chunks:
                sitemap = open_sitemap(chunks)
                if sitemap.is_index and part_scope:
                    raise _NestedIndexError
                yield from check_head(sitemap)
                yield from _up_to_max_errors(self._check_content(sitemap, str(location), part_scope))
        except DamagedError as error:
            yield Problem(_CHECK_FOR[error.damage], error.line, error.cause)
        except BadGzipError as error:
            yield Problem(checks.BAD_GZIP, None, str(error.__cause__))
        except TooLargeError:
            yield Problem(checks.TOO_LARGE)
        self.report.sitemaps += 1

    def _on_redirect(self, url: str, target: str) -> None:
        _stay_on_host(url, target)
        if url == self._start:  # it may have moved from http to https
            self.scope = AllowedFolders.around(origin_of(target) + url.removeprefix(origin_of(url)))

    def _check_content(self, sitemap: Sitemap, file: str, part_scope: AllowedFolders | None) -> Iterator[Problem]:
        entries = articles = others = 0
        for element in sitemap.content:
            if is_entry(element, sitemap.root):
                entries += 1
                yield from self._check_entry(element, file, part_scope)
                if has_news(element):
                    articles += 1
                    if articles == MAX_ARTICLES + 1:
                        yield Problem(checks.UNUSABLE_NEWS, element.line, f"the file has over {MAX_ARTICLES:,}")
            else:
                others += 1
                yield from check_non_entry(element, sitemap.root, follows_entry=entries > 0)
            if max(entries, others) > PROTOCOL_MAX_URLS:
                yield Problem(checks.TOO_MANY, element.line)
                return
        if not entries:
            yield Problem(checks.EMPTY, sitemap.root.line)

    def _check_entry(self, entry: Element, file: str, part_scope: AllowedFolders | None) -> Iterator[Problem]:
        is_page = entry.name == "url"
        yield from check_entry(entry)
        for field in entry.children:
            if field.namespace != entry.namespace:
                continue
            if field.name == "loc":
                yield from self._check_loc(field.text.strip(XML_SPACE), field.line, entry, file, part_scope)
            else:
                yield from check_value(field, self._now)
        if is_page:
            date = entry.value("lastmod")
            if moment_in(date):
                self._dates.add(date)
            self.report.urls += 1
            if self.report.urls % 1000 == 0:
                self._progress(self.report.urls, None)

    def _check_loc(
        self, loc: str, line: int, entry: Element, file: str, part_scope: AllowedFolders | None
    ) -> Iterator[Problem]:
        url = url_in(loc)
        if not url:
            yield Problem(checks.BAD_URL, line, repr(loc))
            return
        self.scope = self.scope or AllowedFolders.anywhere_on(url)
        yield from check_syntax(loc, line)
        if entry.name == "url":
            yield from check_scope(url, line, part_scope or self.scope)
            yield from self._check_page(url, line, entry, file, self.scope)
        else:
            yield from check_scope(url, line, AllowedFolders.anywhere_on(self.scope.folder))
            yield from self._add_part(url, line, file)

    def _add_part(self, url: str, line: int, file: str) -> Iterator[Problem]:
        if url in self._parts:
            yield Problem(checks.DUPLICATE, line, f"{url} is also at {file}:{self._parts[url]}")
        else:
            self._parts[url] = line

    def _check_page(self, url: str, line: int, entry: Element, file: str, scope: AllowedFolders) -> Iterator[Problem]:
        earlier = self._listed.add(url, file, line, purpose_of(entry, os.path.basename(file)))
        if earlier:
            yield Problem(checks.DUPLICATE, line, f"{url} is also at {earlier.file}:{earlier.line}")
        self._robots = self._robots or _robots_for(self._start, scope.folder, partial(_stay_on_host, scope.folder))
        if self._robots.has_rules and host_of(url) == host_of(scope.folder):
            robots_line = self._robots.blocking_line(url)
            if robots_line:
                yield Problem(checks.FORBIDDEN, line, f"{url} ({ROBOTS_FILE}:{robots_line})")
        yield from check_media(entry, url, self._now)
        links = translations_in(entry)
        if links:
            yield from check_translations(links, url, line)
            self._listed.add_translations(url, line, {target for _, target in links})


def _robots_for(start: Path | str, folder_url: str, on_redirect: OnRedirect) -> RobotsTxt:
    """Return the robots.txt that applies, or an empty one if there is none or it cannot be read.

    If `start` is a URL, the host's robots.txt is fetched. If it is a file, the robots.txt beside it is read, provided
    that `folder_url` is the top of the host.
    """
    top = origin_of(folder_url) + "/"
    with suppress(FsmapError):
        if isinstance(start, str):
            with closing(chunks_of(top + ROBOTS_FILE, on_redirect=on_redirect)) as chunks:
                return RobotsTxt(b"".join(chunks))
        if folder_url == top:
            return RobotsTxt.read(start.with_name(ROBOTS_FILE))
    return RobotsTxt()
