"""Tells whether a file has changed without opening it, from its signature: its times, size, inode and mode."""

import os
import sys
from collections.abc import Callable
from operator import attrgetter

if sys.platform == "win32":
    from fsmap.scan.windows import stat_with_change_time

    stat_file = stat_with_change_time
else:
    stat_file = os.stat

# A signature is a file's times, size, inode and mode. It must be made from the result of `stat_file`, and its only use
# is to be compared with another.
Signature = tuple[int, ...]

_SECOND_NS = 1_000_000_000
# Two writes within one tick of the file system's clock can get the same ctime.
_FINE_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2 * _SECOND_NS  # on a file system that stores only whole seconds

# These run for every file, and an `attrgetter` is faster than a Python function.
signature_of: Callable[[os.stat_result], Signature]
signature_of = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino", "st_mode")
_ctime_of: Callable[[os.stat_result], int] = attrgetter("st_ctime_ns")


def just_changed(statuses: dict[bytes, os.stat_result], now_ns: int) -> set[bytes]:
    """Return the names of the files that changed within the last tick of the file system's clock.

    Such a file could change again and keep its signature. A ctime in whole seconds is taken to mean a coarse clock.
    """
    fine_tick_start = now_ns - _FINE_TICK_NS
    coarse_tick_start = now_ns - _COARSE_TICK_NS
    ctimes = map(_ctime_of, statuses.values())
    return {
        name
        for name, ctime in zip(statuses, ctimes, strict=True)
        if ctime > coarse_tick_start and (ctime > fine_tick_start or ctime % _SECOND_NS == 0)
    }
