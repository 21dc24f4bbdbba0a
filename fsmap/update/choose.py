"""Chooses the old entry that decides a page's date, when the page has several. These functions are pure."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fsmap.update.change import MAIN_SITEMAP, ChangeKind, EntrySource, OldEntry, SourceKind


class Match(NamedTuple):
    """An old entry, and how the page compares with it."""

    old: OldEntry
    kind: ChangeKind
    comparable_fingerprint: str  # the page's fingerprint in the entry's format


def choose_match(address: str, entries: list[OldEntry], match_with: Callable[[OldEntry], Match]) -> Match | None:
    """Choose the old entry that decides the date of the page at `address`. Return None if none can.

    `entries` are those for every spelling of the address, such as `a`, `a/` and `a.html`. An entry that is committed in
    git and has the page's present content wins, so that every clone gives the same date. Otherwise the sitemap with the
    latest date for the page wins, so that a date never moves backwards.
    """
    committed = _without_superseded(address, _of_kind(SourceKind.COMMITTED, entries))
    with_same_content = [match for match in map(match_with, committed) if match.kind.is_same]
    if with_same_content:
        return max(with_same_content, key=_by_date)

    by_sitemap: dict[EntrySource, list[Match]] = defaultdict(list)
    for entry in _without_superseded(address, _published(entries)):
        by_sitemap[_sitemap_of(entry)].append(match_with(entry))
    best_of_each = map(_best_within_one_sitemap, by_sitemap.values())
    return max(best_of_each, key=lambda match: (match.old.date, match.kind.is_same), default=None)


def _of_kind(kind: SourceKind, entries: Iterable[OldEntry]) -> list[OldEntry]:
    return [entry for entry in entries if entry.source.kind is kind]


def _published(entries: list[OldEntry]) -> list[OldEntry]:
    """Return the entries that come from sitemaps.

    If the main sitemap has no trusted entry for the page, also return the entries from the list of removed pages.
    """
    in_sitemaps = _of_kind(SourceKind.SITEMAP, entries)
    if any(entry.source.number == MAIN_SITEMAP and not entry.source.is_last_resort for entry in in_sitemaps):
        return in_sitemaps
    return in_sitemaps + _of_kind(SourceKind.REMOVED, entries)


def _without_superseded(address: str, entries: list[OldEntry]) -> list[OldEntry]:
    """Return one page's entries, without those that a more reliable entry overrides."""
    if len(entries) < 2:
        return entries
    trusted = [entry for entry in entries if not entry.source.is_last_resort]
    entries = trusted or entries

    # If a sitemap has the page's present spelling, its entries for other spellings do not count.
    with_this_spelling = {_sitemap_of(entry) for entry in entries if entry.address == address}
    entries = [entry for entry in entries if entry.address == address or _sitemap_of(entry) not in with_this_spelling]

    # A part that the index does not name may be one that was about to be deleted, and then its entries are older.
    date_in_index = max((entry.date for entry in entries if entry.source.is_in_index), default="")
    return [entry for entry in entries if entry.source.is_in_index or entry.date >= date_in_index]


def _sitemap_of(entry: OldEntry) -> EntrySource:
    """Return a key that is the same for all the entries of one sitemap, whether or not its index names their parts."""
    return entry.source._replace(is_in_index=True)


def _best_within_one_sitemap(matches: list[Match]) -> Match:
    """Choose among the several entries that one sitemap has for a page after a crash or a merge.

    The latest entry with the page's present content wins. If there is none, the latest entry with a comparable
    fingerprint is preferred, and is returned with its date raised to the latest date of all the entries.
    """
    with_same_content = [match for match in matches if match.kind.is_same]
    if with_same_content:
        return max(with_same_content, key=_by_date)
    comparable = [match for match in matches if match.kind is not ChangeKind.UNKNOWN]
    best = max(comparable or matches, key=_by_date)
    latest_date = max(match.old.date for match in matches)
    return best._replace(old=best.old._replace(date=latest_date))


def _by_date(match: Match) -> tuple[str, ChangeKind, str]:
    """Return a sort key. Its last two fields only break ties, so that the order of the entries does not matter."""
    return match.old.date, match.kind, match.old.fingerprint
