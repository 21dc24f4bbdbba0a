"""The figures for the report, from one pass over their verdicts in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from fsmap.dates.spread import DateSpread
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.report.sample import Sample
from fsmap.report.sections import Section, Sections
from fsmap.report.verdicts import LISTED, Verdict


@dataclass(frozen=True)
class Census:
    kinds: Counter[str]
    sections: list[Section]  # the largest
    days: Counter[str]
    date_sources: Counter[str]
    mtimes_are_alike: bool  # all of one day, as after a checkout or a rebuild
    rows_json: str  # an array for each of `sections`, and one for all the others
    sampled: Counter[str]  # how many of each kind have a row

    @property
    def listed(self) -> int:
        return self.kinds[LISTED]

    @property
    def left_out(self) -> int:
        return self.kinds.total() - self.listed

    @property
    def in_other_sections(self) -> Counter[str]:
        return self.kinds - sum((section.kinds for section in self.sections), Counter[str]())


def take_census(verdicts: Iterable[Verdict]) -> Census:
    kinds, days, date_sources = Counter[str](), Counter[str](), Counter[str]()
    sections, sample, mtimes = Sections(), Sample(), DateSpread()
    for verdict in verdicts:
        kinds[verdict.kind] += 1
        sections.add(verdict)
        sample.add(verdict)
        if verdict.date:
            days[verdict.date[:DAY_LENGTH]] += 1
            date_sources[verdict.date_source] += 1
            if verdict.date_source == "mtime":
                mtimes.add(verdict.date[:DAY_LENGTH])
    largest = sections.largest()
    rows_json, sampled = sample.finish([section.folder for section in largest])
    return Census(kinds, largest, days, date_sources, mtimes.are_alike(share=1), rows_json, sampled)
