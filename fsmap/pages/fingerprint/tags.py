"""Evens out the ways in which generators show a blog's tags and categories, in links and on the tags' own pages."""

from itertools import islice
from urllib.parse import unquote

from turbohtml import Document, Element, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.text import letters_of
from fsmap.pages.fingerprint.titles import first_headings


def normalise_tag_page(document: Document, address: str, title: Element | None, headings: list[Element]) -> None:
    """If this page lists the posts with one tag, put the tag's name in lower case, and remove truncated excerpts.

    Each generator truncates an excerpt in a different place. An edit to the excerpt's text still changes the date of
    the post that it comes from.
    """
    tag_page = patterns.TAG_PAGE.search(address)
    if not tag_page:
        return
    tag_name = letters_of(unquote(tag_page[1]))
    candidates = headings + first_headings(document, "h2")[:1]
    tag_heading = next((heading for heading in candidates if tag_name in letters_of(heading.text)), None)
    for element in (title, tag_heading):
        if element and not element.select_one("a"):
            _lower_case(element)
    for block in document.select(f"article :is(p, div):not(:has(p, div, h1, h2, h3, h4, {patterns.MEDIA}))"):
        if block.text.rstrip().endswith(patterns.EXCERPT_END):
            block.extract()


def normalise_tag_links(links: list[Element]) -> None:
    """Put links to tags in lower case, and move into each link any count of posts that follows it.

    A new count is then a change to a link, like a change to a menu.
    """
    for link in links:
        _lower_case(link)
    for link in links:
        following = next((node for node in islice(link.next_siblings, 2) if node.text.strip()), None)
        if following and patterns.TAG_COUNT.fullmatch(following.text):
            link.append(Text(following.extract().text))


def _lower_case(element: Element) -> None:
    """Put the element's text in lower case, since only some generators give the name of a tag a capital letter."""
    for node in element.descendants:
        if isinstance(node, Text):
            node.data = node.data.lower()
