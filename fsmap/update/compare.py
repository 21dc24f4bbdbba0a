"""Compares the listed pages with what was published, and makes the list of those that differ.

Nearly every page has one old entry, in the part that it is still in, and is compared with that in memory. Only the
other entries go into `OldEntries`, and only the other pages are looked up there.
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
from fsmap.update.change import ChangeKind, ChangeList, OldEntry, Origin, PageChange, Source, change_kind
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
    origin_of_first,
)

_MOST_PAGES_IN_MEMORY = 50_000


@dataclass
class Differences:
    """How the pages of some part ranges differ from what was published."""

    changes: ChangeList
    old_entries: OldEntries
    pages: Shelf[Pages]  # of each range, under `content` dates. Those that are not in `changes` have their final dates
    only_counted: ChangeCounts = field(default_factory=ChangeCounts)  # changes that nobody needs one by one
    sitemaps_used: set[int] = field(default_factory=set)  # the numbers of those that had an entry for any page

    @classmethod
    def empty(cls, site: Site, page_count: int) -> "Differences":
        is_on_disk = page_count > _MOST_PAGES_IN_MEMORY or not shortcuts.ENABLED
        return cls(ChangeList(is_on_disk), OldEntries(site.settings.base_url), Shelf(is_on_disk))


def compare_by_content(
    site: Site, history: History, pairing: Pairing, removed: RemovedPages, needs_every_page: bool
) -> Differences:
    """Compare a site that has `content` dates. Each change gets its old entry, if the page has one at its address."""
    found, origin = Differences.empty(site, pairing.page_count), origin_of_first(history)
    has_rivals = bool(history.others or history.committed)  # which may overrule a page's own part
    needs_look_up = has_rivals
    for part_ranges, old_lines in pairing.pairs():
        in_part = {entry.url: entry for entry in entries_in(old_lines)}
        for part_range in part_ranges:
            pages = site.pages_in(part_range)
            entries = [in_part.pop(url, None) for url in pages.urls]
            changes, dates = [], list(pages.dates)
            for position, (page, entry) in enumerate(zip(pages.each(), entries, strict=True)):
                if (
                    entry
                    and not (has_rivals or needs_every_page)
                    and _is_unchanged(page, entry, site.settings.date_only)
                ):
                    dates[position] = entry.lastmod
                else:
                    changes.append(_with_entry_in_part(page, entry, origin, site))
            found.pages[part_range.start] = pages._replace(dates=dates)
            found.changes.put(part_range.start, changes)
            needs_look_up = needs_look_up or None in entries
            if any(entries):
                found.sitemaps_used.add(0)
        found.old_entries.add(old_entry(entry, origin, site) for entry in in_part.values())

    found.old_entries.add(entries_of(pairing.other_files(), origin, site))
    found.old_entries.add(entries_of_other_sitemaps(history, site))
    if needs_look_up or found.old_entries:
        found.old_entries.add(entries_of_removed(removed.read(), history))
    if needs_look_up:
        _look_up(found, site, has_rivals)
    return found


def compare_lines(site: Site, history: History, pairing: Pairing, needs_each: bool) -> Differences:
    """Compare a site whose dates owe nothing to history. Without `needs_each`, most changes are only counted."""
    found = Differences.empty(site, pairing.page_count)
    may_only_count = shortcuts.ENABLED and not needs_each
    if may_only_count and not (history.has_own or history.foreign_baseline):
        for part_range in site.part_ranges[:1]:
            found.only_counted.add("added", urls_in(site.lines_in(part_range)), site.urls)
        return found

    for part_ranges, old_lines in pairing.pairs():
        new_lines = b"".join(map(site.lines_in, part_ranges))
        if may_only_count and old_lines:
            redated, old_lines, new_lines = redated_and_rest(old_lines, new_lines)
            found.only_counted.add("changed", redated)
        else:
            old_lines, new_lines = differing(old_lines, new_lines)
        in_part = {entry.url: entry for entry in entries_in(old_lines)}
        pages = (Page(None, entry.url, entry.lastmod, tags=entry.tags) for entry in entries_in(new_lines))
        changes = [_with_entry_in_part(page, in_part.pop(page.url, None), BASELINE, site) for page in pages]
        found.changes.put(part_ranges[0].start, changes)
        found.old_entries.add(old_entry(entry, BASELINE, site) for entry in in_part.values())

    found.old_entries.add(entries_of(pairing.other_files(), BASELINE, site))
    found.old_entries.add(entries_of_other_sitemaps(history, site))
    _look_up(found, site, has_rivals=False)
    return found


def compare_with_files(
    site: Site, by_range: Iterable[tuple[PartRange, Iterable[PageChange]]], files: Iterable[OldFile]
) -> Differences:
    """Compare pages with a sitemap that the user names, as for `--against` or `--restore-dates`."""
    found = Differences.empty(site, site.urls)
    for part_range, changes in by_range:
        found.changes.put(part_range.start, list(changes))
    found.old_entries.add(entries_of(files, BASELINE, site))
    _look_up(found, site, has_rivals=False)
    return found


def match_of(site: Site, page: Page, old: OldEntry) -> Match:
    comparable = site.fingerprint_like(old.fingerprint, page)
    kind = change_kind(old.fingerprint, comparable)
    if kind is ChangeKind.UNKNOWN and old.fingerprint and old.origin.source is Source.REMOVED:
        kind = ChangeKind.EDITED  # since nothing shows that this is the page which once had the address
    return Match(old, kind, comparable)


def _is_unchanged(page: Page, entry: Entry, is_date_only: bool) -> bool:
    """Return whether the page's line in the sitemap will be just the line that it had."""
    if (page.fingerprint, page.tags, "") != (entry.fingerprint, entry.tags, entry.original_part):
        return False
    if page.date_source != CONTENT:
        return page.date == entry.lastmod
    return bool(page.fingerprint) and not (is_date_only and len(entry.lastmod) > DAY_LENGTH)


