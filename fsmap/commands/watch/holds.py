"""Detects the times when a watch must not write to the output folder."""

import os
import time

from fsmap.commands.watch.dirty import Deletion, Dirty
from fsmap.history.state import HookMark
from fsmap.settings import Settings

WIPE_SECONDS = 1  # A deletion is over after this long without an event.
LONGEST_WIPE_SECONDS = 60
HOOK_SECONDS = 60  # The user has this long to stage the hook's sitemap.


class WipeHold:
    """A pause in a watch's writing while `rm -rf` may be running, since a new file would make `rm` fail."""

    def __init__(self, dirty: Dirty) -> None:
        self._dirty = dirty
        self._started_at: float | None = None
        self._last_checked: Deletion | None = None
        self._finished: Deletion | None = None  # An update has run since this deletion.

    def is_on(self, is_sitemap_missing: bool) -> bool:
        """Return whether files were deleted, and events have not yet paused for a second."""
        deletion = self._dirty.last_deletion
        self._last_checked = deletion
        if not is_sitemap_missing and not self._may_be_start_of_wipe(deletion):
            return False
        now = time.monotonic()
        if self._started_at is None:
            self._started_at = now
        quiet_at = max(self._started_at, self._dirty.last_event_at) + WIPE_SECONDS
        return now < min(quiet_at, self._started_at + LONGEST_WIPE_SECONDS)

    def reset(self) -> None:
        """Forget the deletions so far. Call this after each update that was not held back."""
        self._started_at = None
        self._finished = self._last_checked

    def _may_be_start_of_wipe(self, deletion: Deletion | None) -> bool:
        if deletion is None or deletion == self._finished:
            return False
        return not os.path.lexists(deletion.real)  # A page that is back was only being replaced.


class HookHold:
    """A pause in a watch's writing just after the pre-commit hook has written the sitemap.

    The hook's sitemap lacks untracked pages and unstaged edits. If the watch replaced it at once, no commit could pass.
    """

    def __init__(self, settings: Settings, dirty: Dirty) -> None:
        self._mark = HookMark(settings)
        self._dirty = dirty
        self._end_of_past_run = self._mark.busy_until()

    def is_on(self, has_work: bool) -> bool:
        """Return whether the watch must still wait after the hook's last run.

        The wait ends when a page changes, or when a minute has passed and there is work to do.
        """
        end_of_run = self._mark.busy_until()
        if end_of_run == self._end_of_past_run or self._dirty.last_edit_at > end_of_run:
            return False
        has_waited_enough = time.time() > end_of_run + HOOK_SECONDS
        return not (has_work and has_waited_enough)

    def reset(self) -> None:
        """Forget the hook's last run. Call this after each update."""
        self._end_of_past_run = self._mark.busy_until()
