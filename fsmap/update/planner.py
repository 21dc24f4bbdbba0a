"""Works out the new parts and their dates, and stages those that differ from what is on disk."""

from collections.abc import Callable
from dataclasses import dataclass, field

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
    comparison: Comparison
    change_counts: ChangeCounts
    is_logged: bool  # whether the changes go to the change log
    entry_point: bytes = b""  # the index, or the plain list
    parts: list[Part] = field(default_factory=list)
    planned: list[tuple[PartRange, list[PublishedPart]]] = field(default_factory=list)  # what each range became

    @property
    def date_counts(self) -> DateCounts:
        return self.comparison.date_counts


class Planner:
    def __init__(self, snapshot: Snapshot, staging: Staging, renders_all: bool = False) -> None:
        """With `renders_all`, even the parts that are known to be unchanged are rendered and offered for staging."""
        self._snapshot, self._staging, self._renders_all = snapshot, staging, renders_all
        self._site, self._history = site, history = snapshot.site, snapshot.history
        in_entries = {each.prefix: each.namespace for each in site.extensions if not isinstance(each, News)}
        self._format = FileFormat(site.settings, in_entries, site.fingerprint_version)
        self._partition = Partition(site.settings, self._format.overhead)
        self._part_ranges = site.part_ranges
        self._recent = RecentPart(site.settings, history, self._partition)
        self._dates = PartDates(snapshot, self._recent)

    def plan(self, on_dated: Callable[[DateCounts], None] = lambda counts: None) -> Plan:
        """`on_dated` is called before anything is staged, and may raise to call the update off."""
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
        settings, history, recent = self._site.settings, self._history, self._recent
        may_be_plain = self._site.urls <= settings.urls_per_part and not settings.needs_index
        unchanged = {} if may_be_plain else self._unchanged()
        changed = [part_range for part_range in self._part_ranges if part_range.start not in unchanged]
        unchanged_parts = {part.name for parts in unchanged.values() for part in parts}
        pairing = Pairing(changed, unchanged_parts, history, self._partition)
        is_logged = bool(settings.changes) and history.is_published
        comparison = Comparison.of(self._snapshot, pairing, needs_each=is_logged or recent.is_open)
        on_dated(comparison.date_counts)
        recent_urls = recent.checked(comparison.recent_urls()) if recent.is_open else set()
        plan = Plan(comparison, comparison.counts(), is_logged)
        restored = self._restored(comparison.date_counts)
        if may_be_plain:
            plain = self._format.urlset(b"".join(map(comparison.lines_in, changed)), restored, self._snapshot.memo)
            if self._partition.fits(self._site.urls, len(plain) - self._format.overhead):
                plan.entry_point = plain
                return plan
        for part_range in self._part_ranges:
            if published := unchanged.get(part_range.start):
                plan.parts += [history.parts[part.name] for part in published if part.urls]
                recent.keep(part.name for part in published)
            else:
                parts = self._partition.parts(part_range.start, comparison.lines_in(part_range))
                plan.planned.append((part_range, [self._add_part(*part, recent_urls, plan) for part in parts]))
        if lines := recent.lines():
            plan.parts.append(self._stage_lines(self._partition.recent_name, lines))
        redated = recent.parts_to_redate()
        plan.parts = [part._replace(date=self._dates.new) if part.name in redated else part for part in plan.parts]
        if news := self._site.news:
            plan.parts.append(self._stage_part(news_name(settings.name), news.data, news.urls))
        plan.entry_point = self._index(plan.parts, restored)
        return plan

    def _restored(self, counts: DateCounts) -> str:
        """When dates were last restored. A first restore counts even if it changes none: it may elsewhere."""
        last = self._history.restored
        is_new = counts.reasons[DateReason.RESTORED] or (self._snapshot.restores_from and not last)
        return later_than(last, self._site.clock.now) if is_new else last

    def _unchanged(self) -> dict[bytes, list[PublishedPart]]:
        """The ranges that have not changed since they became the parts that are published now, by their starts."""
        history = self._history
        is_same_format = history.sitemap and history.sitemap.marker.version == self._format.version
        has_rivals = history.others or history.committed or self._snapshot.restores_from
        if self._renders_all or has_rivals or not (history.is_intact and is_same_format and shortcuts.ENABLED):
            return {}

        def is_still_published(part: PublishedPart) -> bool:
            in_index = history.parts.get(part.name)
            is_same = in_index.digest == part.digest if in_index else not part.urls
            return is_same and self._recent.old_digest(part.name) == part.recent_digest

        part_ranges = (part_range for part_range in self._part_ranges if part_range.published)
        return {each.start: each.published for each in part_ranges if all(map(is_still_published, each.published))}

    def _add_part(self, name: str, lines: bytes, recent_urls: set[str], plan: Plan) -> PublishedPart:
        """Add a part to the plan, without the lines that go to the recent part. If that takes them all, add none."""
        lines, recent_digest = self._recent.take(name, lines, recent_urls)
        if not lines:
            return PublishedPart(name, "", 0, recent_digest)
        plan.parts.append(part := self._stage_lines(name, lines))
        return PublishedPart(name, part.digest, part.urls, recent_digest)

    def _stage_lines(self, name: str, lines: bytes) -> Part:
        return self._stage_part(name, self._format.urlset(lines), lines.count(b"\n"))

    def _stage_part(self, name: str, data: bytes, urls: int) -> Part:
        out, digest = self._snapshot.out, digest_of(data)
        if out.digest(name) == NOT_OURS and name not in self._history.parts and not self._history.is_foreign_news(name):
            raise FsmapError(f"{out.path / name} is not fsmap's. Move it away, or choose another --name.")
        self._staging.add(name, data, is_on_disk=out.digest(name) == digest)
        return Part(name, self._dates.date(name, data, digest), digest, urls)

    def _index(self, parts: list[Part], restored: str) -> bytes:
        settings = self._site.settings
        index = self._format.index(parts, self._dates.latest, restored, self._snapshot.memo)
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
