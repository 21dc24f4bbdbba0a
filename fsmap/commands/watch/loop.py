"""Decides when a watch updates the sitemap, and when it tries again after a failure."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from fsmap import messages
from fsmap.commands.watch.dirty import Dirty, Work
from fsmap.commands.watch.holds import HookHold, WipeHold
from fsmap.commands.watch.listener import Listener, NoEventsError
from fsmap.commands.watch.symlinks import KnownLinks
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
SHRINK_SECONDS = 10  # The loss of over half the URLs is published after this long without an event.
REDESIGN_SECONDS = 3  # A rebuild is taken to be over after this long without another restyled page.
NO_EVENTS_SECONDS = 2  # If the system cannot report changes, scans are at least this far apart.
_RETRY_SECONDS = (0.5, 1, 2, 5, 10, 30)
_HOLD_SECONDS = 0.2  # A watch that is held back tries again after this long.
# The check for missing sitemap files is reused for this long for each file, which is about thirty times its cost.
SECONDS_PER_FILE = 0.0001
_FEW_FILES = 20  # Up to this many files, it is never reused.
_NEVER = float("inf")

OnNotice = Callable[[Notice], None]


class _RootIdentity(NamedTuple):
    """The real paths and inodes of the root and the mounts.

    Comparing two of these shows that a folder was replaced, or a symlink to it repointed. No event reports either.
    """

    tree: Tree
    devices_and_inodes: list[tuple[int, int]]


class _SteadyCount(NamedTuple):
    """The page count with which a safety check stopped an update, and the time since which it has not changed."""

    pages: int
    since: float


class _HeldBackError(Exception):
    """The update must not write now, because of a deletion or the hook."""


class Watch:
    """Keeps one site's sitemap up to date under one set of settings. Call `wait` and `update` in turn."""

    def __init__(self, settings: Settings, on_notice: OnNotice, are_known_good: bool) -> None:
        """Set up the watch, without scanning yet.

        `are_known_good` says that an earlier watch ran with these settings. If it is false, the first update may raise
        a UsageError.
        """
        self._settings = settings
        self._on_notice = on_notice
        self._are_settings_known_good = are_known_good
        self._engine = Engine(settings, Mode.WATCH, Observer(on_wait=self._report_lock, on_links=self._note_links))
        self._dirty = Dirty()
        self._links = KnownLinks()
        self._listener = Listener(settings, self._dirty, self._links)
        self._wipe_hold = WipeHold(self._dirty)
        self._hook_hold = HookHold(settings, self._dirty)
        self._root: _RootIdentity | None = None
        self._has_no_events = False
        self._pending = Work()

        # Events do not cover these files, so they are polled.
        self._rule_paths = [each.name for each in inputs_of_rules(settings) if each.where is Where.PATH]
        self._signatures_before_update: list[Signature | None] = []
        self._linked_file_signatures: dict[bytes, Signature | None] = {}

        # These describe the last update that succeeded.
        self._sitemap_files: list[str] = []  # It is empty until the first update is done.
        self._urls = 0
        self._peak_urls = 0  # It is the most URLs since the site was last quiet for SHRINK_SECONDS.
        self._changed_at = 0.0
        self._was_sitemap_missing = False

        # These describe the updates that have been stopped since then.
        self._failures = 0
        self._last_notice = ""
        self._shrunk: _SteadyCount | None = None
        self._restyled = _SteadyCount(0, 0)

        # These say when each task is next due.
        self._scan_at = 0.0
        self._restart_listener_at = 0.0
        self._check_sitemap_at = 0.0
        self._retry_at = _NEVER
        self._news_outdated_at: datetime | None = None  # It uses the wall clock, which runs while a laptop sleeps.

    def close(self) -> None:
        self._listener.close()
        self._engine.close()

    def wait(self) -> Work | None:
        """Wait for work and return it, or return None if none is due within `TICK_SECONDS`.

        The wait is longer while events keep coming. An empty `Work` asks for an update with no new folders to scan.
        """
        next_task_at = min(self._scan_at, self._retry_at)
        work = self._dirty.take(min(TICK_SECONDS, next_task_at - time.monotonic()))
        now = time.monotonic()
        self._restart_listener_if_needed(now, has_work=work is not None)
        if now >= self._end_of_shrink_wait(self._changed_at):
            self._peak_urls = self._urls
        if now >= self._scan_at:
            work = work or Work()
            work.add(Work.everything())
        self._mark_changed_links()
        if work:
            return work
        is_news_due = self._news_outdated_at and Clock.read().now >= self._news_outdated_at
        if now >= self._retry_at or is_news_due or self._polled_signatures() != self._signatures_before_update:
            return Work()
        return None

    def update(self, work: Work) -> Summary | None:
        """Run an update, unless it must wait. Return its summary if it is the first, or if it wrote anything."""
        self._pending.add(work)
        self._retry_at = _NEVER
        self._news_outdated_at = None
        self._check_sitemap_at = 0
        self._signatures_before_update = self._polled_signatures()
        started = time.monotonic()
        is_first = not self._sitemap_files
        guards = self._guards()
        is_held_back = False
        try:
            self._check_holds()
            summary = self._engine.update(self._pending.scope, guards)
        except _HeldBackError:
            is_held_back = True
            self._retry_at = time.monotonic() + _HOLD_SECONDS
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
            blames_settings = isinstance(error, UsageError) and not isinstance(error, MissingRootError)
            if blames_settings and is_first and not self._are_settings_known_good:
                raise
            self._plan_retry(error)
            return None
        finally:
            if not is_held_back:
                self._wipe_hold.reset()
            if work.is_everything:
                self._scan_at = time.monotonic() + self._scan_interval(time.monotonic() - started)
        touched = self._pending.touched
        self._note_success(summary, was_guarded=bool(guards.guarded_from))
        if summary.changed or is_first:
            return replace(summary, touched=touched)
        return None

    def _guards(self) -> Guards:
        """Return the safety checks for the next update.

        They stop an update that loses many pages or finds a site-wide redesign, until the number of pages concerned has
        stayed the same for a while.
        """
        now = time.monotonic()
        is_loss_steady = self._shrunk and now >= self._end_of_shrink_wait(self._shrunk.since)
        is_redesign_steady = now >= self._restyled.since + REDESIGN_SECONDS
        return Guards(
            guarded_from=None if is_loss_steady else 1,
            expected_urls=self._peak_urls,
            restyled_when_quiet=self._restyled.pages if is_redesign_steady else 0,
            before_writing=self._check_holds,
        )

    def _end_of_shrink_wait(self, since: float) -> float:
        return max(since, self._dirty.last_event_at) + SHRINK_SECONDS

    def _note_success(self, summary: Summary, was_guarded: bool) -> None:
        self._pending = Work()
        self._failures = 0
        self._last_notice = ""
        self._shrunk = None
        self._restyled = _SteadyCount(0, 0)
        self._sitemap_files = summary.files
        self._news_outdated_at = summary.news_outdated_at
        self._urls = summary.urls
        self._peak_urls = max(self._peak_urls, summary.urls) if was_guarded else summary.urls
        if summary.changed:
            self._changed_at = time.monotonic()
        self._hook_hold.reset()

    def _check_holds(self) -> None:
        has_work = bool(self._pending.folders or self._pending.trees)
        if self._wipe_hold.is_on(self._is_sitemap_missing()) or self._hook_hold.is_on(has_work):
            raise _HeldBackError

    def _is_sitemap_missing(self) -> bool:
        """Return whether any published sitemap file has been deleted.

        This is asked before each file is written, so if there are many files, the answer is reused for a moment.
        """
        if time.monotonic() >= self._check_sitemap_at:
            out = self._settings.out_folder
            paths = (os.path.join(out, name) for name in self._sitemap_files)
            self._was_sitemap_missing = not all(map(os.path.lexists, paths))
            reuse_seconds = max(len(self._sitemap_files) - _FEW_FILES, 0) * SECONDS_PER_FILE
            self._check_sitemap_at = time.monotonic() + reuse_seconds
        return self._was_sitemap_missing

    def _report_lock(self, text: str) -> None:
        self._on_notice(messages.WATCH_LOCKED(text=text))

    def _note_links(self, links: Symlinks) -> None:
        """Remember the symlinks that a scan found.

        A new link's folder is scanned again, since its target may have changed before the link was known.
        """
        if not self._root or self._settings.poll:
            return
        for path in self._links.add(links, self._root.tree):
            self._dirty.mark(Work.around(path, is_shown=False))

    def _mark_changed_links(self) -> None:
        """Queue a scan for each symlink to a file outside the site, if that file has changed or is newly polled."""
        old_signatures = self._linked_file_signatures
        self._linked_file_signatures = {real: _signature(real) for real in self._links.outside_files}
        for real, signature in self._linked_file_signatures.items():
            is_new = real not in old_signatures
            if is_new or signature != old_signatures[real]:
                for path in self._links.outside_files[real]:
                    self._dirty.mark(Work.around(path, is_shown=not is_new))

    def _restart_listener_if_needed(self, now: float, has_work: bool) -> None:
        if self._listener.may_miss_events:
            # A restart brings a full scan, so the events that did arrive are handled first.
            delay = TICK_SECONDS if has_work else 0
            self._restart_listener_at = min(self._restart_listener_at, now + delay)
        root = _root_identity(self._settings)
        if root != self._root or now >= self._restart_listener_at:
            self._restart_listener(root)

    def _restart_listener(self, root: _RootIdentity | None) -> None:
        """Listen to this root, and plan a full scan for whatever the old listener missed."""
        if self._sitemap_files and root != self._root:
            self._dirty.mark(Work())  # No event reported this, but it ends a quiet period as an event would.
        self._root = root
        self._scan_at = 0
        self._links.clear()
        self._restart_listener_at = time.monotonic() + self._settings.rescan
        if not root or self._settings.poll:
            self._listener.close()
            return
        try:
            self._listener.listen(root.tree)
            self._has_no_events = False
        except NoEventsError as error:
            if _root_identity(self._settings) != root:
                self._root = None  # It was removed while the observer started, and may return with the same inode.
            elif not self._has_no_events:
                self._on_notice(error.args[0])
            self._has_no_events = True

    def _scan_interval(self, last_scan_seconds: float) -> float:
        """Return the seconds until the next full scan."""
        if self._settings.poll:
            return self._settings.poll
        if self._has_no_events:
            return max(NO_EVENTS_SECONDS, 5 * last_scan_seconds)
        return self._settings.rescan

    def _plan_retry(self, error: FsmapError) -> None:
        """Decide when to try again, and report the error unless it was the last one reported."""
        now = time.monotonic()
        if isinstance(error, ShrunkSiteError):
            if not self._shrunk or self._shrunk.pages != error.urls:
                self._shrunk = _SteadyCount(error.urls, now)
            self._retry_at = self._end_of_shrink_wait(self._shrunk.since)
            notice = messages.WATCH_SHRUNK(seconds=SHRINK_SECONDS)
        elif isinstance(error, MissingRootError | EmptySiteError):  # It needs no timer, since a change must come first.
            self._shrunk = None
            notice = messages.WATCH_NO_PAGES(error=error)
        else:
            self._shrunk = None
            self._retry_at = now + _RETRY_SECONDS[min(self._failures, len(_RETRY_SECONDS) - 1)]
            self._failures += 1
            notice = messages.WATCH_FAILED(error=error)
        if notice != self._last_notice:
            self._last_notice = notice
            self._on_notice(notice)

    def _polled_signatures(self) -> list[Signature | None]:
        """Return the signatures of the inputs that may lie outside the root, and of the sitemap's files."""
        inputs = [path for path in (*self._rule_paths, self._settings.extra_urls) if path]
        out = os.path.join(self._settings.out_folder, "")
        outputs = [out + name for name in self._sitemap_files]
        return [_signature(path) for path in (*inputs, *outputs)]


def _root_identity(settings: Settings) -> _RootIdentity | None:
    """Return the identity of the root and the mounts, or None if any is missing."""
    try:
        tree = Tree.of(settings)
        statuses = [os.stat(mount.real) for mount in tree.mounts]
    except (FsmapError, OSError):
        return None
    return _RootIdentity(tree, [(status.st_dev, status.st_ino) for status in statuses])


def _signature(path: str | bytes | Path) -> Signature | None:
    try:
        return signature_of(stat_file(path))
    except OSError:
        return None
