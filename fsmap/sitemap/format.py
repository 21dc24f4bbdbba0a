"""Writes and reads the text of fsmap's sitemap files.

Users' sitemaps outlive an upgrade, so every later version of fsmap must be able to read these files.

A `<urlset>` file has one entry on each line. Throughout fsmap, `lines` means such entries joined as UTF-8 bytes, so
`len(lines)` is their size in the file.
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
_MARKER_WITHIN = 8192  # The marker is looked for in this many bytes at the start of a file.
_MAX_COUNT_DIGITS = 9
_ORIGINAL_PART = b"<!-- from="
_URLSET_END = b"</urlset>\n"

# These patterns also match a file that a merge or an XML formatter has changed.
_MARKER = re.compile(rb"<!--\s*fsmap (\d{1,9})\s([^<>]*)-->")
_RESTORED = re.compile(rb"<!--\s*fsmap [^<>]*\srestored=([\dT:.+-]+?)(?=\s|-->)")
_MEMO = re.compile(rb"<!--\s*fsmap keeps\s([^<>]*)-->")
# The groups are the location, the date, any other tags, and the comments after the element.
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


# A memo is a comment in the entry point. It holds what a later build must know, and cannot work out once the
# generator's sitemap is gone. Each key has a list of values.
Memo = dict[str, list[str]]


class Marker(NamedTuple):
    """The fields of the `<!-- fsmap ... -->` comment that starts each file, by which fsmap recognises its own files."""

    version: int
    name: str  # the sitemap's name, like "sitemap"
    base: str  # the base URL
    has_fingerprints: bool
    latest: str = ""  # in an index: the latest date that any part has had, if no part has it now
    restored: str = ""  # in an entry point: when `--restore-dates` was last used


class Entry(NamedTuple):
    """One `<url>` element."""

    url: str
    lastmod: str = ""
    tags: str = ""  # any others, as XML
    fingerprint: str = ""
    original_part: str = ""  # in the recent part: the part in which it belongs


class Part(NamedTuple):
    """One part (a sitemap file that an index names), as the index describes it."""

    name: str
    date: str
    digest: str
    urls: int  # how many it lists


def digest_of(data: bytes) -> str:
    """Return a hash of a file that stays the same when a checkout changes its line ends."""
    return xxh3_64_hexdigest(_with_unix_line_ends(data))


def _with_unix_line_ends(data: bytes) -> bytes:
    if b"\r" not in data:  # A search for one byte is far quicker than `replace`.
        return data
    return data.replace(b"\r\n", b"\n")


def entry_line(url: str, lastmod: str, tags: str = "", fingerprint: str = "") -> str:
    """Return the line of the sitemap for one URL."""
    return entry_lines([url], [lastmod], [tags], [fingerprint]).decode()


def entry_lines(urls: list[str], dates: list[str], tags: list[str], fingerprints: list[str]) -> bytes:
    """Return the lines of the sitemap for these URLs. The other lists have a value for each URL, which may be empty."""
    escaped_urls = _escape_url("\n".join(urls)).splitlines()  # It is quicker to escape them all at once.
    lines = []
    for url, date, own_tags, fingerprint in zip(escaped_urls, dates, tags, fingerprints, strict=True):
        comment = f"<!-- content={fingerprint} -->" if fingerprint else ""
        if date:
            lines.append(f"<url><loc>{url}</loc><lastmod>{date}</lastmod>{own_tags}</url>{comment}\n")
        else:
            lines.append(f"<url><loc>{url}</loc>{own_tags}</url>{comment}\n")
    return "".join(lines).encode()


def with_original_part(lines: bytes, original_part: str) -> bytes:
    """Return the lines as the recent part has them, each with a comment that names the part in which it belongs."""
    return lines.replace(b"\n", b"%s%s -->\n" % (_ORIGINAL_PART, original_part.encode()))


class FileFormat:
    """An object that makes whole files: a list of URLs from its lines, or an index from its parts."""

    def __init__(self, settings: Settings, namespaces: dict[str, str], fingerprint_version: int | None) -> None:
        self.version = fingerprint_version or 1  # The format's versions differ only in their fingerprints.
        self._base = settings.base_url
        self._extra_sitemaps = dict.fromkeys(settings.extra_sitemap)

        escaped_base = self._base.replace("--", "-&#45;")  # An XML comment cannot contain `--`.
        self._marker = f"fsmap {self.version} name={settings.name} base={escaped_base}"
        if fingerprint_version:
            self._marker += " content=yes"

        declarations = "".join(f' xmlns:{prefix}="{namespace}"' for prefix, namespace in namespaces.items())
        self._urlset_tag = f"<urlset{_NAMESPACE}{declarations}>\n"
        self.overhead = len(self.urlset(b""))  # the size of a list with no URLs

    def urlset(self, lines: bytes, restored: str = "", memo: Memo | None = None) -> bytes:
        """Return a whole `<urlset>` file with these lines.

        `restored` is the time of the latest `--restore-dates`, and `memo` holds values for later builds. Both are given
        only for the entry point, so that a change to them rewrites no part.
        """
        head = self._opening(restored=restored) + _memo_comment(memo) + self._urlset_tag
        return b"".join((head.encode(), lines, _URLSET_END))

    def index(self, parts: list[Part], latest: str, restored: str = "", memo: Memo | None = None) -> bytes:
        """Return the index of these parts and the extra sitemaps. `latest` is the latest date that any part has had."""
        if any(part.date >= latest for part in parts):
            latest = ""  # A part still shows that date, so the marker need not record it.
        opening = self._opening(latest=latest, restored=restored)
        lines = [f"{opening}{_memo_comment(memo)}<sitemapindex{_NAMESPACE}>"]
        for part in parts:
            date = f"<lastmod>{part.date}</lastmod>" if part.date else ""
            comment = f"<!-- digest={part.digest} urls={part.urls} -->"
            lines.append(f"<sitemap><loc>{_escape_url(self._base + part.name)}</loc>{date}</sitemap>{comment}")
        lines += [f"<sitemap><loc>{_escape_url(url)}</loc></sitemap>" for url in self._extra_sitemaps]
        return "\n".join([*lines, "</sitemapindex>\n"]).encode()

    def _opening(self, **dates: str) -> str:
        """Return the XML declaration and the `<!-- fsmap ... -->` comment, with a field for each non-empty date."""
        fields = "".join(f" {name}={date}" for name, date in dates.items() if date)
        return f"{_DECLARATION}<!-- {self._marker}{fields} -->\n"


def _memo_comment(memo: Memo | None) -> str:
    if not memo:
        return ""
    fields = []
    for key, values in sorted(memo.items()):
        quoted_values = [quote(value, safe=":/") for value in values]
        fields.append(f"{key}={','.join(quoted_values)}")
    text = " ".join(fields).replace("--", "-%2D")  # An XML comment cannot contain `--`.
    return f"<!-- fsmap keeps {text} -->\n"


def memo_in(data: bytes) -> Memo:
    """Return the values in an entry point's `<!-- fsmap keeps ... -->` comment, which are meant for later builds.

    After a git merge the file may have two such comments, and then their values are combined.
    """
    root_start = max(data.rfind(b"<urlset"), data.rfind(b"<sitemapindex"))
    memo: Memo = {}
    for comment in _MEMO.findall(data, 0, root_start):
        for field in comment.decode(errors="replace").split():
            key, _, quoted_values = field.partition("=")
            values = [*memo.get(key, ()), *map(unquote, quoted_values.split(","))]
            memo[key] = list(dict.fromkeys(values))
    return memo


def marker_in(data: bytes) -> Marker | None:
    """Parse the `<!-- fsmap ... -->` comment at the start of a file. Return None if fsmap did not write the file."""
    match = _MARKER.search(data, 0, _MARKER_WITHIN)
    if match is None:
        return None
    version, field_text = match.groups()
    fields = dict(_FIELD.findall(" " + field_text.decode(errors="replace")))
    # A merge may leave the markers of both sides, and then the later restore counts.
    restore_times = [date_in(text.decode(), "milliseconds") for text in _RESTORED.findall(data, 0, _MARKER_WITHIN)]
    return Marker(
        version=int(version),
        name=fields.get("name", ""),
        base=fields.get("base", "").replace("&#45;", "-"),
        has_fingerprints=fields.get("content") == "yes",
        latest=date_in(fields.get("latest", ""), "milliseconds"),
        restored=max(restore_times, default=""),
    )


def entries_in(data: bytes) -> Iterator[Entry]:
    """Yield the entries in some lines, or in a whole file of fsmap's, even one that has been reformatted."""
    for loc, lastmod, tags, comments in _URL.findall(data.decode(errors="replace")):
        fields = dict(_FIELD.findall(comments)) if comments else {}
        url = unescape_url(loc.strip())
        yield Entry(url, date_in(lastmod), tags, fields.get("content", ""), fields.get("from", ""))


