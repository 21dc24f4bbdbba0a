"""A part range is the stretch of the site that becomes one part of the sitemap."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fsmap.scan.keys import END, Span
from fsmap.scan.tally import Tally


class PublishedPart(NamedTuple):
    """What a range became when it was last published."""

    name: str
    digest: str
    urls: int  # 0 if the recent part has them all
    recent_digest: str  # of its lines in the recent part


@dataclass
class PartRange:
    """The batches from one cut to the next. It becomes one part, or none if it is empty, or several at a cap."""

    start: bytes
    size: int = 0  # in listed pages
    tally: Tally = field(default_factory=Tally)
    published: list[PublishedPart] = field(default_factory=list)  # empty once any of its batches has changed
    end: bytes = END

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)
