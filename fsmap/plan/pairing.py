"""Pairs each stretch that is being planned with the published part that it replaces.

Nearly every URL stays in its part, so it can be compared there, in memory. Only the rest need a look-up in a database.
"""

from collections.abc import Iterator, Set
from functools import cached_property
from typing import NamedTuple

from fsmap import shortcuts
from fsmap.history.history import History
from fsmap.history.old_file import OldFile
from fsmap.scan.store import Stretch
from fsmap.sitemap.format import lines_by_home, lines_in
from fsmap.sitemap.partition import Partition, is_recent


class Pair(NamedTuple):
    stretches: list[Stretch]  # one, or all those of a site that is a plain list
    old_lines: bytes  # empty if there is no part to compare them with


class Pairing:
    def __init__(
        self, stretches: list[Stretch], unchanged_parts: Set[str], history: History, partition: Partition
    ) -> None:
        self._history = history
        # After a crash or a merge a URL may be in two parts, and then no part tells the whole story.
        can_pair = stretches and shortcuts.ENABLED and history.is_as_written(skip_parts=unchanged_parts)
        self._groups = [([stretch], partition.first_name(stretch.start)) for stretch in stretches]
        if history.sitemap and not history.sitemap.is_index and partition.fits(sum(s.size for s in stretches), 0):
            self._groups = [(stretches, name) for name in history.parts]
        self._paired = {name for _, name in self._groups if can_pair and name in history.parts}
        self._covered = self._paired | unchanged_parts

    def pairs(self) -> Iterator[Pair]:
        for stretches, name in self._groups:
            if name in self._paired:
                yield Pair(stretches, lines_in(self._history.read_part(name)) + self._recent_lines.get(name, b""))
            else:
                yield from (Pair([stretch], b"") for stretch in stretches)

    def other_files(self) -> Iterator[OldFile]:
        """The old entries that are neither in a pair nor in an unchanged part."""
        for file in self._history.files(skip_parts=self._covered):
            yield file._replace(entries=[entry for entry in file.entries if entry.home not in self._covered])

    @cached_property
    def _recent_lines(self) -> dict[str, bytes]:
        names = filter(is_recent, self._history.parts)
        return lines_by_home(b"".join(lines_in(self._history.read_part(name)) for name in names))