def parts_in(data: bytes) -> Iterator[Part]:
    """Yield the parts that an index names. Entries without a digest, as from `--extra-sitemap`, are skipped."""
    for loc, lastmod, _, comments in _SITEMAP.findall(data.decode(errors="replace")):
        fields = dict(_FIELD.findall(comments))
        if "digest" not in fields:
            continue
        name = loc.strip().rpartition("/")[2]
        count_text = fields.get("urls", "")[:_MAX_COUNT_DIGITS]
        url_count = int(count_text) if count_text.isdecimal() else 0
        yield Part(name, date_in(lastmod, "milliseconds"), fields["digest"], url_count)


def lines_in(data: bytes) -> bytes:
    """Return the `<url>` lines of a `<urlset>` file. It must be as fsmap wrote it, apart from its line endings."""
    data = _with_unix_line_ends(data)
    return data[data.find(b"\n<url>") + 1 : -len(_URLSET_END)]


def head_of(data: bytes) -> bytes:
    """Return everything before the first `<url>` in a `<urlset>` file."""
    return data[: data.find(b"\n<url>") + 1].replace(b"\r\n", b"\n")


def lines_by_original_part(recent_lines: bytes) -> dict[str, bytes]:
    """Return the lines of the recent part, grouped by the name of the part in which they belong."""
    by_part: dict[bytes, list[bytes]] = {}
    for line in recent_lines.splitlines(keepends=True):
        name = line.rpartition(_ORIGINAL_PART)[2].removesuffix(b" -->\n")
        by_part.setdefault(name, []).append(line)
    return {name.decode(errors="replace"): b"".join(lines) for name, lines in by_part.items()}


