"""Measures how similar the texts of removed pages and current pages are, by the shingles that they share.

A shingle, called a run in the code, is three consecutive words. A page's sketch is the lowest hashes of its shingles,
as in bottom-k MinHash.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from fsmap.history.old_pages import OldPages
from fsmap.pages.read import is_parsed_whole
from fsmap.scan.tree import folder_of
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem

# A page's sketch is the lowest hashes of its runs. Similar texts have nearly the same sketch.
_Sketch = Sequence[int]

_WORD = re.compile(r"[^\W\u2e80-\ud7af]+|\w")  # in Chinese, Japanese and Korean, each character counts as one
_MOST_OLD_PAGES = 1000  # that are read in all
_MOST_PRESENT_PAGES = 2000  # that are read in all
_MOST_CANDIDATES = 1000  # present pages in one comparison
_MOST_WORDS = 20_000  # of each page
_MOST_RUNS = 256  # in a sketch
# Neighbours are read only to tell the theme's text from a page's own.
_NEIGHBOURS_PER_FOLDER = 5
_MOST_NEIGHBOURS = 250
_MOST_PAGES_WITH_A_RUN = 20  # a run that more pages have belongs to the theme
_LEAST_WEIGHT = 8  # an old page whose runs weigh less has too little text of its own to compare


class Likeness(NamedTuple):
    """The similarity scores from comparing some removed (old) pages with some current (present) ones."""

    scores: dict[str, dict[str, float]]  # from 0 to 1, by the URL of the old page and then that of the present one
    compared: set[str]  # the present pages that were read, and have some text

    def of(self, old: str, present: str) -> float | None:
        """Return the score of two pages, or None if one of them was not read or has too little text."""
        if old in self.scores and present in self.compared:
            return self.scores[old].get(present, 0)
        return None


class Texts:
    """A comparer of pages' texts, which are identified by URL. It reads each page once, up to a limit on pages."""

    def __init__(self, site: Site, old_pages: OldPages) -> None:
        self._site = site
        self._old_pages = old_pages
        self._old: dict[str, _Sketch] = {}
        self._present: dict[str, _Sketch] = {}

    def compare(self, old: Iterable[str], present: Iterable[str]) -> Likeness:
        """Score the old pages against the present ones.

        The caller should put the likeliest matches first in `present`, since only a limited number of pages are read.
        """
        old_sketches = _sketches(old, self._sketch_of_old)
        if not old_sketches:
            return Likeness({}, set())
        urls = self._with_neighbours(islice(present, _MOST_CANDIDATES))
        present_sketches = _sketches(urls, self._sketch_of_present)
        return Likeness(_scores(old_sketches, present_sketches), set(present_sketches))

    def _sketch_of_old(self, url: str) -> _Sketch:
        if url not in self._old and len(self._old) < _MOST_OLD_PAGES:
            page = self._old_pages.read(url)
            self._old[url] = _sketch(page.markup, page.path, self._site) if page else ()
        return self._old.get(url, ())

    def _sketch_of_present(self, url: str) -> _Sketch:
        if url not in self._present and len(self._present) < _MOST_PRESENT_PAGES:
            path = self._site.listed_file_at(url)
            self._present[url] = _sketch(self._site.markup_at(path), path, self._site) if path else ()
        return self._present.get(url, ())

    def _with_neighbours(self, urls: Iterable[str]) -> list[str]:
        """Return those of the URLs that have a file, followed by a few pages from the root and from the same folders.

        The added pages show which text is boilerplate that many pages share.
        """
        with_file = []
        folders = [b""]
        for url in urls:
            path = self._site.listed_file_at(url)
            if path:
                with_file.append(url)
                folders.append(folder_of(path))
        neighbours: list[str] = []
        for folder in dict.fromkeys(folders):
            neighbours += islice(self._site.urls_in(folder).values(), _NEIGHBOURS_PER_FOLDER)
            if len(neighbours) >= _MOST_NEIGHBOURS:
                break
        return with_file + neighbours[:_MOST_NEIGHBOURS]


def _sketches(urls: Iterable[str], sketch_of: Callable[[str], _Sketch]) -> dict[str, _Sketch]:
    """Return a dict that maps each URL to its page's sketch, leaving out the pages whose sketch is empty."""
    sketches = {url: sketch_of(url) for url in urls}
    return {url: sketch for url, sketch in sketches.items() if sketch}


def _sketch(markup: bytes | None, path: bytes, site: Site) -> _Sketch:
    """Return the sketch of a page's main content: the lowest hashes of its three-word shingles.

    It is empty if the page is not HTML, or is too large to parse.
    """
    # These are imported late, since the parser is slow to load.
    from fsmap.pages.fingerprint.content import content_of, spaced_text
    from fsmap.pages.parsed import parse

    if not (markup and html_stem(path) and is_parsed_whole(markup, len(markup))):
        return ()
    text = " ".join(map(spaced_text, content_of(parse(markup), *site.wanted.selectors)))
    words = _WORD.findall(text.casefold())[:_MOST_WORDS]
    runs = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    hashes = set(map(crc32, map(str.encode, runs)))
    return array("L", sorted(hashes)[:_MOST_RUNS])


def _scores(old: Mapping[str, _Sketch], present: Mapping[str, _Sketch]) -> dict[str, dict[str, float]]:
    """Return the similarity of each pair of pages, from 0 to 1, as `scores[old_url][present_url]`.

    The score is a weighted Dice coefficient: the weight of the shingles that the two pages share, divided by the mean
    of their total weights. A shingle weighs less the more pages have it, so that a shared theme or boilerplate does not
    make two pages alike. An old page with too little text of its own has no entry.
    """
    old_pages_with = Counter(run for sketch in old.values() for run in sketch)
    present_pages_with: dict[int, list[str]] = defaultdict(list)
    for url, sketch in present.items():
        for run in sketch:
            present_pages_with[run].append(url)

    def weight(run: int) -> float:
        pages = max(old_pages_with[run], len(present_pages_with.get(run, ())))
        return 1 / pages if pages <= _MOST_PAGES_WITH_A_RUN else 0

    present_weights = {url: sum(map(weight, sketch)) for url, sketch in present.items()}
    scores: dict[str, dict[str, float]] = {}
    for old_url, sketch in old.items():
        old_weight = sum(map(weight, sketch))
        if old_weight < _LEAST_WEIGHT:
            continue
        row: dict[str, float] = defaultdict(float)
        for run in filter(weight, sketch):
            for url in present_pages_with.get(run, ()):
                row[url] += 2 * weight(run) / (old_weight + present_weights[url])
        scores[old_url] = row
    return scores
