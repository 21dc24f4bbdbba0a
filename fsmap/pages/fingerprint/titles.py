"""Tells the page's own name from the site's name, in the title and in the headings.

A title like "Beans | Seeds" has two segments. The page's own is usually the one that a heading repeats.
"""

from typing import NamedTuple

from turbohtml import Document, Element, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.targets import PageLinks
from fsmap.pages.fingerprint.text import letters_of

_MOST_HEADINGS = 3  # The page's own heading is among the first few of its rank.


class Title(NamedTuple):
    """A page's title, divided into its segments."""

    segments: dict[str, str]  # They are in order, and are keyed by their letters.
    repeated_in_content: str  # This is the segment that a heading in the content repeats, if any.
    hashed: str  # This is the text that the content hash covers.
    page_name: str  # This is the page's own segment, or is empty if the title names only the site.


def read_title(
    element: Element | None,
    content: Element,
    logos: list[Element],
    headings: list[Element],
    inner_headings: list[Element],
) -> Title:
    """Split the `<title>` element into segments, and find the one that names the page rather than the site.

    `logos` are the `h1` elements that name the site, and `headings` are the others. `inner_headings` are those in the
    content.
    """
    whole = element.text if element else ""
    segments = _segments_of(whole)
    in_content = _repeated_segment(segments, inner_headings)
    if not in_content:
        in_content = _repeated_segment(segments, first_headings(content, "h2"))
    repeated = in_content or _repeated_segment(segments, headings)
    own_segment = repeated or _first_segment_but_site_name(segments, logos)
    names_only_the_site = inner_headings and not repeated and len(segments) == 1  # A home page's title often does.
    hashed = own_segment if logos or headings else whole
    page_name = "" if names_only_the_site else own_segment
    return Title(segments, in_content, hashed, page_name)


def first_headings(within: Document | Element, tag: str) -> list[Element]:
    return within.select(tag)[:_MOST_HEADINGS]


def logos_and_headings(document: Document, links: PageLinks) -> tuple[list[Element], list[Element]]:
    """Divide the page's first `h1` elements into those that name the site, and the others."""
    logos = []
    headings = []
    for heading in first_headings(document, "h1"):
        if _is_logo(heading, links):
            logos.append(heading)
        else:
            headings.append(heading)
    return logos, headings


def names_the_page(heading: Element, title: Title, has_inner_heading: bool) -> bool:
    """Return whether a heading outside the content names the page and not the site, judging by the title."""
    letters = letters_of(heading.remove(patterns.NEVER_CONTENT).text)
    if title.repeated_in_content:
        return letters == letters_of(title.repeated_in_content) and not has_inner_heading
    first, *later = title.segments
    if has_inner_heading:
        return letters == first and bool(later)
    return letters not in later


def drop_section_numbers(document: Document, headings: list[Element]) -> None:
    """If the page's `headings` are numbered, remove the section numbers from all its headings, titles and links.

    Adding one chapter changes the numbers of all the later ones.
    """
    if not any(heading.select_one(patterns.SECTION_NUMBER_SPANS) for heading in headings):
        return
    document.remove(patterns.SECTION_NUMBER_SPANS)
    for element in document.select('title, a:not([href*="//"]), a:not([href*="//"]) > span'):
        first_child = next(iter(element), None)
        if isinstance(first_child, Text):
            first_child.data = patterns.SECTION_NUMBER.sub("", first_child.data)


def _is_logo(heading: Element, links: PageLinks) -> bool:
    """Return whether the whole heading links to a home page or to a folder above this page, as a site's name does."""
    link = heading.closest("a[href]") or heading.select_one("a[href]")
    if not link or letters_of(link.text) != letters_of(heading.text):
        return False
    target = links.targets[link.attr("href") or ""]
    leads_to_this_page = not target or (links.own != "/" and target.endswith(links.own))
    if leads_to_this_page:
        return False
    return links.own.startswith(target) or patterns.HOME_PAGE.fullmatch(target) is not None


def _segments_of(title: str) -> dict[str, str]:
    """Split a title like "Beans | Seeds" into a dict that maps `letters_of(segment)` to each segment, in order."""
    segments: dict[str, str] = {}
    for segment in patterns.TITLE_SEPARATOR.split(title):
        segments.setdefault(letters_of(segment), segment)
    return segments


def _repeated_segment(segments: dict[str, str], headings: list[Element]) -> str:
    """Return the segment of the title that one of the headings repeats, or "" if there is none."""
    for heading in headings:
        letters = letters_of(patterns.TITLE_SEPARATOR.split(heading.text, maxsplit=1)[0])
        if letters and letters in segments:
            return segments[letters]
    return ""


def _first_segment_but_site_name(segments: dict[str, str], logos: list[Element]) -> str:
    """Return the first segment of the title that is not the site's name, as `logos` give it, or "" if there is none."""
    site_names = [letters_of(logo.text) for logo in logos]
    for letters, segment in segments.items():
        if letters not in site_names:
            return segment
    return ""
