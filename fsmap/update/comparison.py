"""The one comparison of an update. `Comparison.of` runs its steps, and everything after it reads the result."""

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
from fsmap.update.change import DateReason, OldEntry, PageChange
from fsmap.update.compare import Differences, compare_by_content, compare_lines, compare_with_files
from fsmap.update.crawlers import ChangeCounts, belongs_in_recent, is_added, news_of
from fsmap.update.dates import DateCounts, decide_dates
from fsmap.update.moves import follow_moves
from fsmap.update.mtimes import sitemap_with_truer_dates
from fsmap.update.pairing import Pairing
from fsmap.update.restore import restore_dates
from fsmap.update.snapshot import Snapshot
from fsmap.wording import EXAMPLES


@dataclass(frozen=True)
class Comparison:
    """The pages that differ from what was published, each with its old entry and its final date."""

    _site: Site
    _found: Differences
    date_counts: DateCounts

    @classmethod
    def of(cls, snapshot: Snapshot, pairing: Pairing, needs_each: bool = True) -> "Comparison":
        """Compare the ranges in `pairing`. Unless the caller `needs_each` change, it may get only their `counts`."""
        site, history = snapshot.site, snapshot.history
        if not site.has_fingerprints:
            return cls(site, compare_lines(site, history, pairing, needs_each), DateCounts())

        to_restore = _files_to_restore(snapshot)
        found = compare_by_content(site, history, pairing, snapshot.removed_pages, needs_every_page=bool(to_restore))
        follow_moves(found, site)
        if to_restore:
            has_any = restore_dates(found.changes, pairing.part_ranges, to_restore, site)
            if snapshot.restores_from and not has_any:
                location = snapshot.restores_from.location
                raise UsageError(f"{location} has a date for none of these pages. Check that it is this site's.")
        counts = decide_dates(found.changes, pairing.part_ranges, snapshot)

        has_unchanged_parts = pairing.page_count < site.urls
        counts.sitemaps_used = found.sitemaps_used | ({0} if has_unchanged_parts else set())
        return cls(site, found, counts)

    def against(self, files: Iterable[OldFile]) -> "Comparison":
        """Compare the whole site, with the dates that it has here, with another sitemap."""
        by_range = ((part_range, self._each_page_as_new(part_range)) for part_range in self._site.part_ranges)
        found = compare_with_files(self._site, by_range, files)
        follow_moves(found, self._site)
        return Comparison(self._site, found, self.date_counts)

    def pages_in(self, part_range: PartRange) -> Pages:
        """Return all the pages of a range that was compared, with their final dates."""
        if not self._site.has_fingerprints:
            return self._site.pages_in(part_range)
        pages = self._found.pages[part_range.start]
        decided = {change.new.url: change.new.date for change in self._found.changes.in_range(part_range.start)}
        return pages._replace(dates=list(map(decided.get, pages.urls, pages.dates)))

    def lines_in(self, part_range: PartRange) -> bytes:
        if not self._site.has_fingerprints:
            return self._site.lines_in(part_range)
        return self.pages_in(part_range).lines()

    def for_crawlers(self) -> Iterator[Change]:
        """Yield the added and changed URLs in their order, and then the removed ones."""
        yield from sorted_on_disk(filter(None, map(news_of, self._found.changes)))
        yield from (Change(entry.url, "removed", "") for entry in self.removed())

    def counts(self) -> ChangeCounts:
        """Count what `for_crawlers` would yield, and keep the first URLs of each kind."""
        counts = deepcopy(self._found.only_counted)
        totals: Counter[str] = Counter()
        first_urls: dict[str, list[str]] = {"added": [], "changed": []}
        for url, kind, _, _ in filter(None, map(news_of, self._found.changes)):
            totals[kind] += 1
            first = first_urls[kind]
            if len(first) < EXAMPLES or url < first[-1]:
                first[:] = sorted([*first, url])[:EXAMPLES]
        for kind, urls in first_urls.items():
            counts.add(kind, urls, totals[kind])
        first_removed = [entry.url for entry in islice(self.removed(), EXAMPLES)]
        counts.add("removed", first_removed, self._found.old_entries.count_removed())
        return counts

    def recent_urls(self) -> Iterator[str]:
        return (change.new.url for change in self._found.changes if belongs_in_recent(change))

    def added(self) -> Iterator[str]:
        return (change.new.url for change in self._found.changes if is_added(change))

    def removed(self) -> Iterator[OldEntry]:
        return self._found.old_entries.removed()

    def moves(self) -> Iterator[Move]:
        for change in self._found.changes:
            if change.has_moved and change.old:
                yield Move(change.old.url, change.new.url, has_same_content=change.kind.is_same)

    def removed_pages_to_remember(self) -> Iterator[RemovedEntry]:
        return self._found.old_entries.to_remember(self._site.clock.now.isoformat(timespec="seconds"))

    @property
    def has_pages_to_remember(self) -> bool:
        return self._site.has_fingerprints and self._found.old_entries.has_gone_pages()

    def _each_page_as_new(self, part_range: PartRange) -> Iterator[PageChange]:
        changes = self._found.changes.in_range(part_range.start) if self._site.has_fingerprints else []
        reasons = {change.new.url: change.reason for change in changes}
        for page in self.pages_in(part_range).each():
            yield PageChange(page, reason=reasons.get(page.url, DateReason.OTHER_SOURCE))


def _files_to_restore(snapshot: Snapshot) -> Iterable[OldFile] | None:
    """Return the sitemap whose dates are to replace the present ones: the user's, or a generator's with truer dates."""
    if snapshot.restores_from:
        # The user has asked for these dates, even for any that looks like the time of a build.
        return (file._replace(written=None, build_dates=frozenset()) for file in snapshot.restores_from.files())
    truer = sitemap_with_truer_dates(snapshot.history)
    return truer.files(lambda fault: None) if truer else None
