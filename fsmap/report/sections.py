"""Counts the largest sections, however many there are."""

import heapq
from collections import Counter
from typing import NamedTuple

from fsmap.report.verdicts import Verdict

MAX_SECTIONS = 50
_HELD = 2000


class Section(NamedTuple):
    folder: bytes
    kinds: Counter[str]


class Sections:
    """Verdicts come a section at a time, so a section that is forgotten as small can no longer grow."""

    def __init__(self) -> None:
        self._held: dict[bytes, Section] = {}

    def add(self, verdict: Verdict) -> None:
        if not (section := self._held.get(verdict.section)):
            if len(self._held) >= _HELD:
                self._held = {large.folder: large for large in self.largest()}
            section = self._held[verdict.section] = Section(verdict.section, Counter())
        section.kinds[verdict.kind] += 1

    def largest(self) -> list[Section]:
        return heapq.nsmallest(MAX_SECTIONS, self._held.values(), key=lambda each: (-each.kinds.total(), each.folder))
