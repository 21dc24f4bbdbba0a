"""Groups the pages' dates into the bars of a chart."""

from collections.abc import Mapping
from datetime import date, timedelta
from itertools import count
from typing import NamedTuple

_MIN_DAYS = 14  # or one date would be a single bar as wide as the chart
_MAX_BARS = 60
_UNITS = {"day": len("2024-01-08"), "month": len("2024-01"), "year": len("2024")}


class Chart(NamedTuple):
    unit: str
    bars: dict[str, int]  # pages by period, oldest first, with the empty periods
    top: int  # of the scale: a round number with a whole half


def chart_of(pages_by_day: Mapping[str, int]) -> Chart | None:
    """In the finest unit that needs no more bars than a phone can show."""
    if not pages_by_day:
        return None
    first, last = date.fromisoformat(min(pages_by_day)), date.fromisoformat(max(pages_by_day))
    span = max((last - first).days + 1, _MIN_DAYS)
    days = [(last - timedelta(back)).isoformat() for back in reversed(range(span))]
    unit = next((unit for unit, length in _UNITS.items() if len({day[:length] for day in days}) <= _MAX_BARS), "year")
    bars = dict.fromkeys((day[: _UNITS[unit]] for day in days), 0)
    for day, pages in pages_by_day.items():
        bars[day[: _UNITS[unit]]] += pages
    round_numbers = (step * 10**power for power in count() for step in (2, 3, 4, 5, 6, 8, 10))
    return Chart(unit, bars, next(top for top in round_numbers if top >= max(bars.values()) and top % 2 == 0))
