"""Reads the time once for an update, and says which dates are plausible at that time."""

import os
import time
from datetime import UTC, datetime
from typing import NamedTuple

from fsmap.dates.w3c import from_seconds
from fsmap.errors import UsageError

_EARLIEST = "1990"
_DAY = 24 * 60 * 60
_MAX_EPOCH_DIGITS = 11


class Clock(NamedTuple):
    """The time of one update."""

    now: datetime  # SOURCE_DATE_EPOCH if that is set, or else the real time
    latest_plausible: str  # the latest plausible date, which is a day after the real time
    epoch: int | None  # SOURCE_DATE_EPOCH
    real_seconds: float  # the real time, even if SOURCE_DATE_EPOCH is set

    @classmethod
    def read(cls) -> "Clock":
        real_seconds = time.time()
        epoch = _source_date_epoch()
        now = datetime.fromtimestamp(real_seconds if epoch is None else epoch, UTC)
        latest_plausible = from_seconds(int(real_seconds) + _DAY)
        return cls(now, latest_plausible, epoch, real_seconds)

    def is_plausible(self, date: str) -> bool:
        """Return whether a date is plausible: not before 1990, and not more than a day in the future."""
        return _EARLIEST <= date <= self.latest_plausible


def _source_date_epoch() -> int | None:
    text = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    if not text:
        return None
    if not text.isdecimal() or len(text) > _MAX_EPOCH_DIGITS:
        raise UsageError(f"SOURCE_DATE_EPOCH is {text!r}. Set it to whole seconds since 1970, or unset it.")
    return int(text)
