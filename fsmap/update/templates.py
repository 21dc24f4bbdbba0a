"""Tells what a template did to many pages from what an author did to one.

A page keeps its date only with proof that nothing else in it has changed, and if other pages changed in the same way.
The proof is a sum of hashes of words. The same change moves such a sum by the same amount on every page.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from fsmap.dates.sources import CONTENT
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.pages.facts import UNLINKED_DIGITS, Fingerprint, is_of_parsed_page
from fsmap.site.site import Site
from fsmap.update.change import ChangeList, DateReason, PageChange
from fsmap.update.shares import FEWEST_IN_A_SITE, Shares

_FEWEST_WITH_BUILD_DATE = 3


class Edit(NamedTuple):
    """An HTML page whose content differs from that of its old entry. Both fingerprints are in one format."""

    url: str
    path: bytes
    old: Fingerprint
    new: Fingerprint


def _edit_of(change: PageChange) -> Edit | None:
    page = change.new
    if not (change.kind.is_edit and change.old and page.path and page.date_source == CONTENT):
        return None
    if not is_of_parsed_page(change.comparable):
        return None
    return Edit(page.url, page.path, Fingerprint.parse(change.old.fingerprint), Fingerprint.parse(change.comparable))


def _edits_in(changes: ChangeList) -> Iterator[Edit]:
    return filter(None, map(_edit_of, changes))


def _has_same_text(change: PageChange) -> bool:
    """Return whether at most the page's links, its title, a version number or its byline have changed."""
    edit = _edit_of(change)
    return edit is not None and edit.old.content[:UNLINKED_DIGITS] == edit.new.content[:UNLINKED_DIGITS]


class TemplateChanges:
    """Making one finds what the edited pages have in common. `reason_to_keep_date` then answers for each page."""

    def __init__(self, site: Site, changes: ChangeList, shares: Shares) -> None:
        self._site, self._changes, self._shares = site, changes, shares
        self._today = site.clock.horizon[:DAY_LENGTH].replace("-", "")
        self._slight = changes.where(_has_same_text)
        self._folders_by_rewording = self._find_shared(self._rewording)
        self._folders_by_link_change = self._find_shared(self._link_change, is_news=self._links_a_price)

    @property
    def suspected(self) -> int:
        """How many pages changed as a template would change them, whether or not enough of them did."""
        with_new_byline = sum(edit.old.content == edit.new.content for edit in _edits_in(self._slight))
        link_changes = Counter(map(self._link_change, _edits_in(self._slight)))
        return with_new_byline + sum(pages for change, pages in link_changes.items() if change and pages > 1)

    def reason_to_keep_date(self, change: PageChange) -> DateReason | None:
        edit = _edit_of(change) if _has_same_text(change) else None
        if edit is None:
            return None
        if edit.old.content == edit.new.content and self._has_build_date(edit):
            return DateReason.BUILD_DATE
        if self._is_in(self._folders_by_rewording.get(self._rewording(edit)), edit):
            return DateReason.BYLINE
        if self._is_in(self._folders_by_link_change.get(self._link_change(edit)), edit):
            return DateReason.SHARED_LINKS
        return None

    def _is_in(self, folders: set[str] | None, edit: Edit) -> bool:
        return folders is not None and not folders.isdisjoint(self._shares.folders_of(edit.url))

    def _find_shared(
        self, change_in: Callable[[Edit], int | None], is_news: Callable[[Edit], bool] = lambda edit: False
    ) -> dict[int | None, set[str]]:
        """Return, for each change that many pages have, the folders in which most pages have it."""
        pages_with = Counter(map(change_in, _edits_in(self._slight)))
        common = {change for change, pages in pages_with.items() if change is not None and pages >= FEWEST_IN_A_SITE}
        folders: dict[int | None, Counter[str]] = defaultdict(Counter)
        examples: dict[int | None, Edit] = {}
        for edit in _edits_in(self._slight) if common else ():
            change = change_in(edit)
            if change in common:
                folders[change].update(self._shares.folders_of(edit.url))
                examples.setdefault(change, edit)
        return {
            change: self._shares.widespread_in(folders[change]) for change in common if not is_news(examples[change])
        }

    def _has_later_date(self, edit: Edit) -> bool:
        """Return whether the byline has the same words and a later date. One that is still to come is an event's."""
        has_same_words = edit.old.byline.partition(".")[2] == edit.new.byline.partition(".")[2]
        return has_same_words and "" < edit.old.moment < edit.new.moment and edit.new.day <= self._today

    @cached_property
    def _build_days(self) -> Counter[str]:
        """How many pages' bylines have moved on to each day."""
        return Counter(edit.new.day for edit in _edits_in(self._changes) if self._has_later_date(edit))

    def _has_build_date(self, edit: Edit) -> bool:
        """Return whether the byline's date has moved on to a day that several other pages now have too."""
        return self._has_later_date(edit) and self._build_days[edit.new.day] >= _FEWEST_WITH_BUILD_DATE

    def _rewording(self, edit: Edit) -> int | None:
        """Return a number that is the same for bylines that were reworded alike, or None if more has changed."""
        old, new = edit.old, edit.new
        has_same_date = old.moment.startswith(new.moment) or new.moment.startswith(old.moment)
        if old.content != new.content or not has_same_date or max(old.day, new.day) > self._today:
            return None
        old_sum, new_sum = ("".join(each.byline.split(".")[2:]) for each in (old, new))
        return _difference(old_sum, new_sum)

    def _link_change(self, edit: Edit) -> int | None:
        """Return a number that is the same for pages whose links changed alike, or None if more has changed."""
        if not edit.old.links or (edit.old.byline != edit.new.byline and not self._has_build_date(edit)):
            return None
        sums = zip_longest(edit.old.links.split("."), edit.new.links.split("."), fillvalue="")
        in_all, in_addresses, in_figures, *_ = [*(_difference(old, new) for old, new in sums), 0, 0]
        if in_figures and not in_addresses:  # the same links have other numbers, as with a new price
            return None
        return in_all or None

    def _links_a_price(self, edit: Edit) -> bool:
        from fsmap.pages.fingerprint.patterns import MONEY
        from fsmap.pages.html import gathered_from  # which loads the parser

        markup = self._site.markup_at(edit.path)
        if markup is None:
            return True
        parts = gathered_from(markup, edit.path, self._site.wanted.selectors).parts
        return any(map(MONEY.search, (*parts["title"], *parts["linked"])))


def _difference(old_sum: str, new_sum: str) -> int | None:
    """Return by how much a sum in hexadecimal has changed. A sum that is missing counts as 0."""
    try:
        modulus: int = 16 ** max(len(old_sum), len(new_sum))
        return (int(new_sum or "0", 16) - int(old_sum or "0", 16)) % modulus
    except ValueError:  # the old entry is damaged
        return None
