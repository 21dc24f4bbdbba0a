"""The text of fsmap's files, written and read. Users store it, so every later version must read what this one writes.

A list of URLs has one entry on each line. "Lines" are such entries in UTF-8, so their length is their size in the file.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

from xxhash import xxh3_64_hexdigest

from fsmap.dates import w3c
from fsmap.settings import Settings

NO_DIGEST = "0" * 16

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = ' xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
_MARKER_WITHIN = 8192  # bytes of the start
_ORIGINAL_PART = b"<!-- from="
_FOOT = b"</urlset>\n"

# These read what a merge or an XML formatter has made of a file, too.
_MARKER = re.compile(rb"<!--\s*fsmap (\d{1,9})\s([^<>]*)-->")
_RESTORED = re.compile(rb"<!--\s*fsmap [^<>]*\srestored=([\dT:.+-]+?)(?=\s|-->)")
_MEMO = re.compile(rb"<!--\s*fsmap keeps\s([^<>]*)-->")
_ITEM = (
    r"<{0}>\s*+<loc>([^<]*+)</loc>\s*+(?:<lastmod>([^<]*+)</lastmod>)?"
    # Before 3.11.5, Python gets `(?:...)*+` wrong. An atomic group needs memory for each repeat, hence the bounds.
    r"((?>(?:[^<]++|<(?!/?{0}>)){{0,99999}}))</{0}>((?>(?:\s*+<!--[^<>]*+>){{0,99}}))"
)
_URL = re.compile(_ITEM.format("url"))
_SITEMAP = re.compile(_ITEM.format("sitemap"))
_FIELD = re.compile(r"\s([a-z]+)=([!-~]+?)(?=\s|-->|$)")
_LASTMOD = re.compile(r"<lastmod>([^<]*)")
_LOC_AND_DATE = re.compile(r"<loc>([^<]*)</loc>(?:<lastmod>([^<]*))?")
_COMMENT = re.compile(rb"<!--[^<>]*>")
_LOC = re.compile(r"<url><loc>([^<]*)")


# What a later build must know, and cannot work out once the generator's sitemap is gone. Each key has a list of values.
Memo = dict[str, list[str]]


class Marker(NamedTuple):
    """The comment by which fsmap knows its own files."""

    version: int
    name: str
    base: str
    has_fingerprints: bool
    latest: str = ""  # in an index: a date that a part, now gone, once had
    restored: str = ""  # in an entry point: when `--restore-dates` was last used


class Entry(NamedTuple):
    """One `<url>` element."""

    url: str
    lastmod: str = ""
    tags: str = ""  # any others, as XML
    fingerprint: str = ""
    original_part: str = ""  # in the recent part: the part in which it belongs


class Part(NamedTuple):
    """A part as the index knows it."""

    name: str
    date: str
    digest: str
    urls: int


def digest_of(data: bytes) -> str:
    """A hash of a file that stays the same when a checkout changes its line ends."""
    return xxh3_64_hexdigest(data.replace(b"\r\n", b"\n") if b"\r" in data else data)


def entry_line(url: str, lastmod: str, tags: str = "", fingerprint: str = "") -> str:
    """Return the line of the sitemap for one URL."""
    return entry_lines([url], [lastmod], [tags], [fingerprint]).decode()


def entry_lines(urls: list[str], dates: list[str], tags: list[str], fingerprints: list[str]) -> bytes:
    """Return the lines of the sitemap for these URLs. The other lists have a value for each URL, which may be empty."""
    escaped_urls = _escape_url("\n".join(urls)).splitlines()  # all at once, which is quicker
    lines = []
    for url, date, own_tags, fingerprint in zip(escaped_urls, dates, tags, fingerprints, strict=True):
        comment = f"<!-- content={fingerprint} -->" if fingerprint else ""
        if date:
            lines.append(f"<url><loc>{url}</loc><lastmod>{date}</lastmod>{own_tags}</url>{comment}\n")
        else:
            lines.append(f"<url><loc>{url}</loc>{own_tags}</url>{comment}\n")
    return "".join(lines).encode()


def with_original_part(lines: bytes, original_part: str) -> bytes:
    """The lines as they stand in the recent part."""
    return lines.replace(b"\n", b"%s%s -->\n" % (_ORIGINAL_PART, original_part.encode()))


class FileFormat:
    """Puts lines into lists of URLs, and parts into an index."""

    def __init__(self, settings: Settings, namespaces: dict[str, str], fingerprint_version: int | None) -> None:
        self.version = fingerprint_version or 1  # the versions differ only in their fingerprints
        self._base = settings.base_url
        self._extra_sitemaps = dict.fromkeys(settings.extra_sitemap)
        self._marker = f"fsmap {self.version} name={settings.name} base={self._base.replace('--', '-&#45;')}"
        self._marker += " content=yes" * bool(fingerprint_version)
        declared = _NAMESPACE + "".join(f' xmlns:{prefix}="{namespace}"' for prefix, namespace in namespaces.items())
        self._urlset_tag = f"<urlset{declared}>\n"
        self.overhead = len(self.urlset(b""))

    def urlset(self, lines: bytes, restored: str = "", memo: Memo | None = None) -> bytes:
        """`restored` and `memo` are for the entry point alone, so that a change in them rewrites no part."""
        opening = self._opening(restored=restored) + _memo_comment(memo)
        return b"".join(((opening + self._urlset_tag).encode(), lines, _FOOT))

    def index(self, parts: list[Part], latest: str, restored: str = "", memo: Memo | None = None) -> bytes:
        """`latest` is the latest date that any part has ever had."""
        opening = self._opening(latest=latest if all(latest > part.date for part in parts) else "", restored=restored)
        lines = [f"{opening}{_memo_comment(memo)}<sitemapindex{_NAMESPACE}>"]
        for part in parts:
            date = f"<lastmod>{part.date}</lastmod>" if part.date else ""
            comment = f"<!-- digest={part.digest} urls={part.urls} -->"
            lines.append(f"<sitemap><loc>{_escape_url(self._base + part.name)}</loc>{date}</sitemap>{comment}")
        lines += [f"<sitemap><loc>{_escape_url(url)}</loc></sitemap>" for url in self._extra_sitemaps]
        return "\n".join([*lines, "</sitemapindex>\n"]).encode()

    def _opening(self, **dates: str) -> str:
        fields = "".join(f" {name}={date}" for name, date in dates.items() if date)
        return f"{_DECLARATION}<!-- {self._marker}{fields} -->\n"


def _memo_comment(memo: Memo | None) -> str:
    if not memo:
        return ""
    fields = [f"{key}={','.join(quote(value, safe=':/') for value in values)}" for key, values in sorted(memo.items())]
    return f"<!-- fsmap keeps {' '.join(fields).replace('--', '-%2D')} -->\n"


def memo_in(data: bytes) -> Memo:
    """Read the memo of an entry point. After a merge it may have two, and then both count."""
    memo: Memo = {}
    for comment in _MEMO.findall(data, 0, max(data.rfind(b"<urlset"), data.rfind(b"<sitemapindex"))):
        for text in comment.decode(errors="replace").split():
            key, _, values = text.partition("=")
            memo[key] = list(dict.fromkeys([*memo.get(key, ()), *map(unquote, values.split(","))]))
    return memo


def marker_in(data: bytes) -> Marker | None:
    if not (found := _MARKER.search(data, 0, _MARKER_WITHIN)):
        return None
    fields = dict(_FIELD.findall(f" {found[2].decode(errors='replace')}"))
    base = fields.get("base", "").replace("&#45;", "-")
    latest = date_in(fields.get("latest", ""), "milliseconds")
    # A merge may leave the markers of both sides.
    restores = (date_in(each.decode(), "milliseconds") for each in _RESTORED.findall(data, 0, _MARKER_WITHIN))
    has_fingerprints = fields.get("content") == "yes"
    return Marker(int(found[1]), fields.get("name", ""), base, has_fingerprints, latest, max(restores, default=""))


def entries_in(data: bytes) -> Iterator[Entry]:
    """Of some lines, or of a whole file in any layout."""
    for loc, lastmod, tags, comments in _URL.findall(data.decode(errors="replace")):
        fields = dict(_FIELD.findall(comments)) if comments else {}
        url = unescape_url(loc.strip())
        yield Entry(url, date_in(lastmod), tags, fields.get("content", ""), fields.get("from", ""))


def parts_in(data: bytes) -> Iterator[Part]:
    """The parts that an index names, without other people's sitemaps."""
    for loc, lastmod, _, comments in _SITEMAP.findall(data.decode(errors="replace")):
        fields = dict(_FIELD.findall(comments))
        if "digest" in fields:
            urls = int(count) if (count := fields.get("urls", "")[:9]).isdecimal() else 0
            yield Part(loc.strip().rpartition("/")[2], date_in(lastmod, "milliseconds"), fields["digest"], urls)


