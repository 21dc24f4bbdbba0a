"""Notices when pages' dates are only the time of a build or a checkout."""

from bisect import bisect_right
from collections import Counter
from datetime import UTC, datetime
from itertools import accumulate

_FEWEST_PAGES = 10
_WITHIN_SECONDS = 60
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

    def most_within(self, period: float) -> int:
        """Return the most dates that lie within any period of so many seconds."""
        seconds, counts = zip(*sorted((_seconds(date), count) for date, count in self._counts.items()), strict=True)
        before = [0, *accumulate(counts)]
        ends = (bisect_right(seconds, start + period) for start in seconds)
        return max(before[end] - before[start] for start, end in enumerate(ends))

    @property
    def commonest(self) -> str:
        return self._counts.most_common(1)[0][0]


def _seconds(date: str) -> float:
    moment = datetime.fromisoformat(date)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
