"""The dates that a page states, in meta tags and JSON-LD."""

import json
from collections.abc import Iterator

from turbohtml import Document

from fsmap.pages.parsed import attribute, is_live

_DATE_NAMES = (("article:modified_time", "dateModified"), ("article:published_time", "datePublished"))


def dates_stated_in(document: Document) -> Iterator[str]:
    """As the page wrote them, the best first."""
    linked = [
        thing
        for script in document.select('script[type="application/ld+json" i]')
        if is_live(script)
        for thing in _things(script.text)
    ]
    for meta_name, json_name in _DATE_NAMES:
        metas = document.select(f'meta[property="{meta_name}" i], meta[name="{meta_name}" i]')
        values = [*(attribute(meta, "content") for meta in metas if is_live(meta)), *(t.get(json_name) for t in linked)]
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
