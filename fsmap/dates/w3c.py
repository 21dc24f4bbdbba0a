"""Converts timestamps, and dates as people write them, to the W3C format that sitemaps use."""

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
_OWN_FORMAT = re.compile(r"\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d\+00:00", re.ASCII)  # as `from_seconds` writes
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:T|,?\s+)(\d\d?)(:.*))?", re.IGNORECASE)
_FORMATS_WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def from_seconds(seconds: int) -> str:
    """Return a timestamp as a W3C date and time in UTC.

    The pieces come from tables, since `strftime` would cost more than all else that is done for a page.
    """
    return _day(seconds // _DAY) + _MINUTES_OF_DAY[seconds % _DAY // 60] + _SECONDS_AND_ZONE[seconds % 60]


@lru_cache(maxsize=16384)
def _day(day: int) -> str:
    """Return `YYYY-MM-DD` for a number of days since 1970-01-01, clamped to the years 1970 to 9999."""
    seconds = min(max(day * _DAY, 0), _LAST_SECOND)
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


def to_datetime(w3c: str) -> datetime:
    """Return the moment that a W3C date in UTC stands for. A date with no time gives midnight."""
    return datetime.fromisoformat(w3c).replace(tzinfo=UTC)


def parse(text: str, timespec: str = "seconds") -> str | None:
    """Convert a date to W3C format in UTC. Return None if the text is not a date, or is ambiguous like `1/2/2024`.

    A time with no zone is taken as UTC, and a date with no time stays a date. `timespec` is as for `isoformat`.
    """
    text = text.strip()
    if shortcuts.ENABLED and _OWN_FORMAT.fullmatch(text):  # Every date in a sitemap that fsmap wrote is like this.
        with suppress(ValueError):
            datetime.fromisoformat(text)
            return text

    year_first = _YEAR_FIRST.fullmatch(text)
    if year_first:
        text = _as_iso(year_first)
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    with suppress(ValueError, OverflowError):
        return _in_utc(datetime.fromisoformat(text), timespec)

    without_punctuation = re.sub(r"[-,.\s]+", " ", text)
    for date_format in _FORMATS_WITH_MONTH_NAME:
        with suppress(ValueError):
            parsed = time.strptime(without_punctuation, date_format)
            return date(parsed.tm_year, parsed.tm_mon, parsed.tm_mday).isoformat()

    with suppress(ValueError, OverflowError, IndexError):
        from email.utils import parsedate_to_datetime  # It is slow to import, and seldom needed.

        return _in_utc(parsedate_to_datetime(text), timespec)
    return None


def _as_iso(year_first: re.Match[str]) -> str:
    """Return a date like `2024/1/8 9:30 UTC` in a form that `fromisoformat` reads."""
    year, month, day, hour, after_hour = year_first.groups()
    iso_date = f"{year}-{month:0>2}-{day:0>2}"
    if not hour:
        return iso_date
    after_hour = re.sub(r"(?<=\d{4}) [A-Z]+$", "", after_hour.upper())  # Go and Ruby print `09:30:00 +0100 CET`.
    after_hour = re.sub(r"UTC|GMT", "Z", after_hour).replace(" ", "")
    return f"{iso_date}T{hour:0>2}{after_hour}"


def later_than(latest: str, now: datetime) -> str:
    """Return `now` as a W3C date, or one millisecond after `latest` if `now` is not later than that.

    The result includes milliseconds only if whole seconds would not make it later than `latest`.
    """
    if not latest or now.replace(microsecond=0) > to_datetime(latest):
        return now.isoformat(timespec="seconds")
    just_after_latest = to_datetime(latest) + timedelta(milliseconds=1)
    return max(now, just_after_latest).isoformat(timespec="milliseconds")


def _in_utc(moment: datetime, timespec: str) -> str:
    """Return a moment as a W3C date in UTC. A whole second never gets a fraction."""
    moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment.isoformat(timespec=timespec if moment.microsecond else "seconds")
