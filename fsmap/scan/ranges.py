"""Describes the ranges into which a site is divided. Each range normally becomes one part of the sitemap."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fsmap.scan.keys import END, Span
from fsmap.scan.tally import Tally


class PublishedPart(NamedTuple):
    """A sitemap file that was made from a range when the range was last published."""

    name: str
    digest: str
    urls: int  # 0 if all its URLs are in the recent part
    recent_digest: str  # the digest of its lines that are in the recent part


@dataclass
class PartRange:
    """A run of consecutive batches that normally becomes one part (one file) of the sitemap.

    It runs from one batch with `starts_part` set up to the next. An empty range becomes no part, and one that exceeds a
    sitemap's limits becomes several.
    """

    start: bytes  # the key of its first batch
    size: int = 0  # the number of listed pages
    tally: Tally = field(default_factory=Tally)
    published: list[PublishedPart] = field(default_factory=list)  # emptied when any of its batches changes
    end: bytes = END  # the start of the next range

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)
