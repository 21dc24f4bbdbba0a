"""The types that the steps of an update hand on: above all a `PageChange`, for each page that differs."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from fsmap.pages.facts import Fingerprint
from fsmap.site.pages import Page
from fsmap.system.shelf import Shelf


class Source(IntEnum):
    """The kinds of place in which an old entry is found."""

    SITEMAP = auto()  # an earlier sitemap, by fsmap or by another tool
    REMOVED = auto()  # the state folder's list of the pages that have left the sitemap
    COMMITTED = auto()  # git, which only the hook asks


class Origin(NamedTuple):
    """Where an old entry was found, and how far that place is trusted."""

    source: Source
    number: int = 0  # of a sitemap: 0 for the first that `History` found, and then each of the others
    is_baseline: bool = False  # whether it is the sitemap that changes are reported against
    is_last_resort: bool = False  # whether it dates only the pages that no other place knows
    is_in_index: bool = True  # a crash can leave a part that the index does not name
    removed_at: str = ""  # when a removed page left the sitemap


class OldEntry(NamedTuple):
    """A page as it was once published."""

    url: str
    address: str  # the URL without the base URL that the site had then
    lastmod: str  # as it was published
    date: str  # the same, or empty if it cannot be true or is only the time of a build
    fingerprint: str
    tags: str
    original_part: str  # for an entry in the recent part: the part in which it belongs
    origin: Origin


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
    """Compare two fingerprints."""
    if old and old == new:
        return ChangeKind.SAME
    before, now = Fingerprint.parse(old), Fingerprint.parse(new)
    if not old or before.method != now.method:
        return ChangeKind.UNKNOWN
    has_same_markup = before.markup == now.markup
    if now.reads_as(before):
        return ChangeKind.SAME if has_same_markup else ChangeKind.SAME_IN_NEW_MARKUP
    if has_same_markup:
        return ChangeKind.EDITED
    has_other_day = before.day and now.day and before.day != now.day
    if now.prose and before.prose == now.prose and not has_other_day:
        return ChangeKind.EDITED_OUTSIDE_PROSE
    return ChangeKind.EDITED_IN_NEW_MARKUP


class DateReason(IntEnum):
    """Why a page has its date."""

    OTHER_SOURCE = auto()  # it is dated by its mtime, by git or by what it states, and so history has no say
    SAME_CONTENT = auto()
    RESTORED = auto()
    FIRST_DATE = auto()
    TAKEN_OVER = auto()  # from an entry that has no fingerprint to compare
    NEW_MTIME = auto()  # its mtime has moved, in the build that turns from mtimes to `content`
    EDITED = auto()
    # For each of the rest, the page has changed and keeps its old date all the same.
    KEEP_DATES = auto()  # `--keep-dates` asks for that
    REDESIGN = auto()
    BUILD_DATE = auto()  # only the date of the build, under its title, has changed
    BYLINE = auto()  # the words around that date have changed across the site
    SHARED_LINKS = auto()  # its links, title or version number have changed in the same way as most pages'

    @property
    def overlooks_a_change(self) -> bool:
        return self in _OVERLOOKING


_OVERLOOKING = (
    DateReason.KEEP_DATES,
    DateReason.REDESIGN,
    DateReason.BUILD_DATE,
    DateReason.BYLINE,
    DateReason.SHARED_LINKS,
)


class PageChange(NamedTuple):
    """A listed page that may differ from what was published. Each step of an update fills in more of it."""

    new: Page  # under `content` dates, its `date` is its mtime until `decide_dates` has run
    published: tuple[OldEntry, ...] = ()  # at just its URL in the baseline. There are several after a crash or a merge
    old: OldEntry | None = None  # the entry that its date goes by, from any place, spelling or former address
    kind: ChangeKind = ChangeKind.NEW  # how it compares with `old`
    comparable: str = ""  # its fingerprint in the format of `old`, which an earlier release may have written
    has_moved: bool = False  # whether `old` is from a former address
    reason: DateReason = DateReason.OTHER_SOURCE

    @property
    def old_date(self) -> str:
        return self.old.date if self.old else ""


class ChangeList:
    """The changes in the order of the site. A million of them would fill the memory, so they are kept by part range."""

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
        """Return the ranges that have a wanted change, among these or else among all."""
        return [start for start in among or self._by_range if any(map(is_wanted, self._by_range[start]))]

    def where(self, is_wanted: Callable[[PageChange], bool]) -> "ChangeList":
        """Return a list of only the wanted changes."""
        wanted = ChangeList(self._by_range.is_on_disk)
        for start in self._by_range:
            wanted.put(start, list(filter(is_wanted, self._by_range[start])))
        return wanted

    def revise(self, revised: Callable[[PageChange], PageChange], ranges: Iterable[Hashable] | None = None) -> None:
        """Replace each change with what `revised` makes of it, in these ranges or else in all."""
        for start in self._by_range if ranges is None else ranges:
            before = self._by_range[start]
            after = list(map(revised, before))
            if after != before:
                self._by_range[start] = after
