"""Checks an entry's images, hreflang links, videos and news.

What breaks Google's schemas is an error, unless its guidelines allow it. What only the guidelines forbid is a warning.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from fsmap.commands.validate import checks
from fsmap.commands.validate.checks import CheckInfo, Problem
from fsmap.sitemap.extensions.images import Images
from fsmap.sitemap.extensions.language_sets import clash_in
from fsmap.sitemap.extensions.locales import LocaleLinks
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.extensions.videos import Videos
from fsmap.sitemap.reader import XML_SPACE, Element
from fsmap.standards.hreflang import fault_of
from fsmap.standards.players import is_player
from fsmap.standards.urls import resolve

_IMAGE, _LINK = (Images.namespace, "image"), (LocaleLinks.namespace, "link")
_NEWS, _VIDEO = (News.namespace, "news"), (Videos.namespace, "video")
_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(T\d\d:\d\d:\d\d(?:\.\d+)?)?(Z|[+-](?:0\d|1[0-4]):[0-5]\d)?", re.ASCII)
_TIME_WITHOUT_SECONDS = re.compile(r"(?<=T\d\d:\d\d)(?=[Z+-])")  # matches where the seconds would be
_NEWS_IN_A_NAME = re.compile(r"(?:(?<![a-z])|sitemap|google)news(?:(?![a-z])|sitemap)", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)", re.ASCII)
_ANY_NUMBER = 1_000_000
_STALE_AFTER = timedelta(days=3)  # two days, and one for dates that have no time or zone


def check_extensions(extensions: list[Element]) -> Iterator[Problem]:
    """Checks images and hreflang links, and that no extension is unknown. Videos and news are for `check_media`."""
    images = 0
    for element in extensions:
        kind = element.namespace, element.name
        if kind == _IMAGE:
            images += 1
            yield from _check_target(element.value("loc"), "image:loc", element.line)
        elif kind == _LINK:
            yield from _check_target(element.attributes.get("href", ""), "href", element.line)
            if not _LANGUAGE.fullmatch(code := element.attributes.get("hreflang", "x-default").strip()):
                yield Problem(checks.BAD_EXTENSION, element.line, f'hreflang="{code}"')
            elif fault := fault_of(code):
                yield Problem(checks.HREFLANG_CODE, element.line, str(fault))
        elif kind not in (_NEWS, _VIDEO):
            yield _unknown_extension(element)
    if images > checks.MAX_IMAGES:
        yield Problem(checks.BAD_EXTENSION, extensions[0].line, f"{images:,} images")


def _unknown_extension(element: Element) -> Problem:
    """Search engines refuse a namespace that is nearly one of Google's, and pass over any other."""
    found = f'<{element.name} xmlns="{element.namespace}">'
    for namespace, name in (_IMAGE, _NEWS, _VIDEO):
        if element.name == name and f"sitemap-{name}" in element.namespace.lower():
            return Problem(checks.EXTENSION_NAMESPACE, element.line, f"{found}, in place of {namespace}")
    return Problem(checks.UNKNOWN_EXTENSION, element.line, found)


def check_media(entry: Element, url: str, now: datetime) -> Iterator[Problem]:
    """Checks the videos and news of the entry for `url`."""
    for video in _children(entry, _VIDEO):
        yield from check_video(video, url)
    for position, news in enumerate(_children(entry, _NEWS)):
        yield from check_news(news, now)
        if position == 1:
            yield Problem(checks.UNUSABLE_NEWS, news.line, f"{url} has more than one")


def has_news(entry: Element) -> bool:
    return bool(_children(entry, _NEWS))


def purpose_of(entry: Element, file_name: str) -> str:
    """What the entry lists its page for: "news", "video", "image", or just "page".

    Sites keep a separate sitemap for each, so a URL in two of them is no duplicate. A news sitemap may keep an article
    as a plain entry after its two days, and then only the file's name shows what it is for.
    """
    if _NEWS_IN_A_NAME.search(file_name):
        return "news"
    return next((kind[1] for kind in (_NEWS, _VIDEO, _IMAGE) if _children(entry, kind)), "page")


def translations_in(entry: Element) -> list[tuple[str, str]]:
    """The code, in lower case, and the URL of each hreflang link."""
    links = (each.attributes for each in _children(entry, _LINK) if "hreflang" in each.attributes)
    return [(each["hreflang"].strip().lower(), url) for each in links if (url := resolve(each.get("href", "")))]


def check_translations(links: list[tuple[str, str]], url: str, line: int) -> Iterator[Problem]:
    if all(target != url for _, target in links):
        yield Problem(checks.HREFLANG_SELF, line, url)
    if clash := clash_in(links):
        yield Problem(checks.HREFLANG_CLASH, line, clash)


