"""Reads what a page says for programs: its meta tags, JSON-LD, title, language, translations and dates."""

from __future__ import annotations  # A build with no page to parse then need not load the parser.

import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from turbohtml import Document, Element

Thing = dict[str, object]  # This is one object in JSON-LD.

# Google ignores such a link in the body, or with `media`. A link whose `type` is not HTML leads to a feed.
_TRANSLATIONS = "head > link[rel~=alternate i][hreflang][href]:not([media], [type]:not([type*=html i]))"
_JSON_LD = 'script[type="application/ld+json" i]'
_SOURCES = f"html, title, meta[content], {_JSON_LD}, {_TRANSLATIONS}"
_MAY_STATE_DATES = ("meta[property]", 'meta[name*=":"]', _JSON_LD)  # Separate searches are far faster than one.
_MOST_TRANSLATIONS = 1000
_MOST_DATES_OF_A_KIND = 3
_MOST_MICRODATA = 100


class Metadata(NamedTuple):
    """The metadata of one page, in the order in which the page gives it."""

    metas: list[tuple[str, str]]  # Each is a `name` or `property` in lower case, with its content.
    things: list[Thing]  # These describe the page itself, and not the comments or related pages nested in them.
    title: str
    language: str
    translations: list[tuple[str, str]]  # Each is an `hreflang` code with its reference, as the page wrote them.

    def contents(self, name: str) -> list[str]:
        """Return the content of each meta tag with this name."""
        return [content for meta_name, content in self.metas if meta_name == name]

    def first(self, *names: str) -> str:
        """Return the content of the first of these meta tags that the page has filled in, or "" if it has none."""
        for name in names:
            for content in self.contents(name):
                if content:
                    return content
        return ""


def metadata_in(document: Document) -> Metadata:
    metas: list[tuple[str, str]] = []
    things: list[Thing] = []
    translations = []
    title = None
    language = ""
    for element in document.select(_SOURCES):
        if element.closest("template, svg"):
            continue
        match element.tag:
            case "meta":
                names = {name.strip().lower() for name in map(element.attr, ("property", "name")) if name}
                for name in sorted(names):
                    metas.append((name, attribute(element, "content")))
            case "script":
                things += _things_in(element.text)
            case "link":
                translations.append((attribute(element, "hreflang"), attribute(element, "href")))
            case "title":
                if title is None:
                    title = " ".join(element.text.split())
            case _:
                language = (element.attr("lang") or element.attr("xml:lang") or "").strip()
    return Metadata(metas, things, title or "", language, translations[:_MOST_TRANSLATIONS])


def values_of(thing: Thing, name: str) -> list[object]:
    """Return a property's values as a list, since JSON-LD allows either one value or a list of them."""
    value = thing.get(name, [])
    return value if isinstance(value, list) else [value]


def text_of(thing: Thing, *names: str) -> str:
    """Return the first text among the values of these properties, or "" if there is none."""
    for name in names:
        for value in values_of(thing, name):
            text = value.get("@value") if isinstance(value, dict) else value
            if isinstance(text, str) and text.strip():
                return text.strip()
    return ""


def types_of(thing: Thing) -> list[str]:
    """Return a JSON-LD object's types without prefixes, like `VideoObject` for `schema:VideoObject` or its full URL."""
    names = (value for value in values_of(thing, "@type") if isinstance(value, str))
    return [name.rpartition("/")[2].rpartition(":")[2] for name in names]


def _things_in(json_ld: str) -> list[Thing]:
    """Return the objects at the top of a JSON-LD script, and those in their `@graph` and `mainEntity`."""
    try:
        values = [json.loads(json_ld, strict=False)]
    except (ValueError, RecursionError):
        return []
    for value in values:  # The list grows as it is read.
        if isinstance(value, list):
            values += value
        elif isinstance(value, dict):
            values += [value[name] for name in ("@graph", "mainEntity") if name in value]
    return [value for value in values if isinstance(value, dict)]


def dates_stated_in(
    document: Document, get_metadata: Callable[[], Metadata]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the page's modification dates and its publication dates, as it wrote them, the most reliable first."""
    microdata = _own_microdata_date(document.select("[itemprop~=dateModified]"))
    if not any(map(document.select, _MAY_STATE_DATES)):  # Most manuals have none of these tags.
        return _first_texts(microdata), ()
    metadata = get_metadata()
    modified = [
        *metadata.contents("article:modified_time"),
        *(thing.get("dateModified") for thing in metadata.things),
        *metadata.contents("og:updated_time"),
        *microdata,
    ]
    published = [
        *metadata.contents("article:published_time"),
        *(thing.get("datePublished") for thing in metadata.things),
    ]
    return _first_texts(modified), _first_texts(published)


def _own_microdata_date(elements: list[Element]) -> list[str]:
    """Return a list with the page's own `dateModified`, or an empty list.

    If the elements give different dates, they belong to a list of posts or comments, and none is the page's.
    """
    dates = set()
    for element in elements[:_MOST_MICRODATA]:
        if is_live(element) and not element.closest("[itemtype$=Comment], aside"):
            dates.add(attribute(element, "content") or attribute(element, "datetime") or element.text.strip())
    return list(dates) if len(dates) == 1 else []


def _first_texts(values: Iterable[object]) -> tuple[str, ...]:
    """Return the first few values that are printable text."""
    texts = [value for value in values if isinstance(value, str) and value and value.isprintable()]
    return tuple(texts[:_MOST_DATES_OF_A_KIND])


def attribute(element: Element, name: str) -> str:
    """Return an attribute's value without the white space around it, or "" if the element lacks it."""
    return (element.attr(name) or "").strip()


def is_live(element: Element) -> bool:
    """Return whether the element is outside every `<template>`, since a tag in one has no effect."""
    return element.closest("template") is None
