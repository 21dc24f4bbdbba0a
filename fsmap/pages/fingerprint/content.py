"""Finds what a reader gets from a page, apart from the theme around it."""

from functools import cache
from itertools import accumulate, islice

from turbohtml import Comment, Document, Element, Node, Text

from fsmap.pages.facts import LATEST_FORMAT
from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.neighbours import drop_neighbour_links

_LONGEST_CARD, _MOST_NODES = 1000, 80
_LONGEST_OPENING, _LONG_PARAGRAPH, _FEWEST_PARAGRAPHS = 500, 100, 3
_MOST_BANNER_LINKS, _MOST_LEVELS = 10, 5
_MOST_PLACED = 1000  # with the next, bounds the work and the depth of the tree
_DEEPEST_PLACE = 200


def content_of(document: Document, selector: str | None, ignored: str | None) -> list[Element]:
    """Strips `document` of what does not count, and returns the elements that hold the rest."""
    unplaced = settle(document, ignored, LATEST_FORMAT)
    return chosen_content(document, selector, LATEST_FORMAT) or usual_content(document, unplaced, LATEST_FORMAT)


def spaced_text(node: Node) -> str:
    """Its text with a space at each tag, so that the words are the same whether or not the page is minified."""
    return node.data if isinstance(node, Text) else " ".join(node.strings)


def source_of(element: Element) -> str:
    """The address that `element` shows. A script that loads images lazily keeps the real one in `data-src`."""
    return (element.attr("data-src") or element.attr("src") or "").strip()


def settle(document: Document, ignored: str | None, version: int) -> list[Element]:
    """Puts streamed parts where a browser would, then drops templates and what is `ignored`.

    Returns the streamed parts that had no place to go.
    """
    templates = document.select("template")
    has_streamed = version >= 2 and any(map(document.select, patterns.STREAMED_HOLDERS))
    unplaced = _place_streamed(document, templates) if has_streamed else []
    if ignored:
        document.remove(ignored)
    if templates:
        document.remove("template")
    return [part for part in unplaced if part.closest("html")]


def chosen_content(document: Document, selector: str | None, version: int) -> list[Element]:
    """What the user's `selector` matches, stripped of code and navigation."""
    return _stripped(document.select(selector), (), version) if selector else []


def usual_content(document: Document, unplaced: list[Element], version: int) -> list[Element]:
    """The page's main part, else its body, stripped of the theme.

    Streamed parts with no known place count too, since they may be all that the page says.
    """
    if (main := _main_of(document, version)) and not (version >= 3 and _is_only_a_banner(main, document)):
        return _stripped((main if version >= 2 else _outermost(main)) + unplaced, (patterns.FOOTERS,), version)
    return _stripped(document.select("html > :is(body, frameset)"), (patterns.FOOTERS, patterns.HEADERS), version)


def banner_around(heading: Element) -> Element | None:
    """The box in which a page's `heading` stands with its subtitle, if that is not the site's header with its menu."""
    banner = None
    for box in () if heading.closest(f"{patterns.MAIN}, #main, #content") else islice(heading.ancestors, _MOST_LEVELS):
        if not isinstance(box, Element) or box.tag == "body":
            break
        if box.select_one(f"{patterns.MAIN}, article, nav, .navbar") or len(box.select("a")) > _MOST_BANNER_LINKS:
            break
        banner = box if box.matches(patterns.BANNERS) else banner
    return banner


def _is_only_a_banner(main: list[Element], document: Document) -> bool:
    """Whether a page gives that name to a short opening, and has its paragraphs after it."""
    lengths = accumulate(len("".join(text.split())) for text in main[0].stripped_strings)
    if len(main) > 1 or any(length > _LONGEST_OPENING for length in lengths):
        return False
    outside = (each for each in document.iter_elements("p") if not each.closest(patterns.MAIN_AND_MARGINS))
    return sum(len(each.text.strip()) >= _LONG_PARAGRAPH for each in outside) >= _FEWEST_PARAGRAPHS


