"""Gives the status of every file in a site: either listed, or left out for some reason."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from fsmap.commands.preview import Preview
from fsmap.scan.keys import EXTRA_SECTION, section_of

LISTED = "listed"


class FileStatus(NamedTuple):
    """Whether one file, ignored folder or extra URL is listed, and why."""

    section: bytes  # b"" for the files in the root itself
    path: bytes  # or for an extra URL, the URL
    kind: str  # LISTED, or the reason for leaving it out
    why: str = ""
    address: str = ""  # of a listed page: its URL after the base
    date: str = ""
    date_source: str = ""


def statuses_of(preview: Preview) -> Iterator[FileStatus]:
    """Return every status, grouped by section. A section is a `--section`, or else a top-level folder."""
    site = preview.site
    base_url = site.settings.base_url
    named_sections = site.sections

    def section_for(path: bytes) -> bytes:
        folder = path[: path.rfind(b"/", 0, -1) + 1]  # An ignored folder counts in the folder that holds it.
        return section_of(folder, named_sections) or folder[: folder.find(b"/") + 1]

    def scan_order(status: FileStatus) -> tuple[bool, bytes]:
        return status.section in (*named_sections, EXTRA_SECTION), status.section

    def listed() -> Iterator[FileStatus]:
        for page in preview.pages():
            yield FileStatus(
                section_for(page.path) if page.path else EXTRA_SECTION,
                page.path or page.url.encode(),
                LISTED,
                address=page.url.removeprefix(base_url),
                date=page.date,
                date_source=page.date_source,
            )

    files_left_out = (FileStatus(section_for(skip.path), skip.path, skip.reason, skip.why) for skip in site.skips())
    urls_left_out = (FileStatus(EXTRA_SECTION, skip.path, skip.reason, skip.why) for skip in site.skipped_extra_urls())
    return heapq.merge(listed(), files_left_out, urls_left_out, key=scan_order)
