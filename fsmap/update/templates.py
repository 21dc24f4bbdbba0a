"""Tells what a template did to many pages from what an author did to one.

A page keeps its date only with proof that nothing else in it has changed, and if other pages changed in the same way.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from fsmap.dates.sources import CONTENT
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.pages.facts import LINKS_MODULUS, UNLINKED_DIGITS, Fingerprint, is_of_parsed_page
from fsmap.site.site import Site
from fsmap.update.change import ChangeList, DateReason, PageChange
from fsmap.update.shares import FEWEST_IN_A_SITE, WHOLE_SITE, Shares

if TYPE_CHECKING:
    from fsmap.pages.fingerprint.added_lines import Sample

_FEWEST_WITH_BUILD_DATE = 3
_SAMPLES = 12
_DAY_DIGITS = len("20240108")


class Edit(NamedTuple):
    """An HTML page whose content differs from that of its old entry."""

    url: str
    path: bytes
    old: Fingerprint
    new: Fingerprint

    @property
    def has_same_text(self) -> bool:
        """Whether at most its links, its title, a version number or its byline have changed."""
        return self.old.content[:UNLINKED_DIGITS] == self.new.content[:UNLINKED_DIGITS]


def _edit_of(change: PageChange) -> Edit | None:
    page = change.new
    if not (change.kind.is_edit and change.old and page.path and page.date_source == CONTENT):
        return None
    if not is_of_parsed_page(page.fingerprint):
        return None
    return Edit(page.url, page.path, Fingerprint.parse(change.old.fingerprint), Fingerprint.parse(page.fingerprint))


def _edits_in(changes: ChangeList) -> Iterator[Edit]:
    return filter(None, map(_edit_of, changes))


def _has_same_text(change: PageChange) -> bool:
    edit = _edit_of(change)
    return edit is not None and edit.has_same_text


class TemplateChanges:
    """Making one finds what the edited pages have in common. `reason_to_keep_date` then answers for each page."""

    def __init__(self, site: Site, changes: ChangeList, shares: Shares) -> None:
        self._site, self._changes, self._shares = site, changes, shares
        self._today = site.clock.horizon[:DAY_LENGTH].replace("-", "")
        self.suspected = 0  # pages that changed as a template would change them, whether or not enough of them did

        slight = changes.where(_has_same_text)
        self.suspected += sum(edit.old.content == edit.new.content for edit in _edits_in(slight))
        reworded = shares.count(edit.url for edit in _edits_in(slight) if self._has_reworded_byline(edit))
        self._folders_with_new_byline = shares.widespread_in(reworded)
        self._folders_by_link_change = self._find_shared_links(slight)
        self._with_added_lines = self._find_added_lines()

    def reason_to_keep_date(self, change: PageChange) -> DateReason | None:
        edit = _edit_of(change)
        if edit is None:
            return None
        if edit.old.content == edit.new.content and self._has_build_date(edit):
            return DateReason.BUILD_DATE
        if self._has_reworded_byline(edit) and self._is_in(self._folders_with_new_byline, edit):
            return DateReason.BYLINE
        if self._has_shared_links(edit):
            return DateReason.SHARED_LINKS
        return DateReason.ADDED_LINE if edit.url in self._with_added_lines else None

    def _is_in(self, folders: set[str], edit: Edit) -> bool:
        return bool(folders) and not folders.isdisjoint(self._shares.folders_of(edit.url))

    def _has_later_date(self, edit: Edit) -> bool:
        """Return whether the byline has the same words and a later date. One that is still to come is an event's."""
        old_date, _, old_words = edit.old.byline.partition(".")
        new_date, _, new_words = edit.new.byline.partition(".")
        return old_words == new_words and "" < old_date < new_date and _day_in(edit.new) <= self._today

    @cached_property
    def _build_days(self) -> Counter[str]:
        """How many pages' bylines have moved on to each day."""
        return Counter(_day_in(edit.new) for edit in _edits_in(self._changes) if self._has_later_date(edit))

    def _has_build_date(self, edit: Edit) -> bool:
        """Return whether the byline's date has moved on to a day that several other pages now have too."""
        return self._has_later_date(edit) and self._build_days[_day_in(edit.new)] >= _FEWEST_WITH_BUILD_DATE

    def _has_reworded_byline(self, edit: Edit) -> bool:
        """Return whether only the byline has changed, and it names no other day than before."""
        if edit.old.content != edit.new.content or self._has_build_date(edit):
            return False
        days = {_day_in(edit.old), _day_in(edit.new)} - {""}
        return len(days) == 1 and min(days) <= self._today

    def _link_change(self, edit: Edit) -> int:
        """Return a number that is the same for pages whose links changed by the same words, or 0 if more did."""
        if not (edit.has_same_text and edit.old.links):
            return 0
        if edit.old.byline != edit.new.byline and not self._has_build_date(edit):
            return 0
        try:
            return (int(edit.new.links, 16) - int(edit.old.links, 16)) % LINKS_MODULUS
        except ValueError:  # the old entry is damaged
            return 0

    def _has_shared_links(self, edit: Edit) -> bool:
        return self._is_in(self._folders_by_link_change.get(self._link_change(edit), set()), edit)

    def _find_shared_links(self, slight: ChangeList) -> dict[int, set[str]]:
        """Return the folders in which most pages have had their links changed alike, for each such change."""
        pages_with = Counter(filter(None, map(self._link_change, _edits_in(slight))))
        self.suspected += sum(pages for pages in pages_with.values() if 1 < pages < FEWEST_IN_A_SITE)
        folders: dict[int, Counter[str]] = defaultdict(Counter)
        examples: dict[int, bytes] = {}
        for edit in _edits_in(slight):
            link_change = self._link_change(edit)
            if pages_with[link_change] >= FEWEST_IN_A_SITE:
                folders[link_change].update(self._shares.folders_of(edit.url))
                examples.setdefault(link_change, edit.path)
        without_prices = [link_change for link_change, path in examples.items() if not self._links_a_price(path)]
        self.suspected += sum(pages_with[link_change] for link_change in without_prices)
        return {link_change: self._shares.widespread_in(folders[link_change]) for link_change in without_prices}

    def _links_a_price(self, path: bytes) -> bool:
        from fsmap.pages.fingerprint.dated_lines import MONEY
        from fsmap.pages.html import gathered_from  # which loads the parser

        markup = self._site.markup_at(path)
        if markup is None:
            return True
        parts = gathered_from(markup, path, self._site.wanted.selectors).parts
        return any(map(MONEY.search, (*parts["title"], *parts["linked"])))

    def _find_added_lines(self) -> set[str]:
        """Return the URLs of the pages that would be as before without a line that a template has added."""

        def unexplained() -> Iterator[Edit]:
            return (edit for edit in _edits_in(self._changes) if not self._has_shared_links(edit))

        edited = self._shares.count(edit.url for edit in unexplained())
        folders = self._shares.widespread_in(edited)
        if not folders:
            return set()
        from fsmap.pages.fingerprint.added_lines import LARGEST_SAMPLE, added_lines, is_same_without
        from fsmap.pages.fingerprint.writing import has_a_sentence

        def suspects() -> Iterator[Edit]:
            return (edit for edit in unexplained() if self._is_in(folders, edit))

        count = edited[WHOLE_SITE] if WHOLE_SITE in folders else sum(1 for _ in suspects())
        pages = filter(None, map(self._read, islice(suspects(), 0, None, max(count // _SAMPLES, 1))))
        selectors = self._site.wanted.selectors
        added = added_lines([page for page in pages if len(page.markup) <= LARGEST_SAMPLE], selectors)
        if not added:
            return set()
        read = ((edit.url, self._read(edit)) for edit in suspects())
        urls = [url for url, page in read if page and any(is_same_without(lines, page, selectors) for lines in added)]
        self.suspected += len(urls)
        folders_with_lines = self._shares.widespread_in(self._shares.count(urls))
        # An author may well put the same sentence, such as a warning, into each page of a folder.
        if any(has_a_sentence(line.wording, 3) for lines in added for line in lines):
            folders_with_lines &= {WHOLE_SITE}
        return {url for url in urls if not folders_with_lines.isdisjoint(self._shares.folders_of(url))}

    def _read(self, edit: Edit) -> "Sample | None":
        from fsmap.pages.fingerprint.added_lines import Sample

        markup = self._site.markup_at(edit.path)
        return None if markup is None else Sample(markup, edit.path, edit.old)


def _day_in(fingerprint: Fingerprint) -> str:
    return fingerprint.byline.partition(".")[0][:_DAY_DIGITS]
