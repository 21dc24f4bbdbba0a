"""Finds the lines that differ between two versions of a list of URLs, without parsing those that do not."""

from collections.abc import Iterator

from fsmap.sitemap.format import dates_by_url, urls_in
from fsmap.system import shortcuts

_MIN_BYTES_TO_SPLIT = 1024
_MAX_SHIFT_BYTES = 16_384  # The search for a line in the old version starts this far before its place in the new.


def redated_and_rest(old: bytes, new: bytes) -> tuple[list[str], bytes, bytes]:
    """Compare two versions of a sitemap's lines, and return three things.

    They are the URLs whose dates differ, the old lines of the removed URLs, and the new lines of the added URLs.
    """
    old, new = without_shared_runs(old, new)
    old_dates = dates_by_url(old)
    new_dates = dates_by_url(new)
    redated = [url for url, date in new_dates.items() if is_other_date(old_dates.get(url, ""), date)]
    if old_dates.keys() == new_dates.keys():
        return redated, b"", b""
    removed_lines = _lines_with_urls(old, old_dates.keys() - new_dates.keys())
    added_lines = _lines_with_urls(new, new_dates.keys() - old_dates.keys())
    return redated, removed_lines, added_lines


def _lines_with_urls(lines: bytes, urls: set[str]) -> bytes:
    lines_and_urls = zip(lines.splitlines(keepends=True), urls_in(lines), strict=True)
    return b"".join([line for line, url in lines_and_urls if url in urls])


def is_other_date(old: str, new: str) -> bool:
    """Return whether two dates disagree. They agree if either is empty, or is the other without its time of day."""
    return not (old.startswith(new) or new.startswith(old))


def differing(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Return the lines that are only in `old`, and those that are only in `new`."""
    old, new = without_shared_runs(old, new)
    if not old or not new:
        return old, new
    old_lines = old.splitlines(keepends=True)
    new_lines = new.splitlines(keepends=True)
    is_unshared = set(old_lines).symmetric_difference(new_lines).__contains__
    return b"".join(filter(is_unshared, old_lines)), b"".join(filter(is_unshared, new_lines))


def without_shared_runs(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Return both versions without the long runs of lines that they share. After a few edits, very little is left."""
    if not shortcuts.ENABLED:
        return old, new
    spans = list(_differing_spans(old, slice(0, len(old)), new, slice(0, len(new))))
    old_rest = b"".join([old[old_span] for old_span, _ in spans])
    new_rest = b"".join([new[new_span] for _, new_span in spans])
    return old_rest, new_rest


def _differing_spans(old: bytes, old_span: slice, new: bytes, new_span: slice) -> Iterator[tuple[slice, slice]]:
    """Yield the pairs of slices of `old` and `new` that differ, within `old_span` and `new_span`.

    The two slices are split recursively at a line that they share, and halves that are equal are dropped.
    """
    is_same_size = old_span.stop - old_span.start == new_span.stop - new_span.start
    if is_same_size and new.startswith(memoryview(old)[old_span], new_span.start):  # This compares without copying.
        return
    cuts = _shared_line_near_middle(old, old_span, new, new_span)
    if cuts is None:
        yield old_span, new_span
        return
    old_cut, new_cut = cuts
    yield from _differing_spans(old, slice(old_span.start, old_cut), new, slice(new_span.start, new_cut))
    yield from _differing_spans(old, slice(old_cut, old_span.stop), new, slice(new_cut, new_span.stop))


def _shared_line_near_middle(old: bytes, old_span: slice, new: bytes, new_span: slice) -> tuple[int, int] | None:
    """Find the middle line of the slice `new[new_span]`, and return its offsets in `old` and in `new`.

    Return None if that slice is too short to be worth splitting, or if the line is not found in `old[old_span]`.
    """
    new_size = new_span.stop - new_span.start
    if new_size <= _MIN_BYTES_TO_SPLIT:
        return None
    new_newline = new.rfind(b"\n", new_span.start, new_span.start + new_size // 2)
    if new_newline < 0:
        return None
    # The search includes the newline before the line, so that only a whole line matches.
    line = new[new_newline : new.find(b"\n", new_newline + 1) + 1]
    search_start = old_span.start + max(new_newline - new_span.start - _MAX_SHIFT_BYTES, 0)
    old_newline = old.find(line, search_start, old_span.stop)
    if old_newline < 0:
        return None
    return old_newline + 1, new_newline + 1
