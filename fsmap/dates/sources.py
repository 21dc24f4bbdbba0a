"""Defines the sources of a page's date, and asks them in turn.

To add a source, add its function to `SOURCES`, and its name to `DATE_SOURCES` in `settings/types.py`.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from fsmap import messages
from fsmap.dates import w3c
from fsmap.dates.clock import Clock
from fsmap.dates.git import OLDER_THAN_CLONE
from fsmap.pages.facts import Facts
from fsmap.scan.batches import BatchResult
from fsmap.scan.tally import Tally
from fsmap.system import shortcuts

CONTENT = "content"


class PageTimes(NamedTuple):
    """All that a date source is told about a page."""

    path: bytes
    mtime: int  # in seconds
    committed: int | None  # in seconds, or None if git has no date for it
    facts: Facts


def stated_date(facts: Facts) -> str:
    """Return the date on which the page says that it last changed, or else was published. It is "" if there is none."""
    return next(filter(None, map(w3c.parse, (*facts.modified, *facts.published))), "")


def _mtime(page: PageTimes, clock: Clock, tally: Tally) -> str | None:
    """Return when the file was modified, but nothing later than SOURCE_DATE_EPOCH."""
    if clock.epoch is None:
        return w3c.from_seconds(page.mtime)
    return w3c.from_seconds(min(page.mtime, clock.epoch))


def _git(page: PageTimes, clock: Clock, tally: Tally) -> str | None:
    """Return when the page was last committed."""
    if page.committed is None:
        return None
    if page.committed == OLDER_THAN_CLONE:
        tally.report(messages.SHALLOW_CLONE, os.fsdecode(page.path))
        return None
    return w3c.from_seconds(page.committed)


def _meta(page: PageTimes, clock: Clock, tally: Tally) -> str | None:
    """Return the date that the page gives in its own markup."""
    date = stated_date(page.facts)
    if (page.facts.modified or page.facts.published) and not date:
        tally.report(messages.UNREADABLE_DATE, os.fsdecode(page.path))
    return date


SOURCES: dict[str, Callable[[PageTimes, Clock, Tally], str | None]] = {
    "mtime": _mtime,
    "git": _git,
    "meta": _meta,
    CONTENT: _mtime,  # This is only a first date. `update/dates.py` decides, once the page's history is known.
}


@dataclass(frozen=True)
class Dater:
    """An object that gives each page the first plausible date that any of its sources has."""

    sources: tuple[str, ...]  # in the order in which they are asked
    clock: Clock

    def dates(self, mtimes: list[int], pages: Iterable[PageTimes], result: BatchResult) -> tuple[list[str], list[str]]:
        """Return a list of the pages' dates, and a list of the sources that gave them.

        `pages` may be lazy. It is not consumed if mtime is the first source and every mtime is plausible.
        """
        uses_plain_mtimes = self.sources[:1] == ("mtime",) and self.clock.epoch is None
        if mtimes and uses_plain_mtimes and shortcuts.ENABLED:
            dates = list(map(w3c.from_seconds, mtimes))
            if self.clock.is_plausible(min(dates)) and self.clock.is_plausible(max(dates)):
                return dates, ["mtime"] * len(dates)
        dated = [self._date_and_source(page, result) for page in pages]
        return [date for date, _ in dated], [source for _, source in dated]

    def _date_and_source(self, page: PageTimes, result: BatchResult) -> tuple[str, str]:
        """Return the first plausible date that a source has for the page, and the name of that source.

        If there is none, the date is "". The name is then `content` if that is one of the sources, and otherwise "".
        """
        for source in self.sources:
            date = SOURCES[source](page, self.clock, result.tally)
            if not date:
                continue
            if not self.clock.is_plausible(date):
                result.tally.report(messages.IMPOSSIBLE_DATE, os.fsdecode(page.path))
                if date > self.clock.latest_plausible:
                    result.is_cacheable = False  # The date will become plausible in time, though no file changes.
                continue
            if source == "meta" and CONTENT in self.sources:
                # A page that says only when it was published would keep that date through every edit.
                says_when_modified = any(map(w3c.parse, page.facts.modified))
                if not says_when_modified:
                    return Dater((CONTENT,), self.clock)._date_and_source(page, result)
            return date, source

        if CONTENT in self.sources:  # The comparison with the old sitemap will still give it a date.
            return "", CONTENT
        return "", ""
