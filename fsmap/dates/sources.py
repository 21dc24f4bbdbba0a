"""The date sources. A new one is a function in `SOURCES`, and its name in `DATE_SOURCES` of `settings/types.py`."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from fsmap import messages
from fsmap.dates import w3c
from fsmap.dates.clock import Clock
from fsmap.dates.git import BEYOND_THE_CLONE
from fsmap.pages.facts import Facts
from fsmap.scan.batches import BatchResult
from fsmap.scan.tally import Tally
from fsmap.system import shortcuts

CONTENT = "content"


class PageTimes(NamedTuple):
    """All that a source may know of a page."""

    path: bytes
    mtime: int  # in seconds
    committed: int | None
    facts: Facts


def stated_date(facts: Facts) -> str:
    """When the page says that it last changed, or else that it was published. Empty if it does not say."""
    return next(filter(None, map(w3c.parse, (*facts.modified, *facts.published))), "")


def _mtime(page: PageTimes, clock: Clock, tally: Tally) -> str | None:
    return w3c.from_seconds(page.mtime if clock.epoch is None else min(page.mtime, clock.epoch))


def _git(page: PageTimes, clock: Clock, tally: Tally) -> str | None:
    if page.committed == BEYOND_THE_CLONE:
        tally.tell(messages.SHALLOW_CLONE, os.fsdecode(page.path))
        return None
    return None if page.committed is None else w3c.from_seconds(page.committed)


def _meta(page: PageTimes, clock: Clock, tally: Tally) -> str | None:
    date = stated_date(page.facts)
    if (page.facts.modified or page.facts.published) and not date:
        tally.tell(messages.UNREADABLE_DATE, os.fsdecode(page.path))
    return date


SOURCES: dict[str, Callable[[PageTimes, Clock, Tally], str | None]] = {
    "mtime": _mtime,
    "git": _git,
    "meta": _meta,
    CONTENT: _mtime,  # only a start: `dates.content` decides, once the page's history is known
}


@dataclass(frozen=True)
class Dater:
    sources: tuple[str, ...]  # in the order in which they are asked
    clock: Clock

    def dates(self, mtimes: list[int], pages: Iterable[PageTimes], result: BatchResult) -> tuple[list[str], list[str]]:
        """Each page's date, and each date's source. Where the mtimes all serve, `pages` is not even read."""
        if mtimes and self.sources[:1] == ("mtime",) and self.clock.epoch is None and shortcuts.ENABLED:
            dates = list(map(w3c.from_seconds, mtimes))
            if self.clock.believes(min(dates)) and self.clock.believes(max(dates)):
                return dates, ["mtime"] * len(dates)
        answers = [self._date(page, result) for page in pages]
        return [date for date, _ in answers], [source for _, source in answers]

    def _date(self, page: PageTimes, result: BatchResult) -> tuple[str, str]:
        """The first answer that can be believed, and its source."""
        for source in self.sources:
            if date := SOURCES[source](page, self.clock, result.tally):
                if self.clock.believes(date):
                    # A page that says only when it was published would keep that date through every edit.
                    is_only_a_start = source == "meta" and not any(map(w3c.parse, page.facts.modified))
                    if is_only_a_start and CONTENT in self.sources:
                        return Dater((CONTENT,), self.clock)._date(page, result)
                    return date, source
                result.tally.tell(messages.IMPOSSIBLE_DATE, os.fsdecode(page.path))
                if date > self.clock.horizon:
                    result.is_cacheable = False  # the date becomes believable with time, though no file changes
        return "", CONTENT if CONTENT in self.sources else ""
