"""Counts the listed and left-out files, and samples them for the table, in one pass and in bounded memory.

A file's chance to be sampled comes from a hash of its path. So the same files are chosen in every run, evenly from
the whole site, with a fair share for each verdict.
"""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from fsmap.commands.preview import Preview
from fsmap.commands.report.text import shown
from fsmap.dates.spread import DateSpread
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.scan.keys import EXTRA_SECTION, section_of

LISTED = "listed"

MAX_SECTIONS = 50
_MAX_SECTIONS_IN_MEMORY = 2000

MAX_BYTES = 4_200_000  # of the report's 5 MB. The caps on its other tables keep them within the rest.


class Verdict(NamedTuple):
    """Whether one file, ignored folder or extra URL is listed, and why."""

    section: bytes  # b"" for the files in the root itself
    path: bytes  # or for an extra URL, the URL
    kind: str  # LISTED, or the reason for leaving it out
    why: str = ""
    address: str = ""  # of a listed page: its URL after the base
    date: str = ""
    date_source: str = ""


def verdicts_of(preview: Preview) -> Iterator[Verdict]:
    """Every verdict, grouped by section. A section is a `--section`, or else a top-level folder."""
    base, named = preview.site.settings.base_url, preview.site.sections

    def section(path: bytes) -> bytes:
        folder = path[: path.rfind(b"/", 0, -1) + 1]  # an ignored folder counts in the one that holds it
        return section_of(folder, named) or folder[: folder.find(b"/") + 1]

    def order_of_the_scan(verdict: Verdict) -> tuple[bool, bytes]:
        return verdict.section in (*named, EXTRA_SECTION), verdict.section

    listed = (
        Verdict(
            section(path) if path else EXTRA_SECTION,
            path or url.encode(),
            LISTED,
            address=url.removeprefix(base),
            date=date,
            date_source=source,
        )
        for path, url, date, source, *_ in preview.pages()
    )
    left_out = (Verdict(section(skip.path), skip.path, skip.reason, skip.why) for skip in preview.site.skips())
    extra = (Verdict(EXTRA_SECTION, skip.path, skip.reason, skip.why) for skip in preview.site.skipped_extra_urls())
    return heapq.merge(listed, left_out, extra, key=order_of_the_scan)


class Section(NamedTuple):
    folder: bytes
    kinds: Counter[str]


class Sections:
    """Counts the verdicts of the largest sections.

    Small sections are dropped to save memory. That is safe because verdicts come grouped, so those are complete.
    """

    def __init__(self) -> None:
        self._held: dict[bytes, Section] = {}

    def add(self, verdict: Verdict) -> None:
        if not (section := self._held.get(verdict.section)):
            if len(self._held) >= _MAX_SECTIONS_IN_MEMORY:
                self._held = {large.folder: large for large in self.largest()}
            section = self._held[verdict.section] = Section(verdict.section, Counter())
        section.kinds[verdict.kind] += 1

    def largest(self) -> list[Section]:
        return heapq.nsmallest(MAX_SECTIONS, self._held.values(), key=lambda each: (-each.kinds.total(), each.folder))


class _SampledFile(NamedTuple):
    rank: int
    path: bytes
    section: bytes
    json: str  # ASCII


class _TopRows:
    """The rows of one verdict whose paths have the highest hashes."""

    def __init__(self) -> None:
        self.rows: list[_SampledFile] = []  # a heap
        self.size = 0
        self.rank_to_beat = -1

    def add(self, verdict: Verdict) -> None:
        if (rank := xxh3_64_intdigest(verdict.path)) > self.rank_to_beat:
            heapq.heappush(self.rows, row := _SampledFile(rank, verdict.path, verdict.section, _as_json(verdict)))
            self.size += len(row.json) + len(",")
            self.shrink_to(MAX_BYTES)

    def shrink_to(self, size: int) -> None:
        while self.size > size:
            row = heapq.heappop(self.rows)
            self.size -= len(row.json) + len(",")
            self.rank_to_beat = row.rank


