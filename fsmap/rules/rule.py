"""Defines `Rule`, the base class for each reason to leave URLs out of the sitemap, and what a rule is given."""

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
    """One URL that will be listed unless a rule leaves it out.

    A URL from `--extra-urls` has no file, so it has no path, batch, facts or status.
    """

    url: str
    files: SiteFiles  # the site's files, which decide how the host responds
    path: bytes | None = None
    batch: Batch | None = None
    facts: Facts = NO_FACTS
    would_list: Callable[[bytes], bool] = lambda path: False  # whether the page at another path is listed. It is slow
    status: os.stat_result | None = None
    is_reincluded: Callable[[bytes], bool] = lambda path: False  # whether a `!pattern` matches the file at a path


class Candidates(NamedTuple):
    """The pages of one batch that no rule has left out so far. The keys of each dictionary are file names.

    A batch is the pages of one folder, or of part of a large one.
    """

    batch: Batch
    urls: dict[bytes, str]
    facts: dict[bytes, Facts]  # has no entry for a page whose facts are `NO_FACTS`
    statuses: dict[bytes, os.stat_result]

    def url_paths(self) -> list[str]:
        """Return the pages' URLs without the scheme and host, which are the same for all of them."""
        if not self.urls:
            return []
        first_url = next(iter(self.urls.values()))
        origin_length = len(origin_of(first_url))
        return [url[origin_length:] for url in self.urls.values()]


@dataclass(frozen=True)
class Rule:
    """One reason to leave URLs out of the sitemap.

    A subclass overrides `check`, or `check_names` if file names are enough to decide. The other methods are optional.

    A rule does not open files itself. It names the files that it needs in `inputs`, and receives each in `with_file`.
    """

    settings: Settings
    reasons: ClassVar[dict[str, str]] = {}  # each `Skip.reason` that the rule uses, with its description in the report

    @property
    def inputs(self) -> list[Input]:
        """Return the files that this rule needs, such as robots.txt."""
        return []

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        """Return a copy of this rule that also obeys `file`, and report any mistakes in the file to `tally`.

        A folder's files arrive before those of its subfolders.
        """
        return self

    @property
    def is_in_force(self) -> bool:
        """Return whether the rule could leave anything out, given the settings and the files that it has received."""
        return True

    def check(self, page: Candidate, tally: Tally) -> Skip | str | None:
        """Return a `Skip` to leave the page out, a URL to list it at that URL instead, or None to list it as it is."""
        return None

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        """Return the file names of the pages for which `check` must be called.

        This only saves time, so it must include every page on which `check` would have any effect.
        """
        return pages.urls

    def check_names(self, listing: Listing) -> None:
        """Remove from a folder's listing the pages and subfolders that can be left out without opening them.

        URLs that have no file are not checked in this way.
        """
