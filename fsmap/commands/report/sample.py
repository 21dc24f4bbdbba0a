"""Chooses the rows for the report's table of files, if the site is too large to show them all.

A file is chosen by a hash of its path. So every run chooses the same files, evenly from the whole site. Each kind of
status gets a fair share of the room.
"""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from fsmap.commands.report.statuses import LISTED, FileStatus
from fsmap.commands.report.text import for_display

MAX_BYTES = 4_200_000  # of the report's 5 MB. The limits on its other tables keep them within the rest.


class _Row(NamedTuple):
    rank: int  # the hash of its path
    path: bytes
    section: bytes
    json: str  # It is ASCII, so its length is its size in bytes.


class _TopRows:
    """The rows of one kind whose paths have the highest hashes, as many as fit in `MAX_BYTES`."""

    def __init__(self) -> None:
        self.rows: list[_Row] = []  # a heap, with the lowest rank first
        self.size = 0
        self._rank_to_beat = -1

    def add(self, status: FileStatus) -> None:
        rank = xxh3_64_intdigest(status.path)
        if rank > self._rank_to_beat:
            row = _Row(rank, status.path, status.section, _as_json(status))
            heapq.heappush(self.rows, row)
            self.size += len(row.json) + len(",")
            self.shrink_to(MAX_BYTES)

    def shrink_to(self, size: int) -> None:
        """Drop the rows whose paths have the lowest hashes, until the rest fit in `size` bytes."""
        while self.size > size:
            row = heapq.heappop(self.rows)
            self.size -= len(row.json) + len(",")
            self._rank_to_beat = row.rank


class Sample:
    """An object that is given every file's status, and keeps as many rows as fit in `MAX_BYTES`."""

    def __init__(self) -> None:
        self._by_kind: defaultdict[str, _TopRows] = defaultdict(_TopRows)

    def add(self, status: FileStatus) -> None:
        self._by_kind[status.kind].add(status)

    def finish(self, sections: list[bytes]) -> tuple[str, Counter[str]]:
        """Return the chosen rows as JSON, and how many there are of each kind.

        The JSON has an array of rows for each of `sections`, and a last one for all the other sections.
        """
        self._share_room()
        rows_by_section: dict[bytes, list[str]] = {section: [] for section in sections}
        other_rows: list[str] = []
        counts: Counter[str] = Counter()
        for kind, top in self._by_kind.items():
            counts[kind] = len(top.rows)
            for row in top.rows:
                rows_by_section.get(row.section, other_rows).append(row.json)
        arrays = [_json_array(sorted(rows)) for rows in (*rows_by_section.values(), other_rows)]
        return _json_array(arrays), counts

    def _share_room(self) -> None:
        """Drop rows until all the kinds of status together fit in `MAX_BYTES`.

        Each kind gets an equal share. The smallest kinds go first, so that what they do not use goes to larger ones.
        """
        smallest_first = sorted(self._by_kind, key=lambda kind: (self._by_kind[kind].size, kind))
        room = MAX_BYTES
        kinds_left = len(smallest_first)
        for kind in smallest_first:
            top = self._by_kind[kind]
            top.shrink_to(room // kinds_left)
            room -= top.size
            kinds_left -= 1


def _json_array(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


def _as_json(status: FileStatus) -> str:
    """Return a row in the form that search.js reads. It has no `<`, so it cannot end the script element around it."""
    path = for_display(status.path)
    if status.kind == LISTED:
        fields = [path, status.kind, status.date_source, for_display(status.date).removesuffix("+00:00")]
        if status.address != path:  # They are usually the same, and the room is better spent on more rows.
            fields.append(for_display(status.address))
    else:
        why = for_display(status.why).replace(f"({path}:", "(line ")  # The row already names the file.
        fields = [path, status.kind, why]
    return json.dumps(fields, separators=(",", ":")).replace("<", r"\u003c")
