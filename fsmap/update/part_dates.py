"""Gives each part its date in the index, which tells crawlers whether to fetch it again."""

from functools import cached_property

from fsmap.dates.w3c import later_than
from fsmap.sitemap.format import dates_in, head_of, lines_in, without_comments
from fsmap.sitemap.lines import differing
from fsmap.update.recent import RecentPart
from fsmap.update.snapshot import Snapshot


class PartDates:
    """Decides the parts' dates. A part keeps its date unless a crawler has a reason to fetch it again."""

    def __init__(self, snapshot: Snapshot, recent: RecentPart) -> None:
        self._history = snapshot.history
        self._out = snapshot.out
        self._clock = snapshot.site.clock
        self._has_fingerprints = snapshot.site.has_fingerprints
        self._recent = recent
        self._is_published = snapshot.history.is_published or bool(snapshot.restores_from)

    def date_of(self, name: str, data: bytes, digest: str) -> str:
        """Return the date for a part of the new sitemap. In a first sitemap, that is the date of its latest page."""
        if not self._is_published:
            return max(dates_in(data), default="")
        if self._history.committed:
            committed_date = self._history.committed.date_of_part(name, digest)
            if committed_date is not None:
                return committed_date
        kept_date = self._kept_date(name, data, digest)
        if kept_date is None:
            return self.new_date

        dates_of_other_content = []
        for other in self._history.others:
            other_part = other.parts.get(name)
            if other_part is None:
                dates_of_other_content.append(other.latest_part_date)
            elif other_part.digest != digest:
                dates_of_other_content.append(other_part.date)
            else:
                kept_date = max(kept_date, other_part.date)
        # A crawler that saw other content in another sitemap must find a later date than it saw then.
        if any(date >= kept_date for date in dates_of_other_content):
            return self.new_date
        return kept_date

    @cached_property
    def latest_date(self) -> str:
        """Return the latest date that any part has had. A date from another tool counts only if it is plausible."""
        latest = self._history.latest_part_date
        return latest if self._history.sitemap or self._clock.is_plausible(latest) else ""

    @cached_property
    def new_date(self) -> str:
        """Return the date for a changed part. It is now, or just after `latest_date` if now is not later than that."""
        return later_than(self.latest_date, self._clock.now)

    def _kept_date(self, name: str, data: bytes, digest: str) -> str | None:
        """Return the part's date in the old index, or None if the part is new or has changed for crawlers."""
        old_part = self._history.parts.get(name)
        if not old_part:
            return None
        if old_part.digest == digest:
            # The file must match too. The disk alone would hide a change after a crash, and the index alone would hide
            # one after a crash and a revert.
            is_same = self._out.digest(name) in (None, digest)
        else:
            is_same = self._is_same_for_crawlers(name, data)
        return old_part.date if is_same else None

    def _is_same_for_crawlers(self, name: str, data: bytes) -> bool:
        """Return whether a changed part differs only in its comments, or in lines that have moved to the recent part.

        Crawlers skip the comments, which hold the fingerprints, and they find the moved lines in the recent part.
        """
        if not (self._has_fingerprints or self._recent.has_lines_from(name)):
            return False
        old_data = self._history.intact_part(name)
        if not old_data:
            return False
        lost_lines, gained_lines = differing(lines_in(old_data), lines_in(data))
        before = head_of(old_data) + self._recent.without_moved_lines(name, lost_lines)
        after = head_of(data) + gained_lines
        return without_comments(before) == without_comments(after)
