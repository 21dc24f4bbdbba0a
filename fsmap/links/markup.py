"""Finds the links and the anchors in one page."""

from typing import NamedTuple

import turbohtml

from fsmap.pages.parsed import xhtml_as_html

_ATTRIBUTES = {"href", "src", "srcset", "poster", "data"}
# Other kinds of <link> name a page or a service, and nothing is fetched from them.
_FETCHED_RELS = ("stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload")
_FETCHED_LINKS = ", ".join([*(f"[rel~={rel} i]" for rel in _FETCHED_RELS), "[rel~=alternate i][type]"])
_NOT_FOLLOWED = f"template, base, link:not({_FETCHED_LINKS})"


class PageLinks(NamedTuple):
    base: str  # from its <base>, as written
    lines: dict[str, int]  # the first line of each reference, by the reference as written
    anchors: set[str]  # what a #fragment can name


def links_in(markup: bytes, path: bytes) -> PageLinks:
    """Return a page's `<base>`, its anchors, and the URLs of its links, images, scripts and style sheets.

    URLs inside `<noscript>` are included.
    """
    document = turbohtml.parse(xhtml_as_html(markup) if path.lower().endswith(b".xhtml") else markup)
    base = document.select_one("base[href]")
    base_reference = str(base.attr("href") or "") if base else ""
    for element in document.select(_NOT_FOLLOWED):
        element.extract()

    # In reverse, so that the first line of a repeated reference is the one that stays.
    links = reversed(document.links())
    lines = {link.url: link.element.source_line or 0 for link in links if link.attribute in _ATTRIBUTES}
    anchors = document.xpath("//@id | //a/@name")
    assert isinstance(anchors, list)
    return PageLinks(base_reference, lines, set(map(str, anchors)))