def _with_entry_in_part(page: Page, entry: Entry | None, origin: Origin, site: Site) -> PageChange:
    if entry is None:
        return PageChange(page)
    old = old_entry(entry, origin, site)
    return PageChange(page, (old,), *match_of(site, page, old))


def _look_up(found: Differences, site: Site, has_rivals: bool) -> None:
    """Find the entries of the pages that had none in their own part, or with `has_rivals`, those of every page."""

    def look_up(change: PageChange) -> PageChange:
        if change.published and not has_rivals:
            return change
        entries = [*change.published, *found.old_entries.find(change.new.url)]
        return _with_entries(change, entries, found, site) if entries else change

    if not found.old_entries:
        return
    urls = (change.new.url for change in found.changes if has_rivals or not change.published)
    if found.old_entries.note_listed(urls):
        found.changes.revise(look_up)


def _with_entries(change: PageChange, entries: list[OldEntry], found: Differences, site: Site) -> PageChange:
    page = change.new
    published = tuple(entry for entry in entries if entry.origin.is_baseline and entry.url == page.url)
    if not site.has_fingerprints:
        return change._replace(published=published)

    address = page.url.removeprefix(site.settings.base_url)
    stem = without_spelling(address)
    entries = [entry for entry in entries if entry.address == address or without_spelling(entry.address) == stem]
    in_sitemaps = [entry for entry in entries if entry.origin.source is Source.SITEMAP]
    found.sitemaps_used.update(entry.origin.number for entry in in_sitemaps)
    if in_sitemaps and all(entry.address != address for entry in in_sitemaps):
        found.old_entries.note_respelt(address)

    match = choose_match(address, entries, partial(match_of, site, page))
    if match is None:
        return change._replace(published=published)
    return PageChange(page, published, *match, reason=change.reason)
