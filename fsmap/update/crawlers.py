"""What each change means to a crawler: a URL that is added or changed, or nothing. These functions are pure."""

from dataclasses import dataclass, field

from fsmap.announce.changelog import Change
from fsmap.sitemap.lines import is_other_date
from fsmap.update.change import OldEntry, PageChange, change_kind
from fsmap.wording import EXAMPLES

KINDS = ("added", "changed", "removed")


@dataclass
class ChangeCounts:
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(KINDS, 0))
    examples: dict[str, list[str]] = field(default_factory=lambda: {kind: [] for kind in KINDS})

    def add(self, kind: str, urls: list[str], count: int | None = None) -> None:
        """Count these URLs, or else `count` URLs of which these are the first."""
        self.counts[kind] += len(urls) if count is None else count
        self.examples[kind] += urls[: EXAMPLES - len(self.examples[kind])]


def is_added(change: PageChange) -> bool:
    """Return whether crawlers do not know the URL. They never saw an entry that only a crash has left on the disk."""
    return not change.published or not any(entry.origin.is_in_index for entry in change.published)


def news_of(change: PageChange) -> Change | None:
    """Return the line for the change log, if a crawler has cause to fetch the page."""
    page = change.new
    if is_added(change):
        return Change(page.url, "added", page.date)
    outdated = [entry.lastmod for entry in change.published if _is_outdated(entry, change)]
    return Change(page.url, "changed", page.date, max(outdated)) if outdated else None


def belongs_in_recent(change: PageChange) -> bool:
    """Return whether the page's entry is new or different, or is in the recent part already."""
    as_it_will_be = (change.new.date, change.new.tags, "")
    differs = any((entry.lastmod, entry.tags, entry.original_part) != as_it_will_be for entry in change.published)
    return differs or is_added(change)


def _is_outdated(entry: OldEntry, change: PageChange) -> bool:
    if is_other_date(entry.lastmod, change.new.date):
        return True
    # An edit can leave the date as it was: with --date-only, or where the page states its own.
    is_edited = change_kind(entry.fingerprint, change.new.fingerprint).is_edit
    return is_edited and not change.reason.overlooks_a_change
