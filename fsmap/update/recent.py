"""Implements `--recent`, which lists new and changed URLs in one small sitemap file, the recent part.

The part in which a URL would otherwise be is its original part. That part keeps its date in the index when a URL moves
out, so a crawler may still hold an old copy of it, with the URL's outdated entry. That is harmless while the recent
part lists the URL. Once it no longer does, the original part must get a new date.
"""

from collections.abc import Iterable, Set
from itertools import compress
from operator import not_

from fsmap.history.history import History
from fsmap.settings import Settings
from fsmap.sitemap.format import digest_of, lines_by_original_part, lines_in, urls_in, with_original_part
from fsmap.sitemap.partition import Partition, is_recent


class RecentIsFullError(Exception):
    """The recent part would be over its limit, so the plan must be made again without it."""


class RecentPart:
    """Collects the lines of the new recent part, and knows those of the old one."""

    def __init__(self, settings: Settings, history: History, partition: Partition) -> None:
        self._history = history
        self._partition = partition
        self._limit = settings.recent or 0
        old_files = [history.intact_part(name) for name in history.parts if is_recent(name)]
        self._is_old_intact = None not in old_files
        old_lines = b"".join(lines_in(data) for data in old_files if data)
        # Both of these are keyed by the name of the part in which the lines belong.
        self._old_lines = lines_by_original_part(old_lines)
        self._new_lines: dict[str, bytes] = {}
        self._url_count = 0
        self._byte_count = 0
        self.is_open = bool(self._limit and history.sitemap and self._is_old_intact)  # whether it takes any lines

    def close(self) -> None:
        """Turn `--recent` off for this update, so that every URL is listed in its usual sitemap file."""
        self.is_open = False
        self._new_lines.clear()

    def within_limit(self, urls: Iterable[str]) -> set[str]:
        """Return the URLs as a set, but raise as soon as there are too many for the recent part."""
        collected = set()
        for url in urls:
            collected.add(url)
            if len(collected) > self._limit:
                raise RecentIsFullError
        return collected

    def digest_of_old_lines(self, original_part: str) -> str:
        """Return a digest of the old recent part's lines that belong to `original_part`.

        Return "" if there are none, or if the recent part is turned off for this update.
        """
        if not self.is_open:
            return ""
        return _digest(self._old_lines.get(original_part, b""))

    def keep(self, original_parts: Iterable[str]) -> None:
        """Copy the lines that belong to these unchanged parts from the old recent part to the new one."""
        for original_part in original_parts:
            if self.is_open and original_part in self._old_lines:
                self._add(original_part, self._old_lines[original_part])

    def take(self, original_part: str, lines: bytes, urls: Set[str]) -> tuple[bytes, str]:
        """Move the lines for `urls` to the recent part. Return the other lines, and a digest of the moved ones."""
        staying, leaving = _split(lines, urls)
        moved = with_original_part(leaving, original_part)
        if moved:
            self._add(original_part, moved)
        return staying, _digest(moved)

    def has_lines_from(self, original_part: str) -> bool:
        return original_part in self._new_lines

    def without_moved_lines(self, original_part: str, lines: bytes) -> bytes:
        """Return `lines`, which are from `original_part`, without those whose URLs are now in the recent part."""
        moved_urls = set(urls_in(self._new_lines.get(original_part, b"")))
        staying, _ = _split(lines, moved_urls)
        return staying

    def lines(self) -> bytes:
        return b"".join(self._new_lines.values())

    def parts_to_redate(self) -> set[str]:
        """Return the names of the original parts of the URLs that have left the recent part in this update."""
        if not self._is_old_intact:  # Then any part may have had one.
            return set(self._history.parts)
        names = set()
        for original_part, old_lines in self._old_lines.items():
            new_lines = self._new_lines.get(original_part, b"")
            if old_lines != new_lines and not set(urls_in(old_lines)).issubset(urls_in(new_lines)):
                names.add(original_part)
        return names

    def _add(self, original_part: str, lines: bytes) -> None:
        self._new_lines[original_part] = lines
        self._url_count += lines.count(b"\n")
        self._byte_count += len(lines)
        if self._url_count > self._limit or not self._partition.fits(self._url_count, self._byte_count):
            raise RecentIsFullError


def _split(lines: bytes, urls: Set[str]) -> tuple[bytes, bytes]:
    """Return the lines whose URLs are not in `urls`, and the lines whose URLs are."""
    if not urls:
        return lines, b""
    is_in_urls = list(map(urls.__contains__, urls_in(lines)))
    if not any(is_in_urls):
        return lines, b""
    each_line = lines.split(b"\n")
    others = compress(each_line, map(not_, is_in_urls))
    matching = compress(each_line, is_in_urls)
    return b"\n".join([*others, b""]), b"\n".join([*matching, b""])


def _digest(lines: bytes) -> str:
    return digest_of(lines) if lines else ""
