"""All that the report shows, gathered from a preview of the build."""

from datetime import datetime
from typing import NamedTuple

from fsmap.queries.diff import diff
from fsmap.queries.preview import Preview, SitemapFile
from fsmap.report.census import Census, take_census
from fsmap.report.changes import ShownChanges, first_changes
from fsmap.report.verdicts import verdicts_of
from fsmap.tally import GroupedMessage


class Contents(NamedTuple):
    made_at: datetime
    census: Census
    changes: ShownChanges
    files: list[SitemapFile]  # the entry point and then the parts, or none for a site with nothing to list
    warnings: list[GroupedMessage]


def contents_of(preview: Preview) -> Contents:
    return Contents(
        preview.site.clock.now,
        take_census(verdicts_of(preview)),
        first_changes(diff(preview, against=None)),
        preview.files,
        preview.warnings_in_full,
    )
