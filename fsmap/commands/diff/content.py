"""`diff --show-content`: the words and links that differ in each re-dated page, and what to ignore to still it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from turbohtml import Element
from xxhash import xxh3_64_intdigest

from fsmap import messages
from fsmap.commands.explain.verdict import path_behind
from fsmap.history.old_pages import MOST_DOWNLOADS, OldPages
from fsmap.messages import Notice
from fsmap.pages.facts import Selectors
from fsmap.pages.fingerprint.hashes import fingerprint_of
from fsmap.pages.fingerprint.parts import squeezed
from fsmap.pages.html import content_lines, gathered_from
from fsmap.pages.read import is_parsed_whole
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem

_ECHOES = ("words", "cell", "linked")
_CONTEXT_WORDS = 3
_LONGEST_RUN = 160  # characters shown of what was removed or added in one place
_MOST_COMPARED = 5000  # lines or words. The work can grow with their square
_MOST_LINES = 20  # for one page
_SAMPLES, _LARGEST_SAMPLE = 30, 1_000_000  # pages in which an element to ignore is sought, and their bytes
_MOST_TRIED, _FEWEST_EXPLAINED = 12, 2
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)  # which needs no escape in a selector or a shell
_LONGEST_LINE = 100  # characters that a theme adds, which may be most of a short page
_NUMBER = re.compile(r"\d+")
_TAGS_OF_THEMES = ("time", "footer", "address", "small", "aside")

_Change = tuple[slice, slice]


class _Pair(NamedTuple):
    old: bytes
    new: bytes
    path: bytes


class ContentDiff:
    def __init__(self, site: Site, named: str | None) -> None:
        """`named` is where the user has said that the earlier sitemap is."""
        self._site, self._selectors = site, site.wanted.selectors
        self._old_pages = OldPages(named, site.settings.root, site.addresses)
        self._samples: list[_Pair] = []
        self._without_old_page = 0

    def lines(self, url: str) -> list[str] | None:
        """What differs in the listed page at `url`. None if that cannot be told."""
        if not ((path := path_behind(self._site, url)) and self._site.tree.is_file(path)):
            return None
        if not html_stem(path) or (new := self._site.markup_at(path)) is None:
            return ["file: it is compared whole, byte by byte"]
        old = self._old_pages.read(url)
        # Git may have the page as it is now, and then that tells nothing of what was published.
        is_current = old and old.markup == new and self._site.has_fingerprints
        if not old or is_current or not is_parsed_whole(old.markup, len(old.markup)):
            self._without_old_page += 1
            return None
        lines = changes_between(*(pair := _Pair(old.markup, new, path)), self._selectors)
        if lines and max(len(pair.old), len(new)) <= _LARGEST_SAMPLE:  # by a hash, so that they are from the whole site
            self._samples = sorted([*self._samples, pair], key=lambda each: xxh3_64_intdigest(each.path))[:_SAMPLES]
        more = [f"and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
        return lines[:_MOST_LINES] + more

    def hints(self) -> Iterator[Notice]:
        """About the pages so far."""
        if self._without_old_page and self._old_pages.downloads_left:
            cause = "no earlier version of them was found"
            source = "the folder of the last release, or the live site's address,"
            yield messages.NO_OLD_PAGES(pages=self._without_old_page, cause=cause, source=source)
        elif self._without_old_page:
            cause = f"fsmap downloads {MOST_DOWNLOADS} at most, and stops at an error"
            source = "the folder of the last release"
            yield messages.NO_OLD_PAGES(pages=self._without_old_page, cause=cause, source=source)
        if self._site.has_fingerprints and (selector := _what_to_ignore(self._samples, self._selectors)):
            yield messages.IGNORE_ONE_ELEMENT(setting=json.dumps(selector, ensure_ascii=False))


def _what_to_ignore(samples: list[_Pair], selectors: Selectors) -> str | None:
    """The setting with which most of the `samples` would not differ, by one more element. The smallest is best."""
    pages: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for pair in samples:
        differing = dict(_differing_elements(pair, selectors))
        pages.update(differing.keys())
        sizes.update(differing)
    fewest = max(len(samples) // 2 + 1, _FEWEST_EXPLAINED)
    likely = sorted((each for each in pages if pages[each] >= fewest), key=lambda each: sizes[each] / pages[each])
    for selector in likely[:_MOST_TRIED]:
        tried = selectors._replace(ignored=", ".join(filter(None, [selectors.ignored, selector])))
        if sum(_is_same(pair, tried) for pair in samples) >= fewest:
            return tried.ignored
    return None


def _is_same(pair: _Pair, selectors: Selectors) -> bool:
    old, new = (fingerprint_of(gathered_from(each, pair.path, selectors), selectors) for each in (pair.old, pair.new))
    return new.reads_as(old)


def _differing_elements(pair: _Pair, selectors: Selectors) -> Iterator[tuple[str, int]]:
    """Each selector whose elements differ, and hold less than the rest of the page, with how much that is."""
    old, new = (_elements_in(markup, pair.path, selectors) for markup in (pair.old, pair.new))
    for selector in filter(None, dict.fromkeys([*new, *old])):
        before, after = ("\0".join(element.html for element in each[selector]) for each in (old, new))
        # A place, such as that of the last paragraph, is a theme's only if just its numbers change.
        if before == after or (" " in selector and _NUMBER.sub("", before) != _NUMBER.sub("", after)):
            continue
        size, whole = (sum(len(squeezed(element.text)) for element in new[each]) for each in (selector, ""))
        if 2 * size < whole or size < min(whole, _LONGEST_LINE):
            yield selector, size


def _elements_in(markup: bytes, path: bytes, selectors: Selectors) -> defaultdict[str, list[Element]]:
    """The elements of a page's content, by each simple selector that names them. The empty one has it whole."""
    page, elements = gathered_from(markup, path, selectors), defaultdict[str, list[Element]](list)
    elements[""] = [root for root in (page.banner, page.content) if root]
    for element in (each for root in elements[""] for each in root.iter_elements()):
        for selector in _selectors_of(element):
            if not (elements[selector] and elements[selector][-1] in element.ancestors):
                elements[selector].append(element)
    return elements


