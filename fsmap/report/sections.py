"""Counts the largest sections, however many there are."""

import heapq
from dataclasses import dataclass

from fsmap.report.verdicts import LISTED, Verdict

MAX_SECTIONS = 50
_HELD = 2000


@dataclass(slots=True)
class Section:
    folder: bytes
    listed: int = 0
    left_out: int = 0

    @property
    def total(self) -> int:
        return self.listed + self.left_out


class Sections:
    """Verdicts come a section at a time, so a section that is forgotten as small can no longer grow."""

    def __init__(self) -> None:
        self._held: dict[bytes, Section] = {}

    def add(self, verdict: Verdict) -> None:
        if not (section := self._held.get(verdict.section)):
            if len(self._held) >= _HELD:
                self._held = {large.folder: large for large in self.largest()}
            section = self._held[verdict.section] = Section(verdict.section)
        if verdict.kind == LISTED:
            section.listed += 1
        else:
            section.left_out += 1

    def largest(self) -> list[Section]:
        return heapq.nsmallest(MAX_SECTIONS, self._held.values(), key=lambda section: (-section.total, section.folder))
