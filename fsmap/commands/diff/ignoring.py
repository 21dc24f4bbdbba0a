"""Finds an element, such as a "last built" line, that is the only difference in most of the re-dated pages.

`diff --show-content` advises adding that element to the setting `content-ignore`.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from turbohtml import Element

from fsmap.pages.facts import Selectors
from fsmap.pages.fingerprint.hashes import fingerprint_of
from fsmap.pages.fingerprint.parts import without_whitespace
from fsmap.pages.html import gathered_from

_MAX_SELECTORS_TRIED = 12
_MIN_PAGES = 2  # that an element must account for
_MAX_THEME_LINE = 100  # characters in a line that a theme adds, which may be most of a short page
_WHOLE_CONTENT = ""  # in place of a selector

_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)  # It needs no escape in a selector or a shell.
_NUMBER = re.compile(r"\d+")
_THEME_TAGS = ("time", "footer", "address", "small", "aside")
_POSITIONS = ("h1 + {}", "main > {}:last-child", "article > {}:last-child", "body > {}:last-child")


class PageVersions(NamedTuple):
    """The markup of one page, as it was published and as it is now."""

    old: bytes
    new: bytes
    path: bytes


def suggest_content_ignore(samples: list[PageVersions], selectors: Selectors) -> str | None:
    """Return a value for `content-ignore` under which most of these pages would be unchanged, or None.

    The value is the present one with one more selector. Selectors that hide the least text are tried first.
    """
    page_counts: Counter[str] = Counter()
    total_sizes: Counter[str] = Counter()
    for page in samples:
        sizes = _changed_elements(page, selectors)
        page_counts.update(sizes.keys())
        total_sizes.update(sizes)

    pages_needed = max(len(samples) // 2 + 1, _MIN_PAGES)
    candidates = [selector for selector, count in page_counts.items() if count >= pages_needed]
    candidates.sort(key=lambda selector: total_sizes[selector] / page_counts[selector])
    for selector in candidates[:_MAX_SELECTORS_TRIED]:
        ignored = f"{selectors.ignored}, {selector}" if selectors.ignored else selector
        trial = selectors._replace(ignored=ignored)
        if sum(_is_unchanged(page, trial) for page in samples) >= pages_needed:
            return ignored
    return None


def _is_unchanged(page: PageVersions, selectors: Selectors) -> bool:
    old = fingerprint_of(gathered_from(page.old, page.path, selectors), selectors)
    new = fingerprint_of(gathered_from(page.new, page.path, selectors), selectors)
    return new.has_same_content(old)


def _changed_elements(page: PageVersions, selectors: Selectors) -> dict[str, int]:
    """Return a dict that maps a selector to the length of the text that it matches in the new page.

    A selector is included only if its elements have changed and are a small part of the page.
    """
    old = _elements_by_selector(page.old, page.path, selectors)
    new = _elements_by_selector(page.new, page.path, selectors)
    page_size = _text_length(new[_WHOLE_CONTENT])

    sizes = {}
    for selector in dict.fromkeys([*new, *old]):
        if selector == _WHOLE_CONTENT:
            continue
        old_html = "\0".join(element.html for element in old[selector])
        new_html = "\0".join(element.html for element in new[selector])
        if old_html == new_html:
            continue
        # An element that is known only by its position may be the author's. It counts if just its numbers change.
        is_by_position = " " in selector
        if is_by_position and _NUMBER.sub("", old_html) != _NUMBER.sub("", new_html):
            continue
        size = _text_length(new[selector])
        is_under_half = 2 * size < page_size
        is_one_short_line = size < min(page_size, _MAX_THEME_LINE)
        if is_under_half or is_one_short_line:
            sizes[selector] = size
    return sizes


def _text_length(elements: list[Element]) -> int:
    return sum(len(without_whitespace(element.text)) for element in elements)


def _elements_by_selector(markup: bytes, path: bytes, selectors: Selectors) -> defaultdict[str, list[Element]]:
    """Return a dict that maps each simple selector to the outermost elements that it matches in the page's content."""
    page = gathered_from(markup, path, selectors)
    roots = [root for root in (page.banner, page.content) if root]
    elements: defaultdict[str, list[Element]] = defaultdict(list)
    elements[_WHOLE_CONTENT] = roots
    for root in roots:
        for element in root.iter_elements():
            for selector in _selectors_for(element):
                matches = elements[selector]
                is_inside_last_match = matches and matches[-1] in element.ancestors
                if not is_inside_last_match:
                    matches.append(element)
    return elements


def _selectors_for(element: Element) -> list[str]:
    """Return selectors that match an element by its classes and id, or else by its tag, or else by its position."""
    classes = (element.attr("class") or "").split()
    by_name = [f".{name}" for name in classes if _PLAIN_NAME.fullmatch(name)]
    element_id = element.attr("id") or ""
    if _PLAIN_NAME.fullmatch(element_id):
        by_name.append(f"#{element_id}")
    if by_name:
        return by_name
    if element.tag in _THEME_TAGS:
        return [element.tag]
    if element.tag in ("p", "div", "span"):
        by_position = [position.format(element.tag) for position in _POSITIONS]
        return [selector for selector in by_position if element.matches(selector)]
    return []
