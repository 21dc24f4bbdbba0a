"""How alike the texts of old and present pages are, by the runs of three words that they share."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from fsmap.history.old_pages import OldPages
from fsmap.pages.read import is_parsed_whole
from fsmap.scan.tree import folder_of
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem

_Sketch = Sequence[int]  # the lowest hashes of a page's runs. Like texts keep much the same ones

_WORD = re.compile(r"[^\W\u2e80-\ud7af]+|\w")  # in Chinese, Japanese and Korean, each character counts as one
_MOST_OLD, _MOST_PRESENT = 1000, 2000  # pages that are read
_MOST_WORDS, _MOST_RUNS = 20_000, 256  # of each page
_NEIGHBOURS = 5  # in each folder, which are read only to tell the theme from a page's own text
_MOST_SHARERS = 20  # a run that more pages have is the theme's
_LEAST_WEIGHT = 8  # of an old page that says enough of its own to be compared


class Likeness(NamedTuple):
    scores: dict[str, dict[str, float]]  # from 0 to 1, by the URL of the old page and then that of the present one
    compared: set[str]  # the present pages that were read, and have some text

    def of(self, old: str, present: str) -> float | None:
        """None if one of them was not read, or says too little."""
        return self.scores[old].get(present, 0) if old in self.scores and present in self.compared else None


class Texts:
    """Reads each page once, and no more than so many. Pages are named by their URLs."""

    def __init__(self, site: Site, old_pages: OldPages) -> None:
        self._site, self._old_pages = site, old_pages
        self._old: dict[str, _Sketch] = {}
        self._present: dict[str, _Sketch] = {}

    def compare(self, old: Iterable[str], present: Iterable[str]) -> Likeness:
        """The likeliest must come first."""
        before = {url: sketch for url in old if (sketch := self._of_old(url))}
        urls = self._with_neighbours(islice(present, _MOST_OLD)) if before else []
        after = {url: sketch for url in urls if (sketch := self._of_present(url))}
        return Likeness(_scores(before, after), set(after))

    def _of_old(self, url: str) -> _Sketch:
        if url not in self._old and len(self._old) < _MOST_OLD:
            page = self._old_pages.read(url)
            self._old[url] = _sketch(page.markup, page.path, self._site) if page else ()
        return self._old.get(url, ())

    def _of_present(self, url: str) -> _Sketch:
        if url not in self._present and len(self._present) < _MOST_PRESENT:
            path = self._site.listed_file_at(url)
            self._present[url] = _sketch(self._site.markup_at(path), path, self._site) if path else ()
        return self._present.get(url, ())

    def _with_neighbours(self, urls: Iterable[str]) -> list[str]:
        """With a few pages beside them and at the root."""
        paths = {url: path for url in urls if (path := self._site.listed_file_at(url))}
        folders = dict.fromkeys([b"", *map(folder_of, paths.values())])
        beside = (url for folder in folders for url in islice(self._site.urls_in(folder).values(), _NEIGHBOURS))
        return [*paths, *islice(beside, _MOST_OLD // 4)]


def _sketch(markup: bytes | None, path: bytes, site: Site) -> _Sketch:
    from fsmap.pages.fingerprint.content import content_of, spaced_text
    from fsmap.pages.parsed import parse  # which loads the parser

    if not (markup and html_stem(path) and is_parsed_whole(markup, len(markup))):
        return ()
    text = " ".join(map(spaced_text, content_of(parse(markup), *site.wanted.selectors)))
    words = _WORD.findall(text.casefold())[:_MOST_WORDS]
    runs = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    return array("L", sorted(set(map(crc32, map(str.encode, runs))))[:_MOST_RUNS])


def _scores(old: Mapping[str, _Sketch], present: Mapping[str, _Sketch]) -> dict[str, dict[str, float]]:
    """The weight of the runs that two pages share, as a part of the mean weight of all their runs.

    A run weighs less the more pages have it, so that a theme, or a form that is filled in, makes no two alike.
    """
    sharers = Counter(run for sketch in old.values() for run in sketch)
    holders: dict[int, list[str]] = defaultdict(list)
    for url, sketch in present.items():
        for run in sketch:
            holders[run].append(url)

    def weight(run: int) -> float:
        pages = max(sharers[run], len(holders.get(run, ())))
        return 1 / pages if pages <= _MOST_SHARERS else 0

    totals = {url: sum(map(weight, sketch)) for url, sketch in present.items()}
    found: dict[str, dict[str, float]] = {}
    for url, sketch in old.items():
        if (total := sum(map(weight, sketch))) >= _LEAST_WEIGHT:
            found[url] = row = defaultdict[str, float](float)
            for run in filter(weight, sketch):
                for other in holders.get(run, ()):
                    row[other] += 2 * weight(run) / (total + totals[other])
    return found
