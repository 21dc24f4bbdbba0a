"""Finds the lines that a template has added to many pages: those without which the pages hash as they did before."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, combinations, islice
from typing import NamedTuple

from turbohtml import Document, Element

from fsmap.pages.facts import LATEST_FORMAT, Fingerprint, Selectors
from fsmap.pages.fingerprint.content import spaced_text
from fsmap.pages.fingerprint.dated_lines import DATE, PRICE
from fsmap.pages.fingerprint.hashes import fingerprint_of
from fsmap.pages.html import gathered_from

LARGEST_SAMPLE = 1_000_000  # bytes
_LONGEST_LINE, _MOST_NODES = 300, 60
_FEWEST_SAMPLES = 3  # that have a line, for it to be tried
_MOST_TOGETHER = 3
_MOST_TRIED_BYTES, _MOST_TRIES, _FEWEST_TRIES = 20_000_000, 200, 20  # for each sample
_NUMBER = re.compile(r"\d+|(?<=[a-z])s\b")  # "1 minute" and "12 minutes" are one wording
_WRITTEN = "ul *, ol *, dl *, table *, pre *, blockquote *"


class Line(NamedTuple):
    """An element that reads the same on every page, but for its numbers, dates and links."""

    tag: str
    classes: str
    wording: str


class Sample(NamedTuple):
    markup: bytes
    path: bytes
    old: Fingerprint


def added_lines(samples: list[Sample], selectors: Selectors) -> list[frozenset[Line]]:
    """Each set of lines that is all that has changed in one of the `samples`.

    Each try costs a parse, and after a new design all of them fail. So a failure halves the next sample's tries.
    """
    lines = [list(dict.fromkeys(_lines_in(sample, selectors))) for sample in samples]
    counts = Counter(chain.from_iterable(lines))
    found: list[frozenset[Line]] = []
    most_tries = _MOST_TRIES
    for sample, own in zip(samples, lines, strict=True):
        common = sorted((line for line in own if counts[line] >= _FEWEST_SAMPLES), key=lambda line: -counts[line])
        sets = (frozenset(each) for size in range(_MOST_TOGETHER) for each in combinations(common, size + 1))
        tries = islice(chain(found, sets), min(most_tries, _MOST_TRIED_BYTES // (len(sample.markup) + 1)))
        added = next((each for each in tries if is_same_without(each, sample, selectors)), None)
        if not added:
            most_tries = max(most_tries // 2, _FEWEST_TRIES)
        elif added not in found:
            found.append(added)
    return found


def is_same_without(lines: frozenset[Line], page: Sample, selectors: Selectors) -> bool:
    version = selectors.version_of(page.old.method) or LATEST_FORMAT
    gathered = gathered_from(page.markup, page.path, selectors, version, partial(_remove, lines))
    return fingerprint_of(gathered, selectors).reads_as(page.old)


def _remove(lines: frozenset[Line], document: Document) -> None:
    for element in list(document.iter_elements({line.tag for line in lines})):
        if any(line.classes == (element.attr("class") or "") for line in lines) and _line_of(element) in lines:
            element.extract()


def _lines_in(sample: Sample, selectors: Selectors) -> Iterator[Line]:
    """Those of the page as it is parsed, which `_remove` will meet, that are within its content."""
    lines: dict[Element, Line | None] = {}

    def note_lines(document: Document) -> None:
        lines.update((element, _line_of(element)) for element in document.select("body *"))

    page = gathered_from(sample.markup, sample.path, selectors, edit=note_lines)
    for element in chain.from_iterable(root.iter_elements() for root in (page.banner, page.content) if root):
        if (line := lines.get(element)) and (line.wording or element.tag == "a" or element.select_one("a")):
            yield line


def _line_of(element: Element) -> Line | None:
    """None for what is long, has a price, or is an author's: a part of a list or table, with no class."""
    classes = element.attr("class") or ""
    if len(list(islice(element.descendants, _MOST_NODES + 1))) > _MOST_NODES or (
        not classes and element.matches(_WRITTEN)
    ):
        return None
    text = " ".join(spaced_text(element).split())
    if len(text) > _LONGEST_LINE or PRICE.search(wording := DATE.sub("0", text)):
        return None
    pictures = [image.attr("src") or "" for image in element.iter_elements("img", include_self=True)]
    return Line(element.tag, classes, " ".join([_NUMBER.sub("", wording), *pictures]).strip())
