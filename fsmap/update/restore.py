"""Gives pages the dates that they have in another sitemap, as `--restore-dates` asks."""

from collections.abc import Iterable
from functools import partial

from fsmap.dates.sources import CONTENT
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.history.own import OldFile
from fsmap.scan.ranges import PartRange
from fsmap.site.site import Site
from fsmap.update.change import ChangeKind, ChangeList, DateReason, OldEntry, PageChange
from fsmap.update.compare import Differences, compare_with_files
from fsmap.update.moves import follow_moves


def restore_dates(changes: ChangeList, compared: list[PartRange], files: Iterable[OldFile], site: Site) -> bool:
    """Make each page's entry in `files` its old entry, and return whether any page has one.

    `changes` must have every page of the `compared` ranges. Each is sought in `files` as it would be in a history.
    """

    def as_new(part_range: PartRange) -> list[PageChange]:
        return [PageChange(change.new) for change in changes.in_range(part_range.start)]

    source = compare_with_files(site, ((part_range, as_new(part_range)) for part_range in compared), files)
    follow_moves(source, site)
    has_any = False
    for part_range in compared:
        present = changes.in_range(part_range.start)
        entries = list(
            map(partial(_entry_to_restore, source, site), present, source.changes.in_range(part_range.start))
        )
        has_any = has_any or any(entries)
        changes.put(part_range.start, list(map(partial(_restored, site.settings.date_only), present, entries)))
    return has_any


def _entry_to_restore(source: Differences, site: Site, change: PageChange, in_source: PageChange) -> OldEntry | None:
    entry = in_source.old
    if entry is None and change.has_moved and change.old:  # another tool's sitemap has no fingerprints to show the move
        entry = next(iter(source.old_entries.find(site.settings.base_url + change.old.address)), None)
    is_usable = entry and site.clock.believes(entry.date) and change.new.date_source == CONTENT
    return entry if is_usable else None


def _restored(is_date_only: bool, change: PageChange, entry: OldEntry | None) -> PageChange:
    """Make it as though the page's latest entry had the restored date and the page's present content."""
    if entry is None:
        return change
    length = DAY_LENGTH if is_date_only else None
    would_keep_its_date = change.kind.is_same or change.kind is ChangeKind.UNKNOWN
    makes_no_difference = would_keep_its_date and change.old_date[:length] == entry.date[:length]
    reason = DateReason.SAME_CONTENT if makes_no_difference else DateReason.RESTORED
    old = change.old._replace(date=entry.date) if change.old else entry
    return change._replace(old=old, kind=ChangeKind.SAME, reason=reason)
