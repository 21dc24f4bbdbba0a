"""Compares the listed pages with what was published, and makes the list of those that differ.

Nearly every page has exactly one old entry, in the same sitemap part that the page belongs to now. Such a page is
compared with its entry in memory. The remaining entries go into the `OldEntries` table, where the remaining pages are
looked up.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from fsmap.dates.sources import CONTENT
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.history.history import History
from fsmap.history.own import OldFile
from fsmap.history.state import RemovedPages
from fsmap.scan.ranges import PartRange
from fsmap.site.pages import Page, Pages
from fsmap.site.site import Site
from fsmap.sitemap.format import Entry, entries_in, urls_in
from fsmap.sitemap.lines import differing, redated_and_rest
from fsmap.standards.urls import without_spelling
from fsmap.system import shortcuts
from fsmap.system.shelf import Shelf
from fsmap.update.change import (
    MAIN_SITEMAP,
    ChangeKind,
    ChangeList,
    EntrySource,
    OldEntry,
    PageChange,
    SourceKind,
    change_kind,
)
from fsmap.update.choose import Match, choose_match
from fsmap.update.crawlers import ChangeCounts
from fsmap.update.old_entries import OldEntries
from fsmap.update.pairing import Pairing
from fsmap.update.sources import (
    BASELINE,
    entries_of,
    entries_of_other_sitemaps,
    entries_of_removed,
    old_entry,
    source_of_main_sitemap,
)

_MOST_PAGES_IN_MEMORY = 50_000


@dataclass
class Differences:
    """How the pages of some part ranges differ from what was published."""

    changes: ChangeList
    old_entries: OldEntries
    pages: Shelf[Pages]  # by range, for `content` dates only. A page that is not in `changes` has its final date here
    only_counted: ChangeCounts = field(default_factory=ChangeCounts)  # changes that nobody needs one by one
    sitemaps_used: set[int] = field(default_factory=set)  # the numbers of the sitemaps that had any page's entry

    @classmethod
    def empty(cls, site: Site, page_count: int) -> "Differences":
        is_on_disk = page_count > _MOST_PAGES_IN_MEMORY or not shortcuts.ENABLED
        return cls(ChangeList(is_on_disk), OldEntries(site.settings.base_url), Shelf(is_on_disk))


def compare_by_content(
    site: Site, history: History, pairing: Pairing, removed: RemovedPages, needs_every_page: bool
) -> Differences:
    """Compare a site that has `content` dates. Each change gets its old entry, if the page has one at its address.

    With `needs_every_page`, even a page that has not changed gets a `PageChange`.
    """
    differences = Differences.empty(site, pairing.page_count)
    source = source_of_main_sitemap(history)
    # An entry in another sitemap may overrule the one in a page's own part, so every page must then be looked up.
    has_other_sitemaps = bool(history.others or history.committed)
    skips_unchanged = not (has_other_sitemaps or needs_every_page)
    needs_look_up = has_other_sitemaps
    for part_ranges, old_lines in pairing.pairs():
        unmatched = {entry.url: entry for entry in entries_in(old_lines)}
        for part_range in part_ranges:
            pages = site.pages_in(part_range)
            entries = [unmatched.pop(url, None) for url in pages.urls]
            changes = []
            dates = list(pages.dates)
            for position, (page, entry) in enumerate(zip(pages.each(), entries, strict=True)):
                if entry and skips_unchanged and _is_unchanged(page, entry, site.settings.date_only):
                    dates[position] = entry.lastmod
                else:
                    changes.append(_change_from_own_part(page, entry, source, site))
            differences.pages[part_range.start] = pages._replace(dates=dates)
            differences.changes.put(part_range.start, changes)
            needs_look_up = needs_look_up or None in entries
            if any(entries):
                differences.sitemaps_used.add(MAIN_SITEMAP)
        differences.old_entries.add(old_entry(entry, source, site) for entry in unmatched.values())

    differences.old_entries.add(entries_of(pairing.other_files(), source, site))
    differences.old_entries.add(entries_of_other_sitemaps(history, site))
    if needs_look_up or differences.old_entries:
        differences.old_entries.add(entries_of_removed(removed.read(), history))
    if needs_look_up:
        _look_up(differences, site, has_other_sitemaps)
    return differences


def compare_lines(site: Site, history: History, pairing: Pairing, needs_each: bool) -> Differences:
    """Compare the old and new sitemap lines of a site that does not use `content` dates.

    If `needs_each` is false, most changes are only counted in `only_counted`, and get no `PageChange`.
    """
    differences = Differences.empty(site, pairing.page_count)
    may_only_count = shortcuts.ENABLED and not needs_each
    if may_only_count and not (history.has_own or history.foreign_baseline):
        # Every URL is added, and the first range is enough to give the examples.
        for part_range in site.part_ranges[:1]:
            differences.only_counted.add("added", urls_in(site.lines_in(part_range)), site.urls)
        return differences

    for part_ranges, old_lines in pairing.pairs():
        new_lines = b"".join(map(site.lines_in, part_ranges))
        if may_only_count and old_lines:
            redated, old_lines, new_lines = redated_and_rest(old_lines, new_lines)
            differences.only_counted.add("changed", redated)
        else:
            old_lines, new_lines = differing(old_lines, new_lines)
        unmatched = {entry.url: entry for entry in entries_in(old_lines)}
        pages = (Page(None, entry.url, entry.lastmod, tags=entry.tags) for entry in entries_in(new_lines))
        changes = [_change_from_own_part(page, unmatched.pop(page.url, None), BASELINE, site) for page in pages]
        differences.changes.put(part_ranges[0].start, changes)
        differences.old_entries.add(old_entry(entry, BASELINE, site) for entry in unmatched.values())

    differences.old_entries.add(entries_of(pairing.other_files(), BASELINE, site))
    differences.old_entries.add(entries_of_other_sitemaps(history, site))
    _look_up(differences, site, has_other_sitemaps=False)
    return differences


def compare_with_files(
    site: Site, by_range: Iterable[tuple[PartRange, Iterable[PageChange]]], files: Iterable[OldFile]
) -> Differences:
    """Compare pages with a sitemap that the user names, as for `--against` or `--restore-dates`."""
    differences = Differences.empty(site, site.urls)
    for part_range, changes in by_range:
        differences.changes.put(part_range.start, list(changes))
    differences.old_entries.add(entries_of(files, BASELINE, site))
    _look_up(differences, site, has_other_sitemaps=False)
    return differences


def match_of(site: Site, page: Page, old: OldEntry) -> Match:
    """Compare a page with one old entry."""
    fingerprint = site.fingerprint_like(old.fingerprint, page)
    kind = change_kind(old.fingerprint, fingerprint)
    if kind is ChangeKind.UNKNOWN and old.fingerprint and old.source.kind is SourceKind.REMOVED:
        # Nothing shows that this is the page which once had the address, so it must not get that page's date.
        kind = ChangeKind.EDITED
    return Match(old, kind, fingerprint)


def _is_unchanged(page: Page, entry: Entry, is_date_only: bool) -> bool:
    """Return whether the page's line in the sitemap will be exactly the line that it had."""
    if page.fingerprint != entry.fingerprint or page.tags != entry.tags or entry.original_part:
        return False
    if page.date_source != CONTENT:
        return page.date == entry.lastmod
    will_lose_its_time = is_date_only and len(entry.lastmod) > DAY_LENGTH
    return bool(page.fingerprint) and not will_lose_its_time


