"""The extensions of one entry: images, hreflang links, videos and news."""

import re
from collections.abc import Iterator
from datetime import datetime

from fsmap.hreflang import fault_of
from fsmap.sitemap.extensions.images import Images
from fsmap.sitemap.extensions.language_sets import clash_in
from fsmap.sitemap.extensions.locales import LocaleLinks
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.extensions.videos import Videos
from fsmap.sitemap.reader import Element
from fsmap.urls import resolve
from fsmap.validate import checks
from fsmap.validate.checks import Problem
from fsmap.validate.media import check_news, check_video

_IMAGE, _LINK = (Images.namespace, "image"), (LocaleLinks.namespace, "link")
_NEWS, _VIDEO = (News.namespace, "news"), (Videos.namespace, "video")
_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")


def check_extensions(extensions: list[Element]) -> Iterator[Problem]:
    """The faults that need no knowledge of the page."""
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
            yield Problem(checks.UNKNOWN_EXTENSION, element.line, f'<{element.name} xmlns="{element.namespace}">')
    if images > checks.MAX_IMAGES:
        yield Problem(checks.BAD_EXTENSION, extensions[0].line, f"{images:,} images")


def check_media(entry: Element, url: str, now: datetime) -> Iterator[Problem]:
    for video in _children(entry, _VIDEO):
        yield from check_video(video, url)
    for position, news in enumerate(_children(entry, _NEWS)):
        yield from check_news(news, now)
        if position == 1:
            yield Problem(checks.UNUSABLE_NEWS, news.line, f"{url} has more than one")


def has_news(entry: Element) -> bool:
    return bool(_children(entry, _NEWS))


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
