"""What a rule is: a reason to leave URLs out, with the files that it reads."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from fsmap.hosts.responses import SiteFiles
from fsmap.pages.facts import NO_FACTS, Facts
from fsmap.scan.batches import Batch
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import Input, RuleFile
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import origin_of


class Candidate(NamedTuple):
    """A URL that is listed unless a rule objects. An extra URL has no file, and so no path, batch or facts."""

    url: str
    files: SiteFiles  # for what the host would answer
    path: bytes | None = None
    batch: Batch | None = None
    facts: Facts = NO_FACTS
    would_list: Callable[[bytes], bool] = lambda path: False  # for another page's path. It is slow
    status: os.stat_result | None = None
    is_brought_back: Callable[[bytes], bool] = lambda path: False  # whether a `!pattern` names this file


class Candidates(NamedTuple):
    """The pages of a batch that no rule has left out so far."""

    batch: Batch
    urls: dict[bytes, str]  # by name
    facts: dict[bytes, Facts]  # by name, for those that say anything
    statuses: dict[bytes, os.stat_result]

    def url_paths(self) -> list[str]:
        """The URLs without their origin, which they all share."""
        start = len(origin_of(next(iter(self.urls.values())))) if self.urls else 0
        return [url[start:] for url in self.urls.values()]


@dataclass(frozen=True)
class Rule:
    """Override `check`, or for a rule that goes by file names, `check_names`. The rest is optional.

    A rule does no I/O. It names its files in `inputs`, and is handed each one in `with_file`.
    """

    settings: Settings
    reasons: ClassVar[dict[str, str]] = {}  # each reason that it gives, with its meaning for the report

    @property
    def inputs(self) -> list[Input]:
        return []

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        """A copy of this rule that also obeys `file`. Files come from the top down. Faults in one go to `tally`."""
        return self

    @property
    def is_in_force(self) -> bool:
        """False if it could object to nothing, given its settings and the files so far."""
        return True

    def check(self, page: Candidate, tally: Tally) -> Skip | str | None:
        """Why to leave the page out, or else another spelling of its URL to list it at. None lists it as it is."""
        return None

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        """The names of the pages that `check` might object to. Narrowing them is a shortcut."""
        return pages.urls

    def check_names(self, listing: Listing) -> None:
        """Leave out pages and whole folders before they are opened. URLs with no file never come here."""