def _change_from_own_part(page: Page, entry: Entry | None, source: EntrySource, site: Site) -> PageChange:
    """Return a page's `PageChange`. `entry` is its old entry in the part that it belongs to now, or None."""
    if entry is None:
        return PageChange(page)
    old = old_entry(entry, source, site)
    return PageChange(page, (old,), *match_of(site, page, old))


def _look_up(differences: Differences, site: Site, has_other_sitemaps: bool) -> None:
    """Search `old_entries` for each changed page that had no entry in its own part, and update its change.

    With `has_other_sitemaps`, search for every page, since another sitemap's entry may override the one in its part.
    """

    def look_up(change: PageChange) -> PageChange:
        if change.published and not has_other_sitemaps:
            return change
        entries = [*change.published, *differences.old_entries.find(change.new.url)]
        return _with_best_entry(change, entries, differences, site) if entries else change

    if not differences.old_entries:
        return
    urls = (change.new.url for change in differences.changes if has_other_sitemaps or not change.published)
    if differences.old_entries.note_listed(urls):
        differences.changes.revise(look_up)


def _with_best_entry(change: PageChange, entries: list[OldEntry], differences: Differences, site: Site) -> PageChange:
    """Return the change with its `published` and `old` fields chosen from `entries`.

    `published` gets the page's entries in the baseline, which is the sitemap that changes are reported against. `old`
    gets the one entry that decides the page's date, and is set only for `content` dates.
    """
    page = change.new
    published = tuple(entry for entry in entries if entry.source.is_baseline and entry.url == page.url)
    if not site.has_fingerprints:
        return change._replace(published=published)

    address = page.url.removeprefix(site.settings.base_url)
    stem = without_spelling(address)
    entries = [entry for entry in entries if entry.address == address or without_spelling(entry.address) == stem]
    in_sitemaps = [entry for entry in entries if entry.source.kind is SourceKind.SITEMAP]
    differences.sitemaps_used.update(entry.source.number for entry in in_sitemaps)
    if in_sitemaps and all(entry.address != address for entry in in_sitemaps):
        differences.old_entries.note_respelled(address)

    match = choose_match(address, entries, partial(match_of, site, page))
    if match is None:
        return change._replace(published=published)
    return PageChange(page, published, *match, reason=change.reason)
