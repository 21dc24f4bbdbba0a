"""Reads evidence from the built site: its sitemap and a sample of its pages. This works for any generator."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from fsmap.errors import FsmapError
from fsmap.history.foreign import ForeignSitemap, foreign_sitemaps_in
from fsmap.pages.canonical import implied_base
from fsmap.pages.facts import Facts, Wanted
from fsmap.pages.read import read_facts
from fsmap.pages.spelling import links_in
from fsmap.scan.tree import Tree
from fsmap.standards.urls import decode_path, encode_path, html_stem, origin_of, without_spelling

NO_BASE = "https://unknown.invalid/"  # This stands in for the base URL until that is known.
INDEX_NAMES = ("index.html", "index.htm", "index.xhtml", "index.shtml", "default.html", "default.htm", "Default.htm")

_SAMPLED_PAGES = 50
_PAGES_SAMPLED_FOR_LINKS = 20
_SAMPLED_FOLDERS = 500
_SAMPLED_URLS = 200
_MAX_NAMES_PER_FOLDER = 5000
_NOT_PART_OF_A_SITE = ("node_modules",)

_T = TypeVar("_T")


class SampledPage(NamedTuple):
    file: Path
    path: bytes  # from the root
    facts: Facts


def spread_sample(items: list[_T], size: int) -> list[_T]:
    """Return at most `size` items, taken at even steps through the list."""
    step = len(items) // size + 1
    return items[::step]


def shallowest_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yield the few hundred folders nearest the root, each with the sorted names of its files.

    A very large folder gives only its index page, since a partial listing would differ from one disk to the next.
    """
    folders = deque([root])
    for _ in range(_SAMPLED_FOLDERS):
        if not folders:
            return
        folder = folders.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = list(islice(listing, _MAX_NAMES_PER_FOLDER + 1))
            subfolders = {entry.name for entry in entries if entry.is_dir()}
        except OSError:
            continue
        if len(entries) > _MAX_NAMES_PER_FOLDER:
            yield folder, [name for name in INDEX_NAMES if os.path.isfile(folder / name)]
            continue
        yield folder, sorted(entry.name for entry in entries if entry.name not in subfolders)
        wanted = sorted(name for name in subfolders if not name.startswith(".") and name not in _NOT_PART_OF_A_SITE)
        folders.extend(folder / name for name in wanted[:_SAMPLED_FOLDERS])


