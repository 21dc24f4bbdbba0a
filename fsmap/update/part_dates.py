"""Gives each part its date in the index, which tells crawlers whether to fetch it again."""

from functools import cached_property

from fsmap.dates.w3c import later_than
from fsmap.sitemap.format import dates_in, head_of, lines_in, without_comments
from fsmap.sitemap.lines import differing
from fsmap.update.recent import RecentPart
from fsmap.update.snapshot import Snapshot


class PartDates:
    def __init__(self, snapshot: Snapshot, recent: RecentPart) -> None:
        self._history, self._out, self._clock = snapshot.history, snapshot.out, snapshot.site.clock
        self._has_fingerprints, self._recent = snapshot.site.has_fingerprints, recent
        self._is_published = snapshot.history.is_published or bool(snapshot.restores_from)

    def date(self, name: str, data: bytes, digest: str) -> str:
        if not self._is_published:
            return max(dates_in(data), default="")
        if self._history.committed and (committed := self._history.committed.date_of_part(name, digest)) is not None:
            return committed
        kept = self._kept_date(name, data, digest)
        for other in self._history.others:
            theirs = other.parts.get(name)
            if theirs and theirs.digest == digest and kept is not None:
                kept = max(kept, theirs.date)
        for other in self._history.others:
            theirs = other.parts.get(name)
            # A crawler that saw the other sitemap must find a later date than it saw then.
            if not (theirs and theirs.digest == digest) and (theirs.date if theirs else other.latest_part_date) >= (
                kept or ""
            ):
                return self.new
        return self.new if kept is None else kept

    @cached_property
    def latest(self) -> str:
        """The latest date that any part has had. Another tool's counts only if it can be believed."""
        latest = self._history.latest_part_date
        return latest if self._history.sitemap or self._clock.believes(latest) else ""

    @cached_property
    def new(self) -> str:
        return later_than(self.latest, self._clock.now)

    def _kept_date(self, name: str, data: bytes, digest: str) -> str | None:
        """The part's date in the old index, if it has no news since."""
        if not (old := self._history.parts.get(name)):
            return None
        # Both must agree: the disk alone would hide a change after a crash, and the index after a crash and a revert.
        if old.digest == digest:
            return old.date if self._out.digest(name) in (None, digest) else None
        if (self._has_fingerprints or self._recent.has_lines_from(name)) and (
            before := self._history.intact_part(name)
        ):
            # Crawlers skip comments, and they find the lines that have moved to the recent part there.
            lost, gained = differing(lines_in(before), lines_in(data))
            was = head_of(before) + self._recent.without_moved_lines(name, lost)
            return old.date if without_comments(was) == without_comments(head_of(data) + gained) else None
        return None
