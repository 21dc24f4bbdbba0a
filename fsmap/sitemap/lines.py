"""Finds the lines that differ between two versions of a list of URLs, without parsing those that do not."""

from collections.abc import Iterator

from fsmap.sitemap.format import dates_by_url, urls_in
from fsmap.system import shortcuts

_SHORTEST_HALVED = 1024  # bytes
_FURTHEST_SHIFT = 16_384  # how far ahead of its place a line is looked for


def redated_and_rest(old: bytes, new: bytes) -> tuple[list[str], bytes, bytes]:
    """Return the URLs on both sides whose dates differ, and the old and the new lines of the URLs on one side only."""
    old, new = without_shared_runs(old, new)
    before, after = dates_by_url(old), dates_by_url(new)
    redated = [url for url, date in after.items() if is_other_date(before.get(url, ""), date)]
    if before.keys() == after.keys():
        return redated, b"", b""
    return redated, _lines_of(old, before.keys() - after.keys()), _lines_of(new, after.keys() - before.keys())


def _lines_of(lines: bytes, urls: set[str]) -> bytes:
    each = zip(lines.splitlines(keepends=True), urls_in(lines), strict=True)
    return b"".join([line for line, url in each if url in urls])


def is_other_date(old: str, new: str) -> bool:
    """Return whether the dates disagree. Gaining or losing a date, or its time of day, says nothing about the page."""
    return not (old.startswith(new) or new.startswith(old))


def differing(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Return the lines of each that the other lacks."""
    old, new = without_shared_runs(old, new)
    if not (old and new):
        return old, new
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    unshared = set(old_lines).symmetric_difference(new_lines)
    return b"".join(filter(unshared.__contains__, old_lines)), b"".join(filter(unshared.__contains__, new_lines))


def without_shared_runs(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Return both without the long runs of lines that they share. After a few edits, that leaves very little."""
    if not shortcuts.ENABLED:
        return old, new
    pieces = list(_unlike_pieces(old, slice(0, len(old)), new, slice(0, len(new))))
    return b"".join([old[piece] for piece, _ in pieces]), b"".join([new[piece] for _, piece in pieces])


def _unlike_pieces(old: bytes, in_old: slice, new: bytes, in_new: slice) -> Iterator[tuple[slice, slice]]:
    """Halve both at a line that they share, again and again, and yield the halves that are not the same."""
    old_size, new_size = in_old.stop - in_old.start, in_new.stop - in_new.start
    if old_size == new_size and new.startswith(memoryview(old)[in_old], in_new.start):
        return
    # Lines are found by the end of the one before.
    new_end = new.rfind(b"\n", in_new.start, in_new.start + new_size // 2) if new_size > _SHORTEST_HALVED else -1
    if new_end >= 0:
        line = new[new_end : new.find(b"\n", new_end + 1) + 1]
        earliest = in_old.start + max(new_end - in_new.start - _FURTHEST_SHIFT, 0)
        if (old_end := old.find(line, earliest, in_old.stop)) >= 0:
            yield from _unlike_pieces(old, slice(in_old.start, old_end + 1), new, slice(in_new.start, new_end + 1))
            yield from _unlike_pieces(old, slice(old_end + 1, in_old.stop), new, slice(new_end + 1, in_new.stop))
            return
    yield in_old, in_new
