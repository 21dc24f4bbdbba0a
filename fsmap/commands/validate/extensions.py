"""Checks an entry's images, hreflang links, videos and news.

A violation of Google's schemas is an error, unless Google's guidelines allow it. A violation of the guidelines alone is
a warning.
"""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from fsmap.commands.validate import checks
from fsmap.commands.validate.checks import Problem
from fsmap.commands.validate.media_schemas import check_children, news_moment_in
from fsmap.sitemap.extensions.images import Images
from fsmap.sitemap.extensions.language_sets import clash_in
from fsmap.sitemap.extensions.locales import LocaleLinks
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.extensions.videos import Videos
from fsmap.sitemap.reader import Element
from fsmap.standards.hreflang import problem_with
from fsmap.standards.players import is_player
from fsmap.standards.urls import resolve

# Each kind of extension is given by its namespace and its name.
_IMAGE = Images.namespace, "image"
_LINK = LocaleLinks.namespace, "link"
_NEWS = News.namespace, "news"
_VIDEO = Videos.namespace, "video"

_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")
_NEWS_IN_A_NAME = re.compile(r"(?:(?<![a-z])|sitemap|google)news(?:(?![a-z])|sitemap)", re.IGNORECASE)
_STALE_AFTER = timedelta(days=3)  # two days, and one for dates that have no time or zone


def check_extensions(extensions: list[Element]) -> Iterator[Problem]:
    """Check images and hreflang links, and that no extension is unknown. Videos and news are for `check_media`."""
    images = 0
    for element in extensions:
        kind = element.namespace, element.name
        if kind == _IMAGE:
            images += 1
            yield from _check_target(element.value("loc"), "image:loc", element.line)
        elif kind == _LINK:
            yield from _check_link(element)
        elif kind not in (_NEWS, _VIDEO):
            yield _unknown_extension(element)
    if images > checks.MAX_IMAGES:
        yield Problem(checks.BAD_EXTENSION, extensions[0].line, f"{images:,} images")


def _check_link(link: Element) -> Iterator[Problem]:
    yield from _check_target(link.attributes.get("href", ""), "href", link.line)
    code = link.attributes.get("hreflang", "x-default").strip()
    if not _LANGUAGE.fullmatch(code):
        yield Problem(checks.BAD_EXTENSION, link.line, f'hreflang="{code}"')
        return
    fault = problem_with(code)
    if fault:
        yield Problem(checks.HREFLANG_CODE, link.line, str(fault))


def _unknown_extension(element: Element) -> Problem:
    """Return the problem to report for an element in an unknown namespace.

    It is an error if the namespace is a misspelling of one of Google's, which search engines refuse, or else a warning.
    """
    tag = f'<{element.name} xmlns="{element.namespace}">'
    for namespace, name in (_IMAGE, _NEWS, _VIDEO):
        if element.name == name and f"sitemap-{name}" in element.namespace.lower():
            return Problem(checks.EXTENSION_NAMESPACE, element.line, f"{tag}, in place of {namespace}")
    return Problem(checks.UNKNOWN_EXTENSION, element.line, tag)


def check_media(entry: Element, url: str, now: datetime) -> Iterator[Problem]:
    """Check the videos and news of the entry for `url`."""
    for video in _children(entry, _VIDEO):
        yield from _check_video(video, url)
    for position, news in enumerate(_children(entry, _NEWS)):
        yield from _check_news(news, now)
        if position == 1:
            yield Problem(checks.UNUSABLE_NEWS, news.line, f"{url} has more than one")


def has_news(entry: Element) -> bool:
    return bool(_children(entry, _NEWS))


def purpose_of(entry: Element, file_name: str) -> str:
    """Return the purpose for which the entry lists its page: "news", "video", "image", or just "page".

    Sites often have a separate sitemap for each purpose, so a URL in two of them is not a duplicate. An article older
    than two days may stay in a news sitemap without its news tags, so a file name that mentions news also gives "news".
    """
    if _NEWS_IN_A_NAME.search(file_name):
        return "news"
    for namespace, name in (_NEWS, _VIDEO, _IMAGE):
        if _children(entry, (namespace, name)):
            return name
    return "page"


def translations_in(entry: Element) -> list[tuple[str, str]]:
    """Return the language code, in lower case, and the URL of each hreflang link."""
    translations = []
    for link in _children(entry, _LINK):
        if "hreflang" in link.attributes:
            url = resolve(link.attributes.get("href", ""))
            if url:
                translations.append((link.attributes["hreflang"].strip().lower(), url))
    return translations


def check_translations(links: list[tuple[str, str]], url: str, line: int) -> Iterator[Problem]:
    """Check that a page's hreflang links include the page itself, and give each language only one URL."""
    if all(target != url for _, target in links):
        yield Problem(checks.HREFLANG_SELF, line, url)
    clash = clash_in(links)
    if clash:
        yield Problem(checks.HREFLANG_CLASH, line, clash)


def _children(entry: Element, kind: tuple[str, str]) -> list[Element]:
    return [child for child in entry.children if (child.namespace, child.name) == kind]


def _check_target(url: str, name: str, line: int) -> Iterator[Problem]:
    if not resolve(url):
        yield Problem(checks.BAD_EXTENSION, line, f"{name} is {url or 'missing'}")


def _check_video(video: Element, page_url: str) -> Iterator[Problem]:
    yield from check_children(video, checks.BAD_VIDEO)
    faults = [f"<{name}> is empty" for name in _empty_in(video, "thumbnail_loc", "title", "description")]
    if not (video.value("content_loc") or video.value("player_loc")):
        faults.append("it has neither <content_loc> nor <player_loc>")
    for name in ("thumbnail_loc", "content_loc", "player_loc"):
        text = video.value(name)
        if not text:
            continue
        url = resolve(text)
        if url is None:
            faults.append(f"<{name}> is {text}")
        elif url == page_url:
            faults.append(f"<{name}> is the page itself")
    if is_player(video.value("content_loc")):
        faults.append("<content_loc> is a player's page, which belongs in <player_loc>")
    if re.fullmatch(r"[+-]?0+", video.value("duration")):
        faults.append("its duration is 0")
    yield from (Problem(checks.UNUSABLE_VIDEO, video.line, fault) for fault in faults)


def _check_news(news: Element, now: datetime) -> Iterator[Problem]:
    yield from check_children(news, checks.BAD_NEWS)
    empty = _empty_in(news, "title")
    for child in news.children:
        empty += _empty_in(child, "name")
    yield from (Problem(checks.UNUSABLE_NEWS, news.line, f"<{name}> is empty") for name in empty)
    date = news.value("publication_date")
    published = news_moment_in(date)
    if published and now - published > _STALE_AFTER:
        yield Problem(checks.OLD_NEWS, news.line, date)


def _empty_in(parent: Element, *names: str) -> list[str]:
    """Return the name of each child that has one of these names and no text."""
    return [child.name for child in parent.children if child.name in names and not child.text.strip()]
