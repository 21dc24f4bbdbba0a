"""Finds the lines in which two versions of a part differ. No line stands twice in either, and each has its end."""

from collections.abc import Iterator

from fsmap import shortcuts

_SHORTEST_HALVED = 1024  # bytes
_FURTHEST_SHIFT = 16_384  # how far ahead of its place a line is looked for


def differing(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """The lines of each that the other lacks."""
    old, new = without_shared_runs(old, new)
    if not (old and new):
        return old, new
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    unshared = set(old_lines).symmetric_difference(new_lines)
    return b"".join(filter(unshared.__contains__, old_lines)), b"".join(filter(unshared.__contains__, new_lines))


def without_shared_runs(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Both without the long runs of lines that they share. After a few edits, that leaves little else to sift."""
    if not shortcuts.ENABLED:
        return old, new
    pieces = list(_unlike_pieces(old, slice(0, len(old)), new, slice(0, len(new))))
    return b"".join([old[piece] for piece, _ in pieces]), b"".join([new[piece] for _, piece in pieces])


def _unlike_pieces(old: bytes, in_old: slice, new: bytes, in_new: slice) -> Iterator[tuple[slice, slice]]:
    """Halves both at a line that they share, again and again, and gives the halves that are not the same."""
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