def _selectors_of(element: Element) -> list[str]:
    names = [f".{name}" for name in (element.attr("class") or "").split()] + [f"#{element.attr('id') or ''}"]
    if named := [name for name in names if _PLAIN_NAME.fullmatch(name, 1)]:
        return named
    if element.tag in _TAGS_OF_THEMES:
        return [element.tag]
    places = ("h1 + {}", "main > {}:last-child", "article > {}:last-child", "body > {}:last-child")
    selectors = (place.format(element.tag) for place in places if element.tag in ("p", "div", "span"))
    return list(filter(element.matches, selectors))


def changes_between(old: bytes, new: bytes, path: bytes, selectors: Selectors) -> list[str]:
    """Lines like `text: sow in [-May-] {+June+} and keep`, with the marks of `git diff --word-diff`."""
    before, after = (content_lines(markup, path, selectors) for markup in (old, new))
    kinds = [kind for kind in dict.fromkeys([*before, *after]) if kind not in _ECHOES]
    lines = [f"{kind}: {line}" for kind in kinds for line in _compared(kind, before.get(kind, []), after.get(kind, []))]
    # A change of spaces, of cells or of what is linked comes with nearly any edit, so it is shown only if it is all.
    if not lines and before["words"] != after["words"]:
        lines = [f"text: {line}" for line in _compared("words", before["text"], after["text"])]
    for kind in () if lines else ("cell", "linked"):
        lines += [f"{kind}: {line}" for line in _compared(kind, before[kind], after[kind])]
    return list(dict.fromkeys(lines))


def _compared(kind: str, old: list[str], new: list[str]) -> Iterator[str]:
    for in_old, in_new in _changes(old, new):
        before, after = (" ".join(lines).split() for lines in (old[in_old], new[in_new]))
        if kind == "code" and before == after:
            yield _marked([repr("\n".join(old[in_old]))], [repr("\n".join(new[in_new]))])
        marks = [
            (added, _marked(before[removed], after[added]))
            for removed, added in _changes(before, after)
            if kind != "text" or "".join(before[removed]) != "".join(after[added])
        ]
        yield from _in_context(marks, after)


def _in_context(marks: list[tuple[slice, str]], words: list[str]) -> Iterator[str]:
    """Each mark in its place among the new `words`. Those that are close share a line, so that none is shown bare."""
    line: list[str] = []
    end = 0
    for place, mark in marks:
        is_close = place.start - end <= 2 * _CONTEXT_WORDS and len(" ".join(line)) <= _LONGEST_RUN
        if line and not is_close:
            yield " ".join(line + words[end : min(end + _CONTEXT_WORDS, place.start)])
            line = []
        line += [*words[end if line else max(end, place.start - _CONTEXT_WORDS) : place.start], mark]
        end = place.stop
    if line:
        yield " ".join(line + words[end : end + _CONTEXT_WORDS])


def _changes(old: Sequence[str], new: Sequence[str]) -> Iterator[_Change]:
    """Where they differ. Where that takes in too much to compare, it is one change."""
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) + len(new) > _MOST_COMPARED:
        yield slice(start, start + len(old)), slice(start, start + len(new))
        return
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if operation != "equal":
            yield slice(start + old_start, start + old_end), slice(start + new_start, start + new_end)


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    """How many items both start with."""
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _marked(removed: list[str], added: list[str]) -> str:
    old, new = (_shortened(" ".join(words)) for words in (removed, added))
    return " ".join(filter(None, [old and f"[-{old}-]", new and f"{{+{new}+}}"]))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_RUN else f"{text[:_LONGEST_RUN]}…"
