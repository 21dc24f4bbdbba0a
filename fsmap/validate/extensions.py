"""The common faults of images and hreflang links. Video and news are known only by name."""

import re
from collections.abc import Iterator

from fsmap.sitemap.reader import Element
from fsmap.urls import resolve
from fsmap.validate import checks
from fsmap.validate.checks import Problem

_IMAGE = ("http://www.google.com/schemas/sitemap-image/1.1", "image")
_LINK = ("http://www.w3.org/1999/xhtml", "link")
_NEWS = ("http://www.google.com/schemas/sitemap-news/0.9", "news")
_VIDEO = ("http://www.google.com/schemas/sitemap-video/1.1", "video")
_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")


def check_extensions(extensions: list[Element]) -> Iterator[Problem]:
    """For those of one entry."""
    images = 0
    for element in extensions:
        kind = element.namespace, element.name
        if kind == _IMAGE:
            images += 1
            yield from _check_target(element.value("loc"), "image:loc", element.line)
        elif kind == _LINK:
            yield from _check_target(element.attributes.get("href", ""), "href", element.line)
            if not _LANGUAGE.fullmatch(language := element.attributes.get("hreflang", "x-default").strip()):
                yield Problem(checks.BAD_EXTENSION, element.line, f'hreflang="{language}"')
        elif kind not in (_NEWS, _VIDEO):
            yield Problem(checks.UNKNOWN_EXTENSION, element.line, f'<{element.name} xmlns="{element.namespace}">')
    if images > checks.MAX_IMAGES:
        yield Problem(checks.BAD_EXTENSION, extensions[0].line, f"{images:,} images")


def _check_target(url: str, name: str, line: int) -> Iterator[Problem]:
    if not resolve(url):
        yield Problem(checks.BAD_EXTENSION, line, f"{name} is {url or 'missing'}")
