"""Between seconds, the ways in which people write dates, and the W3C's."""

import re
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from fsmap.system import shortcuts

DAY_LENGTH = len("2024-01-08")
_LAST_SECOND = 253_402_300_799  # of the year 9999
_DAY = 24 * 60 * 60
_TWO_DIGITS = [f"{number:02}" for number in range(60)]
_MINUTES_OF_DAY = [f"T{hour}:{minute}" for hour in _TWO_DIGITS[:24] for minute in _TWO_DIGITS]
_SECONDS_AND_ZONE = [f":{second}+00:00" for second in _TWO_DIGITS]
_AS_WRITTEN = re.compile(r"\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d\+00:00", re.ASCII)  # by `from_seconds`
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:T|,?\s+)(\d\d?)(:.*))?", re.IGNORECASE)
_WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def from_seconds(seconds: int) -> str:
    """From tables, since `strftime` would cost more than all else that is done for a page."""
    return _day(seconds // _DAY) + _MINUTES_OF_DAY[seconds % _DAY // 60] + _SECONDS_AND_ZONE[seconds % 60]


@lru_cache(maxsize=16384)
def _day(day: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(min(max(day * _DAY, 0), _LAST_SECOND)))


def to_datetime(w3c: str) -> datetime:
    return datetime.fromisoformat(w3c).replace(tzinfo=UTC)


def parse(text: str, timespec: str = "seconds") -> str | None:
    """Any spelling that has only one reading. A time with no zone is UTC, and a date with no time stays a date."""
    text = text.strip()
    if shortcuts.ENABLED and _AS_WRITTEN.fullmatch(text):  # as is each date in an earlier sitemap
        with suppress(ValueError):
            datetime.fromisoformat(text)
            return text
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day, hour, rest = found.groups()
        text = f"{year}-{month:0>2}-{day:0>2}"
        if hour:
            # Go and Ruby print `09:30:00 +0100 CET`.
            rest = re.sub(r"(?<=\d{4}) [A-Z]+$", "", rest.upper())
            text += f"T{hour:0>2}" + re.sub(r"UTC|GMT", "Z", rest).replace(" ", "")
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    with suppress(ValueError, OverflowError):
        return _in_utc(datetime.fromisoformat(text), timespec)
    for spelling in _WITH_MONTH_NAME:
        with suppress(ValueError):
            return date(*time.strptime(re.sub(r"[-,.\s]+", " ", text), spelling)[:3]).isoformat()
    with suppress(ValueError, OverflowError, IndexError):
        from email.utils import parsedate_to_datetime

        return _in_utc(parsedate_to_datetime(text), timespec)
    return None


def later_than(latest: str, now: datetime) -> str:
    """Now, but after `latest`: with milliseconds where the second is not enough."""
    if not latest or now.replace(microsecond=0) > to_datetime(latest):
        return now.isoformat(timespec="seconds")
    return max(now, to_datetime(latest) + timedelta(milliseconds=1)).isoformat(timespec="milliseconds")


def _in_utc(moment: datetime, timespec: str) -> str:
    moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment.isoformat(timespec=timespec if moment.microsecond else "seconds")
