"""`content` dates: a page keeps its date for as long as it keeps its fingerprint."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Protocol

from fsmap.dates import w3c
from fsmap.dates.clock import Clock


class Dated(Protocol):
    @property
    def lastmod(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...


def content_date(page: Dated, past: Sequence[Dated], committed: Callable[[], str | None], clock: Clock) -> str:
    """`page` carries its mtime. After a crash or a merge, it may have several past entries."""
    if same := [entry.lastmod for entry in past if entry.fingerprint == page.fingerprint]:
        return max(same)
    method = _method(page)
    before = max((entry.lastmod for entry in past if entry.fingerprint or clock.believes(entry.lastmod)), default="")
    if not any(_method(entry) == method for entry in past):
        return before or committed() or page.lastmod
    now = clock.now.isoformat(timespec="seconds")
    if not before:
        return page.lastmod or (now if clock.believes(now) else "")
    if page.lastmod and w3c.to_datetime(page.lastmod) > w3c.to_datetime(before):
        return page.lastmod
    return max(now, (w3c.to_datetime(before) + timedelta(seconds=1)).isoformat())


def _method(entry: Dated) -> str:
    return entry.fingerprint.partition(":")[0]
