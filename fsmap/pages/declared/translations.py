"""A page's `hreflang` links."""

from fsmap.pages.parsed import ParsedPage, attribute

# Google reads none in the body, or with `media`. One with another `type` leads to a feed.
_LINKS = "head > link[rel~=alternate i][hreflang][href]:not([media], [type]:not([type*=html i]))"
_MOST_LINKS = 1000


def translations_in(page: ParsedPage) -> list[tuple[str, str]]:
    """Each code with its reference, as the page wrote them."""
    links = page.document.select(_LINKS)[:_MOST_LINKS]
    return [(attribute(link, "hreflang"), attribute(link, "href")) for link in links]
