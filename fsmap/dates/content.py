"""`content` dates: a page keeps its date for as long as its fingerprint shows the same content."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from enum import IntEnum, auto
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.dates.clock import Clock
from fsmap.pages.facts import Fingerprint

FEWEST_IN_A_REDESIGN = 10


class ChangeKind(IntEnum):
    """How a page compares with its old entry."""

    NEW = auto()  # it has none
    UNKNOWN = auto()  # the entry has no fingerprint, or one made by another method
    SAME = auto()
    SAME_IN_NEW_MARKUP = auto()
    EDITED = auto()
    EDITED_IN_NEW_MARKUP = auto()
    SAME_PROSE_IN_NEW_MARKUP = auto()  # its content differs, which may be the theme's doing

    @property
    def is_same(self) -> bool:
        return self in (ChangeKind.SAME, ChangeKind.SAME_IN_NEW_MARKUP)

    @property
    def keeps_its_date(self) -> bool:
        return self.is_same or self is ChangeKind.UNKNOWN


class Excuse(IntEnum):
    """Why a page that has changed keeps its date."""

    ASKED = auto()  # by `--keep-dates`
    REDESIGN = auto()
    BUILD_DATE = auto()  # under its title
    BYLINE = auto()  # was reworded across the site
    SHARED_LINKS = auto()  # or a version, or words of the title, changed in the same way across the site
    ADDED_LINE = auto()  # by a template


class OldVersion(NamedTuple):
    """A page as one old entry has it."""

    sitemap: int  # which of the old sitemaps the entry is in
    date: str
    fingerprint: str


class Comparison(NamedTuple):
    old_date: str
    change_kind: ChangeKind
    old_fingerprint: str = ""


# Gives the page's fingerprint that can be compared with an old one, which may be in an older format.
Comparable = Callable[[str], str]


def change_kind(old: str, new: str) -> ChangeKind:
    if old and old == new:
        return ChangeKind.SAME
    before, now = Fingerprint.parse(old), Fingerprint.parse(new)
    if not old or before.method != now.method:
        return ChangeKind.UNKNOWN
    if before.markup == now.markup:
        return ChangeKind.SAME if now.reads_as(before) else ChangeKind.EDITED
    if now.reads_as(before):
        return ChangeKind.SAME_IN_NEW_MARKUP
    return (
        ChangeKind.SAME_PROSE_IN_NEW_MARKUP
        if now.prose and before.prose == now.prose
        else ChangeKind.EDITED_IN_NEW_MARKUP
    )


def compare(versions: Iterable[OldVersion], comparable: Comparable) -> Comparison:
    """Compare a page with its latest entry among the old sitemaps. On a tie, one with the same content wins."""
    by_sitemap = groupby(sorted(versions), attrgetter("sitemap"))
    each = [_within_one([_compared(version, comparable) for version in group]) for _, group in by_sitemap]
    return max(each, key=lambda one: (one.old_date, one.change_kind.is_same), default=Comparison("", ChangeKind.NEW))


def latest_same(versions: Iterable[OldVersion], comparable: Comparable) -> Comparison | None:
    """The latest of the old entries that show the same content as the page."""
    comparisons = (_compared(version, comparable) for version in versions)
    return max((each for each in comparisons if each.change_kind.is_same), default=None)


def _compared(old: OldVersion, comparable: Comparable) -> Comparison:
    return Comparison(old.date, change_kind(old.fingerprint, comparable(old.fingerprint)), old.fingerprint)


def moved_date(mtime: str, old_date: str, clock: Clock) -> str:
    """The date of a page that has changed: its mtime if that is later than its old date, and else now."""
    now = clock.now.isoformat(timespec="seconds")
    if not old_date:
        return mtime or (now if clock.believes(now) else "")
    if mtime and w3c.to_datetime(mtime) > w3c.to_datetime(old_date):
        return mtime
    return max(now, (w3c.to_datetime(old_date) + timedelta(seconds=1)).isoformat())


def _within_one(comparisons: list[Comparison]) -> Comparison:
    """After a crash or a merge, one sitemap has several entries for a page. One with the same content is right."""
    if same := [each for each in comparisons if each.change_kind.is_same]:
        return max(same)
    comparable = [each for each in comparisons if each.change_kind is not ChangeKind.UNKNOWN]
    return max(comparable or comparisons)._replace(old_date=max(comparisons).old_date)


@dataclass
class DateCounts:
    """What became of the pages that were dated by their content in one update."""

    change_kinds: Counter[ChangeKind] = field(default_factory=Counter)
    found_in: Counter[int] = field(default_factory=Counter)  # by old sitemap: 0 for the first, then each of the others
    moved: int = 0
    moved_by_mtime: int = 0  # they have new mtimes, in the build that turns from those to content
    dates_kept: Counter[Excuse] = field(default_factory=Counter)  # they changed, and kept their dates all the same
    relocated: int = 0  # they have new addresses, and the dates from their old ones
    like_a_template: int = 0  # they changed as a template would change them, whether or not enough of them did
    taken_over: int = 0  # their dates are from an entry without a comparable fingerprint
    restored: int = 0  # `--restore-dates` gave them other dates than they would have had

    @property
    def restyled(self) -> int:
        """How many have a new look and the same writing, as the first pages of a redesign would."""
        kinds = self.change_kinds
        return kinds[ChangeKind.SAME_IN_NEW_MARKUP] + kinds[ChangeKind.SAME_PROSE_IN_NEW_MARKUP] + self.like_a_template

    def is_redesign(self, is_most_of_site: Callable[[int], bool]) -> bool:
        """Whether most of the pages that had markup have new markup, and ten or more of those new content too."""
        kinds = self.change_kinds
        changed = kinds[ChangeKind.SAME_PROSE_IN_NEW_MARKUP] + kinds[ChangeKind.EDITED_IN_NEW_MARKUP]
        new_markup = changed + kinds[ChangeKind.SAME_IN_NEW_MARKUP]
        return changed >= FEWEST_IN_A_REDESIGN and is_most_of_site(new_markup)
