"""Tells a page's writing from what its theme adds, so that a new theme need not move its date."""

import re
from collections.abc import Iterable

from turbohtml import Element

_BLOCK_TAGS = ("p", "pre", "ul", "ol", "dl", "table", "blockquote")
_BLOCKS = ", ".join(_BLOCK_TAGS)
_OUTERMOST_BLOCKS = f":is({_BLOCKS}):not(:is({_BLOCKS}) *)"
_STRAYS = ":is(p, pre):not(:is(p, pre, footer, form) *)"
_MARGINS = "aside, header, footer, form"
_CONTROLS = "button, td.gutter, .linenos"
_HEADING_MARKS = 'a[href^="#"]:is(:is(h1, h2, h3, h4, h5, h6) > *):not(:has(> *))'
_AUTHORS_LISTS = ":is(ul, ol):not([class]):is(:is(h2, h3, h4):not([class]) + *):not(aside *, footer *)"
_LICENCES = 'a:is([rel~=license], [href*="//creativecommons.org/licenses/"])'
_BOXES = frozenset(("div", "article", "main", "body"))
_WRITTEN_TAGS = frozenset((*_BLOCK_TAGS, "h2", "h3", "h4", "h5", "h6"))
_LONG = 40  # characters; a theme's own remarks, like "3 min read", are shorter
_LONGEST_LICENCE, _MOST_LEFT_OUT = 200, 1000
_WORD = re.compile(r"\w")
_FEWEST_WORDS = 3  # in a sentence
_STOP = re.compile(r"(?<=[\w)\"'\u201d])[.!?](?![a-z\d.])")
_STOP_WITHOUT_SPACES = re.compile("[\u3002\uff01\uff1f]")


def writing_in(content: Element) -> list[Element]:
    """Strips `content` of what themes add to a text, and returns the elements that hold the text.

    A theme puts the author's text in one box, with its own dates, tags and breadcrumbs around it. So all of that box
    counts, however short, but outside it only code and long paragraphs do. The list is empty if in doubt.
    """
    _drop_controls(content)
    blocks = content.select(_OUTERMOST_BLOCKS)
    ends = _ends_of(blocks, _LONG) or _ends_of(blocks, 1) or _ends_of(blocks, 0)
    if not ends:
        return []
    box = _box_around(*ends, content)
    margins = [child for child in box if isinstance(child, Element) and child.tag in ("header", "footer")]
    if box == content:
        if not margins:
            return [box]
        content = Element("div")
    else:
        box.extract()
    content.extend(margins)
    strays = [each.extract() for each in content.select(_STRAYS) if _is_writing(each)]
    return [] if _may_have_writing(content, box) else [box, *strays]


def has_a_sentence(text: str, fewest_words: int) -> bool:
    if _STOP_WITHOUT_SPACES.search(text):
        return True
    return any(len(sentence.split()) >= fewest_words for sentence in _STOP.split(text)[:-1])


def length_of(text: str) -> int:
    """The length of `text` without its white space."""
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def _drop_controls(content: Element) -> None:
    """Drops buttons, line numbers, and the marks like `#` that link to a heading."""
    content.remove(_CONTROLS)
    for link in content.select(_HEADING_MARKS):
        if not _WORD.search(link.text):
            link.extract()


def _may_have_writing(around: Element, box: Element) -> bool:
    """Whether what is left `around` the author's `box` has a sentence, a list under a heading, or just much text."""
    if around.select_one(_AUTHORS_LISTS):
        return True
    _drop_licence(around)
    linked = [link.text for link in around.select("a:not(a *, aside *)")]
    text = around.remove("a").text
    size = length_of(text)
    return (
        size > _MOST_LEFT_OUT
        or max(size, length_of("".join(linked))) > length_of(box.text[:20_000])
        or any(has_a_sentence(each, _FEWEST_WORDS) for each in (text, *linked))
    )


def _drop_licence(around: Element) -> None:
    """Drops the line that names a licence, which is the one sentence that themes often put under a text."""
    link = around.select_one(_LICENCES)
    if link and (line := link.parent) and line != around and length_of(line.text) <= _LONGEST_LICENCE:
        line.extract()


def _ends_of(blocks: list[Element], least: int) -> tuple[Element, Element] | None:
    """The first and last of `blocks` that have `least` characters outside links, and lie in no margin."""

    def first_of(ordered: Iterable[Element]) -> Element | None:
        return next((each for each in ordered if not each.closest(_MARGINS) and _has_unlinked(each, least)), None)

    first = first_of(blocks)
    return (first, first_of(reversed(blocks)) or first) if first else None


def _box_around(first: Element, last: Element, content: Element) -> Element:
    """The smallest box in `content` that holds `first` and `last`, and has no more of the text beside it."""
    above_last = {last, *last.ancestors}
    box = first
    while box != content and isinstance(parent := box.parent, Element):
        if box.tag in _BOXES and box in above_last and not _has_writing_beside(box, parent):
            break
        box = parent
    return box


def _has_writing_beside(box: Element, parent: Element) -> bool:
    """Whether a sibling of `box` looks written by an author. What Markdown makes has no class, unlike a theme's."""
    siblings = (each for each in parent if isinstance(each, Element) and each.tag in _WRITTEN_TAGS)
    return parent.tag == "section" or any(not each.attr("class") and _has_unlinked(each, 1) for each in siblings)


def _is_writing(stray: Element) -> bool:
    """Whether a block outside the author's box is code or a long paragraph, and not a line that dates the page."""
    return stray.tag == "pre" or (_has_unlinked(stray, _LONG) and not stray.select_one("time"))


def _has_unlinked(block: Element, least: int) -> bool:
    """Whether `block` has at least so many characters outside links."""
    spare = length_of(block.text) - least
    return spare >= 0 and spare >= length_of("".join([link.text for link in block.select("a[href]:not(a *)")]))
