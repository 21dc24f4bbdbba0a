"""Pairs each range that is being planned with the published part that it replaces.

A range is a run of consecutive pages that normally becomes one part, which is one file of the sitemap. Nearly every URL
stays in its part, so it can be compared there, in memory. Only the rest need a look-up in a database.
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
    """Some ranges of the site, and the lines of the published part that they replace."""

    part_ranges: list[PartRange]  # a single range, or all of them if the old sitemap is a plain list
    old_lines: bytes  # empty if there is no part to compare them with


class Pairing:
    """Divides the main sitemap into the parts that pair with a range, and the other files."""

    def __init__(
        self, part_ranges: list[PartRange], unchanged_parts: Set[str], history: History, partition: Partition
    ) -> None:
        self._history = history
        self.part_ranges = part_ranges
        self.page_count = sum(part_range.size for part_range in part_ranges)

        was_plain_list = history.sitemap and not history.sitemap.is_index
        if part_ranges and was_plain_list and partition.fits(self.page_count, 0):
            self._ranges_and_names = [(part_ranges, name) for name in history.parts]
        else:
            self._ranges_and_names = [([each], partition.first_name(each.start)) for each in part_ranges]

        self._paired_names: set[str] = set()
        # After a crash or a merge a URL may be in two parts, and then no single part has all its entries.
        if part_ranges and shortcuts.ENABLED and history.is_as_written(skip_parts=unchanged_parts):
            self._paired_names = {name for _, name in self._ranges_and_names if name in history.parts}
        self._paired_or_unchanged = self._paired_names | unchanged_parts

    def pairs(self) -> Iterator[PartPair]:
        """Yield the ranges with their old lines, including any of those lines that are in the recent part."""
        for part_ranges, name in self._ranges_and_names:
            if name in self._paired_names:
                old_lines = lines_in(self._history.read_part(name)) + self._recent_lines.get(name, b"")
                yield PartPair(part_ranges, old_lines)
            else:
                for part_range in part_ranges:
                    yield PartPair([part_range], b"")

    def other_files(self) -> Iterator[OldFile]:
        """Yield the main sitemap's files that are neither paired nor unchanged.

        Entries of the recent part are omitted if they belong to a paired or unchanged part.
        """
        covered = self._paired_or_unchanged
        for file in self._history.files(skip_parts=covered):
            yield file._replace(entries=[entry for entry in file.entries if entry.original_part not in covered])

    @cached_property
    def _recent_lines(self) -> dict[str, bytes]:
        """Map each part's name to the lines of the old recent part that belong in that part."""
        names = filter(is_recent, self._history.parts)
        lines = b"".join(lines_in(self._history.read_part(name)) for name in names)
        return lines_by_original_part(lines)
