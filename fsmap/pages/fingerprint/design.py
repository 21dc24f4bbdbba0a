"""Tells a page's design from its writing, so that a new theme need not move its date."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import cast

from turbohtml import Document, Element

# Not the tags of running text, which come and go as a writer edits it.
_LAYOUT_TAGS = (
    *("div", "main", "article", "section", "aside", "header", "footer", "nav", "form", "button", "label", "dialog"),
    *("details", "figure", "table", "ul", "ol", "dl", "h1", "h2", "h3", "center", "font", "svg"),
)
_GENERATED = re.compile(r"(?:css|svelte|astro|jsx|emotion|s)-")
_STYLED_COMPONENT = re.compile(r"(?:^|\s|__)sc-")  # whose other classes are random letters
_LEADING_WORDS = re.compile(r"[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})*(?:-[a-z]+)*(?=$|[-_])")
_LONGEST_KEPT = 200

_BLOCKS = "p, pre, ul, ol, dl, table, blockquote"
_OUTERMOST_BLOCKS = f":is({_BLOCKS}):not(:is({_BLOCKS}) *)"
_STRAYS = ":is(p, pre):not(:is(p, pre, footer, form) *)"
_MARGINS = "aside, header, footer, form"
_CONTROLS = "button, td.gutter, .linenos"
_BOXES = frozenset(("div", "article", "main", "body"))
_WRITTEN_TAGS = frozenset(("p", "pre", "ul", "ol", "dl", "table", "blockquote", "h2", "h3", "h4", "h5", "h6"))
_SENTENCE = 40  # characters; a theme's own remarks, like "3 min read", are shorter
_MOST_LEFT_OUT = 1000
_WORD = re.compile(r"\w")


def markup_of(document: Document) -> list[str]:
    """The layout tags and the class names in `document`, sorted and once each."""
    names = {f"<{tag}>" for tag in {element.tag for element in document.iter_elements(_LAYOUT_TAGS)}}
    for value in set(cast("list[str]", document.xpath("/descendant::*/@class"))):
        names.update(_remembered_names(value) if len(value) <= _LONGEST_KEPT else _names_in(value))
    return sorted(names)


def _names_in(classes: str) -> tuple[str, ...]:
    """The words that start each class name: `Card` for `Card_root__x7Ykq`. What follows may change with every build."""
    if _STYLED_COMPONENT.search(classes):
        return ()
    starts = (_GENERATED.match(name) or _LEADING_WORDS.match(name) for name in classes.split())
    return tuple(start[0] for start in starts if start)


_remembered_names = lru_cache(maxsize=4096)(_names_in)


def writing_in(content: Element) -> list[Element]:
    """Strips `content` of what themes add to a text, and returns the elements that hold the text.

    A theme puts the author's text in one box, with its own dates, tags and breadcrumbs around it. So all of that box
    counts, however short, but outside it only code and full sentences do. The list is empty if too much is left out.
    """
    _drop_controls(content)
    blocks = content.select(_OUTERMOST_BLOCKS)
    ends = _ends_of(blocks, _SENTENCE) or _ends_of(blocks, 1)
    if not ends:
        return []
    box = _box_around(*ends, content)
    margins = [child for child in box if isinstance(child, Element) and child.tag in ("header", "footer")]
    if box == content:
        content = Element("div")
    else:
        box.extract()
    content.extend(margins)
    strays = [each.extract() for each in content.select(_STRAYS) if _is_writing(each)]
    left_out = _length(content.remove("a").text)
    if left_out > _MOST_LEFT_OUT or left_out > _length(box.text[:20_000]):
        return []
    return [box, *strays]


def _drop_controls(content: Element) -> None:
    """Drops buttons, line numbers, and the marks like `#` that link to a heading."""
    content.remove(_CONTROLS)
    for link in content.select(':is(h1, h2, h3, h4, h5, h6) > a[href^="#"]:not(:has(> *))'):
        if not _WORD.search(link.text):
            link.extract()


def _ends_of(blocks: list[Element], least: int) -> tuple[Element, Element] | None:
    """The first and last of `blocks` that have `least` characters outside links, and lie in no margin."""

    def first_of(ordered: Iterable[Element]) -> Element | None:
        return next((each for each in ordered if not each.closest(_MARGINS) and _unlinked_length(each) >= least), None)

    first = first_of(blocks)
    return (first, first_of(reversed(blocks)) or first) if first else None


def _box_around(first: Element, last: Element, content: Element) -> Element:
    """The smallest box in `content` that holds `first` and `last`, and has no more of the text beside it."""
    above_last = {last, *last.ancestors}
    box = first
    while box != content and isinstance(box.parent, Element):
        if box in above_last and box.tag in _BOXES and not _has_writing_beside(box, box.parent):
            break
        box = box.parent
    return box


def _has_writing_beside(box: Element, parent: Element) -> bool:
    """Whether a sibling of `box` looks written by an author. What Markdown makes has no class, unlike a theme's."""
    siblings = (each for each in parent if isinstance(each, Element) and each.tag in _WRITTEN_TAGS)
    return parent.tag == "section" or any(not each.attr("class") and _unlinked_length(each) for each in siblings)


def _is_writing(stray: Element) -> bool:
    """Whether a block outside the author's box is code or a full sentence, and not a line that dates the page."""
    return stray.tag == "pre" or (_unlinked_length(stray) >= _SENTENCE and not stray.select_one("time"))


def _unlinked_length(block: Element) -> int:
    return _length(block.text) - sum(_length(link.text) for link in block.select("a[href]:not(a *)"))


def _length(text: str) -> int:
    return len("".join(text.split()))
