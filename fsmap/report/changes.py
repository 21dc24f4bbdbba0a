"""What `fsmap diff` would say: every change counted, and the first of each kind named."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from fsmap.queries.diff import ExplainedChange
from fsmap.report.text import shown, size_in_page

KINDS = ("removed", "added", "changed")  # what most needs a look comes first
MAX_ROWS = 100  # of each kind
MAX_BYTES = 25_000  # of their text, for each kind
_MAX_LENGTH = 300


class ChangeRow(NamedTuple):
    url: str
    detail: str


class ShownChanges(NamedTuple):
    counts: Counter[str]
    rows: dict[str, list[ChangeRow]]


def first_changes(changes: Iterable[ExplainedChange]) -> ShownChanges:
    counts, sizes = Counter[str](), Counter[str]()
    rows: dict[str, list[ChangeRow]] = {kind: [] for kind in KINDS}
    for each in changes:
        kind = each.change.change
        counts[kind] += 1
        if counts[kind] <= MAX_ROWS and sizes[kind] < MAX_BYTES:
            rows[kind].append(row := ChangeRow(shown(each.change.url, _MAX_LENGTH), shown(each.detail, _MAX_LENGTH)))
            sizes[kind] += sum(map(size_in_page, row))
    return ShownChanges(counts, rows)
