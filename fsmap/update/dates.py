"""Decides the date of each changed page that is dated by its content. `_DateRules.date_of` has all the cases.

Until this step, a page's `date` is its mtime.
"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from fsmap.dates import w3c
from fsmap.dates.clock import Clock
from fsmap.dates.sources import CONTENT
from fsmap.scan.ranges import PartRange
from fsmap.update.change import ChangeKind, ChangeList, DateReason, PageChange
from fsmap.update.first_dates import FirstDates
from fsmap.update.shares import WHOLE_SITE, FolderShares
from fsmap.update.snapshot import Snapshot
from fsmap.update.templates import TemplateChanges

FEWEST_IN_A_REDESIGN = 10


@dataclass
class DateCounts:
    """Counts of the changed pages that have `content` dates, by kind of change and by reason for the date.

    The update's messages and guards use these counts.
    """

    kinds: Counter[ChangeKind] = field(default_factory=Counter)
    reasons: Counter[DateReason] = field(default_factory=Counter)
    moved_unchanged: int = 0  # pages that have new addresses, and keep the dates from their old ones
    like_a_template: int = 0  # pages that changed as a template would change them, whether or not enough of them did
    sitemaps_used: set[int] = field(default_factory=set)  # the numbers of the sitemaps that had any page's entry

    @property
    def restyled(self) -> int:
        """Return how many pages changed only in their markup or template, as they would in a redesign."""
        in_new_markup = self.kinds[ChangeKind.SAME_IN_NEW_MARKUP] + self.kinds[ChangeKind.EDITED_OUTSIDE_PROSE]
        return in_new_markup + self.like_a_template


def decide_dates(changes: ChangeList, compared: list[PartRange], snapshot: Snapshot) -> DateCounts:
    """Give each change its page's final date, and the reason for it."""
    counts = DateCounts(kinds=Counter(change.kind for change in changes if change.new.date_source == CONTENT))
    rules = _DateRules(snapshot, changes, FolderShares(snapshot.site, compared, changes), counts.kinds)
    date_length = w3c.DAY_LENGTH if snapshot.site.settings.date_only else None
    if rules.templates:
        counts.like_a_template = rules.templates.count_suspected_pages()

    def dated(change: PageChange) -> PageChange:
        if change.new.date_source != CONTENT:
            return change
        date, reason = rules.date_of(change)
        counts.reasons[reason] += 1
        if change.has_moved and reason is DateReason.SAME_CONTENT:
            counts.moved_unchanged += 1
        return change._replace(new=change.new._replace(date=date[:date_length]), reason=reason)

    changes.revise(dated)
    return counts


class _DateRules:
    """Holds what is known of the whole update, and decides the date of one page at a time."""

    def __init__(
        self, snapshot: Snapshot, changes: ChangeList, shares: FolderShares, kinds: Counter[ChangeKind]
    ) -> None:
        self._snapshot = snapshot
        self._site = snapshot.site
        self._first_dates = FirstDates(snapshot.site)
        self._is_redesign = _is_redesign(kinds, shares)
        has_edits_to_judge = any(kind.is_edit for kind in kinds) and not snapshot.keeps_dates
        self.templates = TemplateChanges(snapshot.site, changes, shares) if has_edits_to_judge else None

    def date_of(self, change: PageChange) -> tuple[str, DateReason]:
        """Return the page's date and the reason for it.

        A page that has moved follows the same rules as any other, with the entry from its old address.
        """
        page = change.new
        old_date = change.old_date
        if change.reason is DateReason.RESTORED:
            return old_date, DateReason.RESTORED
        if change.kind.is_same:
            return old_date, DateReason.SAME_CONTENT
        if change.kind.is_edit:
            reason = self._reason_to_keep_date(change) if old_date else None
            if reason:
                return old_date, reason
            return _date_of_edit(page.date, old_date, self._site.clock), DateReason.EDITED
        if not old_date:
            return self._first_dates.of(page), DateReason.FIRST_DATE

        # The old entry has a date, but cannot show whether the page has changed since.
        if self._is_switching_from_mtimes:
            last_edit = min(self._first_dates.git_date(page) or page.date, page.date)
            if _is_later(last_edit, old_date):
                return last_edit, DateReason.NEW_MTIME
        if self._snapshot.history.foreign:  # A sitemap that is kept by hand may have been forgotten at the last edit.
            last_edit = self._first_dates.last_rewrite(page)
            if _is_later(last_edit, old_date):
                return last_edit, DateReason.FIRST_DATE
        return old_date, DateReason.TAKEN_OVER

    def _reason_to_keep_date(self, change: PageChange) -> DateReason | None:
        """Return why an edited page keeps its old date, or None if it gets a new one."""
        if self._snapshot.keeps_dates:
            return DateReason.KEEP_DATES
        if change.kind is ChangeKind.EDITED_OUTSIDE_PROSE and self._is_redesign:
            return DateReason.REDESIGN
        return self.templates.reason_to_keep_date(change) if self.templates else None

    @cached_property
    def _is_switching_from_mtimes(self) -> bool:
        """Return whether fsmap has itself chosen `content` dates in this build, after earlier builds with mtimes."""
        history = self._snapshot.history
        had_mtimes = history.has_own and not history.has_fingerprints
        return had_mtimes and self._site.settings.is_guessed("lastmod") and not self._snapshot.keeps_dates


def _is_redesign(kinds: Counter[ChangeKind], shares: FolderShares) -> bool:
    """Return whether the site's design seems to have changed.

    That is so if most HTML pages have new markup, and at least ten of those also have a different content hash.
    """
    with_new_content = kinds[ChangeKind.EDITED_OUTSIDE_PROSE] + kinds[ChangeKind.EDITED_IN_NEW_MARKUP]
    with_new_markup = with_new_content + kinds[ChangeKind.SAME_IN_NEW_MARKUP]
    if with_new_content < FEWEST_IN_A_REDESIGN:
        return False
    return bool(shares.widespread_in(Counter({WHOLE_SITE: with_new_markup})))


def _is_later(date: str, old_date: str) -> bool:
    """Return whether `date` is later than `old_date`, compared at the precision of `old_date`, such as a day."""
    return date[: len(old_date)] > old_date


def _date_of_edit(mtime: str, old_date: str, clock: Clock) -> str:
    """Return the date of a page that has changed: its mtime if that is later than its old date, and otherwise now."""
    if mtime and (not old_date or w3c.to_datetime(mtime) > w3c.to_datetime(old_date)):
        return mtime
    now = clock.now.isoformat(timespec="seconds")
    if not old_date:
        return now if clock.is_plausible(now) else ""
    just_after_old_date = (w3c.to_datetime(old_date) + timedelta(seconds=1)).isoformat()
    return max(now, just_after_old_date)