def _children(entry: Element, kind: tuple[str, str]) -> list[Element]:
    return [child for child in entry.children if (child.namespace, child.name) == kind]


def _check_target(url: str, name: str, line: int) -> Iterator[Problem]:
    if not resolve(url):
        yield Problem(checks.BAD_EXTENSION, line, f"{name} is {url or 'missing'}")


class _Child(NamedTuple):
    """A child element that the schema allows: which text it accepts, and how often it may occur."""

    accepts: Callable[[str], object] = lambda text: True
    fewest: int = 0
    most: int = 1


def _moment_in(text: str) -> datetime | None:
    if found := _MOMENT.fullmatch(text.strip(XML_SPACE)):
        with suppress(ValueError):
            moment = datetime.fromisoformat(found[1] + (found[2] or "T00:00:00") + (found[3] or ""))
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _news_moment_in(text: str) -> datetime | None:
    """Google's guidelines for news allow a time with a zone and no seconds, though its schema does not."""
    return _moment_in(_TIME_WITHOUT_SECONDS.sub(":00", text))


def _number_up_to(most: float, is_whole: bool = True) -> Callable[[str], object]:
    def accepts(text: str) -> object:
        return _NUMBER.fullmatch(text.strip(XML_SPACE)) and 0 <= float(text) <= most and not (is_whole and "." in text)

    return accepts


def _text_up_to(characters: int) -> Callable[[str], object]:
    return lambda text: len(text) <= characters


_YES_OR_NO = _Child(re.compile("yes|Yes|YES|no|No|NO").fullmatch)
_REQUIRED, _REPEATED = _Child(fewest=1), _Child(most=_ANY_NUMBER)
# The children of each element, in their order.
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
        "publication_date": _Child(_news_moment_in, fewest=1),
        "title": _REQUIRED,
        "keywords": _Child(),
        "stock_tickers": _Child(),
    },
    "publication": {"name": _REQUIRED, "language": _Child(re.compile("zh-cn|zh-tw|[a-z]{2,3}").fullmatch, fewest=1)},
}


def check_video(video: Element, page_url: str) -> Iterator[Problem]:
    yield from _check_children(video, checks.BAD_VIDEO)
    faults = [f"<{name}> is empty" for name in _empty_in(video, "thumbnail_loc", "title", "description")]
    if not (video.value("content_loc") or video.value("player_loc")):
        faults.append("it has neither <content_loc> nor <player_loc>")
    for name in ("thumbnail_loc", "content_loc", "player_loc"):
        if (text := video.value(name)) and (url := resolve(text)) in (None, page_url):
            faults.append(f"<{name}> is {'the page itself' if url else text}")
    if is_player(video.value("content_loc")):
        faults.append("<content_loc> is a player's page, which belongs in <player_loc>")
    if re.fullmatch(r"[+-]?0+", video.value("duration")):
        faults.append("its duration is 0")
    yield from (Problem(checks.UNUSABLE_VIDEO, video.line, fault) for fault in faults)


def check_news(news: Element, now: datetime) -> Iterator[Problem]:
    yield from _check_children(news, checks.BAD_NEWS)
    empty = [*_empty_in(news, "title"), *(name for child in news.children for name in _empty_in(child, "name"))]
    yield from (Problem(checks.UNUSABLE_NEWS, news.line, f"<{name}> is empty") for name in empty)
    if (published := _news_moment_in(text := news.value("publication_date"))) and now - published > _STALE_AFTER:
        yield Problem(checks.OLD_NEWS, news.line, text)


def _empty_in(parent: Element, *names: str) -> list[str]:
    return [child.name for child in parent.children if child.name in names and not child.text.strip()]


def _check_children(parent: Element, check: CheckInfo) -> Iterator[Problem]:
    allowed = _CHILDREN[parent.name]
    order, seen, previous = list(allowed), Counter[str](), ""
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
            yield from _check_children(child, check)
        elif child.children and name != "tvshow":
            yield Problem(check, child.line, f"<{child.children[0].name}> in <{name}>")
        elif not allowed[name].accepts(child.text):
            yield Problem(check, child.line, f"<{name}> is {child.text!r}")
        previous = name
    for name in (name for name, child in allowed.items() if seen[name] < child.fewest):
        yield Problem(check, parent.line, f"<{parent.name}> has no <{name}>")
    if text := parent.text.strip(XML_SPACE):
        yield Problem(check, parent.line, f"text in <{parent.name}>: {text}")
