"""The result of a survey."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

from fsmap.dates.clock import Clock
from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import LATEST_FORMAT, Fingerprint, Wanted
from fsmap.pages.read import read_again
from fsmap.rules.host import HostRule
from fsmap.rules.judge import Judge
from fsmap.scan.batches import StoredBatch
from fsmap.scan.keys import FILES, Span
from fsmap.scan.probe import Probe
from fsmap.scan.store import Store
from fsmap.scan.tally import Tally
from fsmap.scan.tree import Tree, folder_of
from fsmap.settings import Settings
from fsmap.site.hidden import GENERATOR, Hidden
from fsmap.site.pages import Pages, final_lines, urls_by_name
from fsmap.site.verdicts import ServerSkips
from fsmap.sitemap.extensions.extension import Extension, SiteExtension, Tagger
from fsmap.sitemap.extensions.news import News, NewsPart, news_part
from fsmap.standards.urls import html_stem

_FOLDERS_REMEMBERED = 64


@dataclass(frozen=True)
class Site:
    """The pages as they are now."""

    settings: Settings
    tree: Tree
    store: Store
    judge: Judge
    clock: Clock
    date_sources: tuple[str, ...]
    wanted: Wanted  # the facts that were read from the pages
    git_dates: dict[bytes, int]  # by real path, where git is among the date sources
    server_skips: ServerSkips
    hidden: Hidden  # the pages that the generator hid
    extensions: list[Extension]
    tally: Tally
    urls: int  # how many are listed
    format_version: int = LATEST_FORMAT  # of its entries' fingerprints: an older one, to compare with such a sitemap

    @property
    def addresses(self) -> Addresses:
        return self.judge.addresses

    @property
    def has_fingerprints(self) -> bool:
        return self.wanted.fingerprint

    @property
    def fingerprint_version(self) -> int | None:
        return self.format_version if self.has_fingerprints else None

    def pages(self, batches: Iterable[StoredBatch]) -> Pages:
        """The listed pages of these batches, with all their tags. `content` dates are not decided yet."""
        pages = Pages.empty()
        for batch in batches:
            if batch.size:
                start = len(pages.urls)
                pages.add(batch)
                for tags in filter(None, (tagger(batch) for tagger in self._taggers)):
                    for position, name in enumerate(batch.names, start):
                        pages.tags[position] += tags.get(name, "")
        if self.format_version != LATEST_FORMAT:
            older = partial(self.fingerprint_in, self.format_version)
            return pages._replace(fingerprints=list(map(older, pages.paths, pages.fingerprints)))
        return pages

    def listed_or_hidden(self) -> Iterator[tuple[bytes, str]]:
        """Yield the path and URL of each file that is listed, or that only the generator's sitemap keeps out."""
        for batch in self.store.batches(FILES):
            folder = batch.folder
            yield from ((folder + name, url) for name, url in urls_by_name(batch).items())
            if self.hidden:
                yield from ((skip.path, skip.url) for skip in batch.skips if skip.reason == GENERATOR)

    def is_brought_back(self, path: bytes) -> bool:
        return self.judge.is_brought_back(path, self.probe)

    def markup_at(self, path: bytes) -> bytes | None:
        return read_again(self.tree.real(path))

    def fingerprint_in(self, version: int, path: bytes | None, known: str) -> str:
        """A page's fingerprint in another format than the `known` one. That takes a parse, until all are upgraded."""
        selectors, fingerprint = self.wanted.selectors, Fingerprint.parse(known)
        is_whole = not fingerprint.markup and (selectors.version_of(known) != 1 or not html_stem(path or b""))
        if not path or is_whole:  # every version hashes other files alike
            return known and str(fingerprint._replace(method=selectors.method(version)))
        from fsmap.pages.fingerprint.hashes import fingerprint_of
        from fsmap.pages.html import gathered_from  # which loads the parser

        markup = self.markup_at(path)
        return "" if markup is None else str(fingerprint_of(gathered_from(markup, path, selectors, version), selectors))

    def lines(self, span: Span) -> bytes:
        """The entries of these batches, for a site without `content` dates."""
        lines = final_lines(self.store, span)
        return self.pages(self.store.batches(span)).lines() if lines is None else lines

    def file_at(self, url: str) -> bytes | None:
        return self.addresses.file_at(url, self.tree.is_file)

    def listed_file_at(self, url: str) -> bytes | None:
        """The path of the page that is listed at just this URL."""
        paths = self.addresses.paths_at(url)
        return next(
            (path for path in paths if self.urls_in(folder_of(path)).get(path.rpartition(b"/")[2]) == url), None
        )

    @cached_property
    def home_page(self) -> Path | None:
        """The file of the home page, or else of the first listed page."""
        indexes = filter(self.tree.is_file, self.addresses.index_names)
        listed = (batch.folder + name for batch in self.store.batches(FILES) for name in batch.names)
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
        news = next((each for each in self.extensions if isinstance(each, News)), None)
        if not (news and self.urls):
            return None
        first_url = next(url for batch in self.store.batches() for url in urls_by_name(batch).values())
        return news_part(news, news.articles_at(self.store, self.clock.now), first_url, self.fingerprint_version)

    @cached_property
    def _taggers(self) -> list[Tagger]:
        return [each.tagger(self.store) for each in self.extensions if isinstance(each, SiteExtension)]

    @cached_property
    def urls_in(self) -> Callable[[bytes], dict[bytes, str]]:
        """From a folder to the URLs of its listed pages, by name."""
        store = self.store

        @lru_cache(maxsize=_FOLDERS_REMEMBERED)
        def urls_in(folder: bytes) -> dict[bytes, str]:
            return {name: url for batch in store.batches_of(folder) for name, url in urls_by_name(batch).items()}

        return urls_in
