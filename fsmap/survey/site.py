"""The result of a survey."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from fsmap.dates.clock import Clock
from fsmap.pages.addresses import Addresses
from fsmap.scan.batches import StoredBatch
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.scan.store import Store
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.sitemap.extensions.extension import Extension, SiteExtension, UrlsIn
from fsmap.sitemap.format import LATEST_FORMAT
from fsmap.sitemap.tags import render
from fsmap.survey.entries import EntryMaker
from fsmap.survey.pages import Pages, urls_by_name
from fsmap.tally import Tally

_FOLDERS_REMEMBERED = 64


@dataclass(frozen=True)
class Site:
    """The pages as they are now."""

    settings: Settings
    tree: Tree
    store: Store
    maker: EntryMaker
    extensions: list[Extension]
    tally: Tally
    urls: int  # how many are listed
    is_version_1: bool = (
        False  # whether its entries get the fingerprints of that format, to compare with such a sitemap
    )

    @property
    def clock(self) -> Clock:
        return self.maker.dater.clock

    @property
    def addresses(self) -> Addresses:
        return self.maker.verdicts.judge.addresses

    @property
    def has_fingerprints(self) -> bool:
        return self.maker.wanted.fingerprint

    @property
    def fingerprint_version(self) -> int | None:
        return (1 if self.is_version_1 else LATEST_FORMAT) if self.has_fingerprints else None

    def pages(self, batches: Iterable[StoredBatch]) -> Pages:
        """The listed pages of these batches, with all their tags. `content` dates are not decided yet."""
        pages = Pages.empty()
        across_pages = [each for each in self.extensions if isinstance(each, SiteExtension)]
        for batch in batches:
            if batch.size:
                start = len(pages.urls)
                pages.add(batch)
                for extension in () if batch.key.startswith(EXTRA_SECTION) else across_pages:
                    tags = extension.tags(batch.folder, urls := urls_by_name(batch), self.urls_in)
                    for position, name in enumerate(urls, start):
                        pages.tags[position] += render(tags.get(name, ()))
        return pages._replace(fingerprints=pages.v1_fingerprints) if self.is_version_1 else pages

    @cached_property
    def urls_in(self) -> UrlsIn:
        store = self.store

        @lru_cache(maxsize=_FOLDERS_REMEMBERED)
        def urls_in(folder: bytes) -> dict[bytes, str]:
            return {name: url for batch in store.batches_of(folder) for name, url in urls_by_name(batch).items()}

        return urls_in