def lines_in(data: bytes) -> bytes:
    """The lines of a list of URLs that is as fsmap wrote it, but for its line ends."""
    data = data.replace(b"\r\n", b"\n") if b"\r" in data else data
    return data[data.find(b"\n<url>") + 1 : -len(_FOOT)]


def head_of(data: bytes) -> bytes:
    """What comes before those lines."""
    return data[: data.find(b"\n<url>") + 1].replace(b"\r\n", b"\n")


def lines_by_original_part(recent_lines: bytes) -> dict[str, bytes]:
    """The lines of the recent part, by the part in which they belong."""
    by_part: dict[bytes, list[bytes]] = {}
    for line in recent_lines.splitlines(keepends=True):
        by_part.setdefault(line.rpartition(_ORIGINAL_PART)[2].removesuffix(b" -->\n"), []).append(line)
    return {original_part.decode(errors="replace"): b"".join(lines) for original_part, lines in by_part.items()}


def urls_in(lines: bytes) -> list[str]:
    urls: list[str] = _LOC.findall(lines.decode(errors="replace"))
    return list(map(unescape_url, urls)) if b"&" in lines else urls


def dates_by_url(lines: bytes) -> dict[str, str]:
    """Each URL's date, from lines as fsmap wrote them. It is far quicker than `entries_in`."""
    return dict(_LOC_AND_DATE.findall(unescape_url(lines.decode(errors="replace"))))


def without_comments(data: bytes) -> bytes:
    return _COMMENT.sub(b"", data)


def dates_in(lines: bytes) -> list[str]:
    return _LASTMOD.findall(lines.decode())


@lru_cache(maxsize=4096)
def date_in(text: str, timespec: str = "seconds") -> str:
    """The date in fsmap's own spelling. Empty for what is no date, or leaves no room for a later one."""
    date = text and w3c.parse(text, timespec)
    return date if date and date < "9999" else ""


def _escape_url(url: str) -> str:
    """Quicker than `tags.escape`, since in a URL the other characters that XML reserves are percent-encoded."""
    return url.replace("&", "&amp;").replace("'", "&apos;")


def unescape_url(text: str) -> str:
    return text.replace("&apos;", "'").replace("&amp;", "&")
