"""Decides when to update, and outlasts whatever goes wrong."""

import os
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Event

from fsmap.engine.advice import EmptySiteError, ShrunkSiteError
from fsmap.engine.summary import Summary
from fsmap.engine.survey import MissingRootError
from fsmap.engine.update import Engine
from fsmap.errors import FsmapError, UsageError
from fsmap.scan.runs import Stat
from fsmap.scan.walk import stat_of
from fsmap.settings import Settings
from fsmap.watcher.dirty import Dirty, Work
from fsmap.watcher.listener import DeafError, Listener

TICK_SECONDS = 0.5
SHRINK_SECONDS = 10  # of quiet, before the loss of over half the URLs is believed
DEAF_SECONDS = 2  # between scans, without events
_RETRY_SECONDS = (0.5, 1, 2, 5, 10, 30)
_NEVER = float("inf")


def updates(settings: Settings, stop: Event, on_notice: Callable[[str], None]) -> Generator[Summary, None, None]:
    with Engine(settings, on_wait=on_notice) as engine, closing(_Watch(settings, engine, on_notice)) as watch:
        while not stop.is_set():
            if (work := watch.wait()) and (summary := watch.update(work)):
                yield summary


class _Watch:
    def __init__(self, settings: Settings, engine: Engine, on_notice: Callable[[str], None]) -> None:
        self._settings, self._engine, self._on_notice = settings, engine, on_notice
        self._dirty = Dirty()
        self._listener = Listener(settings, self._dirty)
        self._root: tuple[Path, int, int] | None = None
        self._is_deaf = False
        self._published: list[str] = []  # empty until the first update is done
        self._stats: list[Stat | None] = []  # of the files that events do not cover, before the last update
        self._undone = Work()
        self._failures = 0
        self._notice = ""
        self._shrunk: tuple[int, float] | None = None  # to how many URLs, and since when
        self._scan_at = self._relisten_at = 0.0
        self._retry_at = _NEVER

    def close(self) -> None:
        self._listener.close()

    def wait(self) -> Work | None:
        """For one tick at most, unless events keep coming."""
        work = self._dirty.take(min(TICK_SECONDS, min(self._scan_at, self._retry_at) - time.monotonic()))
        now, root = time.monotonic(), _identity(self._settings.root)
        if self._listener.is_in_doubt and not work:  # the events that did come are not kept waiting for a scan
            self._relisten_at = now
        elif self._listener.is_in_doubt:
            self._relisten_at = min(self._relisten_at, now + TICK_SECONDS)
        if root != self._root or now >= self._relisten_at:
            self._listen(root)
        if now >= self._scan_at:
            work = work or Work()
            work.add(Work.everything())
        if work or now >= self._retry_at or self._stat_files() != self._stats:
            return work or Work()
        return None

    def update(self, work: Work) -> Summary | None:
        """The summary, if it is the first or has news."""
        self._undone.add(work)
        self._retry_at = _NEVER
        self._stats = self._stat_files()
        started, is_first = time.monotonic(), not self._published
        try:
            summary = self._engine.update(self._undone.scope, guarded_from=None if self._is_shrink_meant() else 1)
        except FsmapError as error:
            if is_first and isinstance(error, UsageError) and not isinstance(error, MissingRootError):
                raise
            self._outlast(error)
            return None
        finally:
            if b"" in work.trees:
                self._scan_at = time.monotonic() + self._scan_interval(time.monotonic() - started)
        done, self._undone = self._undone, Work()
        self._published, self._failures, self._notice, self._shrunk = summary.files, 0, "", None
        return replace(summary, touched=done.touched) if summary.changed or is_first else None

    def _listen(self, root: tuple[Path, int, int] | None) -> None:
        self._root, self._scan_at = root, 0
        self._relisten_at = time.monotonic() + self._settings.rescan
        if not root or self._settings.poll:
            self._listener.close()
            return
        try:
            self._listener.listen(root[0])
            self._is_deaf = False
        except DeafError as error:
            if not self._is_deaf and _identity(self._settings.root) == root:
                self._on_notice(str(error))
            self._is_deaf = True
            if _identity(self._settings.root) != root:
                self._root = None  # it went while the observer started, and may return with the same inode

    def _scan_interval(self, scan_seconds: float) -> float:
        return self._settings.poll or (max(DEAF_SECONDS, 5 * scan_seconds) if self._is_deaf else self._settings.rescan)

    def _is_shrink_meant(self) -> bool:
        return bool(self._shrunk and time.monotonic() >= max(self._shrunk[1], self._dirty.last) + SHRINK_SECONDS)

    def _outlast(self, error: FsmapError) -> None:
        now, shrunk, self._shrunk = time.monotonic(), self._shrunk, None
        if isinstance(error, ShrunkSiteError):
            self._shrunk = shrunk if shrunk and shrunk[0] == error.urls else (error.urls, now)
            self._retry_at = max(self._shrunk[1], self._dirty.last) + SHRINK_SECONDS
            notice = f"Over half the URLs are gone. That will be published after {SHRINK_SECONDS} quiet seconds."
        elif isinstance(error, MissingRootError | EmptySiteError):
            notice = f"{error} Waiting for pages."
        else:
            self._retry_at = now + _RETRY_SECONDS[min(self._failures, len(_RETRY_SECONDS) - 1)]
            self._failures += 1
            notice = f"{error} The watch will try again."
        if notice != self._notice:
            self._notice = notice
            self._on_notice(notice)

    def _stat_files(self) -> list[Stat | None]:
        """The published files, and the inputs that may lie outside the root."""
        settings = self._settings
        out = os.path.join(settings.out_folder, "")
        inputs = [*(settings.root / path for path in settings.ignore_file), settings.extra_urls]
        return [_stat(path) for path in inputs if path] + [_stat(out + name) for name in self._published]


def _identity(root: Path) -> tuple[Path, int, int] | None:
    """No event tells that the root was renamed, or that a link to it was swapped."""
    real = Path(os.path.realpath(root))
    try:
        status = real.stat()
    except OSError:
        return None
    return real, status.st_dev, status.st_ino


def _stat(path: str | Path) -> Stat | None:
    try:
        return stat_of(os.stat(path))
    except OSError:
        return None
