"""Decides when to update, and keeps going whatever goes wrong."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from fsmap import messages
from fsmap.commands.watch.dirty import Dirty, Work
from fsmap.commands.watch.holds import HookHold, Wipe
from fsmap.commands.watch.listener import KnownLinks, Listener, NoEventsError
from fsmap.dates.clock import Clock
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.messages import Notice
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.rulefiles import Where
from fsmap.scan.signature import Signature, signature_of, stat_file
from fsmap.scan.tree import MissingRootError, Tree
from fsmap.scan.walk import Symlinks
from fsmap.settings import Settings
from fsmap.update.engine import Engine, Mode, Observer
from fsmap.update.guard import EmptySiteError, Guards, ShrunkSiteError, UnfinishedRedesignError
from fsmap.update.summary import Summary

TICK_SECONDS = 0.5
SHRINK_SECONDS = 10  # of quiet, before the loss of over half the URLs is believed
REDESIGN_SECONDS = 3  # without another restyled page, before a rebuild is taken to be over
NO_EVENTS_SECONDS = 2  # between scans, without events
_RETRY_SECONDS = (0.5, 1, 2, 5, 10, 30)
_HOLD_SECONDS = 0.2  # between looks at whether a hold is over
SECONDS_PER_FILE = 0.0001  # between looks for the published files: some thirty times what one look takes
_FEW_FILES = 20  # which are looked for every time
_NEVER = float("inf")


OnNotice = Callable[[Notice], None]


class _Identity(NamedTuple):
    """Which folders the site is read from. No event tells that one was renamed, or that a link to it was swapped."""

    tree: Tree
    inodes: list[tuple[int, int]]  # each with its device


class _SteadyCount(NamedTuple):
    """A number of pages that a guard has found, and since when it has been the same."""

    pages: int
    since: float


class _CalledOffError(Exception):
    """A reason to hold back came up during the scan."""


class Watch:
    def __init__(self, settings: Settings, on_notice: OnNotice, are_proven: bool) -> None:
        """Unless the settings `are_proven` by an earlier watch, a UsageError in the first update ends this one."""
        self._settings, self._on_notice, self._are_proven = settings, on_notice, are_proven
        self._engine = Engine(settings, Mode.WATCH, Observer(on_wait=self._tell_of_wait, on_links=self._note_links))
        self._rule_paths = [each.name for each in inputs_of_rules(settings) if each.where is Where.PATH]
        self._dirty = Dirty()
        self._links = KnownLinks()
        self._listener = Listener(settings, self._dirty, self._links)
        self._wipe, self._hook = Wipe(self._dirty), HookHold(settings, self._dirty)
        self._root: _Identity | None = None
        self._has_no_events = False
        self._published: list[str] = []  # empty until the first update is done
        self._stats: list[Signature | None] = []  # of the files that events do not cover, before the last update
        self._linked_stats: dict[bytes, Signature | None] = {}  # of the linked files outside the root
        self._pending = Work()
        self._urls = self._most_urls = 0  # as last published; and the most since the site was last quiet for long
        self._changed_at = 0.0
        self._failures = 0
        self._notice = ""
        self._shrunk: _SteadyCount | None = None
        self._restyled = _SteadyCount(0, 0)
        self._scan_at = self._relisten_at = self._look_at = 0.0
        self._were_files_missing = False
        self._retry_at = _NEVER
        self._news_outdated_at: datetime | None = None  # by the time of day, which goes on while a laptop sleeps

    def close(self) -> None:
        self._listener.close()
        self._engine.close()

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
        if now >= max(self._changed_at, self._dirty.last) + SHRINK_SECONDS:
            self._most_urls = self._urls
        if now >= self._scan_at:
            work = work or Work()
            work.add(Work.everything())
        self._mark_changed_links()
        is_news_due = self._news_outdated_at and Clock.read().now >= self._news_outdated_at
        if work or now >= self._retry_at or is_news_due or self._stat_files() != self._stats:
            return work or Work()
        return None

    def update(self, work: Work) -> Summary | None:
        """Run an update, unless it must wait. Returns its summary if it is the first, or if it wrote anything."""
        self._pending.add(work)
        self._retry_at, self._news_outdated_at, self._look_at = _NEVER, None, 0
        self._stats = self._stat_files()
        started, is_first = time.monotonic(), not self._published
        restyled = self._restyled.pages if started >= self._restyled.since + REDESIGN_SECONDS else 0
        guards = Guards(None if self._is_shrink_meant() else 1, self._most_urls, restyled, self._check_holds)
        is_called_off = False
        try:
            self._check_holds()
            summary = self._engine.update(self._pending.scope, guards)
        except _CalledOffError:
            self._retry_at, is_called_off = time.monotonic() + _HOLD_SECONDS, True
            return None
        except OSError as error:
            self._plan_retry(FsmapError(f"{os.fsdecode(error.filename or 'The system refused')}: {cause(error)}."))
            return None
        except UnfinishedRedesignError as error:
            if error.restyled != self._restyled.pages:
                self._restyled = _SteadyCount(error.restyled, time.monotonic())
            self._retry_at = self._restyled.since + REDESIGN_SECONDS
            return None
        except FsmapError as error:
            is_on_trial = is_first and not self._are_proven
            if is_on_trial and isinstance(error, UsageError) and not isinstance(error, MissingRootError):
                raise
            self._plan_retry(error)
            return None
        finally:
            if not is_called_off:
                self._wipe.forget()
            if b"" in work.trees:
                self._scan_at = time.monotonic() + self._scan_interval(time.monotonic() - started)
        done, self._pending, self._restyled = self._pending, Work(), _SteadyCount(0, 0)
        self._published, self._failures, self._notice, self._shrunk = summary.files, 0, "", None
        self._news_outdated_at = summary.news_outdated_at
        self._urls = summary.urls
        self._most_urls = max(self._most_urls, summary.urls) if guards.guarded_from else summary.urls
        self._changed_at = time.monotonic() if summary.changed else self._changed_at
        self._hook.forget()
        return replace(summary, touched=done.touched) if summary.changed or is_first else None

    def _check_holds(self) -> None:
        has_work = bool(self._pending.folders or self._pending.trees)
        if self._wipe.may_be_going_on(self._lacks_own_files()) or self._hook.is_on(has_work):
            raise _CalledOffError

    def _lacks_own_files(self) -> bool:
        """Whether a published file has gone.

        This is asked before each file is written, so where there are many, the answer holds for a moment.
        """
        if time.monotonic() >= self._look_at:
            out = self._settings.out_folder
            self._were_files_missing = not all(os.path.lexists(os.path.join(out, name)) for name in self._published)
            self._look_at = time.monotonic() + max(len(self._published) - _FEW_FILES, 0) * SECONDS_PER_FILE
        return self._were_files_missing

    def _tell_of_wait(self, text: str) -> None:
        self._on_notice(messages.WATCH_LOCKED(text=text))

    def _note_links(self, links: Symlinks) -> None:
        """Remember the links that a scan met.

        A new link's folder gets a second look, since its target may have changed before it was known.
        """
        for path in self._links.add(links, self._root.tree) if self._root and not self._settings.poll else ():
            self._dirty.mark(Work.around(path, is_shown=False))

    def _mark_changed_links(self) -> None:
        before, self._linked_stats = self._linked_stats, {real: _stat(real) for real in self._links.outside}
        for real, signature in self._linked_stats.items():
            for path in self._links.outside[real] if before.get(real, ()) != signature else ():
                self._dirty.mark(Work.around(path, is_shown=real in before))

    def _listen(self, root: _Identity | None) -> None:
        if self._published and root != self._root:
            self._dirty.mark(Work())  # no event has told of that stir
        self._root, self._scan_at = root, 0
        self._links.clear()
        self._relisten_at = time.monotonic() + self._settings.rescan
        if not root or self._settings.poll:
            self._listener.close()
            return
        try:
            self._listener.listen(root.tree)
            self._has_no_events = False
        except NoEventsError as error:
            if not self._has_no_events and _identity(self._settings) == root:
                self._on_notice(error.args[0])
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
            self._shrunk = shrunk if shrunk and shrunk.pages == error.urls else _SteadyCount(error.urls, now)
            self._retry_at = max(self._shrunk.since, self._dirty.last) + SHRINK_SECONDS
            notice = messages.WATCH_SHRUNK(seconds=SHRINK_SECONDS)
        elif isinstance(error, MissingRootError | EmptySiteError):
            notice = messages.WATCH_NO_PAGES(error=error)
        else:
            self._retry_at = now + _RETRY_SECONDS[min(self._failures, len(_RETRY_SECONDS) - 1)]
            self._failures += 1
            notice = messages.WATCH_FAILED(error=error)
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


def _stat(path: str | bytes | Path) -> Signature | None:
    try:
        return signature_of(stat_file(path))
    except OSError:
        return None