def urls_in(lines: bytes) -> list[str]:
    urls: list[str] = _LOC.findall(lines.decode(errors="replace"))
    if b"&" not in lines:
        return urls
    return list(map(unescape_url, urls))


def dates_by_url(lines: bytes) -> dict[str, str]:
    """Return each URL's date, from lines that are just as fsmap wrote them. This is far quicker than `entries_in`."""
    return dict(_LOC_AND_DATE.findall(unescape_url(lines.decode(errors="replace"))))


def without_comments(data: bytes) -> bytes:
    return _COMMENT.sub(b"", data)


def dates_in(lines: bytes) -> list[str]:
    return _LASTMOD.findall(lines.decode())


@lru_cache(maxsize=4096)
def date_in(text: str, timespec: str = "seconds") -> str:
    """Return a sitemap's date in fsmap's own format, or "" if the text is not a date.

    The year 9999 also gives "", since there might be no later date to give the page when it changes.
    """
    if not text:
        return ""
    date = w3c.parse(text, timespec)
    if not date or date >= "9999":
        return ""
    return date


def _escape_url(url: str) -> str:
    """Return a URL as XML text.

    This is quicker than `tags.escape`. It is enough, since a URL has XML's other special characters percent-encoded.
    """
    return url.replace("&", "&amp;").replace("'", "&apos;")


def unescape_url(text: str) -> str:
    return text.replace("&apos;", "'").replace("&amp;", "&")
