"""Checks that a sitemap's elements are where the official schemas want them, and that their values are valid."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from fsmap.commands.validate import checks
from fsmap.commands.validate.checks import Problem
from fsmap.commands.validate.extensions import check_extensions
from fsmap.dates.spread import DateSpread
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.sitemap.reader import ENTRY_NAMES, XML_SPACE, Element, Sitemap

_FIELDS = {"url": ("loc", "lastmod", "changefreq", "priority"), "sitemap": ("loc", "lastmod")}
_SCHEMA_HINT = re.compile(r"http://www\.w3\.org/2001/XMLSchema-instance}(?:s|noNamespaceS)chemaLocation")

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
    """Check a file's encoding and its root element."""
    root = sitemap.root
    if sitemap.encoding and sitemap.encoding.upper() != "UTF-8":
        yield Problem(checks.ENCODING, 1, f"it declares {sitemap.encoding}")
    if not sitemap.is_text and root.namespace != checks.NAMESPACE:
        yield Problem(checks.WRONG_NAMESPACE, root.line, root.namespace or f"<{root.name}> has none")
    yield from _check_attributes(root)


def is_entry(element: Element, root: Element) -> bool:
    # This compares with the root's namespace, so that a wrong one is reported once and not for every entry.
    return element.name == ENTRY_NAMES[root.name] and element.namespace == root.namespace


def check_non_entry(element: Element, root: Element, follows_entry: bool) -> Iterator[Problem]:
    """Check a child of the root element that is not a `<url>` or `<sitemap>` entry.

    The only such child that is allowed is an extension's element before the first entry.
    """
    if not element.name:
        yield Problem(checks.UNEXPECTED, element.line, f"text between entries: {element.text.strip(XML_SPACE)}")
    elif not _is_extension(element, root):
        yield _out_of_place(element, root)
    elif follows_entry:
        yield Problem(checks.UNEXPECTED, element.line, f"the extension <{element.name}> after the first entry")
    else:
        yield from check_extensions([element])


def check_entry(entry: Element) -> Iterator[Problem]:
    """Check that an entry has a `<loc>`, has its children in the right order, and holds nothing else."""
    fields = _FIELDS[entry.name]
    extensions = []
    has_loc = False
    previous_name = ""
    previous_rank = -1
    for child in entry.children:
        if child.namespace == entry.namespace and child.name in fields:
            rank = fields.index(child.name)
            if rank <= previous_rank:
                yield Problem(checks.ORDER, child.line, f"<{child.name}> after <{previous_name}>")
            if child.children:
                yield _out_of_place(child.children[0], child)
            if child.attributes:
                yield from _check_attributes(child)
            if child.name == "loc":
                has_loc = True
            previous_name = child.name
            previous_rank = rank
        elif _is_extension(child, entry):
            extensions.append(child)
            previous_name = child.name
            previous_rank = len(fields)  # extensions come after every field
        else:
            yield _out_of_place(child, entry)
    if not has_loc:
        yield Problem(checks.MISSING_LOC, entry.line)
    text = entry.text.strip(XML_SPACE)
    if text:
        yield Problem(checks.UNEXPECTED, entry.line, f"text in <{entry.name}>: {text}")
    if entry.attributes:
        yield from _check_attributes(entry)
    if extensions:
        yield from check_extensions(extensions)


def _is_extension(element: Element, parent: Element) -> bool:
    """Return whether the element has a namespace of its own, and not just a misspelling of the protocol's."""
    return element.namespace not in ("", parent.namespace) and "sitemaps.org/" not in element.namespace


def _out_of_place(element: Element, parent: Element) -> Problem:
    namespace = "" if element.namespace == parent.namespace else f' xmlns="{element.namespace}"'
    return Problem(checks.UNEXPECTED, element.line, f"<{element.name}{namespace}> in <{parent.name}>")


def _check_attributes(element: Element) -> Iterator[Problem]:
    """Report every attribute, except for those that say where a schema is."""
    for name in element.attributes:
        if not _SCHEMA_HINT.fullmatch(name):
            local_name = name.rpartition("}")[2]
            yield Problem(checks.UNEXPECTED, element.line, f"the attribute {local_name} of <{element.name}>")


def moment_in(lastmod: str) -> datetime | None:
    """Return the time that a `<lastmod>` gives, or None if it is not valid. A date alone counts as UTC."""
    if not _DATE.fullmatch(lastmod):
        return None
    try:
        moment = datetime.fromisoformat(lastmod)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def check_value(field: Element, now: datetime) -> Iterator[Problem]:
    """Check the text of a `<lastmod>`, `<changefreq>` or `<priority>`."""
    text = field.text.strip(XML_SPACE)
    if field.name == "lastmod":
        moment = moment_in(text)
        if not moment:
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
    if len(text) > _MAX_DECIMAL_LENGTH or not _DECIMAL.fullmatch(text):
        return False
    return 0 <= Decimal(text) <= 1


def check_dates_differ(dates: DateSpread) -> Iterator[Problem]:
    """Warn if nearly all pages have the same date, as when each build stamps them all."""
    alike = dates.of_one_build()
    if alike:
        pages = dates.count_of(alike)
        yield Problem(checks.DATES_ALIKE, None, f"{pages:,} pages are dated {min(alike)[:DAY_LENGTH]}")
