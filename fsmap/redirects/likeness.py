"""How alike the texts of old and present pages are, by the runs of three words that they share."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from zlib import crc32

from fsmap.history.old_pages import OldPages
from fsmap.pages.read import is_parsed_whole
from fsmap.scan.tree import folder_of
from fsmap.standards.urls import html_stem
from fsmap.survey.site import Site

_Sketch = Sequence[int]  # the lowest hashes of a page's runs. Like texts keep much the same ones

_WORD = re.compile(r"[^\W\u2e80-\ud7af]+|\w")  # in Chinese, Japanese and Korean, each character counts as one
_MOST_PAGES = 1000  # that are read, of the old and of the present
_MOST_WORDS, _MOST_RUNS = 20_000, 256  # of each page
_NEIGHBOURS = 5  # in each folder, which are read only to tell the theme from a page's own text
_MOST_SHARERS = 20  # a run that more pages have is the theme's
_LEAST_WEIGHT = 8  # of an old page that says enough of its own to be compared


class Likeness:
    """Reads the first pages on each side, which are given by their URLs.

    A run weighs less the more pages have it, so that a theme, or a form that is filled in, makes no two alike.
    """

    def __init__(self, old: Iterable[str], present: Iterable[str], site: Site, old_pages: OldPages) -> None:
        pages = ((url, old_pages.read(url)) for url in islice(old, _MOST_PAGES))
        before = {url: _sketch(page.markup, page.path, site) for url, page in pages if page}
        paths = _with_neighbours(islice(present, _MOST_PAGES), site) if before else {}
        self._present = {url: _sketch(site.markup_at(path), path, site) for url, path in paths.items()}
        self.scores = _scores(before, self._present)  # from 0 to 1, by the old URL and then the present one

    def of(self, old: str, present: str) -> float | None:
        """None if one of them was not read, or says too little."""
        return self.scores[old].get(present, 0) if old in self.scores and self._present.get(present) else None


def _with_neighbours(urls: Iterable[str], site: Site) -> dict[str, bytes]:
    """Their paths, with those of a few pages beside them and at the root."""
    paths = {url: path for url in urls if (path := site.listed_file_at(url))}
    folders = dict.fromkeys([b"", *map(folder_of, paths.values())])
    beside = ((url, at + name) for at in folders for name, url in islice(site.urls_in(at).items(), _NEIGHBOURS))
    return paths | dict(islice(beside, _MOST_PAGES // 4))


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
    """The weight of the runs that two pages share, as a part of the mean weight of all their runs."""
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
