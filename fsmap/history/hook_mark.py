"""How the hook tells a watch on the same output to leave its sitemap alone."""

import os
import time
from contextlib import suppress

from fsmap.history.saved import SavedCopy
from fsmap.settings import Settings


class HookMark:
    """An empty file in the state folder. Its mtime is the time until which the hook, or its framework, is at work."""

    def __init__(self, settings: Settings) -> None:
        folder = SavedCopy(settings).folder
        self._file = folder.with_name(f"{folder.name}-hook")

    def set(self, seconds_from_now: float) -> None:
        if self._file.is_absolute():  # else this user has no state folder
            with suppress(OSError):  # without the mark, a watch only makes the commit fail again
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file.touch()
                os.utime(self._file, (time.time() + seconds_from_now,) * 2)

    def busy_until(self) -> float:
        try:
            return self._file.stat().st_mtime
        except OSError:
            return 0
