"""Works out the new parts and their dates, and stages those that differ from what is on disk."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from fsmap.dates.w3c import later_than
from fsmap.errors import FsmapError, UsageError
from fsmap.scan.ranges import PartRange, PublishedPart
from fsmap.settings.types import PROTOCOL_MAX_BYTES, PROTOCOL_MAX_URLS
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.folder import NOT_OURS, Staging
from fsmap.sitemap.format import FileFormat, Part, digest_of
from fsmap.sitemap.partition import Partition, news_name
from fsmap.system import shortcuts
from fsmap.update.change import DateReason
from fsmap.update.comparison import Comparison
from fsmap.update.crawlers import ChangeCounts
from fsmap.update.dates import DateCounts
from fsmap.update.pairing import Pairing
from fsmap.update.part_dates import PartDates
from fsmap.update.recent import RecentIsFullError, RecentPart
from fsmap.update.snapshot import Snapshot


@dataclass
class Plan:
    """The new sitemap that an update will publish, and how it differs from the old one."""

    comparison: Comparison
    change_counts: ChangeCounts
    is_logged: bool  # whether the changes go to the change log
    entry_point: bytes = b""  # the index, or the plain list
    parts: list[Part] = field(default_factory=list)
    parts_of_ranges: list[tuple[PartRange, list[PublishedPart]]] = field(default_factory=list)  # only changed ranges

    @property
    def date_counts(self) -> DateCounts:
        return self.comparison.date_counts


class Planner:
    """Makes the `Plan` for a snapshot."""

    def __init__(self, snapshot: Snapshot, staging: Staging, renders_all: bool = False) -> None:
        """With `renders_all`, even the parts that are known to be unchanged are rendered and offered for staging."""
        site = snapshot.site
        self._snapshot = snapshot
        self._staging = staging
        self._renders_all = renders_all
        self._site = site
        self._history = snapshot.history
        # News tags are only in the news part, so the other parts do not declare their namespace.
        namespaces = {each.prefix: each.namespace for each in site.extensions if not isinstance(each, News)}
        self._format = FileFormat(site.settings, namespaces, site.fingerprint_version)
        self._partition = Partition(site.settings, self._format.overhead)
        self._part_ranges = site.part_ranges
        self._recent = RecentPart(site.settings, snapshot.history, self._partition)
        self._part_dates = PartDates(snapshot, self._recent)

    def plan(self, on_dated: Callable[[DateCounts], None] = lambda counts: None) -> Plan:
        """Make the plan, and stage its changed parts.

        `on_dated` is called once the pages have their dates and before anything is staged. It may raise to cancel.
        """
        try:
            return self._plan(on_dated)
        except RecentIsFullError:
            self._staging.discard()
            self._recent.close()
            return self._plan(on_dated)

    def compare_all(self) -> Comparison:
        """Compare every range, even those that are known to be unchanged."""
        return Comparison.of(self._snapshot, Pairing(self._part_ranges, set(), self._history, self._partition))

    def _plan(self, on_dated: Callable[[DateCounts], None]) -> Plan:
        settings = self._site.settings
        may_be_plain_list = self._site.urls <= settings.urls_per_part and not settings.needs_index
        unchanged = {} if may_be_plain_list else self._unchanged_ranges()
        changed_ranges = [part_range for part_range in self._part_ranges if part_range.start not in unchanged]
        unchanged_names = {part.name for parts in unchanged.values() for part in parts}
        pairing = Pairing(changed_ranges, unchanged_names, self._history, self._partition)

        is_logged = bool(settings.changes) and self._history.is_published
        comparison = Comparison.of(self._snapshot, pairing, needs_each=is_logged or self._recent.is_open)
        on_dated(comparison.date_counts)
        recent_urls = self._recent.within_limit(comparison.recent_urls()) if self._recent.is_open else set()
        plan = Plan(comparison, comparison.counts(), is_logged)
        restore_time = self._restore_time(comparison.date_counts)

        if may_be_plain_list:
            lines = b"".join(map(comparison.lines_in, changed_ranges))
            plain_list = self._format.urlset(lines, restore_time, self._snapshot.memo)
            if self._partition.fits(self._site.urls, len(plain_list) - self._format.overhead):
                plan.entry_point = plain_list
                return plan
        self._add_parts_of_ranges(plan, unchanged, recent_urls)
        self._add_recent_part(plan)
        news = self._site.news
        if news:
            plan.parts.append(self._stage_part(news_name(settings.name), news.data, news.urls))
        plan.entry_point = self._index(plan.parts, restore_time)
        return plan

    def _restore_time(self, counts: DateCounts) -> str:
        """Return the time of the latest `--restore-dates`, to record in the entry point, or "" if there was none.

        It is now if this update restores any date. It is also now for a site's first restore even if no date changes,
        because that restore must still override the dates in other copies of the sitemap.
        """
        last_time = self._history.restored
        is_first_restore = self._snapshot.restores_from and not last_time
        if counts.reasons[DateReason.RESTORED] or is_first_restore:
            return later_than(last_time, self._site.clock.now)
        return last_time

    def _unchanged_ranges(self) -> dict[bytes, list[PublishedPart]]:
        """Map the start key of each range that is unchanged since it was published to its published parts."""
        if not self._may_skip_unchanged_ranges():
            return {}
        return {
            part_range.start: part_range.published
            for part_range in self._part_ranges
            if part_range.published and all(map(self._is_still_published, part_range.published))
        }

    def _may_skip_unchanged_ranges(self) -> bool:
        history = self._history
        if self._renders_all or not shortcuts.ENABLED:
            return False
        if history.others or history.committed or self._snapshot.restores_from:
            return False  # Another sitemap may change the date of a page that has not changed.
        if not history.sitemap or history.sitemap.marker.version != self._format.version:
            return False
        return history.is_intact

    def _is_still_published(self, part: PublishedPart) -> bool:
        """Return whether the published sitemap has this part just as the cache remembers it."""
        in_index = self._history.parts.get(part.name)
        # A part whose URLs have all moved to the recent part is not in the index.
        is_same = in_index.digest == part.digest if in_index else not part.urls
        return is_same and self._recent.digest_of_old_lines(part.name) == part.recent_digest

    def _add_parts_of_ranges(
        self, plan: Plan, unchanged: dict[bytes, list[PublishedPart]], recent_urls: set[str]
    ) -> None:
        """Add each range to the plan: its old parts if it is unchanged, and otherwise newly rendered ones."""
        for part_range in self._part_ranges:
            old_parts = unchanged.get(part_range.start)
            if old_parts:
                plan.parts += [self._history.parts[part.name] for part in old_parts if part.urls]
                self._recent.keep(part.name for part in old_parts)
            else:
                rendered = self._partition.parts(part_range.start, plan.comparison.lines_in(part_range))
                new_parts = [self._add_part(plan, name, lines, recent_urls) for name, lines in rendered]
                plan.parts_of_ranges.append((part_range, new_parts))

    def _add_part(self, plan: Plan, name: str, lines: bytes, recent_urls: set[str]) -> PublishedPart:
        """Add a part to the plan, without the lines that go to the recent part, and return its record for the cache.

        If every line goes to the recent part, no part is added, and the record has 0 URLs.
        """
        lines, recent_digest = self._recent.take(name, lines, recent_urls)
        if not lines:
            return PublishedPart(name, "", 0, recent_digest)
        part = self._stage_lines(name, lines)
        plan.parts.append(part)
        return PublishedPart(name, part.digest, part.urls, recent_digest)

    def _add_recent_part(self, plan: Plan) -> None:
        """Add the recent part if it has any lines. Give a new date to each part that gets URLs back from it."""
        lines = self._recent.lines()
        if lines:
            plan.parts.append(self._stage_lines(self._partition.recent_name, lines))
        names_to_redate = self._recent.parts_to_redate()
        for position, part in enumerate(plan.parts):
            if part.name in names_to_redate:
                plan.parts[position] = part._replace(date=self._part_dates.new_date)

    def _stage_lines(self, name: str, lines: bytes) -> Part:
        return self._stage_part(name, self._format.urlset(lines), lines.count(b"\n"))

    def _stage_part(self, name: str, data: bytes, urls: int) -> Part:
        """Stage a part unless the disk already has it, and return its entry for the index."""
        out = self._snapshot.out
        digest = digest_of(data)
        if out.digest(name) == NOT_OURS and name not in self._history.parts and not self._history.is_foreign_news(name):
            raise FsmapError(f"{out.path / name} was not written by fsmap. Move it away, or choose another --name.")
        self._staging.add(name, data, is_on_disk=out.digest(name) == digest)
        return Part(name, self._part_dates.date_of(name, data, digest), digest, urls)

    def _index(self, parts: list[Part], restore_time: str) -> bytes:
        """Render the index, and raise if it is over a limit."""
        settings = self._site.settings
        index = self._format.index(parts, self._part_dates.latest_date, restore_time, self._snapshot.memo)
        if len(parts) + len(settings.extra_sitemap) > PROTOCOL_MAX_URLS or len(index) > PROTOCOL_MAX_BYTES:
            raise FsmapError(
                f"The site would have {len(parts):,} parts, more than an index may name. "
                "Raise --urls-per-part, and --max-urls or --max-bytes if you have lowered them."
            )
        if len(index) > settings.max_bytes:
            raise UsageError(
                f"--max-bytes is too small for the index, which needs {len(index):,} bytes to name {len(parts):,} "
                f"parts. Raise it to {len(index)} or more, or raise --urls-per-part for fewer parts."
            )
        return index


def in_older_format_if_up_to_date(snapshot: Snapshot) -> Snapshot:
    """Avoid rewriting a sitemap only to upgrade the format of its fingerprints.

    If the sitemap on disk has an older format and is otherwise up to date, return a copy of the snapshot that uses that
    format. Otherwise return the snapshot unchanged.
    """
    site = snapshot.site
    older_format = snapshot.history.older_format
    if not (older_format and site.has_fingerprints):
        return snapshot
    older_snapshot = snapshot._replace(site=replace(site, format_version=older_format))
    staging = Staging(snapshot.out, site.settings.entry_name, is_dry=True)
    plan = Planner(older_snapshot, staging).plan()
    is_up_to_date = snapshot.history.is_on_disk(plan.entry_point) and not staging.names
    return older_snapshot if is_up_to_date else snapshot
