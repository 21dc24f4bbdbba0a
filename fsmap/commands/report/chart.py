"""Works out the bars and the scale of the report's chart of page dates."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

_MIN_DAYS = 14  # With fewer, a single date would make one bar as wide as the chart.
_MAX_BARS = 60  # A phone can show no more.
_PERIOD_LENGTHS = {"day": len("2024-01-08"), "month": len("2024-01"), "year": len("2024")}


class Chart(NamedTuple):
    """A bar chart of how many pages are dated in each period."""

    unit: str  # "day", "month" or "year"
    bars: dict[str, int]  # pages by period, oldest first, including the periods that have none
    top: int  # the highest mark on the scale


def chart_of(pages_by_day: Mapping[str, int]) -> Chart | None:
    """Return a chart of the pages per day, month or year, or None if no page has a date."""
    if not pages_by_day:
        return None
    first = date.fromisoformat(min(pages_by_day))
    last = date.fromisoformat(max(pages_by_day))
    day_count = max((last - first).days + 1, _MIN_DAYS)
    days = [(last - timedelta(days_before)).isoformat() for days_before in reversed(range(day_count))]

    unit = _shortest_unit_that_fits(days)
    length = _PERIOD_LENGTHS[unit]
    bars = {day[:length]: 0 for day in days}
    for day, pages in pages_by_day.items():
        bars[day[:length]] += pages
    return Chart(unit, bars, _top_of_scale(max(bars.values())))


def _shortest_unit_that_fits(days: list[str]) -> str:
    for unit, length in _PERIOD_LENGTHS.items():
        periods = {day[:length] for day in days}
        if len(periods) <= _MAX_BARS:
            return unit
    return "year"


def _top_of_scale(tallest_bar: int) -> int:
    """Return the smallest round, even number that is at least `tallest_bar`. Half of it labels the middle mark."""
    magnitude = 1
    while True:
        for step in (2, 3, 4, 5, 6, 8, 10):
            top = step * magnitude
            if top >= tallest_bar and top % 2 == 0:
                return top
        magnitude *= 10
