"""Chooses the old entry that a page's date goes by, where the page has several. These functions are pure."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fsmap.update.change import ChangeKind, OldEntry, Origin, Source


class Match(NamedTuple):
    """An old entry, and how the page compares with it."""

    old: OldEntry
    kind: ChangeKind
    comparable: str  # the page's fingerprint in the entry's format


def choose_match(address: str, entries: list[OldEntry], match_with: Callable[[OldEntry], Match]) -> Match | None:
    """Return the match for the page at `address`, among the entries for all its spellings.

    A committed entry with the same content wins, so that every clone gives one answer. Otherwise the sitemap with the
    latest date for the page wins, so that no date goes back.
    """
    committed = map(match_with, _in_force(address, _from(Source.COMMITTED, entries)))
    with_same_content = [match for match in committed if match.kind.is_same]
    if with_same_content:
        return max(with_same_content, key=_latest)

    by_sitemap: dict[Origin, list[Match]] = defaultdict(list)
    for entry in _in_force(address, _published(entries)):
        by_sitemap[_sitemap_of(entry)].append(match_with(entry))
    best_of_each = map(_best_within_one_sitemap, by_sitemap.values())
    return max(best_of_each, key=lambda match: (match.old.date, match.kind.is_same), default=None)


def _from(source: Source, entries: Iterable[OldEntry]) -> list[OldEntry]:
    return [entry for entry in entries if entry.origin.source is source]


def _published(entries: list[OldEntry]) -> list[OldEntry]:
    """Return the entries in sitemaps. If the first sitemap has none, the page may be a removed one that is back."""
    in_sitemaps = _from(Source.SITEMAP, entries)
    if any(entry.origin.number == 0 and not entry.origin.is_last_resort for entry in in_sitemaps):
        return in_sitemaps
    return in_sitemaps + _from(Source.REMOVED, entries)


def _in_force(address: str, entries: list[OldEntry]) -> list[OldEntry]:
    """Leave out each entry for which there is a better one."""
    if len(entries) < 2:
        return entries
    entries = [entry for entry in entries if not entry.origin.is_last_resort] or entries

    with_this_spelling = {_sitemap_of(entry) for entry in entries if entry.address == address}
    entries = [entry for entry in entries if entry.address == address or _sitemap_of(entry) not in with_this_spelling]

    # A part that the index does not name may be one that was about to be deleted, and then its entries are older.
    date_in_index = max((entry.date for entry in entries if entry.origin.is_in_index), default="")
    return [entry for entry in entries if entry.origin.is_in_index or entry.date >= date_in_index]


def _sitemap_of(entry: OldEntry) -> Origin:
    return entry.origin._replace(is_in_index=True)


def _best_within_one_sitemap(matches: list[Match]) -> Match:
    """After a crash or a merge, one sitemap has several entries for a page. One with the same content is right."""
    with_same_content = [match for match in matches if match.kind.is_same]
    if with_same_content:
        return max(with_same_content, key=_latest)
    comparable = [match for match in matches if match.kind is not ChangeKind.UNKNOWN]
    best = max(comparable or matches, key=_latest)
    latest_date = max(match.old.date for match in matches)
    return best._replace(old=best.old._replace(date=latest_date))


def _latest(match: Match) -> tuple[str, ChangeKind, str]:
    return match.old.date, match.kind, match.old.fingerprint
