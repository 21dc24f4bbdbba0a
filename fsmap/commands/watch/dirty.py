"""Collects the folders that need a scan. Any thread may add to them, and their number is bounded."""

import os
import threading
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from fsmap.scan.walk import EVERYTHING, Scope
from fsmap.wording import EXAMPLES

QUIET_SECONDS = 0.1  # An update starts after this long without an event.
CEILING_SECONDS = 3  # If events keep coming, it starts this long after the first.
MAX_FOLDERS = 10_000  # With more folders than this, the whole site is scanned.
_ROOT = b""


@dataclass
class Work:
    """The parts of the site that an update must scan."""

    folders: set[bytes] = field(default_factory=set)  # These are scanned without their subfolders.
    trees: set[bytes] = field(default_factory=set)  # These are scanned with everything under them.
    # These are the first few changed paths, for the user. One more is kept, to show that there are others.
    touched: list[str] = field(default_factory=list)

    @property
    def is_everything(self) -> bool:
        return _ROOT in self.trees

    @property
    def scope(self) -> Scope:
        return EVERYTHING if self.is_everything else Scope.of(self.folders, self.trees)

    def add(self, other: "Work") -> None:
        if not self.is_everything:
            self.folders |= other.folders
            self.trees |= other.trees
        if len(self.folders) + len(self.trees) > MAX_FOLDERS:
            self.folders = set()
            self.trees = {_ROOT}
        distinct_paths = list(dict.fromkeys(self.touched + other.touched))
        self.touched = distinct_paths[: EXAMPLES + 1]

    @classmethod
    def everything(cls) -> "Work":
        return cls(trees={_ROOT})

    @classmethod
    def around(cls, path: bytes, is_tree: bool = False, is_shown: bool = True) -> "Work":
        """Return the folders to scan after an event at `path`.

        `path` is relative to the root, and ends in a slash if it is a folder. `is_tree` also scans everything under it,
        and `is_shown` names it to the user as a cause of the update.
        """
        folder = path[: path.rfind(b"/") + 1]
        work = cls(folders={folder})
        if is_tree:
            work.trees.add(path)
        if path and is_shown:
            work.touched.append(os.fsdecode(path))
        return work


class Deletion(NamedTuple):
    """The deletion of a page or a folder."""

    real: bytes
    at: float


class Dirty:
    """A thread-safe collection of pending `Work`. Event threads add to it, and the updating thread takes from it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._work: Work | None = None
        self._first_event_at = 0.0
        self.last_event_at = 0.0
        # This counts only pages, folders and rule files. It is by the wall clock, to compare with the hook's mark.
        self.last_edit_at = 0.0
        self.last_deletion: Deletion | None = None

    def mark(self, work: Work) -> None:
        with self._changed:
            self.last_event_at = time.monotonic()
            if work.touched:
                self.last_edit_at = time.time()
            if self._work is None:
                self._work = Work()
                self._first_event_at = self.last_event_at
                self._changed.notify()
            self._work.add(work)

    def take(self, timeout: float) -> Work | None:
        """Remove and return the pending work, once events have paused or have gone on for `CEILING_SECONDS`.

        Return None if there is no work within `timeout` seconds.
        """
        deadline = time.monotonic() + timeout
        with self._changed:
            while True:
                if self._work:
                    ready_at = min(self.last_event_at + QUIET_SECONDS, self._first_event_at + CEILING_SECONDS)
                else:
                    ready_at = deadline
                seconds_left = ready_at - time.monotonic()
                if seconds_left <= 0:
                    work = self._work
                    self._work = None
                    return work
                self._changed.wait(seconds_left)
