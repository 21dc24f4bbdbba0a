"""Counts the files that are listed and left out, and samples them for the table, in one pass and in bounded memory."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from fsmap.commands.report.sample import Sample
from fsmap.commands.report.statuses import LISTED, FileStatus
from fsmap.dates.spread import DateSpread
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.scan.keys import EXTRA_SECTION

MAX_SECTIONS = 50
_MAX_SECTIONS_IN_MEMORY = 2000


class Section(NamedTuple):
    """A section of the site, with the number of its files that have each kind of status."""

    folder: bytes
    kinds: Counter[str]


class _SectionCounts:
    """An object that counts the statuses in each section, and finds the largest sections.

    It drops small sections to save memory. Statuses arrive grouped by section, so a dropped one cannot grow later.
    """

    def __init__(self) -> None:
        self._by_folder: dict[bytes, Section] = {}

    def add(self, status: FileStatus) -> None:
        section = self._by_folder.get(status.section)
        if section is None:
            if len(self._by_folder) >= _MAX_SECTIONS_IN_MEMORY:
                self._by_folder = {large.folder: large for large in self.largest()}
            section = Section(status.section, Counter())
            self._by_folder[status.section] = section
        section.kinds[status.kind] += 1

    def largest(self) -> list[Section]:
        def largest_first(section: Section) -> tuple[int, bytes]:
            return -section.kinds.total(), section.folder

        return heapq.nsmallest(MAX_SECTIONS, self._by_folder.values(), key=largest_first)


@dataclass(frozen=True)
class Census:
    """The counts of all the files, and the sample of them that the table shows."""

    kinds: Counter[str]  # how many files have each kind of status
    sections: list[Section]  # only the largest
    days: Counter[str]  # how many pages are dated on each day
    date_sources: Counter[str]  # how many pages take their date from each source
    mtimes_are_alike: bool  # whether all are on one day, as after a checkout or a rebuild
    rows_json: str  # an array for each of `sections`, and one for all the others
    sampled: Counter[str]  # how many files of each kind have a row
    extras_left_out: Counter[str]  # how many extra URLs are left out for each reason

    @property
    def listed(self) -> int:
        return self.kinds[LISTED]

    @property
    def totals(self) -> Counter[str]:
        """Return the count of each kind of status. Like a build's summary, it omits extra URLs that are left out."""
        return self.kinds - self.extras_left_out

    @property
    def left_out(self) -> int:
        return self.totals.total() - self.listed

    @property
    def is_sample(self) -> bool:
        """Return whether some files have no row in the table."""
        return self.sampled != self.kinds

    @property
    def in_other_sections(self) -> Counter[str]:
        """Return the count of each kind in all the sections that are too small to be shown."""
        rest = self.kinds.copy()
        for section in self.sections:
            rest -= section.kinds
        return rest


def take_census(statuses: Iterable[FileStatus]) -> Census:
    """Count and sample these statuses, which must be grouped by section."""
    kinds: Counter[str] = Counter()
    days: Counter[str] = Counter()
    date_sources: Counter[str] = Counter()
    extras_left_out: Counter[str] = Counter()
    sections = _SectionCounts()
    sample = Sample()
    mtimes = DateSpread()

    for status in statuses:
        kinds[status.kind] += 1
        sections.add(status)
        sample.add(status)
        if status.section == EXTRA_SECTION and status.kind != LISTED:
            extras_left_out[status.kind] += 1
        if status.date:
            day = status.date[:DAY_LENGTH]
            days[day] += 1
            date_sources[status.date_source] += 1
            if status.date_source == "mtime":
                mtimes.add(day)

    largest = sections.largest()
    rows_json, sampled = sample.finish([section.folder for section in largest])
    return Census(
        kinds=kinds,
        sections=largest,
        days=days,
        date_sources=date_sources,
        mtimes_are_alike=mtimes.are_alike(share=1),
        rows_json=rows_json,
        sampled=sampled,
        extras_left_out=extras_left_out,
    )