def _main_of(document: Document, version: int) -> list[Element]:
    main = document.select(patterns.MAIN)
    inner = [element for element in main if element.matches("main [role=main]")]
    by_id = f"{patterns.MAIN_BY_ID}, {patterns.FEATURED}" if version >= 2 else patterns.MAIN_BY_ID
    return inner or main or (document.select(patterns.MAIN_BY_ID) and document.select(by_id))


def _stripped(elements: list[Element], margins: tuple[str, ...], version: int) -> list[Element]:
    """The outermost of `elements`, without code, menus, these `margins`, and links that only lead on to other pages.

    Keeping the inner ones too would multiply the work by their depth.
    """
    unwanted = _unwanted(margins, version)
    if version == 1:
        return [element.remove(unwanted) for element in elements]
    roots: dict[Element, None] = {}
    for element in elements:
        if not roots or roots.keys().isdisjoint(element.ancestors):
            for each in element.select(unwanted):
                if not (version >= 3 and _closes_a_card(each, element)):
                    each.extract()
            roots[element] = None
    outermost = _outermost(list(roots))
    is_after_article = False
    for root in outermost:
        is_after_article = drop_neighbour_links(root, version, is_after_article)
    return outermost


@cache
def _unwanted(margins: tuple[str, ...], version: int) -> str:
    later = (
        (patterns.DROP_DOWN_MENUS, patterns.HIDDEN_CONTROLS, patterns.SIDEBARS_WITH_MENUS, patterns.GUTTERS)
        if version >= 3
        else ()
    )
    blocks = (
        f"{patterns.NOT_INLINE if version >= 2 else ''}:is({', '.join((patterns.CODE_AND_MENUS, *margins, *later))})"
    )
    return ", ".join([patterns.THEME_LINKS, blocks, *([patterns.LINE_NUMBERS] if version >= 3 else [])])


def _outermost(elements: list[Element]) -> list[Element]:
    if len(elements) == 1:
        return elements
    found = set(elements)
    return [each for each in elements if found.isdisjoint(each.ancestors)]


def _closes_a_card(element: Element, root: Element) -> bool:
    """Whether `element` is the footer of a quotation, or of a small box with words of its own, and not the page's."""
    if not element.matches(patterns.CARD_FOOTERS):
        return False
    if element.matches(patterns.QUOTES_AND_ITEMS):
        return True
    card = element.parent
    if (
        not isinstance(card, Element)
        or card == root
        or len(list(islice(card.descendants, _MOST_NODES + 1))) > _MOST_NODES
    ):
        return False
    has_words = any(node.text.strip() for node in element.previous_siblings if not isinstance(node, Comment))
    is_small = len("".join(card.text.split())) <= _LONGEST_CARD
    return has_words and is_small and not (card.select_one("h1") or patterns.SITES_WORDS.search(element.text))


def _place_streamed(document: Document, templates: list[Element]) -> list[Element]:
    """Moves each part that React streams at the end of a page to its placeholder, and returns those that have none."""
    parts = {
        part: name
        for part in document.select(patterns.STREAMED)
        if (name := patterns.STREAMED_ID.fullmatch(part.attr("id") or ""))
    }
    placeholders = {template.attr("id"): template for template in templates} if parts else {}
    for part, name in list(islice(parts.items(), _MOST_PLACED)):
        place = placeholders.pop(f"{name[1]}B:{name[2]}", None) or placeholders.pop(f"{name[1]}P:{name[2]}", None)
        above = list(islice(place.ancestors, _DEEPEST_PLACE)) if place else []
        if place and document in above and parts.keys().isdisjoint(above):
            _drop_fallback(place)
            place.replace_with(part)
            part.unwrap()
            del parts[part]
    return list(parts)


def _drop_fallback(placeholder: Element) -> None:
    """Drops what React shows until a part arrives, such as "Loading". Comments mark where it starts and ends."""
    depth = int(_comment(placeholder.previous_sibling) == "$?")
    while depth and (node := placeholder.next_sibling):
        depth += (_comment(node) in ("$", "$?", "$!")) - (_comment(node) == "/$")
        if depth:
            node.extract()


def _comment(node: Node | None) -> str:
    return node.data if isinstance(node, Comment) else ""
