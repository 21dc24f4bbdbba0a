"""The entries of one file that was published, whoever wrote it."""

from datetime import datetime
from typing import NamedTuple

from fsmap.sitemap.format import Entry


class OldFile(NamedTuple):
    entries: list[Entry]
    base: str | None = None  # None if the file does not say
    is_in_index: bool = True  # a crash can leave a part that is not
    written: datetime | None = None  # known only for another tool's
