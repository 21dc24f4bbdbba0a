"""Pairs each range that is being planned with the published part that it replaces.

Nearly every URL stays in its part, so it can be compared there, in memory. Only the rest need a look-up in a database.
"""

from collections.abc import Iterator, Set
from functools import cached_property
from typing import NamedTuple

from fsmap.history.history import History
from fsmap.history.own import OldFile
from fsmap.scan.ranges import PartRange
from fsmap.sitemap.format import lines_by_original_part, lines_in
from fsmap.sitemap.partition import Partition, is_recent
from fsmap.system import shortcuts


class PartPair(NamedTuple):
    part_ranges: list[PartRange]  # one, or all those of a site that is a plain list
    old_lines: bytes  # empty if there is no part to compare them with


class Pairing:
    def __init__(
        self, part_ranges: list[PartRange], unchanged_parts: Set[str], history: History, partition: Partition
    ) -> None:
        self._history, self.part_ranges = history, part_ranges
        self.page_count = sum(part_range.size for part_range in part_ranges)
        # After a crash or a merge a URL may be in two parts, and then no part tells the whole story.
        can_pair = part_ranges and shortcuts.ENABLED and history.is_as_written(skip_parts=unchanged_parts)
        self._groups = [([part_range], partition.first_name(part_range.start)) for part_range in part_ranges]
        if part_ranges and history.sitemap and not history.sitemap.is_index and partition.fits(self.page_count, 0):
            self._groups = [(part_ranges, name) for name in history.parts]
        self._paired = {name for _, name in self._groups if can_pair and name in history.parts}
        self._covered = self._paired | unchanged_parts

    def pairs(self) -> Iterator[PartPair]:
        for part_ranges, name in self._groups:
            if name in self._paired:
                yield PartPair(part_ranges, lines_in(self._history.read_part(name)) + self._recent_lines.get(name, b""))
            else:
                yield from (PartPair([part_range], b"") for part_range in part_ranges)

    def other_files(self) -> Iterator[OldFile]:
        """Yield the old entries that are neither in a pair nor in an unchanged part."""
        for file in self._history.files(skip_parts=self._covered):
            yield file._replace(entries=[entry for entry in file.entries if entry.original_part not in self._covered])

    @cached_property
    def _recent_lines(self) -> dict[str, bytes]:
        names = filter(is_recent, self._history.parts)
        return lines_by_original_part(b"".join(lines_in(self._history.read_part(name)) for name in names))
