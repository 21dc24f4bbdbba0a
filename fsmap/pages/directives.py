"""What a page tells search engines: noindex, a redirect, its canonical link."""

import re

import turbohtml
from turbohtml import Document, Element

from fsmap.pages.facts import NO_FACTS, Facts
from fsmap.pages.parsed import attribute, is_live, parse

_REFRESH = 'meta[http-equiv="refresh" i][content]'
_DIRECTIVES = f"meta[name][content], {_REFRESH}, head > link[rel~=canonical i], base[href], noscript"
_DIRECTIVE_TAG = re.compile(rb"<(?i:meta|link|base)")
_REFRESH_VALUE = re.compile(r"\s*[\d.]+(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))", re.IGNORECASE | re.DOTALL)


def parse_head_alone(page: bytes) -> Document | None:
    """The head, parsed, if the rest of the page can hold no directive. It seldom can, and is most of the work."""
    end = page.find(b"</head>")
    if end < 0 or _DIRECTIVE_TAG.search(page, end) or b"<noscript" in page[:end].lower():
        return None
    head = parse(page[:end])
    return None if any(error.code == "eof-in-tag" for error in head.errors) else head


def directives_in(document: Document) -> Facts:
    noindex_line = 0
    refresh: tuple[str, int] | None = None
    canonical: tuple[str, int] | None = None
    base = is_empty = None
    for element in document.select(_DIRECTIVES):
        tag = element.tag
        if tag == "meta":
            if not noindex_line and _says_noindex(element) and is_live(element):
                noindex_line = element.source_line or 1
            if not refresh and element.attr("http-equiv") and element.matches(_REFRESH) and is_live(element):
                refresh = _refresh(element, element)
        elif tag == "link":
            canonical = canonical or (attribute(element, "href"), element.source_line or 1)
        elif tag == "base":
            base = attribute(element, "href") if base is None and is_live(element) else base
        elif not refresh and "refresh" in element.text.lower() and is_live(element):
            is_empty = _has_empty_body(document) if is_empty is None else is_empty
            hidden = parse(element.text).select_one(_REFRESH) if is_empty else None
            refresh = _refresh(hidden, element) if hidden else None
    if not (noindex_line or refresh or canonical or base):
        return NO_FACTS
    return Facts(noindex_line, *refresh or ("", 0), *canonical or ("", 0), base or "")


def _says_noindex(meta: Element) -> bool:
    if attribute(meta, "name").lower() not in ("robots", "googlebot"):
        return False
    # In `max-image-preview: none`, the none belongs to the name before it.
    tokens = re.split(r"[\s,;]+", ":".join(map(str.strip, attribute(meta, "content").lower().split(":"))))
    return "noindex" in tokens or "none" in tokens


def _refresh(meta: Element, holder: Element) -> tuple[str, int] | None:
    """The target, which is empty for a reload, and the line of `holder`. None if a browser would disregard the tag."""
    if not (value := _REFRESH_VALUE.match(attribute(meta, "content"))):
        return None
    target = value[1] or ""
    if target.startswith(("'", '"')):
        target = target[1:].partition(target[0])[0]
    return target.strip(), holder.source_line or 1


def _has_empty_body(document: Document) -> bool:
    body = document.select_one("body")
    return not body or not (
        body.select_one(":scope > :not(script, noscript, style, template, meta, link)")
        or any(isinstance(child, turbohtml.Text) and child.data.strip() for child in body.children)
    )
