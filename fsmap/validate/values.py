"""Dates, change frequencies and priorities."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from fsmap.dates.spread import DateSpread
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.sitemap.reader import XML_SPACE, Element
from fsmap.validate import checks
from fsmap.validate.checks import Problem

# Only what both the W3C's profile and the schemas allow: the first demands a zone, and the second seconds.
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(T([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00)))?", re.ASCII
)
_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)", re.ASCII)
_MAX_DECIMAL_LENGTH = 20  # a schema validator need read no more than 18 digits
_FREQUENCIES = ("always", "hourly", "daily", "weekly", "monthly", "yearly", "never")
_FIRST_YEAR = 1990
_CLOCK_SLACK = timedelta(days=1)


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


def check_spread(dates: DateSpread) -> Iterator[Problem]:
    if dates.are_alike(share=1):
        yield Problem(checks.DATES_ALIKE, None, f"{dates.total:,} pages are dated {dates.commonest[:DAY_LENGTH]}")
