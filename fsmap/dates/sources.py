"""The date sources. A new one is a function in `SOURCES`, and its name in `settings.DATE_SOURCES`."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.dates.clock import Clock
from fsmap.dates.git import BEYOND_THE_CLONE, SHALLOW_WARNING
from fsmap.pages.facts import Facts
from fsmap.scan.runs import Draft

CONTENT = "content"
UNBELIEVABLE = "Disregarded a date before 1990 or over a day ahead (mend the date, or the clock)"


class Clues(NamedTuple):
    path: bytes
    mtime: int  # in seconds
    committed: int | None
    facts: Facts


def _mtime(clues: Clues, clock: Clock, draft: Draft) -> str | None:
    return w3c.from_seconds(clues.mtime if clock.epoch is None else min(clues.mtime, clock.epoch))


def _git(clues: Clues, clock: Clock, draft: Draft) -> str | None:
    if clues.committed == BEYOND_THE_CLONE:
        draft.tally.warn(SHALLOW_WARNING, os.fsdecode(clues.path))
        return None
    return None if clues.committed is None else w3c.from_seconds(clues.committed)


def _meta(clues: Clues, clock: Clock, draft: Draft) -> str | None:
    date = next(filter(None, map(w3c.parse, clues.facts.dates)), None)
    if clues.facts.dates and not date:
        draft.tally.warn("Cannot read the page's own date (write it like 2024-01-08)", os.fsdecode(clues.path))
    return date


SOURCES: dict[str, Callable[[Clues, Clock, Draft], str | None]] = {
    "mtime": _mtime,
    "git": _git,
    "meta": _meta,
    CONTENT: _mtime,  # only a start: `dates.content` weighs it against the page's history
}


@dataclass(frozen=True)
class Dater:
    chain: tuple[str, ...]
    clock: Clock

    def dates(self, mtimes: list[int], clues: Iterable[Clues], draft: Draft) -> tuple[list[str], list[str]]:
        """Each page's date, and each date's source. Mtimes that are all believable need no further clue."""
        if mtimes and self.chain[:1] == ("mtime",) and self.clock.epoch is None:
            dates = list(map(w3c.from_seconds, mtimes))
            if self.clock.believes(min(dates)) and self.clock.believes(max(dates)):
                return dates, ["mtime"] * len(dates)
        answers = [self._date(each, draft) for each in clues]
        return [date for date, _ in answers], [source for _, source in answers]

    def _date(self, clues: Clues, draft: Draft) -> tuple[str, str]:
        """The first answer that can be believed, and its source."""
        for source in self.chain:
            if date := SOURCES[source](clues, self.clock, draft):
                if self.clock.believes(date):
                    return date, source
                draft.tally.warn(UNBELIEVABLE, os.fsdecode(clues.path))
                if date > self.clock.horizon:
                    draft.lasting = False  # its day will come
        return "", CONTENT if CONTENT in self.chain else ""
