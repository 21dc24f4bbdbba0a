"""The text of fsmap's files. Users store it, so every later version must read what this one writes."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from fsmap.dates import w3c
from fsmap.settings import Rule, Settings

FORMAT = 1
NO_DIGEST = "0" * 16

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = ' xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
_XHTML = ' xmlns:xhtml="http://www.w3.org/1999/xhtml"'
_IMAGE = ' xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"'
_LENT = "<!-- from="

# These read what a merge or an XML formatter has made of a file, too.
_MARKER = re.compile(rb"<!--\s*fsmap (\d{1,9})\s([^<>]*)-->")
_ITEM = (
    r"<{0}>\s*+<loc>([^<]*+)</loc>\s*+(?:<lastmod>([^<]*+)</lastmod>)?"
    # Before 3.11.5, Python gets `(?:...)*+` wrong. An atomic group needs memory for each repeat, hence the bounds.
    r"((?>(?:[^<]++|<(?!/?{0}>)){{0,99999}}))</{0}>((?>(?:\s*+<!--[^<>]*+>){{0,99}}))"
)
_URL = re.compile(_ITEM.format("url"))
_SITEMAP = re.compile(_ITEM.format("sitemap"))
_FIELD = re.compile(r"\s([a-z]+)=([!-~]+?)(?=\s|-->|$)")
_LOC = re.compile(r"<url><loc>([^<]*)")
_LASTMOD = re.compile(r"<lastmod>([^<]*)")


class Marker(NamedTuple):
    """The comment by which fsmap knows its own files."""

    version: int
    name: str
    base: str
    has_fingerprints: bool
    latest: str = ""  # in an index: a date that a part, now gone, once had


class Entry(NamedTuple):
    url: str
    lastmod: str = ""
    extras: str = ""  # as XML
    fingerprint: str = ""
    home: str = ""  # in the recent part: the part that lent it


class Row(NamedTuple):
    """A part as the index knows it."""

    name: str
    date: str
    digest: str
    urls: int


def escape(url: str) -> str:
    """The other characters that XML reserves are percent-encoded by now."""
    return url.replace("&", "&amp;").replace("'", "&apos;")


def unescape(text: str) -> str:
    return text.replace("&apos;", "'").replace("&amp;", "&")


def digest_of(data: bytes) -> str:
    return xxh3_64_hexdigest(data.replace(b"\r\n", b"\n") if b"\r" in data else data)


def entry_line(url: str, lastmod: str, extras: str = "", fingerprint: str = "") -> str:
    date = f"<lastmod>{lastmod}</lastmod>" if lastmod else ""
    comment = f"<!-- content={fingerprint} -->" if fingerprint else ""
    return f"<url><loc>{escape(url)}</loc>{date}{extras}</url>{comment}\n"


def lent_line(line: str, home: str) -> str:
    return f"{line[:-1]}{_LENT}{home} -->\n"


def rule_tags(rule: Rule | None) -> str:
    frequency = f"<changefreq>{rule.changefreq}</changefreq>" if rule and rule.changefreq else ""
    if not rule or rule.priority is None:
        return frequency
    return f"{frequency}<priority>{round(rule.priority, 4) + 0.0}</priority>"


def image_tags(urls: Iterable[str]) -> str:
    return "".join(f"<image:image><image:loc>{escape(url)}</image:loc></image:image>" for url in urls)


def alternate_tags(alternates: Iterable[tuple[str, str]]) -> str:
    return "".join(f'<xhtml:link rel="alternate" hreflang="{code}" href="{escape(url)}"/>' for code, url in alternates)


class Wrapper:
    """Puts lines into whole files."""

    def __init__(self, settings: Settings, has_fingerprints: bool) -> None:
        self._base = settings.base_url
        self._extra_sitemaps = dict.fromkeys(settings.extra_sitemap)
        self._marker = f"fsmap {FORMAT} name={settings.name} base={self._base.replace('--', '-&#45;')}"
        self._marker += " content=yes" * has_fingerprints
        namespaces = _NAMESPACE + _XHTML * bool(settings.locales) + _IMAGE * settings.images
        self._head = f"{_DECLARATION}<!-- {self._marker} -->\n<urlset{namespaces}>\n"
        self.overhead = len(self.urlset(""))

    def urlset(self, lines: str) -> bytes:
        return f"{self._head}{lines}</urlset>\n".encode()

    def index(self, rows: list[Row], latest: str) -> bytes:
        memory = f" latest={latest}" if all(latest > row.date for row in rows) else ""
        lines = [f"{_DECLARATION}<!-- {self._marker}{memory} -->\n<sitemapindex{_NAMESPACE}>"]
        for row in rows:
            date = f"<lastmod>{row.date}</lastmod>" if row.date else ""
            comment = f"<!-- digest={row.digest} urls={row.urls} -->"
            lines.append(f"<sitemap><loc>{escape(self._base + row.name)}</loc>{date}</sitemap>{comment}")
        lines += [f"<sitemap><loc>{escape(url)}</loc></sitemap>" for url in self._extra_sitemaps]
        return "\n".join([*lines, "</sitemapindex>\n"]).encode()


def marker_in(data: bytes) -> Marker | None:
    if not (found := _MARKER.search(data, 0, 8192)):
        return None
    fields = dict(_FIELD.findall(f" {found[2].decode(errors='replace')}"))
    base = fields.get("base", "").replace("&#45;", "-")
    latest = date_in(fields.get("latest", ""), "milliseconds")
    return Marker(int(found[1]), fields.get("name", ""), base, fields.get("content") == "yes", latest)


def entries_in(text: str) -> Iterator[Entry]:
    for loc, lastmod, extras, comments in _URL.findall(text):
        fields = dict(_FIELD.findall(comments))
        yield Entry(unescape(loc.strip()), date_in(lastmod), extras, fields.get("content", ""), fields.get("from", ""))


def rows_in(text: str) -> Iterator[Row]:
    """The parts that an index names, without other people's sitemaps."""
    for loc, lastmod, _, comments in _SITEMAP.findall(text):
        fields = dict(_FIELD.findall(comments))
        if "digest" in fields:
            urls = int(count) if (count := fields.get("urls", "")[:9]).isdecimal() else 0
            yield Row(loc.strip().rpartition("/")[2], date_in(lastmod, "milliseconds"), fields["digest"], urls)


def lent_lines_in(text: str) -> dict[str, str]:
    """The lines of an intact recent part, by the part that lent them."""
    lent: dict[str, list[str]] = {}
    for line in text.splitlines():
        _, found, home = line.rpartition(_LENT)
        if found:
            lent.setdefault(home.removesuffix(" -->"), []).append(f"{line}\n")
    return {home: "".join(lines) for home, lines in lent.items()}


def urls_in(lines: str) -> list[str]:
    return list(map(unescape, _LOC.findall(lines)))


def dates_in(lines: str) -> list[str]:
    return _LASTMOD.findall(lines)


@lru_cache(maxsize=4096)
def date_in(text: str, timespec: str = "seconds") -> str:
    """Empty for what is no date, or leaves no room for a later one."""
    date = text and w3c.parse(text, timespec)
    return date if date and date < "9999" else ""
