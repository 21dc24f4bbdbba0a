"""What a page says about itself for programs to read: its meta tags, JSON-LD, title, language and translations."""

import json
from typing import NamedTuple

from turbohtml import Document

Thing = dict[str, object]  # an object in JSON-LD

# Google reads none in the body, or with `media`. One with another `type` leads to a feed.
_TRANSLATIONS = "head > link[rel~=alternate i][hreflang][href]:not([media], [type]:not([type*=html i]))"
_SOURCES = f'html, title, meta[content], script[type="application/ld+json" i], {_TRANSLATIONS}'
_MOST_TRANSLATIONS = 1000


class Metadata(NamedTuple):
    metas: list[tuple[str, str]]  # each `name` or `property` in lower case, with its content, in the page's order
    things: list[Thing]  # what the JSON-LD describes: the page, and not the comments or related pages nested in it
    title: str
    language: str
    translations: list[tuple[str, str]]  # each `hreflang` code with its reference, as the page wrote them

    def contents(self, name: str) -> list[str]:
        return [content for other, content in self.metas if other == name]

    def first(self, *names: str) -> str:
        """The content of the first of these meta tags that the page has."""
        return next((content for name in names for content in self.contents(name) if content), "")


def metadata_in(document: Document) -> Metadata:
    metas: list[tuple[str, str]] = []
    things: list[Thing] = []
    titles, language, translations = [], "", []
    for element in document.select(_SOURCES):
        if element.closest("template, svg"):
            continue
        match element.tag:
            case "meta":
                names = {name.strip().lower() for name in map(element.attr, ("property", "name")) if name}
                metas += [(name, (element.attr("content") or "").strip()) for name in sorted(names)]
            case "script":
                things += _things(element.text)
            case "link":
                translations.append(((element.attr("hreflang") or "").strip(), (element.attr("href") or "").strip()))
            case "title":
                titles.append(" ".join(element.text.split()))
            case _:
                language = (element.attr("lang") or element.attr("xml:lang") or "").strip()
    return Metadata(metas, things, titles[0] if titles else "", language, translations[:_MOST_TRANSLATIONS])


def values_of(thing: Thing, name: str) -> list[object]:
    """In JSON-LD, any property may have one value or a list of them."""
    value = thing.get(name, [])
    return value if isinstance(value, list) else [value]


def text_of(thing: Thing, *names: str) -> str:
    """The first text among the values of these properties."""
    values = (value for name in names for value in values_of(thing, name))
    plain = (value.get("@value") if isinstance(value, dict) else value for value in values)
    return next((text for value in plain if isinstance(value, str) and (text := value.strip())), "")


def types_of(thing: Thing) -> list[str]:
    """Like `VideoObject`, also for `schema:VideoObject` and `https://schema.org/VideoObject`."""
    names = (value for value in values_of(thing, "@type") if isinstance(value, str))
    return [name.rpartition("/")[2].rpartition(":")[2] for name in names]


def _things(json_ld: str) -> list[Thing]:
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
