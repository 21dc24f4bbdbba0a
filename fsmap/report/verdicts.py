"""The listed pages and the files left out, as one stream."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from fsmap.queries.preview import Preview
from fsmap.scan.keys import EXTRA_SECTION, EXTRA_URLS, section_of

LISTED = "listed"


class Verdict(NamedTuple):
    section: bytes  # b"" for the files in the root itself
    path: bytes  # an extra URL stands in for the file that it lacks
    kind: str  # LISTED, or the reason for leaving it out
    why: str = ""
    address: str = ""  # of a listed page: its URL after the base
    date: str = ""
    date_source: str = ""


def verdicts_of(preview: Preview) -> Iterator[Verdict]:
    """A section at a time. That is a `--section`, or else a top-level folder."""
    base, named = preview.site.settings.base_url, preview.site.store.sections

    def section(path: bytes) -> bytes:
        folder = path[: path.rfind(b"/", 0, -1) + 1]  # an ignored folder counts in the one that holds it
        return section_of(folder, named) or folder[: folder.find(b"/") + 1]

    def order_of_the_scan(verdict: Verdict) -> tuple[bool, bytes]:
        return verdict.section in (*named, EXTRA_SECTION), verdict.section

    listed = (
        Verdict(
            section(path) if path else EXTRA_SECTION,
            path or url.encode(),
            LISTED,
            address=url.removeprefix(base),
            date=date,
            date_source=source,
        )
        for path, url, date, source in preview.pages()
    )
    left_out = (Verdict(section(skip.path), skip.path, skip.reason, skip.why) for skip in preview.skips())
    extra = (Verdict(EXTRA_SECTION, skip.path, skip.reason, skip.why) for skip in preview.skips(EXTRA_URLS))
    return heapq.merge(listed, left_out, extra, key=order_of_the_scan)
