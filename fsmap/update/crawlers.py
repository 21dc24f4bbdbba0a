"""Decides what each change means to a crawler: an added URL, a changed URL, or nothing. These functions are pure."""

from dataclasses import dataclass, field

from fsmap.announce.changelog import Change
from fsmap.sitemap.lines import is_other_date
from fsmap.update.change import OldEntry, PageChange, change_kind
from fsmap.wording import EXAMPLES

KINDS = ("added", "changed", "removed")


@dataclass
class ChangeCounts:
    """The numbers of URLs that were added, changed and removed, with the first few URLs of each kind."""

    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(KINDS, 0))
    examples: dict[str, list[str]] = field(default_factory=lambda: {kind: [] for kind in KINDS})

    def add(self, kind: str, urls: list[str], count: int | None = None) -> None:
        """Add `urls` to the count and the examples for `kind`. If they are only a sample, `count` is the total."""
        self.counts[kind] += len(urls) if count is None else count
        room = EXAMPLES - len(self.examples[kind])
        self.examples[kind] += urls[:room]


def is_added(change: PageChange) -> bool:
    """Return whether the URL is new to crawlers.

    It is new if it has no published entry, or has entries only in parts that the index does not name.
    """
    return not change.published or not any(entry.source.is_in_index for entry in change.published)


def change_for_crawlers(change: PageChange) -> Change | None:
    """Return the line for the change log, or None if a crawler has no reason to fetch the page."""
    page = change.new
    if is_added(change):
        return Change(page.url, "added", page.date)
    outdated_dates = [entry.lastmod for entry in change.published if _is_outdated(entry, change)]
    if not outdated_dates:
        return None
    return Change(page.url, "changed", page.date, max(outdated_dates))


def belongs_in_recent(change: PageChange) -> bool:
    """Return whether the page's entry is new or different, or is in the recent part already."""
    for entry in change.published:
        if entry.original_part or entry.lastmod != change.new.date or entry.tags != change.new.tags:
            return True
    return is_added(change)


def _is_outdated(entry: OldEntry, change: PageChange) -> bool:
    """Return whether a crawler that has seen this entry should fetch the page again."""
    if is_other_date(entry.lastmod, change.new.date):
        return True
    # An edit can leave the date as it was: with --date-only, or where the page states its own.
    is_edited = change_kind(entry.fingerprint, change.new.fingerprint).is_edit
    return is_edited and not change.reason.keeps_date_despite_change
