"""Chooses the rows for the table of files: all that fit, with a fair share for each verdict.

A file's chance comes from a hash of its path. So the same files are chosen in every run, evenly from the whole site.
"""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from fsmap.report.text import shown
from fsmap.report.verdicts import LISTED, Verdict

MAX_BYTES = 4_200_000  # of the report's 5 MB. The caps on its other tables keep them within the rest.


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
    """In the shape that page.js reads. With no `<`, no text can end the script element that holds it."""
    path = shown(verdict.path)
    if verdict.kind != LISTED:
        fields = [path, verdict.kind, shown(verdict.why).replace(f"({path}:", "(line ")]  # the row names the file
    else:
        fields = [path, verdict.kind, verdict.date_source, shown(verdict.date).removesuffix("+00:00")]
        if verdict.address != path:  # they are mostly alike, and the room is better spent on more rows
            fields.append(shown(verdict.address))
    return json.dumps(fields, separators=(",", ":")).replace("<", r"\u003c")
