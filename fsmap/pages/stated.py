"""The dates that a page states, in meta tags, JSON-LD and microdata."""

from turbohtml import Element

from fsmap.pages.parsed import ParsedPage, attribute, is_live

_MOST_DATES = 3  # of each kind


def dates_stated_in(page: ParsedPage) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """When the page says that it was modified, and when published. Each as the page wrote them, the best first."""
    contents, things = page.metadata.contents, page.metadata.things
    modified = [*contents("article:modified_time"), *(thing.get("dateModified") for thing in things)]
    modified += [*contents("og:updated_time"), *_own_microdata(page.document.select("[itemprop~=dateModified]"))]
    published = [*contents("article:published_time"), *(thing.get("datePublished") for thing in things)]
    return _texts(modified), _texts(published)


def _own_microdata(elements: list[Element]) -> list[str]:
    """The page's own `dateModified`. Where they differ, it is a list of posts or comments, and none is the page's."""
    own = [each for each in elements[:100] if is_live(each) and not each.closest("[itemtype$=Comment], aside")]
    dates = {attribute(each, "content") or attribute(each, "datetime") or each.text.strip() for each in own}
    return list(dates) if len(dates) == 1 else []


def _texts(values: list[object]) -> tuple[str, ...]:
    return tuple([value for value in values if isinstance(value, str) and value.isprintable() and value][:_MOST_DATES])
