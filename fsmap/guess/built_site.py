"""What the built site itself shows, in its sitemap and a sample of its pages. It speaks for any generator."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import FsmapError
from fsmap.history.foreign import ForeignSitemap, foreign_sitemaps_in
from fsmap.pages.canonical import implied_base
from fsmap.pages.facts import Facts, Wanted
from fsmap.pages.read import read_facts
from fsmap.pages.spelling import links_in
from fsmap.scan.tree import Tree
from fsmap.standards.urls import decode_path, encode_path, html_stem, origin_of, without_spelling

NO_BASE = "https://unknown.invalid/"  # stands in until the base URL is settled
INDEX_NAMES = ("index.html", "index.htm", "index.xhtml", "index.shtml", "default.html", "default.htm", "Default.htm")

_SAMPLED_PAGES = 50
_PAGES_SAMPLED_FOR_LINKS = 20
_SAMPLED_FOLDERS = 500
_SAMPLED_URLS = 200
_MOST_NAMES = 5000  # in a folder that is sampled
_NOT_PART_OF_A_SITE = ("node_modules",)


class SampledPage(NamedTuple):
    file: Path
    path: bytes  # in the site
    facts: Facts


def shallowest_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yield the first few hundred folders, each with the sorted names of its files.

    A very large folder gives only its index page. The first of its names would differ from one disk to the next.
    """
    folders = deque([root])
    for _ in range(_SAMPLED_FOLDERS):
        if not folders:
            return
        folder = folders.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = list(islice(listing, _MOST_NAMES + 1))
            subfolders = {each.name for each in entries if each.is_dir()}
        except OSError:
            continue
        if len(entries) > _MOST_NAMES:
            yield folder, [name for name in INDEX_NAMES if os.path.isfile(folder / name)]
            continue
        yield folder, sorted(each.name for each in entries if each.name not in subfolders)
        wanted = sorted(name for name in subfolders if not name.startswith(".") and name not in _NOT_PART_OF_A_SITE)
        folders.extend(folder / name for name in wanted[:_SAMPLED_FOLDERS])


@dataclass(frozen=True)
class BuiltSite:
    """Each kind of evidence is read when it is first asked for, since most builds need little of it."""

    root: Path
    tree: Tree | None = None  # for the hook, which sees only the files that git tracks
    entry_name: str = "sitemap.xml"

    @cached_property
    def sitemap(self) -> ForeignSitemap | None:
        """Another tool's sitemap in the root, under any usual name."""
        return next(
            (each for each in foreign_sitemaps_in(self.root, self.entry_name, NO_BASE) if not each.damage), None
        )

    @cached_property
    def home_page(self) -> Path | None:
        return next((self.root / name for name in INDEX_NAMES if self.is_file(name.encode())), None)

    @cached_property
    def pages(self) -> list[SampledPage]:
        """The shallowest pages, without redirect stubs."""
        return self.sample(Wanted())

    def sample(self, wanted: Wanted) -> list[SampledPage]:
        sample = []
        for file, path in islice(self.shallowest_pages(), _SAMPLED_PAGES):
            with suppress(OSError):  # the build will warn of it
                reading = read_facts(os.fsencode(file), path, file.stat().st_size, wanted)
                sample.append(SampledPage(file, path, reading.facts))
        return [page for page in sample if not page.facts.redirect]

    def shallowest_pages(self) -> Iterator[tuple[Path, bytes]]:
        """Yield the file and the path of each HTML page."""
        for folder, names in shallowest_folders(self.root):
            for name in names:
                if html_stem(os.fsencode(name)) and not name.startswith("."):
                    path = os.fsencode((folder / name).relative_to(self.root).as_posix())
                    if self.is_file(path):
                        yield folder / name, path

    def urls_in_sitemap(self, base: str, on_fault: Callable[[FsmapError], None] = lambda fault: None) -> Iterator[str]:
        """As they would be under `base`. The generator may have had a dev server's address, or none."""
        for url in self.sitemap.urls(on_fault) if self.sitemap else ():
            old_base = next(
                (each for each in (self.base_of_sitemap, NO_BASE) if each and f"{url}/".startswith(each)), ""
            )
            yield base + url[len(old_base) :] if old_base else url

    def is_file(self, path: bytes) -> bool:
        return self.tree.is_file(path) if self.tree else os.path.isfile(os.path.join(self.root, os.fsdecode(path)))

    def links(self, base: str) -> list[str]:
        """Return where the links in the sampled pages lead, if the site is served at `base`."""
        return [url for urls in self._links_by_page(base) for url in urls]

    def canonicals(self, base: str) -> list[str]:
        links = (page.facts.resolve(page.facts.canonical, base + encode_path(page.path)) for page in self.pages)
        return [url for url, page in zip(links, self.pages, strict=True) if url and page.facts.canonical]

    def base_of_canonicals(self) -> str | None:
        """The one that most pages agree on."""
        votes = Counter(filter(None, (implied_base(page.path, page.facts.canonical) for page in self.pages)))
        return max(votes, key=votes.__getitem__, default=None)

    @cached_property
    def base_of_sitemap(self) -> str | None:
        urls = [url for url in self.sitemap.urls() if not url.startswith(NO_BASE)] if self.sitemap else []
        return self.base_of(urls[:: len(urls) // _SAMPLED_URLS + 1])

    def base_of_links(self) -> str | None:
        """Only if most pages link to the site's other pages by whole URLs. Some may link to a twin elsewhere."""
        by_page = [[url for url in urls if not url.startswith(NO_BASE)] for urls in self._links_by_page(NO_BASE)]
        if not (base := self.base_of(url for urls in by_page for url in urls)):
            return None
        inner = [{url for url in urls if url != base and base in self._bases_of(url)} for urls in by_page]
        return base if len(set().union(*inner)) > 1 and 2 * sum(map(bool, inner)) > len(by_page) else None

    def base_of(self, urls: Iterable[str]) -> str | None:
        """The base under which most of these URLs lead to a page. On a tie, the shortest."""
        votes = Counter(base for url in dict.fromkeys(urls) for base in self._bases_of(url))
        return min(votes, key=lambda base: (-votes[base], len(base)), default=None)

    def _links_by_page(self, base: str) -> list[list[str]]:
        pages = islice(self.shallowest_pages(), _PAGES_SAMPLED_FOR_LINKS)
        by_page = [links_in(os.fsencode(file), base + encode_path(path)) for file, path in pages]
        return [links for links in by_page if links]

    def _bases_of(self, url: str) -> Iterator[str]:
        origin = origin_of(url)
        steps = without_spelling(url.removeprefix(origin)).split("/")[1:]
        for depth in range(len(steps) + 1) if "?" not in url else ():
            stem = decode_path("/".join(steps[depth:])).strip(b"/")
            files = [stem + b".html", stem + b".htm", *(stem + b"/" + name.encode() for name in INDEX_NAMES)]
            if any(self.is_file(file.lstrip(b"/")) for file in files):
                yield "/".join([origin, *steps[:depth], ""])
