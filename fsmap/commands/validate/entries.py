"""Checks an entry: which elements stand where, as the official schemas have it, and then its URL and its values."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import quote, unquote

from fsmap.commands.validate import checks
from fsmap.commands.validate.checks import Problem
from fsmap.commands.validate.extensions import check_extensions
from fsmap.dates.spread import DateSpread
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.sitemap.reader import ENTRY_NAMES, XML_SPACE, Element, Sitemap
from fsmap.standards.urls import MAX_URL_LENGTH, host_of, origin_of, resolve, without_session

_FIELDS = {"url": ("loc", "lastmod", "changefreq", "priority"), "sitemap": ("loc", "lastmod")}
_SCHEMA_HINT = re.compile(r"http://www\.w3\.org/2001/XMLSchema-instance}(?:s|noNamespaceS)chemaLocation")

_MIN_URL_LENGTH = 12  # the schemas' rule
_START = re.compile(r"https?://(?P<user>[^/?#@\[\]]*@)?(?P<host>\[[\da-f:.]+\]|[^/?#@:]+)(?::\d+)?(?=[/?#]|\Z)", re.I)
_MUST_BE_ESCAPED = re.compile(r'[\0- "<>\[\\\]^`{|}\x7f-\x9f]|%(?![0-9A-Fa-f]{2})|#(?=.*#)')

# A time needs a zone, for the W3C's date format, and seconds, for the schemas.
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(T([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00)))?", re.ASCII
)
_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)", re.ASCII)
_MAX_DECIMAL_LENGTH = 20  # a schema validator need read no more than 18 digits
_FREQUENCIES = ("always", "hourly", "daily", "weekly", "monthly", "yearly", "never")
_FIRST_YEAR = 1990
_CLOCK_SLACK = timedelta(days=1)


def check_head(sitemap: Sitemap) -> Iterator[Problem]:
    root = sitemap.root
    if sitemap.encoding and sitemap.encoding.upper() != "UTF-8":
        yield Problem(checks.ENCODING, 1, f"it declares {sitemap.encoding}")
    if not sitemap.is_text and root.namespace != checks.NAMESPACE:
        yield Problem(checks.WRONG_NAMESPACE, root.line, root.namespace or f"<{root.name}> has none")
    yield from _check_attributes(root)


def is_entry(element: Element, root: Element) -> bool:
    # Going by the root's namespace keeps a wrong one to a single finding.
    return element.name == ENTRY_NAMES[root.name] and element.namespace == root.namespace


def check_non_entry(element: Element, root: Element, follows_entry: bool) -> Iterator[Problem]:
    """Checks a child of the root that is not an entry. Only an extension before the first entry is allowed."""
    if not element.name:
        yield Problem(checks.UNEXPECTED, element.line, f"text between entries: {element.text.strip(XML_SPACE)}")
    elif not _is_extension(element, root):
        yield _out_of_place(element, root)
    elif follows_entry:
        yield Problem(checks.UNEXPECTED, element.line, f"the extension <{element.name}> after the first entry")
    else:
        yield from check_extensions([element])


def check_entry(entry: Element) -> Iterator[Problem]:
    fields = _FIELDS[entry.name]
    extensions = []
    has_loc, reached, previous = False, -1, ""
    for child in entry.children:
        if child.namespace == entry.namespace and child.name in fields:
            rank = fields.index(child.name)
            if rank <= reached:
                yield Problem(checks.ORDER, child.line, f"<{child.name}> after <{previous}>")
            if child.children:
                yield _out_of_place(child.children[0], child)
            if child.attributes:
                yield from _check_attributes(child)
            has_loc, reached, previous = has_loc or child.name == "loc", rank, child.name
        elif _is_extension(child, entry):
            extensions.append(child)
            reached, previous = len(fields), child.name
        else:
            yield _out_of_place(child, entry)
    if not has_loc:
        yield Problem(checks.MISSING_LOC, entry.line)
    if text := entry.text.strip(XML_SPACE):
        yield Problem(checks.UNEXPECTED, entry.line, f"text in <{entry.name}>: {text}")
    if entry.attributes:
        yield from _check_attributes(entry)
    if extensions:
        yield from check_extensions(extensions)


def _is_extension(element: Element, parent: Element) -> bool:
    """Whether the element has a namespace of its own, and not just a misspelling of the protocol's."""
    return element.namespace not in ("", parent.namespace) and "sitemaps.org/" not in element.namespace


def _out_of_place(element: Element, parent: Element) -> Problem:
    namespace = "" if element.namespace == parent.namespace else f' xmlns="{element.namespace}"'
    return Problem(checks.UNEXPECTED, element.line, f"<{element.name}{namespace}> in <{parent.name}>")


