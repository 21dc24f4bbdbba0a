"""Checks a video or news element against Google's schema: which children it may have, and with what text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from fsmap.commands.validate.checks import CheckInfo, Problem
from fsmap.sitemap.reader import XML_SPACE, Element

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(T\d\d:\d\d:\d\d(?:\.\d+)?)?(Z|[+-](?:0\d|1[0-4]):[0-5]\d)?", re.ASCII)
_TIME_WITHOUT_SECONDS = re.compile(r"(?<=T\d\d:\d\d)(?=[Z+-])")  # matches where the seconds would be
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)", re.ASCII)
_UNLIMITED = 1_000_000


class _Child(NamedTuple):
    """The schema for one child element: which text it accepts, and how often it may occur."""

    accepts: Callable[[str], object] = lambda text: True
    fewest: int = 0
    most: int = 1


def _moment_in(text: str) -> datetime | None:
    """Return the time that a date or a date and time gives, or None if it is not valid. With no zone, it is UTC."""
    match = _MOMENT.fullmatch(text.strip(XML_SPACE))
    if not match:
        return None
    day, time, zone = match.groups(default="")
    try:
        moment = datetime.fromisoformat(day + (time or "T00:00:00") + zone)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def news_moment_in(text: str) -> datetime | None:
    """Return the time of a news entry. Google's guidelines let it leave out the seconds, though the schema does not."""
    return _moment_in(_TIME_WITHOUT_SECONDS.sub(":00", text))


def _number_up_to(most: float, is_whole: bool = True) -> Callable[[str], object]:
    def accepts(text: str) -> bool:
        if is_whole and "." in text:
            return False
        return bool(_NUMBER.fullmatch(text.strip(XML_SPACE))) and 0 <= float(text) <= most

    return accepts


def _text_up_to(characters: int) -> Callable[[str], object]:
    return lambda text: len(text) <= characters


_YES_OR_NO = _Child(re.compile("yes|Yes|YES|no|No|NO").fullmatch)
_REQUIRED = _Child(fewest=1)
_REPEATED = _Child(most=_UNLIMITED)
# These are the children that each element may have, in the order in which they must come.
_CHILDREN = {
    "video": {
        "thumbnail_loc": _REQUIRED,
        "title": _Child(_text_up_to(100), fewest=1),
        "description": _Child(_text_up_to(2048), fewest=1),
        "content_loc": _Child(),
        "player_loc": _Child(),
        "duration": _Child(_number_up_to(28_800)),
        "expiration_date": _Child(_moment_in),
        "rating": _Child(_number_up_to(5, is_whole=False)),
        "content_segment_loc": _REPEATED,
        "view_count": _Child(_number_up_to(float("inf"))),
        "publication_date": _Child(_moment_in),
        "tag": _Child(most=32),
        "category": _Child(_text_up_to(256)),
        "family_friendly": _YES_OR_NO,
        "restriction": _Child(re.compile("([A-Z]{2}( +[A-Z]{2})*)?").fullmatch),
        "gallery_loc": _Child(),
        "price": _REPEATED,
        "requires_subscription": _YES_OR_NO,
        "uploader": _Child(),
        "tvshow": _Child(),
        "platform": _Child(re.compile("((web|mobile|tv)( (web|mobile|tv))*)?").fullmatch),
        "live": _YES_OR_NO,
        "id": _REPEATED,
    },
    "news": {
        "publication": _REQUIRED,
        "access": _Child(re.compile("Subscription|Registration").fullmatch),
        "genres": _Child(),
        "publication_date": _Child(news_moment_in, fewest=1),
        "title": _REQUIRED,
        "keywords": _Child(),
        "stock_tickers": _Child(),
    },
    "publication": {"name": _REQUIRED, "language": _Child(re.compile("zh-cn|zh-tw|[a-z]{2,3}").fullmatch, fewest=1)},
}


def check_children(parent: Element, check: CheckInfo) -> Iterator[Problem]:
    """Yield a problem of this check for each way in which the element breaks its schema."""
    allowed = _CHILDREN[parent.name]
    order = list(allowed)
    seen: Counter[str] = Counter()
    previous = ""
    for child in parent.children:
        name = child.name
        if child.namespace != parent.namespace or name not in allowed:
            yield Problem(check, child.line, f"<{name}> in <{parent.name}>")
            continue
        seen[name] += 1
        if previous and order.index(name) < order.index(previous):
            yield Problem(check, child.line, f"<{name}> after <{previous}>")
        elif seen[name] == allowed[name].most + 1:
            yield Problem(check, child.line, f"too many of <{name}>")
        if name in _CHILDREN:
            yield from check_children(child, check)
        elif child.children and name != "tvshow":  # the children of <tvshow> are not checked
            yield Problem(check, child.line, f"<{child.children[0].name}> in <{name}>")
        elif not allowed[name].accepts(child.text):
            yield Problem(check, child.line, f"<{name}> is {child.text!r}")
        previous = name
    for name, expected in allowed.items():
        if seen[name] < expected.fewest:
            yield Problem(check, parent.line, f"<{parent.name}> has no <{name}>")
    text = parent.text.strip(XML_SPACE)
    if text:
        yield Problem(check, parent.line, f"text in <{parent.name}>: {text}")
