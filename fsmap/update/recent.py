"""`--recent`: new and changed lines move to the recent part, and the parts that they leave keep their dates.

A crawler may hold an old copy of a line's original part, with the line as it was. That is harmless while the recent
part lists the URL. Once it no longer does, the original part's date must move.
"""

from collections.abc import Iterable, Set
from itertools import compress
from operator import not_

from fsmap.history.history import History
from fsmap.settings import Settings
from fsmap.sitemap.format import digest_of, lines_by_original_part, lines_in, urls_in, with_original_part
from fsmap.sitemap.partition import Partition, is_recent


class RecentIsFullError(Exception):
    pass


class RecentPart:
    def __init__(self, settings: Settings, history: History, partition: Partition) -> None:
        self._history = history
        self._partition = partition
        self._limit = settings.recent or 0
        old = [history.intact_part(name) for name in filter(is_recent, history.parts)]
        self._is_old_intact = None not in old
        self._old = lines_by_original_part(b"".join(map(lines_in, filter(None, old))))
        self._new: dict[str, bytes] = {}
        self._urls = self._size = 0
        self.is_open = bool(self._limit) and bool(history.sitemap) and self._is_old_intact  # whether it takes any lines

    def close(self) -> None:
        """Take no lines in this update, so that all go back to their original parts."""
        self.is_open = False
        self._new.clear()

    def checked(self, urls: Iterable[str]) -> set[str]:
        """The URLs that are to move here. Raises as soon as they are too many."""
        chosen = set()
        for url in urls:
            chosen.add(url)
            if len(chosen) > self._limit:
                raise RecentIsFullError
        return chosen

    def old_digest(self, original_part: str) -> str:
        """Of the lines from `original_part` that can stay here, should that part not have changed."""
        return _digest(self._old.get(original_part, b"") if self.is_open else b"")

    def keep(self, original_parts: Iterable[str]) -> None:
        """Keep the lines from these unchanged parts."""
        for original_part in original_parts:
            if self.is_open and original_part in self._old:
                self._add(original_part, self._old[original_part])

    def take(self, original_part: str, lines: bytes, urls: Set[str]) -> tuple[bytes, str]:
        """Move the lines of `urls` here. Returns the other lines, and a digest of those that moved."""
        staying, leaving = _split(lines, urls)
        if moved := with_original_part(leaving, original_part):
            self._add(original_part, moved)
        return staying, _digest(moved)

    def has_lines_from(self, original_part: str) -> bool:
        return original_part in self._new

    def without_moved_lines(self, original_part: str, lines: bytes) -> bytes:
        """Some old lines of the part `original_part`, less those whose URLs are now here."""
        return _split(lines, set(urls_in(self._new.get(original_part, b""))))[0]

    def lines(self) -> bytes:
        return b"".join(self._new.values())

    def parts_to_redate(self) -> set[str]:
        """The parts that had a URL here, and have it here no longer."""
        if not self._is_old_intact:
            return set(self._history.parts)
        return {
            original_part
            for original_part, old in self._old.items()
            if old != (new := self._new.get(original_part, b"")) and not set(urls_in(old)) <= set(urls_in(new))
        }

    def _add(self, original_part: str, lines: bytes) -> None:
        self._new[original_part] = lines
        self._urls += lines.count(b"\n")
        self._size += len(lines)
        if self._urls > self._limit or not self._partition.fits(self._urls, self._size):
            raise RecentIsFullError


def _split(lines: bytes, urls: Set[str]) -> tuple[bytes, bytes]:
    """The lines of other URLs, and those of these."""
    moves = list(map(urls.__contains__, urls_in(lines))) if urls else []
    if not any(moves):
        return lines, b""
    each = lines.split(b"\n")
    return b"\n".join([*compress(each, map(not_, moves)), b""]), b"\n".join([*compress(each, moves), b""])


def _digest(lines: bytes) -> str:
    return digest_of(lines) if lines else ""
