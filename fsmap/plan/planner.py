"""Works out the new parts and their dates, and stages those that differ from what is on disk."""

from collections.abc import Callable
from dataclasses import dataclass, field

from fsmap import shortcuts
from fsmap.errors import FsmapError, UsageError
from fsmap.plan.changes import ChangeCounts, Changes
from fsmap.plan.dating import DatedPages, DatingCounts
from fsmap.plan.pairing import Pairing
from fsmap.plan.part_dates import PartDates
from fsmap.plan.recent import RecentIsFullError, RecentPart
from fsmap.plan.snapshot import Snapshot
from fsmap.scan.store import PublishedPart, Stretch
from fsmap.setting_types import PROTOCOL_MAX_BYTES, PROTOCOL_MAX_URLS
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.folder import NOT_OURS
from fsmap.sitemap.format import FileFormat, Part, digest_of, urls_in
from fsmap.sitemap.partition import Partition, news_name
from fsmap.sitemap.publish import Staging


@dataclass
class Plan:
    dating_counts: DatingCounts
    change_counts: ChangeCounts
    changes_to_log: Changes | None
    entry_point: bytes = b""  # the index, or the plain list
    parts: list[Part] = field(default_factory=list)
    planned: list[tuple[Stretch, list[PublishedPart]]] = field(default_factory=list)  # what each stretch became


class Planner:
    def __init__(self, snapshot: Snapshot, staging: Staging, renders_all: bool = False) -> None:
        """With `renders_all`, even the parts that are known to be unchanged are rendered and offered for staging."""
        self._snapshot, self._staging, self._renders_all = snapshot, staging, renders_all
        self._site, self._history = site, history = snapshot.site, snapshot.history
        in_entries = [each for each in site.extensions if not isinstance(each, News)]
        self._format = FileFormat(site.settings, in_entries, site.fingerprint_version)
        self._partition = Partition(site.settings, self._format.overhead)
        self._stretches = [stretch for stretch in site.store.stretches if stretch.size]
        self._recent = RecentPart(site.settings, history, self._partition)
        self._dates = PartDates(snapshot, self._recent)

    def plan(self, on_dated: Callable[[DatingCounts], None] = lambda counts: None) -> Plan:
        """`on_dated` is called before anything is staged, and may raise to call the update off."""
        try:
            return self._plan(on_dated)
        except RecentIsFullError:
            self._staging.discard()
            self._recent.close()
            return self._plan(on_dated)

    def pair_all(self) -> Pairing:
        return Pairing(self._stretches, set(), self._history, self._partition)

    def changes(self, pairing: Pairing, pages: DatedPages, keeps_each: bool) -> Changes:
        """How these pages differ from the first sitemap of ours, or if there is none, from another tool's."""
        history = self._history
        changes = Changes(self._snapshot.scratch, pages.is_spared, keeps_each)
        for stretches, old_lines in pairing.pairs():
            changes.compare(old_lines, b"".join(map(pages.lines, stretches)))
        changes.add_old(pairing.other_files())
        changes.add_old(history.files_of(history.foreign_baseline) if history.foreign_baseline else ())
        return changes

    def _plan(self, on_dated: Callable[[DatingCounts], None]) -> Plan:
        settings, history, recent = self._site.settings, self._history, self._recent
        may_be_plain = self._site.urls <= settings.urls_per_part and not settings.needs_index
        unchanged = {} if may_be_plain else self._unchanged()
        changed = [stretch for stretch in self._stretches if stretch.start not in unchanged]
        unchanged_parts = {part.name for parts in unchanged.values() for part in parts}
        pairing = Pairing(changed, unchanged_parts, history, self._partition)
        pages = DatedPages(self._snapshot, pairing)
        pages.counts.found_in[0] += self._site.urls - sum(stretch.size for stretch in changed)
        on_dated(pages.counts)
        logs = bool(settings.changes) and history.is_published
        changes = None
        if history.has_own or history.foreign_baseline or not shortcuts.ENABLED:
            changes = self.changes(pairing, pages, keeps_each=logs or recent.is_open)
        recent_urls = recent.checked(changes.recent_urls()) if changes and recent.is_open else set()
        plan = Plan(pages.counts, changes.count() if changes else self._all_added(pages), changes if logs else None)
        if may_be_plain and self._partition.fits(self._site.urls, len(lines := b"".join(map(pages.lines, changed)))):
            plan.entry_point = self._format.urlset(lines)
            return plan
        for stretch in self._stretches:
            if published := unchanged.get(stretch.start):
                plan.parts += [history.parts[part.name] for part in published if part.urls]
                recent.keep(part.name for part in published)
            else:
                parts = self._partition.parts(stretch.start, pages.lines(stretch))
                plan.planned.append((stretch, [self._add_home(*part, recent_urls, plan) for part in parts]))
        if lines := recent.lines():
            plan.parts.append(self._stage_lines(self._partition.recent_name, lines))
        redated = recent.homes_to_redate()
        plan.parts = [part._replace(date=self._dates.new) if part.name in redated else part for part in plan.parts]
        if news := self._site.news:
            plan.parts.append(self._stage_part(news_name(settings.name), news.data, news.urls))
        plan.entry_point = self._index(plan.parts)
        return plan

    def _all_added(self, pages: DatedPages) -> ChangeCounts:
        counts = ChangeCounts()
        for stretch in self._stretches[:1]:
            counts.add("added", urls_in(pages.lines(stretch)), self._site.urls)
        return counts

    def _unchanged(self) -> dict[bytes, list[PublishedPart]]:
        """The stretches that have not changed since they became the parts that are published now, by their starts."""
        history = self._history
        is_same_format = history.sitemap and history.sitemap.marker.version == self._format.version
        has_rivals = history.others or history.committed
        if self._renders_all or has_rivals or not (history.is_intact and is_same_format and shortcuts.ENABLED):
            return {}

        def is_still_published(part: PublishedPart) -> bool:
            in_index = history.parts.get(part.name)
            is_same = in_index.digest == part.digest if in_index else not part.urls
            return is_same and self._recent.old_digest(part.name) == part.recent_digest

        stretches = (stretch for stretch in self._stretches if stretch.published)
        return {each.start: each.published for each in stretches if all(map(is_still_published, each.published))}

    def _add_home(self, name: str, lines: bytes, recent_urls: set[str], plan: Plan) -> PublishedPart:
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

    def _index(self, parts: list[Part]) -> bytes:
        settings, index = self._site.settings, self._format.index(parts, self._dates.latest)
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