def _check_attributes(element: Element) -> Iterator[Problem]:
    for name in element.attributes:
        if not _SCHEMA_HINT.fullmatch(name):
            shown = name.rpartition("}")[2]
            yield Problem(checks.UNEXPECTED, element.line, f"the attribute {shown} of <{element.name}>")


class AllowedFolders(NamedTuple):
    """The folders, as URLs, under which a file may list pages: its own, and its index's."""

    folder: str
    index_folder: str

    @classmethod
    def around(cls, url: str) -> "AllowedFolders":
        """For a file that is served at `url`."""
        return cls(folder_url(url), folder_url(url))

    @classmethod
    def anywhere_on(cls, url: str) -> "AllowedFolders":
        return cls.around(origin_of(url) + "/")

    def of_part(self, url: str) -> "AllowedFolders":
        return AllowedFolders(origin_of(self.folder) + folder_url(url).removeprefix(origin_of(url)), self.folder)


def folder_url(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def url_in(loc: str) -> str | None:
    """The URL that a crawler would request, or None. It is stricter than a browser, which mends `https:/a.com`."""
    start = _START.match(loc)
    return start and resolve(loc.replace(start["user"], "", 1) if start["user"] else loc)


def check_spelling(loc: str, line: int) -> Iterator[Problem]:
    """Checks the length, escaping and parts of a location that `url_in` accepts."""
    start = _START.match(loc)
    if not _MIN_URL_LENGTH <= len(loc) <= MAX_URL_LENGTH:
        yield Problem(checks.URL_LENGTH, line, f"{len(loc):,} characters in {loc}")
    if found := _MUST_BE_ESCAPED.search(loc, start.end() if start and start["host"].startswith("[") else 0):
        yield Problem(checks.URL_ESCAPING, line, f"{found[0]!r} should be {quote(found[0])} in {loc}")
    if not loc.isascii():
        yield Problem(checks.NOT_ASCII, line, loc)
    if start and start["user"]:
        yield Problem(checks.CREDENTIALS, line, loc.replace(start["user"], "...@", 1))
    if "#" in loc:
        yield Problem(checks.FRAGMENT, line, loc)
    if "=" in loc and without_session(loc) != loc:
        yield Problem(checks.SESSION_ID, line, loc)


def check_scope(url: str, line: int, scope: AllowedFolders) -> Iterator[Problem]:
    if _is_under(url, scope.folder):
        return
    if host_of(url) != host_of(scope.folder):
        yield Problem(checks.OTHER_HOST, line, f"{url} is not on {host_of(scope.folder)}")
    elif origin_of(url) != origin_of(scope.folder):
        yield Problem(checks.MIXED_SCHEMES, line, f"{url} is not on {origin_of(scope.folder)}")
    else:
        # Hugo lays out a site in several languages like this, and search engines take it.
        check = checks.OUTSIDE_PART_FOLDER if _is_under(url, scope.index_folder) else checks.OUTSIDE_FOLDER
        yield Problem(check, line, f"{url} is not under {scope.folder}")


def _is_under(url: str, folder: str) -> bool:
    return url.startswith(folder) or unquote(url).startswith(unquote(folder))


def moment_in(lastmod: str) -> datetime | None:
    if not _DATE.fullmatch(lastmod):
        return None
    try:
        moment = datetime.fromisoformat(lastmod)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def check_value(field: Element, now: datetime) -> Iterator[Problem]:
    text = field.text.strip(XML_SPACE)
    if field.name == "lastmod":
        if not (moment := moment_in(text)):
            yield Problem(checks.BAD_DATE, field.line, repr(text))
        elif moment - now > _CLOCK_SLACK:
            yield Problem(checks.FUTURE_DATE, field.line, text)
        elif moment.year < _FIRST_YEAR:
            yield Problem(checks.ANCIENT_DATE, field.line, text)
    elif field.name == "changefreq" and field.text not in _FREQUENCIES:
        yield Problem(checks.BAD_CHANGEFREQ, field.line, repr(field.text))
    elif field.name == "priority" and not _is_priority(text):
        yield Problem(checks.BAD_PRIORITY, field.line, repr(text))


def _is_priority(text: str) -> bool:
    return len(text) <= _MAX_DECIMAL_LENGTH and bool(_DECIMAL.fullmatch(text)) and 0 <= Decimal(text) <= 1


def check_dates_differ(dates: DateSpread) -> Iterator[Problem]:
    alike = dates.of_one_build()
    if alike:
        pages = dates.count_of(alike)
        yield Problem(checks.DATES_ALIKE, None, f"{pages:,} pages are dated {min(alike)[:DAY_LENGTH]}")
