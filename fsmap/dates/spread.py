"""Notices when pages' dates are only the time of a build or a checkout."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import accumulate

_MIN_PAGES = 10  # Fewer pages than this may share a date by chance.
_ALIKE_SECONDS = 60
_ONE_BUILD_SECONDS = 600
_ONE_BUILD_SHARE = 0.8
_MAX_DISTINCT_DATES = 10_000  # Any more are counted only in the total, to limit memory.


class DateSpread:
    """An object that collects pages' dates, and says how closely they are bunched."""

    def __init__(self) -> None:
        self.total = 0
        self._counts: Counter[str] = Counter()

    def add(self, date: str) -> None:
        """Count one page's date, which is a W3C date in any time zone."""
        self.total += 1
        if len(self._counts) < _MAX_DISTINCT_DATES or date in self._counts:
            self._counts[date] += 1

    def are_alike(self, share: float = 0.9) -> bool:
        """Return whether there are ten pages or more, and this share of them are dated within one minute."""
        return self.total >= _MIN_PAGES and self.most_within(_ALIKE_SECONDS) >= share * self.total

    def of_one_build(self) -> frozenset[str]:
        """Return the dates that look like the time of a build: those in a ten-minute period that has nearly all pages.

        The set is empty if there is no such period, or if there are too few pages to tell.
        """
        if self.total < _MIN_PAGES:
            return frozenset()
        dates = self._dates_in_busiest_period(_ONE_BUILD_SECONDS)
        if self.count_of(dates) < _ONE_BUILD_SHARE * self.total:
            return frozenset()
        return frozenset(dates)

    def count_of(self, dates: Iterable[str]) -> int:
        """Return how many pages have one of these dates."""
        return sum(self._counts[date] for date in dates)

    def most_within(self, period: float) -> int:
        """Return the largest number of pages that are dated within any period of this many seconds."""
        return self.count_of(self._dates_in_busiest_period(period))

    def _dates_in_busiest_period(self, period: float) -> list[str]:
        """Return the dates in the period of this many seconds that has the most pages."""
        dates = sorted(self._counts, key=_timestamp)
        timestamps = list(map(_timestamp, dates))
        pages_before = [0, *accumulate(self._counts[date] for date in dates)]

        def page_count(span: tuple[int, int]) -> int:
            start, end = span
            return pages_before[end] - pages_before[start]

        spans = [(index, bisect_right(timestamps, timestamp + period)) for index, timestamp in enumerate(timestamps)]
        start, end = max(spans, key=page_count)
        return dates[start:end]


def _timestamp(date: str) -> float:
    moment = datetime.fromisoformat(date)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp()
