"""Finds a page's content, and strips the theme from around and within it."""

from functools import cache
from itertools import accumulate, islice

from turbohtml import Comment, Document, Element, Node, Text

from fsmap.pages.facts import LATEST_FORMAT
from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.neighbours import drop_neighbour_links
from fsmap.pages.fingerprint.streaming import place_streamed_parts

_LONGEST_CARD = 1000
_MOST_NODES_IN_A_CARD = 80
_LONGEST_OPENING = 500
_LONG_PARAGRAPH = 100
_FEWEST_PARAGRAPHS = 3
_MOST_BANNER_LINKS = 10
_MOST_BANNER_LEVELS = 5


def content_of(document: Document, selector: str | None, ignored: str | None) -> list[Element]:
    """Strip the theme from `document`, and return the elements that hold its content."""
    unplaced = prepare_document(document, ignored, LATEST_FORMAT)
    return chosen_content(document, selector, LATEST_FORMAT) or usual_content(document, unplaced, LATEST_FORMAT)


def spaced_text(node: Node) -> str:
    """Return the node's text with a space at each tag, so that minifying the page does not change its words."""
    return node.data if isinstance(node, Text) else " ".join(node.strings)


def source_of(element: Element) -> str:
    """Return the URL of an image or other media element. `data-src` comes before `src`, since lazy loaders use it."""
    return (element.attr("data-src") or element.attr("src") or "").strip()


def prepare_document(document: Document, ignored: str | None, version: int) -> list[Element]:
    """Move React's streamed HTML to its placeholders, then remove `<template>` elements and matches of `ignored`.

    Return the streamed elements that have no placeholder.
    """
    templates = document.select("template")
    unplaced = []
    if version >= 2 and any(map(document.select, patterns.STREAMED_HOLDERS)):
        unplaced = place_streamed_parts(document, templates)
    if ignored:
        document.remove(ignored)
    if templates:
        document.remove("template")
    return [part for part in unplaced if part.closest("html")]


def chosen_content(document: Document, selector: str | None, version: int) -> list[Element]:
    """Return the elements that match the user's `selector`, stripped of scripts and navigation."""
    if not selector:
        return []
    return _stripped(document.select(selector), (), version)


def usual_content(document: Document, unplaced: list[Element], version: int) -> list[Element]:
    """Return the page's main elements, or else its body, stripped of the theme.

    The `unplaced` streamed parts count too, since they may be all that the page says.
    """
    main = _main_elements(document, version)
    if not main or (version >= 3 and _is_only_an_opening(main, document)):
        body = document.select("html > :is(body, frameset)")
        return _stripped(body, (patterns.FOOTERS, patterns.HEADERS), version)
    if version == 1:
        main = _outermost(main)
    return _stripped(main + unplaced, (patterns.FOOTERS,), version)


def banner_around(heading: Element) -> Element | None:
    """Return the box that holds a page's heading and subtitle, above its main element.

    The site's header does not count as such a box, and is recognised by its menu.
    """
    if heading.closest(f"{patterns.MAIN}, #main, #content"):
        return None
    banner = None
    for box in islice(heading.ancestors, _MOST_BANNER_LEVELS):
        if not isinstance(box, Element) or box.tag == "body":
            break
        if box.select_one(f"{patterns.MAIN}, article, nav, .navbar") or len(box.select("a")) > _MOST_BANNER_LINKS:
            break
        if box.matches(patterns.BANNERS):
            banner = box
    return banner


def _is_only_an_opening(main: list[Element], document: Document) -> bool:
    """Return whether the main element holds only a short opening, while the page's paragraphs are outside it."""
    if len(main) > 1:
        return False
    running_lengths = accumulate(len("".join(text.split())) for text in main[0].stripped_strings)
    if any(length > _LONGEST_OPENING for length in running_lengths):
        return False
    long_paragraphs = 0
    for paragraph in document.iter_elements("p"):
        if not paragraph.closest(patterns.MAIN_AND_THEME_AREAS) and len(paragraph.text.strip()) >= _LONG_PARAGRAPH:
            long_paragraphs += 1
    return long_paragraphs >= _FEWEST_PARAGRAPHS


def _main_elements(document: Document, version: int) -> list[Element]:
    """Return the elements that the page marks as its main part, by their tag, role or id."""
    main = document.select(patterns.MAIN)
    if main:
        nested = [element for element in main if element.matches("main [role=main]")]
        return nested or main
    by_id = document.select(patterns.MAIN_BY_ID)
    if by_id and version >= 2:
        return document.select(f"{patterns.MAIN_BY_ID}, {patterns.FEATURED}")
    return by_id


def _stripped(elements: list[Element], also_unwanted: tuple[str, ...], version: int) -> list[Element]:
    """Strip `elements` of scripts, menus, pagers and matches of `also_unwanted`, and return the outermost elements.

    An element inside another is not returned, since its content would be processed twice. Format 1 returns them all.
    """
    unwanted = _unwanted_selector(also_unwanted, version)
    if version == 1:
        return [element.remove(unwanted) for element in elements]
    roots: dict[Element, None] = {}  # This is used as an ordered set.
    for element in elements:
        if roots and not roots.keys().isdisjoint(element.ancestors):
            continue
        for match in element.select(unwanted):
            if version < 3 or not _is_a_card_footer(match, element):
                match.extract()
        roots[element] = None
    outermost = _outermost(list(roots))
    is_after_article = False
    for root in outermost:
        is_after_article = drop_neighbour_links(root, version, is_after_article)
    return outermost


@cache
def _unwanted_selector(also_unwanted: tuple[str, ...], version: int) -> str:
    """Return one selector for all that is removed from the content."""
    blocks = [patterns.SCRIPTS_AND_MENUS, *also_unwanted]
    if version >= 3:
        blocks += [patterns.DROP_DOWN_MENUS, patterns.HIDDEN_CONTROLS, patterns.SIDEBARS_WITH_MENUS, patterns.GUTTERS]
    any_block = f":is({', '.join(blocks)})"
    if version >= 2:
        any_block = patterns.NOT_INLINE + any_block
    selectors = [patterns.THEME_LINKS, any_block]
    if version >= 3:
        selectors.append(patterns.LINE_NUMBERS)
    return ", ".join(selectors)


def _outermost(elements: list[Element]) -> list[Element]:
    """Return the elements that are not inside any of the others."""
    if len(elements) == 1:
        return elements
    all_elements = set(elements)
    return [element for element in elements if all_elements.isdisjoint(element.ancestors)]


def _is_a_card_footer(element: Element, root: Element) -> bool:
    """Return whether `element` is the footer of a quotation or of a small box of text, and not the page's footer."""
    if not element.matches(patterns.CARD_FOOTERS):
        return False
    if element.matches(patterns.IN_QUOTES_OR_ITEMS):
        return True
    card = element.parent
    if not isinstance(card, Element) or card == root:
        return False
    first_nodes = list(islice(card.descendants, _MOST_NODES_IN_A_CARD + 1))
    if len(first_nodes) > _MOST_NODES_IN_A_CARD:
        return False
    has_words = any(node.text.strip() for node in element.previous_siblings if not isinstance(node, Comment))
    is_small = len("".join(card.text.split())) <= _LONGEST_CARD
    if not (has_words and is_small):
        return False
    return not card.select_one("h1") and not patterns.SITE_FOOTER_WORDS.search(element.text)
