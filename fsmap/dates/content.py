"""`content` dates: a page keeps its date for as long as it keeps its fingerprint."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.dates.clock import Clock


class Version(NamedTuple):
    """A page at one time."""

    date: str
    fingerprint: str


def content_date(page: Version, old: Sequence[Version], committed: Callable[[], str | None], clock: Clock) -> str:
    """The page's date. `page` carries its mtime. After a crash or a merge, it may have several old versions."""
    if same := [version.date for version in old if version.fingerprint == page.fingerprint]:
        return max(same)
    before = max((version.date for version in old if version.fingerprint or clock.believes(version.date)), default="")
    if not any(are_comparable(version.fingerprint, page.fingerprint) for version in old):
        return before or committed() or page.date
    now = clock.now.isoformat(timespec="seconds")
    if not before:
        return page.date or (now if clock.believes(now) else "")
    if page.date and w3c.to_datetime(page.date) > w3c.to_datetime(before):
        return page.date
    return max(now, (w3c.to_datetime(before) + timedelta(seconds=1)).isoformat())


def are_comparable(one: str, other: str) -> bool:
    """Whether two fingerprints were made by the same method."""
    return bool(one) and one.partition(":")[0] == other.partition(":")[0]
