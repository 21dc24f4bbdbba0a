"""The `Sitemap:` line of robots.txt. It works on bytes, so that all the others stay as they are."""

import re
from codecs import BOM_UTF8

from fsmap.urls import resolve

_SITEMAP_LINE = re.compile(rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)", re.IGNORECASE)
_LINE_END = re.compile(rb"\r\n?|\n")


def sitemaps_in(robots: bytes) -> dict[str, tuple[int, int]]:
    """The sitemaps that it names, each with the place of its address."""
    return {
        url: line.span(1)
        for line in _SITEMAP_LINE.finditer(robots)
        if (url := resolve(line[1].decode(errors="replace")))
    }


def with_sitemap(robots: bytes, url: str, former_url: str | None = None) -> bytes:
    """With a line for `url`: the one that it has, else the one for `former_url` brought up to date, else a new one."""
    named = sitemaps_in(robots)
    if url in named:
        return robots
    if former_url in named:
        start, end = named[former_url]
        return robots[:start] + url.encode() + robots[end:]
    line_end = found[0] if (found := _LINE_END.search(robots)) else b"\n"
    if robots.removeprefix(BOM_UTF8) and not robots.endswith((b"\r", b"\n")):
        robots += line_end
    return robots + b"Sitemap: " + url.encode() + line_end