class Sample:
    """Chooses the rows for the table of files, within `MAX_BYTES`."""

    def __init__(self) -> None:
        self._by_kind: defaultdict[str, _TopRows] = defaultdict(_TopRows)

    def add(self, verdict: Verdict) -> None:
        self._by_kind[verdict.kind].add(verdict)

    def finish(self, sections: list[bytes]) -> tuple[str, Counter[str]]:
        """The rows as JSON, in an array for each of `sections` and one for the rest; and their number by verdict."""
        room = MAX_BYTES
        # Smallest first, so that what a rare verdict leaves of its share goes to the common ones.
        waiting = sorted(self._by_kind, key=lambda kind: (self._by_kind[kind].size, kind))
        for served, top in enumerate(self._by_kind[kind] for kind in waiting):
            top.shrink_to(room // (len(waiting) - served))
            room -= top.size
        groups: dict[bytes | None, list[str]] = {section: [] for section in (*sections, None)}
        for row in (row for top in self._by_kind.values() for row in top.rows):
            groups[row.section if row.section in groups else None].append(row.json)
        counts = Counter({kind: len(top.rows) for kind, top in self._by_kind.items()})
        return _array(_array(sorted(rows)) for rows in groups.values()), counts


def _array(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


def _as_json(verdict: Verdict) -> str:
    """In the shape that search.js reads. With no `<`, no text can end the script element that holds it."""
    path = shown(verdict.path)
    if verdict.kind != LISTED:
        fields = [path, verdict.kind, shown(verdict.why).replace(f"({path}:", "(line ")]  # the row names the file
    else:
        fields = [path, verdict.kind, verdict.date_source, shown(verdict.date).removesuffix("+00:00")]
        if verdict.address != path:  # they are mostly alike, and the room is better spent on more rows
            fields.append(shown(verdict.address))
    return json.dumps(fields, separators=(",", ":")).replace("<", r"\u003c")


@dataclass(frozen=True)
class Census:
    """The counts of all verdicts, and the sample of them that the table shows."""

    kinds: Counter[str]
    sections: list[Section]  # the largest
    days: Counter[str]
    date_sources: Counter[str]
    mtimes_are_alike: bool  # all of one day, as after a checkout or a rebuild
    rows_json: str  # an array for each of `sections`, and one for all the others
    sampled: Counter[str]  # how many of each kind have a row
    extras_left_out: Counter[str]

    @property
    def listed(self) -> int:
        return self.kinds[LISTED]

    @property
    def totals(self) -> Counter[str]:
        """By verdict, as a build counts them: without the extra URLs that are left out."""
        return self.kinds - self.extras_left_out

    @property
    def left_out(self) -> int:
        return self.totals.total() - self.listed

    @property
    def in_other_sections(self) -> Counter[str]:
        return self.kinds - sum((section.kinds for section in self.sections), Counter[str]())


def take_census(verdicts: Iterable[Verdict]) -> Census:
    kinds, days, date_sources, extras_left_out = (Counter[str]() for _ in range(4))
    sections, sample, mtimes = Sections(), Sample(), DateSpread()
    for verdict in verdicts:
        kinds[verdict.kind] += 1
        sections.add(verdict)
        sample.add(verdict)
        if verdict.section == EXTRA_SECTION and verdict.kind != LISTED:
            extras_left_out[verdict.kind] += 1
        if verdict.date:
            days[verdict.date[:DAY_LENGTH]] += 1
            date_sources[verdict.date_source] += 1
            if verdict.date_source == "mtime":
                mtimes.add(verdict.date[:DAY_LENGTH])
    largest = sections.largest()
    rows_json, sampled = sample.finish([section.folder for section in largest])
    return Census(kinds, largest, days, date_sources, mtimes.are_alike(share=1), rows_json, sampled, extras_left_out)
