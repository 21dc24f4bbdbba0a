"""Distinguishes a template change, which affects many pages alike, from an author's edit to one page.

A changed page keeps its date only if other pages changed in the same way, and nothing else in it has changed. To show
that, a fingerprint holds sums of the hashes of words. Replacing the same words changes such a sum by the same amount on
every page. A page's byline is the line near its title that holds its date.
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
from fsmap.update.shares import FEWEST_IN_A_SITE, FolderShares

_FEWEST_WITH_BUILD_DATE = 3


class Edit(NamedTuple):
    """An HTML page whose content differs from that of its old entry. Both fingerprints are in one format."""

    url: str
    path: bytes
    old: Fingerprint
    new: Fingerprint


def _edit_of(change: PageChange) -> Edit | None:
    """Return the change as an `Edit`, or None unless it is an edit to an HTML page that is dated by its content."""
    page = change.new
    if not (change.kind.is_edit and change.old and page.path and page.date_source == CONTENT):
        return None
    if not is_of_parsed_page(change.comparable_fingerprint):
        return None
    old = Fingerprint.parse(change.old.fingerprint)
    new = Fingerprint.parse(change.comparable_fingerprint)
    return Edit(page.url, page.path, old, new)


def _edits_in(changes: ChangeList) -> Iterator[Edit]:
    return filter(None, map(_edit_of, changes))


def _has_same_text(change: PageChange) -> bool:
    """Return whether the change is an edit that affects only links, the title, a version number or the byline."""
    edit = _edit_of(change)
    return edit is not None and edit.old.content[:UNLINKED_DIGITS] == edit.new.content[:UNLINKED_DIGITS]


class TemplateChanges:
    """The changes that many edited pages have in common. `reason_to_keep_date` says whether a page has only those.

    A change is identified by its delta, which is the amount by which it moves a sum in the page's fingerprint.
    """

    def __init__(self, site: Site, changes: ChangeList, shares: FolderShares) -> None:
        self._site = site
        self._changes = changes
        self._shares = shares
        self._latest_possible_day = site.clock.latest_plausible[:DAY_LENGTH].replace("-", "")
        self._with_same_text = changes.where(_has_same_text)
        self._folders_by_byline_delta = self._find_shared(self._byline_delta)
        self._folders_by_link_delta = self._find_shared(self._link_delta, is_real_edit=self._may_show_a_price)

    def count_suspected_pages(self) -> int:
        """Return how many pages changed as a template would change them, whether or not enough of them did."""
        with_new_byline = sum(edit.old.content == edit.new.content for edit in _edits_in(self._with_same_text))
        pages_by_delta = Counter(map(self._link_delta, _edits_in(self._with_same_text)))
        with_shared_link_change = sum(pages for delta, pages in pages_by_delta.items() if delta and pages > 1)
        return with_new_byline + with_shared_link_change

    def reason_to_keep_date(self, change: PageChange) -> DateReason | None:
        """Return the kind of template change that explains the whole of the page's edit, or None if none does."""
        edit = _edit_of(change) if _has_same_text(change) else None
        if edit is None:
            return None
        if edit.old.content == edit.new.content and self._has_build_date(edit):
            return DateReason.BUILD_DATE
        if self._is_in_any(self._folders_by_byline_delta.get(self._byline_delta(edit)), edit):
            return DateReason.BYLINE
        if self._is_in_any(self._folders_by_link_delta.get(self._link_delta(edit)), edit):
            return DateReason.SHARED_LINKS
        return None

    def _is_in_any(self, folders: set[str] | None, edit: Edit) -> bool:
        return folders is not None and not folders.isdisjoint(self._shares.folders_of(edit.url))

    def _find_shared(
        self, delta_of: Callable[[Edit], int | None], is_real_edit: Callable[[Edit], bool] = lambda edit: False
    ) -> dict[int | None, set[str]]:
        """Map each delta that many pages share to the folders in which most pages have that delta.

        `delta_of` gives an edit's delta. A delta is omitted if `is_real_edit` is true of the first edit that has it.
        """
        pages_by_delta = Counter(map(delta_of, _edits_in(self._with_same_text)))
        common = {delta for delta, pages in pages_by_delta.items() if delta is not None and pages >= FEWEST_IN_A_SITE}
        if not common:
            return {}
        pages_by_folder: dict[int | None, Counter[str]] = defaultdict(Counter)
        first_edits: dict[int | None, Edit] = {}
        for edit in _edits_in(self._with_same_text):
            delta = delta_of(edit)
            if delta in common:
                pages_by_folder[delta].update(self._shares.folders_of(edit.url))
                first_edits.setdefault(delta, edit)
        from_templates = [delta for delta in common if not is_real_edit(first_edits[delta])]
        return {delta: self._shares.widespread_in(pages_by_folder[delta]) for delta in from_templates}

    def _has_later_date(self, edit: Edit) -> bool:
        """Return whether the byline has the same words and a later date.

        A date in the future does not count, since it is the date of an event and not that of a build.
        """
        has_same_words = edit.old.byline.partition(".")[2] == edit.new.byline.partition(".")[2]
        if not (has_same_words and edit.old.moment):
            return False
        return edit.old.moment < edit.new.moment and edit.new.day <= self._latest_possible_day

    @cached_property
    def _build_days(self) -> Counter[str]:
        """Map each day to the number of pages whose byline changed only by advancing its date to that day."""
        return Counter(edit.new.day for edit in _edits_in(self._changes) if self._has_later_date(edit))

    def _has_build_date(self, edit: Edit) -> bool:
        """Return whether the byline's date seems to be a build date: it advanced to the same day on several pages."""
        return self._has_later_date(edit) and self._build_days[edit.new.day] >= _FEWEST_WITH_BUILD_DATE

    def _byline_delta(self, edit: Edit) -> int | None:
        """Return the change in the sum over the byline's words, which is equal for pages that were reworded alike.

        Return None if the page's content or the byline's date has changed too, or if that date is in the future.
        """
        old, new = edit.old, edit.new
        has_same_date = old.moment.startswith(new.moment) or new.moment.startswith(old.moment)
        if old.content != new.content or not has_same_date or max(old.day, new.day) > self._latest_possible_day:
            return None
        return _difference(_byline_sum(old), _byline_sum(new))

    def _link_delta(self, edit: Edit) -> int | None:
        """Return the change in the fingerprint's sum for links, which is equal for pages whose links changed alike.

        Return None if that sum is unchanged, or if the page has changed in a way that a template would not explain.
        """
        if not edit.old.links:
            return None
        if edit.old.byline != edit.new.byline and not self._has_build_date(edit):
            return None
        # An older format has only the first of the three sums, and the others then count as unchanged.
        sums = zip_longest(edit.old.links.split("."), edit.new.links.split("."), fillvalue="")
        deltas = [_difference(old_sum, new_sum) for old_sum, new_sum in sums]
        overall_delta, address_delta, number_delta = [*deltas, 0, 0][:3]
        if number_delta and not address_delta:  # The same links show other numbers, as with a new price.
            return None
        return overall_delta or None

    def _may_show_a_price(self, edit: Edit) -> bool:
        """Return whether the page has a price in its title or in a link's text, or cannot be read to find out."""
        from fsmap.pages.fingerprint.patterns import MONEY
        from fsmap.pages.html import gathered_from  # This loads the HTML parser, which is slow.

        markup = self._site.markup_at(edit.path)
        if markup is None:
            return True
        parts = gathered_from(markup, edit.path, self._site.wanted.selectors).parts
        return any(map(MONEY.search, (*parts["title"], *parts["linked"])))


def _byline_sum(fingerprint: Fingerprint) -> str:
    """Return the sum over the byline's words. It is the byline's third field, which older formats do not have."""
    return "".join(fingerprint.byline.split(".")[2:])


def _difference(old_sum: str, new_sum: str) -> int | None:
    """Return by how much a sum in hexadecimal has changed. A sum that is missing counts as 0."""
    try:
        modulus: int = 16 ** max(len(old_sum), len(new_sum))
        return (int(new_sum or "0", 16) - int(old_sum or "0", 16)) % modulus
    except ValueError:  # The old entry is damaged.
        return None
