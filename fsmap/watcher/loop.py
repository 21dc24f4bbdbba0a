"""Decides when to update, and keeps going whatever goes wrong."""

import os
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import NamedTuple

from fsmap.dates.clock import Clock
from fsmap.engine.guard import EmptySiteError, ShrunkSiteError, UnfinishedRedesignError
from fsmap.engine.summary import Summary
from fsmap.engine.update import Engine
from fsmap.errors import FsmapError, UsageError
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.rulefiles import Where
from fsmap.scan.signature import Signature, signature_of
from fsmap.scan.tree import MissingRootError, Tree
from fsmap.settings import Settings
from fsmap.watcher.dirty import Dirty, Work
from fsmap.watcher.listener import Listener, NoEventsError

TICK_SECONDS = 0.5
SHRINK_SECONDS = 10  # of quiet, before the loss of over half the URLs is believed
REDESIGN_SECONDS = 3  # without another restyled page, before a rebuild is taken to be over
NO_EVENTS_SECONDS = 2  # between scans, without events
_RETRY_SECONDS = (0.5, 1, 2, 5, 10, 30)
_NEVER = float("inf")


class _Identity(NamedTuple):
    """Which folders the site is read from. No event tells that one was renamed, or that a link to it was swapped."""

    tree: Tree
    inodes: list[tuple[int, int]]  # each with its device


class _Sighting(NamedTuple):
    """A number of pages that a guard has found, and since when it has been the same."""

    pages: int
    since: float


def updates(settings: Settings, stop: Event, on_notice: Callable[[str], None]) -> Generator[Summary, None, None]:
    with Engine(settings, on_wait=on_notice) as engine, closing(_Watch(settings, engine, on_notice)) as watch:
        while not stop.is_set():
            if (work := watch.wait()) and (summary := watch.update(work)):
                yield summary


class _Watch:
    def __init__(self, settings: Settings, engine: Engine, on_notice: Callable[[str], None]) -> None:
        self._settings, self._engine, self._on_notice = settings, engine, on_notice
        self._rule_paths = [each.name for each in inputs_of_rules(settings) if each.where is Where.PATH]
        self._dirty = Dirty()
        self._listener = Listener(settings, self._dirty)
        self._root: _Identity | None = None
        self._has_no_events = False
        self._published: list[str] = []  # empty until the first update is done
        self._stats: list[Signature | None] = []  # of the files that events do not cover, before the last update
        self._pending = Work()
        self._failures = 0
        self._notice = ""
        self._shrunk: _Sighting | None = None
        self._restyled = _Sighting(0, 0)
        self._scan_at = self._relisten_at = 0.0
        self._retry_at = _NEVER
        self._news_outdated_at: datetime | None = None  # by the time of day, which goes on while a laptop sleeps

    def close(self) -> None:
        self._listener.close()

    def wait(self) -> Work | None:
        """The work that is due, if any. It waits for one tick at most, unless events keep coming."""
        work = self._dirty.take(min(TICK_SECONDS, min(self._scan_at, self._retry_at) - time.monotonic()))
        now, root = time.monotonic(), _identity(self._settings)
        if self._listener.is_in_doubt and not work:  # the events that did come are not kept waiting for a scan
            self._relisten_at = now
        elif self._listener.is_in_doubt:
            self._relisten_at = min(self._relisten_at, now + TICK_SECONDS)
        if root != self._root or now >= self._relisten_at:
            self._listen(root)
        if now >= self._scan_at:
            work = work or Work()
            work.add(Work.everything())
        is_news_due = self._news_outdated_at and Clock.read().now >= self._news_outdated_at
        if work or now >= self._retry_at or is_news_due or self._stat_files() != self._stats:
            return work or Work()
        return None

    def update(self, work: Work) -> Summary | None:
        """Run an update. Returns its summary if it is the first, or if it wrote anything."""
        self._pending.add(work)
        self._retry_at, self._news_outdated_at = _NEVER, None
        self._stats = self._stat_files()
        started, is_first = time.monotonic(), not self._published
        restyled = self._restyled.pages if started >= self._restyled.since + REDESIGN_SECONDS else 0
        try:
            summary = self._engine.update(self._pending.scope, None if self._is_shrink_meant() else 1, restyled)
        except UnfinishedRedesignError as error:
            if error.restyled != self._restyled.pages:
                self._restyled = _Sighting(error.restyled, time.monotonic())
            self._retry_at = self._restyled.since + REDESIGN_SECONDS
            return None
        except FsmapError as error:
            if is_first and isinstance(error, UsageError) and not isinstance(error, MissingRootError):
                raise
            self._plan_retry(error)
            return None
        finally:
            if b"" in work.trees:
                self._scan_at = time.monotonic() + self._scan_interval(time.monotonic() - started)
        done, self._pending, self._restyled = self._pending, Work(), _Sighting(0, 0)
        self._published, self._failures, self._notice, self._shrunk = summary.files, 0, "", None
        self._news_outdated_at = summary.news_outdated_at
        return replace(summary, touched=done.touched) if summary.changed or is_first else None

    def _listen(self, root: _Identity | None) -> None:
        self._root, self._scan_at = root, 0
        self._relisten_at = time.monotonic() + self._settings.rescan
        if not root or self._settings.poll:
            self._listener.close()
            return
        try:
            self._listener.listen(root.tree)
            self._has_no_events = False
        except NoEventsError as error:
            if not self._has_no_events and _identity(self._settings) == root:
                self._on_notice(str(error))
            self._has_no_events = True
            if _identity(self._settings) != root:
                self._root = None  # it went while the observer started, and may return with the same inode

    def _scan_interval(self, scan_seconds: float) -> float:
        return self._settings.poll or (
            max(NO_EVENTS_SECONDS, 5 * scan_seconds) if self._has_no_events else self._settings.rescan
        )

    def _is_shrink_meant(self) -> bool:
        return bool(self._shrunk and time.monotonic() >= max(self._shrunk.since, self._dirty.last) + SHRINK_SECONDS)

    def _plan_retry(self, error: FsmapError) -> None:
        now, shrunk, self._shrunk = time.monotonic(), self._shrunk, None
        if isinstance(error, ShrunkSiteError):
            self._shrunk = shrunk if shrunk and shrunk.pages == error.urls else _Sighting(error.urls, now)
            self._retry_at = max(self._shrunk.since, self._dirty.last) + SHRINK_SECONDS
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

    def _stat_files(self) -> list[Signature | None]:
        """The signatures of the published files, and of the inputs that may lie outside the root."""
        settings = self._settings
        out = os.path.join(settings.out_folder, "")
        inputs = [*self._rule_paths, settings.extra_urls]
        return [_stat(path) for path in inputs if path] + [_stat(out + name) for name in self._published]


def _identity(settings: Settings) -> _Identity | None:
    try:
        tree = Tree.of(settings)
        statuses = [os.stat(mount.real) for mount in tree.mounts]
    except (FsmapError, OSError):
        return None
    return _Identity(tree, [(status.st_dev, status.st_ino) for status in statuses])


def _stat(path: str | Path) -> Signature | None:
    try:
        return signature_of(os.stat(path))
    except OSError:
        return None
