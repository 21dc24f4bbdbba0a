"""Tells the author's writing from what a theme adds to it, so that a new theme need not change a page's date."""

from collections.abc import Iterable

from turbohtml import Element, Node

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.neighbours import is_mostly_links
from fsmap.pages.fingerprint.text import has_a_sentence, length_of

_LONG_BLOCK = 40  # A theme's own remarks, like "3 min read", have fewer characters.
_LONGEST_LICENCE = 200
_MOST_LEFT_OUT = 1000
_MOST_MEASURED = 20_000
_FEWEST_WORDS_IN_A_SENTENCE = 3


def writing_in(content: Element) -> list[Element]:
    """Strip what themes add from `content`, and return the elements that hold the author's writing.

    A theme puts the writing in one container element, with its own dates, tags and breadcrumbs around it. The result is
    that container, however short, and any code and long paragraphs outside it. It is [] if the writing cannot be
    distinguished from the theme.
    """
    _drop_controls(content)
    blocks = list(content.iter_elements(patterns.WRITTEN_BLOCK_TAGS))
    ends = _first_and_last(blocks, _LONG_BLOCK) or _first_and_last(blocks, 1) or _first_and_last(blocks, 0)
    if not ends:
        return []
    box = _box_around(*ends, content)
    headers_and_footers = [child for child in box if isinstance(child, Element) and child.tag in ("header", "footer")]
    if box != content:
        box.extract()
        rest = content
    elif headers_and_footers:
        rest = Element("div")
    else:
        return [box]
    rest.extend(headers_and_footers)
    outside_box = [block.extract() for block in rest.select(patterns.PARAGRAPHS_AND_CODE) if _is_writing(block)]
    if _may_have_writing(rest, box):
        return []
    return [box, *outside_box]


def drop_surroundings(content: Element, byline: Node | None) -> None:
    """Remove what a theme puts around a post: its byline, and the comments and boxes of links beside its `article`."""
    if isinstance(byline, Element) and byline.matches(patterns.THEMES_BYLINE):
        byline.extract()
    article = content.select_one("article")
    if article is None or article.closest(patterns.COMMENTS):
        return
    article_and_ancestors = {article, *article.ancestors}
    for comments in content.select(patterns.COMMENTS):
        if comments not in article_and_ancestors and article not in comments.ancestors:
            comments.extract()

    if len(content.select("article:not(article *)")) > 1:
        return
    blocks = list(article.iter_elements(patterns.WRITTEN_BLOCK_TAGS))
    if not _first_and_last(blocks, _LONG_BLOCK):
        return
    for element in article_and_ancestors - {content, *content.ancestors}:
        following = [node for node in element.next_siblings if isinstance(node, Element)]
        for box in following:
            if box.tag in patterns.LAYOUT_BOXES and is_mostly_links(box):
                box.extract()


def _drop_controls(content: Element) -> None:
    """Remove buttons, line numbers, and the marks like `#` that link to a heading."""
    content.remove(patterns.CONTROLS)
    for link in content.select(patterns.HEADING_MARKS):
        if not patterns.WORD.search(link.text):
            link.extract()


def _may_have_writing(rest: Element, box: Element) -> bool:
    """Return whether what is left outside the author's `box` has a sentence, a list under a heading, or much text."""
    if rest.select_one(patterns.AUTHORS_LISTS):
        return True
    _drop_licence(rest)
    link_texts = [link.text for link in rest.select("a:not(a *, aside *)")]
    unlinked_text = rest.remove("a").text
    unlinked_length = length_of(unlinked_text)
    if unlinked_length > _MOST_LEFT_OUT:
        return True
    linked_length = length_of("".join(link_texts))
    if max(unlinked_length, linked_length) > length_of(box.text[:_MOST_MEASURED]):
        return True
    return any(has_a_sentence(text, _FEWEST_WORDS_IN_A_SENTENCE) for text in (unlinked_text, *link_texts))


def _drop_licence(rest: Element) -> None:
    """Remove the line that names a licence, which is the one sentence that themes often put under a post."""
    link = rest.select_one(patterns.LICENCES)
    if not link:
        return
    line = link.parent
    if line and line != rest and length_of(line.text) <= _LONGEST_LICENCE:
        line.extract()


def _first_and_last(blocks: list[Element], least_length: int) -> tuple[Element, Element] | None:
    """Return the first and last of the blocks that have `least_length` or more characters outside links, or None.

    A block does not count if it is inside another one, or in a sidebar, header, footer or form.
    """

    def first_of(ordered: Iterable[Element]) -> Element | None:
        for block in ordered:
            is_outermost = block.parent and not block.parent.closest(patterns.THEME_AREAS_AND_BLOCKS)
            if is_outermost and _has_unlinked_text(block, least_length):
                return block
        return None

    first = first_of(blocks)
    if not first:
        return None
    return first, first_of(reversed(blocks)) or first


def _box_around(first: Element, last: Element, content: Element) -> Element:
    """Return the smallest box in `content` that holds `first` and `last`, and has no more writing beside it."""
    last_and_ancestors = {last, *last.ancestors}
    box = first
    while box != content:
        parent = box.parent
        if not isinstance(parent, Element):
            break
        if box.tag in patterns.WRITING_BOXES and box in last_and_ancestors and not _has_writing_among_children(parent):
            break
        box = parent
    return box


def _has_writing_among_children(parent: Element) -> bool:
    """Return whether the element is a `section`, or has a child that an author seems to have written.

    An element that comes from Markdown has no class, unlike one from a theme.
    """
    if parent.tag == "section":
        return True
    children = (child for child in parent if isinstance(child, Element) and child.tag in patterns.WRITTEN_TAGS)
    return any(not child.attr("class") and _has_unlinked_text(child, 1) for child in children)


def _is_writing(block: Element) -> bool:
    """Return whether a block outside the author's box is code, or a long paragraph that does not date the page."""
    return block.tag == "pre" or (_has_unlinked_text(block, _LONG_BLOCK) and not block.select_one("time"))


def _has_unlinked_text(block: Element, least_length: int) -> bool:
    """Return whether the block has at least so many characters outside links."""
    length = length_of(block.text)
    if length < least_length:
        return False
    linked_text = "".join([link.text for link in block.select("a[href]:not(a *)")])
    return length - length_of(linked_text) >= least_length
