"""The folders that need a look, gathered from any thread in bounded space."""

import os
import threading
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from fsmap.scan.walk import EVERYTHING, Scope
from fsmap.wording import EXAMPLES

QUIET_SECONDS = 0.1
CEILING_SECONDS = 3
MAX_FOLDERS = 10_000  # past this, everything is dirty


@dataclass
class Work:
    folders: set[bytes] = field(default_factory=set)
    trees: set[bytes] = field(default_factory=set)
    touched: list[str] = field(default_factory=list)  # the first few paths, and one more to show that there are others

    @property
    def scope(self) -> Scope:
        return EVERYTHING if b"" in self.trees else Scope.of(self.folders, self.trees)

    def add(self, other: "Work") -> None:
        if b"" not in self.trees:
            self.folders |= other.folders
            self.trees |= other.trees
        if len(self.folders) + len(self.trees) > MAX_FOLDERS:
            self.folders, self.trees = set(), {b""}
        self.touched = [*dict.fromkeys([*self.touched, *other.touched])][: EXAMPLES + 1]

    @classmethod
    def everything(cls) -> "Work":
        return cls(trees={b""})

    @classmethod
    def around(cls, path: bytes, is_tree: bool = False, is_shown: bool = True) -> "Work":
        """The work for an event at `path`, which is from the root, and ends in a slash if it is a folder."""
        touched = [os.fsdecode(path)] if path and is_shown else []
        return cls({path[: path.rfind(b"/") + 1]}, {path} if is_tree else set(), touched)


class Deletion(NamedTuple):
    real: bytes
    at: float


class Dirty:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._work: Work | None = None
        self._first = self.last = 0.0
        self.last_edit = 0.0  # of a page or a rule file, by the time of day
        self.last_deletion: Deletion | None = None  # of a page or a folder

    def mark(self, work: Work) -> None:
        with self._changed:
            self.last = time.monotonic()
            self.last_edit = time.time() if work.touched else self.last_edit
            if self._work is None:
                self._work, self._first = Work(), self.last
                self._changed.notify()
            self._work.add(work)

    def take(self, timeout: float) -> Work | None:
        """The work, once the tree has been quiet for a moment, or busy for too long."""
        deadline = time.monotonic() + timeout
        with self._changed:
            while True:
                now = time.monotonic()
                ready = min(self.last + QUIET_SECONDS, self._first + CEILING_SECONDS) if self._work else deadline
                if self._work and now >= ready:
                    work, self._work = self._work, None
                    return work
                if now >= ready:
                    return None
                self._changed.wait(ready - now)
