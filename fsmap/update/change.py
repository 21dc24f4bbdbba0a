"""Defines the types that the steps of a comparison pass on. The main one is `PageChange`, for a page that differs."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from fsmap.pages.facts import Fingerprint
from fsmap.site.pages import Page
from fsmap.system.shelf import Shelf

MAIN_SITEMAP = 0  # the number of the first sitemap that `History` found, whether by fsmap or by another tool


class SourceKind(IntEnum):
    """The kinds of place in which an old entry is found."""

    SITEMAP = auto()  # an earlier sitemap, by fsmap or by another tool
    REMOVED = auto()  # the state folder's list of the pages that have left the sitemap
    COMMITTED = auto()  # git, which only the hook asks


class EntrySource(NamedTuple):
    """Where an old entry was found, and how far that place is trusted."""

    kind: SourceKind
    number: int = MAIN_SITEMAP  # which sitemap it is. `History.others` are numbered from 1
    is_baseline: bool = False  # whether it is the sitemap that changes are reported against
    is_last_resort: bool = False  # whether it dates only the pages that no other place knows
    is_in_index: bool = True  # a crash can leave a part that the index does not name
    removed_at: str = ""  # when a removed page left the sitemap


class OldEntry(NamedTuple):
    """A page's entry in an earlier sitemap, or in the list of removed pages."""

    url: str
    address: str  # the URL without the base URL that the site had then
    lastmod: str  # as it was published
    date: str  # the same, or empty if it cannot be true or is only the time of a build
    fingerprint: str
    tags: str
    original_part: str  # for an entry in the recent part: the part in which it belongs
    source: EntrySource


class ChangeKind(IntEnum):
    """How a page's fingerprint compares with that of its old entry."""

    NEW = auto()  # it has no old entry
    UNKNOWN = auto()  # the entry has no fingerprint, or one that was made with other selectors
    SAME = auto()
    SAME_IN_NEW_MARKUP = auto()
    EDITED = auto()
    EDITED_IN_NEW_MARKUP = auto()
    EDITED_OUTSIDE_PROSE = auto()  # it has new markup and content but the same paragraphs, as under a new theme

    @property
    def is_same(self) -> bool:
        return self in (ChangeKind.SAME, ChangeKind.SAME_IN_NEW_MARKUP)

    @property
    def is_edit(self) -> bool:
        return self in (ChangeKind.EDITED, ChangeKind.EDITED_IN_NEW_MARKUP, ChangeKind.EDITED_OUTSIDE_PROSE)


def change_kind(old: str, new: str) -> ChangeKind:
    """Return how a page has changed, given its old and its new fingerprint."""
    if old and old == new:
        return ChangeKind.SAME
    before = Fingerprint.parse(old)
    after = Fingerprint.parse(new)
    if not old or before.method != after.method:
        return ChangeKind.UNKNOWN
    has_same_markup = before.markup == after.markup
    if after.has_same_content(before):
        return ChangeKind.SAME if has_same_markup else ChangeKind.SAME_IN_NEW_MARKUP
    if has_same_markup:
        return ChangeKind.EDITED
    has_same_prose = after.prose and before.prose == after.prose
    byline_has_other_day = before.day and after.day and before.day != after.day
    if has_same_prose and not byline_has_other_day:
        return ChangeKind.EDITED_OUTSIDE_PROSE
    return ChangeKind.EDITED_IN_NEW_MARKUP


class DateReason(IntEnum):
    """The reason why a page has its date."""

    OTHER_SOURCE = auto()  # it is dated by its mtime, by git or by what it states, so its history does not matter
    SAME_CONTENT = auto()
    RESTORED = auto()
    FIRST_DATE = auto()  # it has no usable history, so its date comes from git, from the page or from its mtime
    TAKEN_OVER = auto()  # the date comes from an old entry that has no fingerprint to compare
    NEW_MTIME = auto()  # its mtime has changed, in the build that switches from mtimes to `content` dates
    EDITED = auto()
    # For each of the rest, the page has changed and keeps its old date all the same.
    KEEP_DATES = auto()  # `--keep-dates` asks for that
    REDESIGN = auto()
    BUILD_DATE = auto()  # only the date of the build, under its title, has changed
    BYLINE = auto()  # the words around that date have changed across the site
    SHARED_LINKS = auto()  # its links, title or version number have changed in the same way as most pages'

    @property
    def keeps_date_despite_change(self) -> bool:
        return self in _REASONS_TO_KEEP_DATE


_REASONS_TO_KEEP_DATE = (
    DateReason.KEEP_DATES,
    DateReason.REDESIGN,
    DateReason.BUILD_DATE,
    DateReason.BYLINE,
    DateReason.SHARED_LINKS,
)


class PageChange(NamedTuple):
    """A listed page that may differ from what was published. Each step of an update fills in more of it."""

    new: Page  # under `content` dates, its `date` is its mtime until `decide_dates` has run
    published: tuple[OldEntry, ...] = ()  # the baseline's entries for this exact URL. A crash or merge leaves several
    old: OldEntry | None = None  # the entry that decides its date, from any source, spelling or former address
    kind: ChangeKind = ChangeKind.NEW  # how it compares with `old`
    comparable_fingerprint: str = ""  # its fingerprint in the format of `old`, which an earlier release may have made
    has_moved: bool = False  # whether `old` is from a former address
    reason: DateReason = DateReason.OTHER_SOURCE

    @property
    def old_date(self) -> str:
        return self.old.date if self.old else ""


class ChangeList:
    """A list of `PageChange`s, in sitemap order.

    The changes are grouped by range (the pages of one sitemap part), and keyed by the range's `start`. They may be
    stored on disk, because a million of them would fill the memory.
    """

    def __init__(self, is_on_disk: bool) -> None:
        self._by_range: Shelf[list[PageChange]] = Shelf(is_on_disk)

    def __iter__(self) -> Iterator[PageChange]:
        for start in self._by_range:
            yield from self._by_range[start]

    def in_range(self, start: bytes) -> list[PageChange]:
        return self._by_range[start]

    def put(self, start: Hashable, changes: list[PageChange]) -> None:
        self._by_range[start] = changes

    def ranges_with(self, is_wanted: Callable[[PageChange], bool], among: Iterable[Hashable] = ()) -> list[Hashable]:
        """Return the start key of each range that has a change for which `is_wanted` is true.

        If `among` is not empty, only the ranges with those start keys are searched.
        """
        starts = among or self._by_range
        return [start for start in starts if any(map(is_wanted, self._by_range[start]))]

    def where(self, is_wanted: Callable[[PageChange], bool]) -> "ChangeList":
        """Return a list of only the wanted changes."""
        wanted = ChangeList(self._by_range.is_on_disk)
        for start in self._by_range:
            wanted.put(start, list(filter(is_wanted, self._by_range[start])))
        return wanted

    def revise(self, revised: Callable[[PageChange], PageChange], ranges: Iterable[Hashable] | None = None) -> None:
        """Replace each change with `revised(change)`. If `ranges` is given, only those ranges are revised."""
        starts = self._by_range if ranges is None else ranges
        for start in starts:
            before = self._by_range[start]
            after = list(map(revised, before))
            if after != before:
                self._by_range[start] = after
