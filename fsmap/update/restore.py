"""Gives pages the dates that they have in another sitemap, as `--restore-dates` asks."""

from collections.abc import Iterable

from fsmap.dates.sources import CONTENT
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.errors import UsageError
from fsmap.history.own import OldFile
from fsmap.scan.ranges import PartRange
from fsmap.settings import Settings
from fsmap.site.site import Site
from fsmap.update.change import ChangeKind, ChangeList, DateReason, OldEntry, PageChange
from fsmap.update.compare import Differences, compare_with_files
from fsmap.update.moves import follow_moves


def with_content_dates(settings: Settings) -> Settings:
    """Return the settings with `lastmod` set to `content` if it is unset. Raise if it is set without `content`.

    Only `content` dates carry over from the last sitemap, so with any other source the next build would undo a restore.
    """
    if settings.lastmod and CONTENT not in settings.lastmod:
        raise UsageError(
            f"--restore-dates needs content dates, since --lastmod {','.join(settings.lastmod)} would not keep them. "
            "Set lastmod to content."
        )
    return settings.model_copy(update={"lastmod": settings.lastmod or (CONTENT,)})


def restore_dates(changes: ChangeList, compared: list[PartRange], files: Iterable[OldFile], site: Site) -> bool:
    """Revise `changes` so that pages get the dates that they have in `files`. Return whether any page has one.

    `changes` must have every page of the `compared` ranges. A page is found in `files` even if its URL has changed its
    spelling or the page has moved.
    """

    def without_history(part_range: PartRange) -> list[PageChange]:
        return [PageChange(change.new) for change in changes.in_range(part_range.start)]

    pages_by_range = ((part_range, without_history(part_range)) for part_range in compared)
    against_source = compare_with_files(site, pages_by_range, files)
    follow_moves(against_source, site)

    has_any_entry = False
    for part_range in compared:
        revised = []
        changes_against_source = against_source.changes.in_range(part_range.start)
        for change, change_against_source in zip(
            changes.in_range(part_range.start), changes_against_source, strict=True
        ):
            entry = change_against_source.old or _entry_at_old_address(change, against_source, site)
            if entry and site.clock.is_plausible(entry.date) and change.new.date_source == CONTENT:
                has_any_entry = True
                revised.append(_with_restored_date(change, entry, site.settings.date_only))
            else:
                revised.append(change)
        changes.put(part_range.start, revised)
    return has_any_entry


def _entry_at_old_address(change: PageChange, against_source: Differences, site: Site) -> OldEntry | None:
    """Return the entry at a moved page's old address in the sitemap being restored, or None if there is none.

    The move is known from fsmap's own history. Another tool's sitemap has no fingerprints, so it cannot show a move.
    """
    if not (change.has_moved and change.old):
        return None
    entries = against_source.old_entries.find(site.settings.base_url + change.old.address)
    return entries[0] if entries else None


def _with_restored_date(change: PageChange, entry: OldEntry, is_date_only: bool) -> PageChange:
    """Return the change marked as unedited and with `entry.date` as its old date, so that the page gets that date."""
    length = DAY_LENGTH if is_date_only else None
    would_keep_its_date = change.kind.is_same or change.kind is ChangeKind.UNKNOWN
    makes_no_difference = would_keep_its_date and change.old_date[:length] == entry.date[:length]
    reason = DateReason.SAME_CONTENT if makes_no_difference else DateReason.RESTORED
    old = change.old._replace(date=entry.date) if change.old else entry
    return change._replace(old=old, kind=ChangeKind.SAME, reason=reason)
