"""Runs the steps that compare the site with what was published. Every later step of an update reads the result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice

from fsmap.announce.changelog import Change
from fsmap.errors import UsageError
from fsmap.history.own import OldFile
from fsmap.history.state import RemovedEntry
from fsmap.redirects.successors import Move
from fsmap.scan.ranges import PartRange
from fsmap.site.pages import Pages
from fsmap.site.site import Site
from fsmap.system.shelf import sorted_on_disk
from fsmap.update.change import MAIN_SITEMAP, DateReason, OldEntry, PageChange
from fsmap.update.compare import Differences, compare_by_content, compare_lines, compare_with_files
from fsmap.update.crawlers import ChangeCounts, belongs_in_recent, change_for_crawlers, is_added
from fsmap.update.dates import DateCounts, decide_dates
from fsmap.update.moves import follow_moves
from fsmap.update.mtimes import sitemap_with_better_dates
from fsmap.update.pairing import Pairing
from fsmap.update.restore import restore_dates
from fsmap.update.snapshot import Snapshot
from fsmap.wording import EXAMPLES


@dataclass(frozen=True)
class Comparison:
    """The pages that differ from what was published, each with its old entry and its final date."""

    _site: Site
    _differences: Differences
    date_counts: DateCounts

    @classmethod
    def of(cls, snapshot: Snapshot, pairing: Pairing, needs_each: bool = True) -> "Comparison":
        """Compare the ranges in `pairing` with what was published.

        If `needs_each` is false, individual changes may be omitted, and only the totals from `counts` are reliable.
        """
        site = snapshot.site
        history = snapshot.history
        if not site.has_fingerprints:
            return cls(site, compare_lines(site, history, pairing, needs_each), DateCounts())

        to_restore = _files_to_restore(snapshot)
        differences = compare_by_content(
            site, history, pairing, snapshot.removed_pages, needs_every_page=bool(to_restore)
        )
        follow_moves(differences, site)
        if to_restore:
            has_any_entry = restore_dates(differences.changes, pairing.part_ranges, to_restore, site)
            if snapshot.restores_from and not has_any_entry:
                location = snapshot.restores_from.location
                raise UsageError(
                    f"{location} has a date for none of these pages. Check that it is this site's sitemap."
                )
        counts = decide_dates(differences.changes, pairing.part_ranges, snapshot)

        counts.sitemaps_used = set(differences.sitemaps_used)
        has_unchanged_parts = pairing.page_count < site.urls
        if has_unchanged_parts:
            counts.sitemaps_used.add(MAIN_SITEMAP)
        return cls(site, differences, counts)

    def against(self, files: Iterable[OldFile]) -> "Comparison":
        """Compare the whole site with another sitemap. The pages keep the dates that this comparison gave them."""
        by_range = ((part_range, self._each_page_as_new(part_range)) for part_range in self._site.part_ranges)
        differences = compare_with_files(self._site, by_range, files)
        follow_moves(differences, self._site)
        return Comparison(self._site, differences, self.date_counts)

    def pages_in(self, part_range: PartRange) -> Pages:
        """Return all the pages of a range that was compared, with their final dates."""
        if not self._site.has_fingerprints:
            return self._site.pages_in(part_range)
        pages = self._differences.pages[part_range.start]
        changes = self._differences.changes.in_range(part_range.start)
        decided_dates = {change.new.url: change.new.date for change in changes}
        # A page that has no change keeps the date that it has, which `get` takes as its default.
        return pages._replace(dates=list(map(decided_dates.get, pages.urls, pages.dates)))

    def lines_in(self, part_range: PartRange) -> bytes:
        """Return the sitemap's lines for a range that was compared."""
        if not self._site.has_fingerprints:
            return self._site.lines_in(part_range)
        return self.pages_in(part_range).lines()

    def for_crawlers(self) -> Iterator[Change]:
        """Yield the change log's records: the added and changed URLs sorted by URL, and then the removed URLs."""
        yield from sorted_on_disk(self._added_and_changed())
        yield from (Change(entry.url, "removed", "") for entry in self.removed())

    def counts(self) -> ChangeCounts:
        """Return the numbers of added, changed and removed URLs, with the first few URLs of each kind."""
        counts = deepcopy(self._differences.only_counted)
        totals: Counter[str] = Counter()
        first_urls: dict[str, list[str]] = {"added": [], "changed": []}
        for url, kind, _, _ in self._added_and_changed():
            totals[kind] += 1
            examples = first_urls[kind]
            if len(examples) < EXAMPLES or url < examples[-1]:
                first_urls[kind] = sorted([*examples, url])[:EXAMPLES]
        for kind, urls in first_urls.items():
            counts.add(kind, urls, totals[kind])
        first_removed = [entry.url for entry in islice(self.removed(), EXAMPLES)]
        counts.add("removed", first_removed, self._differences.old_entries.count_removed())
        return counts

    def recent_urls(self) -> Iterator[str]:
        """Yield the URLs that belong in the recent part, the file in which `--recent` lists new and changed URLs."""
        return (change.new.url for change in self._differences.changes if belongs_in_recent(change))

    def added(self) -> Iterator[str]:
        """Yield the URLs that are new to crawlers."""
        return (change.new.url for change in self._differences.changes if is_added(change))

    def removed(self) -> Iterator[OldEntry]:
        """Yield an old entry for each URL that is no longer listed."""
        return self._differences.old_entries.removed()

    def moves(self) -> Iterator[Move]:
        """Yield the old and the new URL of each page that has moved."""
        for change in self._differences.changes:
            if change.has_moved and change.old:
                yield Move(change.old.url, change.new.url, has_same_content=change.kind.is_same)

    def removed_pages_to_remember(self) -> Iterator[RemovedEntry]:
        """Yield the state folder's new list of removed pages."""
        return self._differences.old_entries.to_remember(self._site.clock.now.isoformat(timespec="seconds"))

    @property
    def has_pages_to_remember(self) -> bool:
        """Return whether any page has gone whose date the state folder should keep."""
        return self._site.has_fingerprints and self._differences.old_entries.has_gone_pages()

    def _added_and_changed(self) -> Iterator[Change]:
        return filter(None, map(change_for_crawlers, self._differences.changes))

    def _each_page_as_new(self, part_range: PartRange) -> Iterator[PageChange]:
        """Yield a change for every page of the range, with its final date and the reason for it, but no old entry."""
        changes = self._differences.changes.in_range(part_range.start) if self._site.has_fingerprints else []
        reasons = {change.new.url: change.reason for change in changes}
        for page in self.pages_in(part_range).each():
            yield PageChange(page, reason=reasons.get(page.url, DateReason.OTHER_SOURCE))


def _files_to_restore(snapshot: Snapshot) -> Iterable[OldFile] | None:
    """Return the files of the sitemap whose dates should replace the present ones, or None if there is none.

    That is the sitemap that `--restore-dates` names. Failing that, it is the generator's sitemap, if the dates in
    fsmap's own are only the time of a build.
    """
    if snapshot.restores_from:
        # The user has asked for these dates, even for any that looks like the time of a build.
        return (file._replace(written=None, build_dates=frozenset()) for file in snapshot.restores_from.files())
    generator_sitemap = sitemap_with_better_dates(snapshot.history)
    return generator_sitemap.files() if generator_sitemap else None
