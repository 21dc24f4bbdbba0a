"""One update's "now", and the dates that can be believed at that moment."""

import os
import time
from datetime import UTC, datetime
from typing import NamedTuple

from fsmap.dates.w3c import from_seconds
from fsmap.errors import UsageError

EARLIEST = "1990"
_DAY = 24 * 60 * 60


class Clock(NamedTuple):
    now: datetime
    horizon: str  # a day ahead of the real clock
    epoch: int | None  # SOURCE_DATE_EPOCH
    real_seconds: float  # whatever that says

    @classmethod
    def read(cls) -> "Clock":
        real = time.time()
        text = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
        if text and not (text.isdecimal() and len(text) <= 11):
            raise UsageError(f"SOURCE_DATE_EPOCH is {text!r}. Set it to whole seconds since 1970, or unset it.")
        epoch = int(text) if text else None
        return cls(
            datetime.fromtimestamp(real if epoch is None else epoch, UTC), from_seconds(int(real) + _DAY), epoch, real
        )

    def believes(self, date: str) -> bool:
        return EARLIEST <= date <= self.horizon
