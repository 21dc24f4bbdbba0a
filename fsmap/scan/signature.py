"""Tells from a file's status whether it has changed, without opening it."""

import os
import sys
from collections.abc import Callable
from operator import attrgetter

if sys.platform == "win32":
    from fsmap.scan.windows import stat_with_change_time

    stat_file = stat_with_change_time
else:
    stat_file = os.stat

Signature = tuple[int, ...]  # only ever compared, and made from what `stat_file` gives

_SECOND = 1_000_000_000
_FINE_TICK = 20_000_000  # two writes this close together can get the same ctime
_COARSE_TICK = 2 * _SECOND  # the same, on a file system that keeps whole seconds

signature_of: Callable[[os.stat_result], Signature]
signature_of = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino", "st_mode")
_changed_at: Callable[[os.stat_result], int] = attrgetter("st_ctime_ns")


def just_changed(statuses: dict[bytes, os.stat_result], now_ns: int) -> set[bytes]:
    """The files that changed within the last tick of the clock, and so could change again under the same signature."""
    return {
        name
        for name, changed in zip(statuses, map(_changed_at, statuses.values()), strict=True)
        if changed > now_ns - _COARSE_TICK and (changed > now_ns - _FINE_TICK or not changed % _SECOND)
    }
