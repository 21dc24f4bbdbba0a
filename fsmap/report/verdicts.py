"""The listed pages and the files left out, as one stream."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from fsmap.engine.preview import Preview
from fsmap.scan.keys import EXTRA_SECTION, section_of

LISTED = "listed"
MEANINGS = {
    LISTED: "In the sitemap",
    "ignored": "Matches an ignore rule; a folder counts once",
    "robots": "Forbidden by robots.txt",
    "noindex": "Asks not to be indexed",
    "redirect": "Sends visitors to another page",
    "canonical": "Names another page as the original",
    "duplicate": "Another file has its URL",
    "symlink": "A link that is not followed",
    "too-long": "Its URL or path is too long",
    "unreadable": "Cannot be opened",
}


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
            path or entry.url.encode(),
            LISTED,
            address=entry.url.removeprefix(base),
            date=entry.lastmod,
            date_source=source,
        )
        for path, entry, source, _ in preview.pages()
    )
    left_out = (Verdict(section(skip.path), skip.path, skip.reason, skip.why) for skip in preview.skips())
    return heapq.merge(listed, left_out, key=order_of_the_scan)
