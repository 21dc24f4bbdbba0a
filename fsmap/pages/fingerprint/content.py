"""Finds what a reader gets from a page, apart from the theme around it."""

import re
from itertools import islice

from turbohtml import Comment, Document, Element, Node

from fsmap.pages.fingerprint.neighbours import drop_neighbour_links

# Generators make ids from titles, so a chapter called "Navigation" has the same id as a theme's menu.
_NOT_A_CHAPTER = ":not(section, .section, h1, h2, h3, h4, h5, h6)"
_OUTSIDE_ARTICLES = ":not(article *, section *)"
_MAIN = "main, [role=main]"
# These ids also go to the empty target of a skip link.
_MAIN_BY_ID = f":is(#content, #main):is(div, section, article, td):has(*):not(.section){_OUTSIDE_ARTICLES}"
_FEATURED = "article:has(h1)"  # some themes show the newest post above the box with that id
_HEADERS = f":is(header, [role=banner], #header{_NOT_A_CHAPTER}){_OUTSIDE_ARTICLES}"
_FOOTERS = f":is(footer, [role=contentinfo], .footer, .site-footer, #footer{_NOT_A_CHAPTER}){_OUTSIDE_ARTICLES}"
_CODE_AND_MENUS = (
    f"script, style, noscript, nav, [role=navigation], .navbar, :is(#nav, #navigation){_NOT_A_CHAPTER}, "
    ".prev-next, .prev-next-area, .pager, .pagination, .pagination-links"
)
_THEME_LINKS = "a:is(.headerlink, [rel~=prev], [rel~=next], .prev, .previous, .next)"
_NOT_INLINE = ":not(span, a, code)"  # rules out most of a page's elements at once, which halves the work
NEVER_CONTENT = f"{_THEME_LINKS}, {_NOT_INLINE}:is({_CODE_AND_MENUS})"
_NOT_IN_MAIN = f"{_THEME_LINKS}, {_NOT_INLINE}:is({_CODE_AND_MENUS}, {_FOOTERS})"
_NOT_IN_BODY = f"{_THEME_LINKS}, {_NOT_INLINE}:is({_CODE_AND_MENUS}, {_FOOTERS}, {_HEADERS})"
_STREAMED = '[id*="S:"]:is(div[hidden], table[hidden] *)'
_STREAMED_HOLDERS = ('div[hidden][id*="S:"]', "table[hidden]")  # a search for one tag is far quicker
_STREAMED_ID = re.compile(r"(.*)S:([\da-f]+)")
_MOST_PLACED = 1000  # with the next, bounds the work and the depth of the tree
_DEEPEST_PLACE = 200


def content_of(document: Document, selector: str | None, ignored: str | None) -> list[Element]:
    """Strips `document` of what does not count, and returns the elements that hold the rest."""
    unplaced = settle(document, ignored)
    return chosen_content(document, selector) or usual_content(document, unplaced)


def source_of(element: Element) -> str:
    """The address that `element` shows. A script that loads images lazily keeps the real one in `data-src`."""
    return (element.attr("data-src") or element.attr("src") or "").strip()


def settle(document: Document, ignored: str | None) -> list[Element]:
    """Puts streamed parts where a browser would, then drops templates and what is `ignored`.

    Returns the streamed parts that had no place to go.
    """
    templates = document.select("template")
    unplaced = _place_streamed(document, templates) if any(map(document.select_one, _STREAMED_HOLDERS)) else []
    if ignored:
        document.remove(ignored)
    if templates:
        document.remove("template")
    return [part for part in unplaced if part.closest("html")]


def chosen_content(document: Document, selector: str | None) -> list[Element]:
    """What the user's `selector` matches, stripped of code and navigation."""
    return _stripped(document.select(selector), NEVER_CONTENT) if selector else []


def usual_content(document: Document, unplaced: list[Element]) -> list[Element]:
    """The page's main part, else its body, stripped of the theme.

    Streamed parts with no known place count too, since they may be all that the page says.
    """
    if main := _main_of(document):
        return _stripped(main + unplaced, _NOT_IN_MAIN)
    return _stripped(document.select("html > :is(body, frameset)"), _NOT_IN_BODY)


def _main_of(document: Document) -> list[Element]:
    main = document.select(_MAIN)
    inner = [element for element in main if element.matches("main [role=main]")]
    return inner or main or (document.select(_MAIN_BY_ID) and document.select(f"{_MAIN_BY_ID}, {_FEATURED}"))


def _stripped(elements: list[Element], unwanted: str) -> list[Element]:
    """The outermost of `elements`, without what is `unwanted` and without links that only lead on to other pages.

    Keeping the inner ones too would multiply the work by their depth.
    """
    roots: dict[Element, None] = {}
    for element in elements:
        if not roots or roots.keys().isdisjoint(element.ancestors):
            roots[element.remove(unwanted)] = None
    outermost = [root for root in roots if len(roots) == 1 or roots.keys().isdisjoint(root.ancestors)]
    for root in outermost:
        drop_neighbour_links(root)
    return outermost


def _place_streamed(document: Document, templates: list[Element]) -> list[Element]:
    """Moves each part that React streams at the end of a page to its placeholder, and returns those that have none."""
    parts = {
        part: name for part in document.select(_STREAMED) if (name := _STREAMED_ID.fullmatch(part.attr("id") or ""))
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
