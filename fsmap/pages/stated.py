"""The dates that a page states, in meta tags, JSON-LD and microdata."""

import json
from collections import defaultdict

from turbohtml import Document, Element

from fsmap.pages.parsed import attribute, is_live

_MOST_DATES = 3  # of each kind
_SOURCES = 'meta, script[type="application/ld+json" i], [itemprop~=dateModified]'


def dates_stated_in(document: Document) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """When the page says that it was modified, and when published. Each as the page wrote them, the best first."""
    metas: dict[str, list[object]] = defaultdict(list)
    microdata: list[Element] = []
    things: list[dict[str, object]] = []
    for element in document.select(_SOURCES):
        if element.tag == "script":
            things += _things(element.text) if is_live(element) else ()
        elif "dateModified" in attribute(element, "itemprop").split():
            microdata.append(element)
        else:
            for name in {attribute(element, "property").lower(), attribute(element, "name").lower()}:
                if name.endswith("_time") and is_live(element):
                    metas[name].append(attribute(element, "content"))
    modified = [*metas["article:modified_time"], *(thing.get("dateModified") for thing in things)]
    modified += [*metas["og:updated_time"], *_own_microdata(microdata)]
    published = [*metas["article:published_time"], *(thing.get("datePublished") for thing in things)]
    return _texts(modified), _texts(published)


def _own_microdata(elements: list[Element]) -> list[str]:
    """The page's own `dateModified`. Where they differ, it is a list of posts or comments, and none is the page's."""
    own = [each for each in elements[:100] if is_live(each) and not each.closest("[itemtype$=Comment], aside")]
    dates = {attribute(each, "content") or attribute(each, "datetime") or each.text.strip() for each in own}
    return list(dates) if len(dates) == 1 else []


def _texts(values: list[object]) -> tuple[str, ...]:
    return tuple([value for value in values if isinstance(value, str) and value.isprintable() and value][:_MOST_DATES])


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