@dataclass(frozen=True)
class BuiltSite:
    """Gives evidence about the site in a web root. Each kind is read on demand, since most builds need little."""

    root: Path
    tree: Tree | None = None  # for the hook, which sees only the files that git tracks
    entry_name: str = "sitemap.xml"

    @cached_property
    def sitemap(self) -> ForeignSitemap | None:
        """Return another tool's sitemap from the root, if there is a readable one with a usual name."""
        for sitemap in foreign_sitemaps_in(self.root, self.entry_name, NO_BASE):
            if not sitemap.damage:
                return sitemap
        return None

    @cached_property
    def home_page(self) -> Path | None:
        for name in INDEX_NAMES:
            if self.is_file(name.encode()):
                return self.root / name
        return None

    @cached_property
    def pages(self) -> list[SampledPage]:
        """Return a sample of the pages, with only their basic facts."""
        return self.sample(Wanted())

    def sample(self, wanted: Wanted) -> list[SampledPage]:
        """Read the wanted facts from the pages nearest the root. Pages that only redirect are left out."""
        sample = []
        for file, path in islice(self.shallowest_pages(), _SAMPLED_PAGES):
            with suppress(OSError):  # The build will warn about an unreadable page.
                reading = read_facts(os.fsencode(file), path, file.stat().st_size, wanted)
                sample.append(SampledPage(file, path, reading.facts))
        return [page for page in sample if not page.facts.redirect]

    def shallowest_pages(self) -> Iterator[tuple[Path, bytes]]:
        """Yield each HTML page's path on disk and its path in the site, those nearest the root first."""
        for folder, names in shallowest_folders(self.root):
            for name in names:
                if html_stem(os.fsencode(name)) and not name.startswith("."):
                    path = os.fsencode((folder / name).relative_to(self.root).as_posix())
                    if self.is_file(path):
                        yield folder / name, path

    def urls_in_sitemap(self, base: str, on_fault: Callable[[FsmapError], None] = lambda fault: None) -> Iterator[str]:
        """Yield the URLs in the other tool's sitemap, with their base URL replaced by `base`.

        Their own may be wrong, since the generator may have been given a dev server's URL, or no URL at all.
        """
        if not self.sitemap:
            return
        for url in self.sitemap.urls(on_fault):
            for old_base in (self.base_of_sitemap, NO_BASE):
                if old_base and f"{url}/".startswith(old_base):
                    url = base + url[len(old_base) :]
                    break
            yield url

    def is_file(self, path: bytes) -> bool:
        if self.tree:
            return self.tree.is_file(path)
        return os.path.isfile(os.path.join(self.root, os.fsdecode(path)))

    def links(self, base: str) -> list[str]:
        """Return where the links in the sampled pages lead, if the site is served at `base`."""
        return list(chain.from_iterable(self._links_by_page(base)))

    def canonicals(self, base: str) -> list[str]:
        """Return the canonical URLs of the sampled pages, if the site is served at `base`."""
        urls = []
        for page in self.pages:
            if page.facts.canonical:
                url = page.facts.resolve(page.facts.canonical, base + encode_path(page.path))
                if url:
                    urls.append(url)
        return urls

    def base_of_canonicals(self) -> str | None:
        """Return the base URL that the most canonical links imply."""
        bases = [implied_base(page.path, page.facts.canonical) for page in self.pages]
        votes = Counter(base for base in bases if base)
        return max(votes, key=lambda base: votes[base], default=None)

    @cached_property
    def base_of_sitemap(self) -> str | None:
        """Return the base URL that the absolute URLs in the other tool's sitemap imply."""
        if not self.sitemap:
            return None
        urls = [url for url in self.sitemap.urls() if not url.startswith(NO_BASE)]
        return self.base_of(spread_sample(urls, _SAMPLED_URLS))

    def base_of_links(self) -> str | None:
        """Return the base URL that the links imply, if most pages link to the site's other pages by absolute URLs.

        A few such links prove nothing, since they may lead to a copy of the site elsewhere.
        """
        absolute_links_by_page = []
        for links in self._links_by_page(NO_BASE):
            absolute_links_by_page.append([url for url in links if not url.startswith(NO_BASE)])
        base = self.base_of(chain.from_iterable(absolute_links_by_page))
        if not base:
            return None

        linked_urls: set[str] = set()
        linking_pages = 0
        for links in absolute_links_by_page:
            internal_links = {url for url in links if url != base and base in self._possible_bases(url)}
            if internal_links:
                linked_urls |= internal_links
                linking_pages += 1
        if len(linked_urls) > 1 and linking_pages > len(absolute_links_by_page) / 2:
            return base
        return None

    def base_of(self, urls: Iterable[str]) -> str | None:
        """Return the base URL under which the most of these URLs lead to a page, or None if none does.

        The shortest base URL wins a tie.
        """
        votes: Counter[str] = Counter()
        for url in dict.fromkeys(urls):
            votes.update(self._possible_bases(url))
        return min(votes, key=lambda base: (-votes[base], len(base)), default=None)

    def _links_by_page(self, base: str) -> list[list[str]]:
        """Return the links of each sampled page that has any."""
        pages = islice(self.shallowest_pages(), _PAGES_SAMPLED_FOR_LINKS)
        by_page = [links_in(os.fsencode(file), base + encode_path(path)) for file, path in pages]
        return [links for links in by_page if links]

    def _possible_bases(self, url: str) -> Iterator[str]:
        """Yield each base URL under which this URL would lead to a page in the root."""
        if "?" in url:
            return
        origin = origin_of(url)
        segments = without_spelling(url.removeprefix(origin)).split("/")[1:]
        for depth in range(len(segments) + 1):
            stem = decode_path("/".join(segments[depth:])).strip(b"/")
            files = [stem + b".html", stem + b".htm", *(stem + b"/" + name.encode() for name in INDEX_NAMES)]
            if any(self.is_file(file.lstrip(b"/")) for file in files):
                yield "/".join([origin, *segments[:depth], ""])
