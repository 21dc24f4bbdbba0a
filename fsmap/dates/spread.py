"""Notices when pages' dates are only the time of a build or a checkout."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import accumulate

_FEWEST_PAGES = 10
_WITHIN_SECONDS = 60
_ONE_BUILD_SECONDS = 600
_NEARLY_ALL = 0.8
_MOST_DATES = 10_000  # that are told apart, which bounds memory


class DateSpread:
    def __init__(self) -> None:
        self.total = 0
        self._counts: Counter[str] = Counter()

    def add(self, date: str) -> None:
        """`date` is a W3C date, in any zone."""
        self.total += 1
        if len(self._counts) < _MOST_DATES or date in self._counts:
            self._counts[date] += 1

    def are_alike(self, share: float = 0.9) -> bool:
        """Whether there are ten dates or more, and this share of them lies within one minute."""
        return self.total >= _FEWEST_PAGES and self.most_within(_WITHIN_SECONDS) >= share * self.total

    def of_one_build(self) -> frozenset[str]:
        """Return the dates that nearly all of ten or more pages share, to within a few minutes."""
        if self.total < _FEWEST_PAGES:
            return frozenset()
        dates = self._densest(_ONE_BUILD_SECONDS)
        return frozenset(dates if self.count_of(dates) >= _NEARLY_ALL * self.total else ())

    def count_of(self, dates: Iterable[str]) -> int:
        return sum(self._counts[date] for date in dates)

    def most_within(self, period: float) -> int:
        """Return the most dates that lie within any period of so many seconds."""
        return self.count_of(self._densest(period))

    def _densest(self, period: float) -> list[str]:
        dates = sorted(self._counts, key=_seconds)
        seconds = list(map(_seconds, dates))
        before = [0, *accumulate(self._counts[date] for date in dates)]
        periods = [(start, bisect_right(seconds, moment + period)) for start, moment in enumerate(seconds)]
        start, end = max(periods, key=lambda ends: before[ends[1]] - before[ends[0]])
        return dates[start:end]

    @property
    def commonest(self) -> str:
        return self._counts.most_common(1)[0][0]


def _seconds(date: str) -> float:
    moment = datetime.fromisoformat(date)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
