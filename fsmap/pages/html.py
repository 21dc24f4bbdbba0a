"""Finds the facts in HTML, parsed as a browser parses it."""

import json
import re
from collections.abc import Iterator

import turbohtml
from turbohtml import Document, Element

from fsmap.errors import UsageError
from fsmap.pages.content import content_of, fingerprint_of, images_in
from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Wanted

_MAX_TAGS = 1_000_000  # a page with more is hashed whole, since its tree could take gigabytes
_REFRESH = 'meta[http-equiv="refresh" i][content]'
_DIRECTIVES = f"meta[name][content], {_REFRESH}, head > link[rel~=canonical i], base[href], noscript"
_DIRECTIVE_TAG = re.compile(rb"<(?i:meta|link|base)")
_REFRESH_VALUE = re.compile(r"\s*[\d.]+(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))", re.IGNORECASE | re.DOTALL)
_DATE_NAMES = (("article:modified_time", "dateModified"), ("article:published_time", "datePublished"))


def parse(page: bytes | str) -> Document:
    return turbohtml.parse(page, scripting=True)  # so that <noscript> holds text, as it does for a search engine


def check_selector(selector: str, flag: str) -> None:
    try:
        parse("").select(selector)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}. Give a CSS selector, like `main` or `.post, #intro`.") from None


def facts_in(page: bytes, path: bytes, wanted: Wanted, with_fingerprint: bool) -> Facts:
    start = page[:INSPECTED_BYTES]
    document = (None if wanted.dates or with_fingerprint else _head_alone(start)) or parse(start)
    facts = _directives(document)
    if not wanted.directives:
        facts = Facts(canonical=facts.canonical, base=facts.base)
    if wanted.dates:
        facts = facts._replace(dates=tuple(_dates(document)))
    if wanted.images:
        facts = facts._replace(images=images_in(content_of(parse(start), wanted)))
    if with_fingerprint and (len(page) <= _MAX_TAGS or page.count(b"<") <= _MAX_TAGS):
        whole = parse(page) if len(page) > INSPECTED_BYTES else document
        facts = facts._replace(fingerprint=fingerprint_of(whole, path, facts.canonical, wanted))
    return facts


def _head_alone(page: bytes) -> Document | None:
    """None if the rest could bear on the directives. It seldom can, and is most of the work."""
    end = page.find(b"</head>")
    if end < 0 or _DIRECTIVE_TAG.search(page, end) or b"<noscript" in page[:end].lower():
        return None
    head = parse(page[:end])
    return None if any(error.code == "eof-in-tag" for error in head.errors) else head


def _directives(document: Document) -> Facts:
    noindex_line = 0
    refresh: tuple[str, int] | None = None
    canonical: tuple[str, int] | None = None
    base = is_empty = None
    for element in document.select(_DIRECTIVES):
        tag = element.tag
        if tag == "meta":
            if not noindex_line and _says_noindex(element) and _is_live(element):
                noindex_line = element.source_line or 1
            if not refresh and element.attr("http-equiv") and element.matches(_REFRESH) and _is_live(element):
                refresh = _refresh(element, element)
        elif tag == "link":
            canonical = canonical or (_value(element, "href"), element.source_line or 1)
        elif tag == "base":
            base = _value(element, "href") if base is None and _is_live(element) else base
        elif not refresh and "refresh" in element.text.lower() and _is_live(element):
            is_empty = _has_empty_body(document) if is_empty is None else is_empty
            hidden = parse(element.text).select_one(_REFRESH) if is_empty else None
            refresh = _refresh(hidden, element) if hidden else None
    if not (noindex_line or refresh or canonical or base):
        return NO_FACTS
    return Facts(noindex_line, *refresh or ("", 0), *canonical or ("", 0), base or "")


def _value(element: Element, name: str) -> str:
    return (element.attr(name) or "").strip()


def _is_live(element: Element) -> bool:
    return element.closest("template") is None


def _says_noindex(meta: Element) -> bool:
    if _value(meta, "name").lower() not in ("robots", "googlebot"):
        return False
    # In `max-image-preview: none`, the none belongs to the name before it.
    tokens = re.split(r"[\s,;]+", ":".join(map(str.strip, _value(meta, "content").lower().split(":"))))
    return "noindex" in tokens or "none" in tokens


def _refresh(meta: Element, place: Element) -> tuple[str, int] | None:
    """The target, which is empty for a reload; None if a browser would disregard the tag."""
    if not (value := _REFRESH_VALUE.match(_value(meta, "content"))):
        return None
    target = value[1] or ""
    if target.startswith(("'", '"')):
        target = target[1:].partition(target[0])[0]
    return target.strip(), place.source_line or 1


def _has_empty_body(document: Document) -> bool:
    body = document.select_one("body")
    return not body or not (
        body.select_one(":scope > :not(script, noscript, style, template, meta, link)")
        or any(isinstance(child, turbohtml.Text) and child.data.strip() for child in body.children)
    )


def _dates(document: Document) -> Iterator[str]:
    linked = [
        thing
        for script in document.select('script[type="application/ld+json" i]')
        if _is_live(script)
        for thing in _things(script.text)
    ]
    for meta_name, json_name in _DATE_NAMES:
        metas = document.select(f'meta[property="{meta_name}" i], meta[name="{meta_name}" i]')
        values = [*(_value(meta, "content") for meta in metas if _is_live(meta)), *(t.get(json_name) for t in linked)]
        yield from [value for value in values if isinstance(value, str) and value.isprintable() and value][:3]


def _things(json_ld: str) -> list[dict[str, object]]:
    """What the data describes: the page, and not the comments or related pages nested in it."""
    try:
        things = [json.loads(json_ld, strict=False)]
    except (ValueError, RecursionError):
        return []
    for thing in things:  # which grows as it is read
        if isinstance(thing, list):
            things += thing
        elif isinstance(thing, dict):
            things += [thing[name] for name in ("@graph", "mainEntity") if name in thing]
    return [thing for thing in things if isinstance(thing, dict)]
