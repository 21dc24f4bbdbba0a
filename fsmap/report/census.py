"""What the report knows of the files, from one pass over their verdicts in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from fsmap.dates.w3c import DAY_LENGTH
from fsmap.report.sample import Sample
from fsmap.report.sections import Section, Sections
from fsmap.report.verdicts import LISTED, Verdict

_ALIKE_PAGES = 10


@dataclass(frozen=True)
class Census:
    kinds: Counter[str]
    sections: list[Section]  # the largest
    days: Counter[str]
    date_sources: Counter[str]
    rows_json: str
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

    @property
    def dates_look_copied(self) -> bool:
        """As mtimes do after a checkout or a rebuild."""
        return len(self.days) == 1 and self.date_sources["mtime"] >= _ALIKE_PAGES


def take_census(verdicts: Iterable[Verdict]) -> Census:
    kinds, days, date_sources = Counter[str](), Counter[str](), Counter[str]()
    sections, sample = Sections(), Sample()
    for verdict in verdicts:
        kinds[verdict.kind] += 1
        sections.add(verdict)
        sample.add(verdict)
        if verdict.date:
            days[verdict.date[:DAY_LENGTH]] += 1
            date_sources[verdict.date_source] += 1
    return Census(kinds, sections.largest(), days, date_sources, *sample.finish())
