"""Dates, change frequencies and priorities."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from fsmap.sitemap.reader import XML_SPACE, Element
from fsmap.validate import rules
from fsmap.validate.rules import Problem

# Only what both the W3C's profile and the schemas allow: the first demands a zone, and the second seconds.
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(T([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00)))?", re.ASCII
)
_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)", re.ASCII)
_MAX_DECIMAL_LENGTH = 20  # a schema validator need read no more than 18 digits
_FREQUENCIES = ("always", "hourly", "daily", "weekly", "monthly", "yearly", "never")
_FIRST_YEAR = 1990
_CLOCK_SLACK = timedelta(days=1)
_ALIKE_PAGES = 10
_ALIKE_WITHIN = timedelta(minutes=1)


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
            yield Problem(rules.BAD_DATE, field.line, repr(text))
        elif moment - now > _CLOCK_SLACK:
            yield Problem(rules.FUTURE_DATE, field.line, text)
        elif moment.year < _FIRST_YEAR:
            yield Problem(rules.ANCIENT_DATE, field.line, text)
    elif field.name == "changefreq" and field.text not in _FREQUENCIES:
        yield Problem(rules.BAD_CHANGEFREQ, field.line, repr(field.text))
    elif field.name == "priority" and not _is_priority(text):
        yield Problem(rules.BAD_PRIORITY, field.line, repr(text))


def _is_priority(text: str) -> bool:
    return len(text) <= _MAX_DECIMAL_LENGTH and bool(_DECIMAL.fullmatch(text)) and 0 <= Decimal(text) <= 1


@dataclass
class DateSpread:
    """Notices when the pages' dates are only the time of the build."""

    first: datetime | None = None
    count: int = 0
    is_varied: bool = False

    def add(self, lastmod: str) -> None:
        if not self.is_varied and (moment := moment_in(lastmod)):
            self.first = self.first or moment
            self.count += 1
            self.is_varied = abs(moment - self.first) > _ALIKE_WITHIN

    def check(self) -> Iterator[Problem]:
        if self.first and self.count >= _ALIKE_PAGES and not self.is_varied:
            yield Problem(rules.DATES_ALIKE, None, f"{self.count:,} pages are dated {self.first.date()}")
