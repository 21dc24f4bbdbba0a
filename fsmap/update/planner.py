"""Works out the new parts and their dates, and stages those that differ from what is on disk."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from fsmap.dates.content import DateCounts
from fsmap.dates.w3c import later_than
from fsmap.errors import FsmapError, UsageError
from fsmap.scan.store import PartRange, PublishedPart
from fsmap.settings.types import PROTOCOL_MAX_BYTES, PROTOCOL_MAX_URLS
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.folder import NOT_OURS, Staging
from fsmap.sitemap.format import FileFormat, Part, dates_in, digest_of, head_of, lines_in, urls_in, without_comments
from fsmap.sitemap.partition import Partition, news_name
from fsmap.system import shortcuts
from fsmap.update.changes import ChangeCounts, Changes, differing
from fsmap.update.dating import DatedPages
from fsmap.update.pairing import Pairing
from fsmap.update.recent import RecentIsFullError, RecentPart
from fsmap.update.snapshot import Snapshot


@dataclass
class Plan:
    date_counts: DateCounts
    change_counts: ChangeCounts
    changes: Changes | None  # None if there is no earlier sitemap
    is_logged: bool  # whether the changes go to the change log
    entry_point: bytes = b""  # the index, or the plain list
    parts: list[Part] = field(default_factory=list)
    planned: list[tuple[PartRange, list[PublishedPart]]] = field(default_factory=list)  # what each range became


class Planner:
    def __init__(self, snapshot: Snapshot, staging: Staging, renders_all: bool = False) -> None:
        """With `renders_all`, even the parts that are known to be unchanged are rendered and offered for staging."""
        self._snapshot, self._staging, self._renders_all = snapshot, staging, renders_all
        self._site, self._history = site, history = snapshot.site, snapshot.history
        in_entries = {each.prefix: each.namespace for each in site.extensions if not isinstance(each, News)}
        self._format = FileFormat(site.settings, in_entries, site.fingerprint_version)
        self._partition = Partition(site.settings, self._format.overhead)
        self._part_ranges = [part_range for part_range in site.store.part_ranges if part_range.size]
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

    def pair_all(self) -> Pairing:
        return Pairing(self._part_ranges, set(), self._history, self._partition)

    def changes(self, pairing: Pairing, pages: DatedPages, keeps_each: bool) -> Changes:
        """How these pages differ from the first sitemap of ours, or if there is none, from another tool's."""
        history = self._history
        changes = Changes(self._snapshot.scratch, pages.is_date_kept, keeps_each)
        for part_ranges, old_lines in pairing.pairs():
            changes.compare(old_lines, b"".join(map(pages.lines, part_ranges)))
        changes.add_old(pairing.other_files())
        changes.add_old(history.files_of(history.foreign_baseline) if history.foreign_baseline else ())
        return changes

    def _plan(self, on_dated: Callable[[DateCounts], None]) -> Plan:
        settings, history, recent = self._site.settings, self._history, self._recent
        may_be_plain = self._site.urls <= settings.urls_per_part and not settings.needs_index
        unchanged = {} if may_be_plain else self._unchanged()
        changed = [part_range for part_range in self._part_ranges if part_range.start not in unchanged]
        unchanged_parts = {part.name for parts in unchanged.values() for part in parts}
        pairing = Pairing(changed, unchanged_parts, history, self._partition)
        pages = DatedPages(self._snapshot, pairing)
        pages.counts.found_in[0] += self._site.urls - sum(part_range.size for part_range in changed)
        on_dated(pages.counts)
        logs = bool(settings.changes) and history.is_published
        changes = None
        if history.has_own or history.foreign_baseline or not shortcuts.ENABLED:
            changes = self.changes(pairing, pages, keeps_each=logs or recent.is_open)
        recent_urls = recent.checked(changes.recent_urls()) if changes and recent.is_open else set()
        plan = Plan(pages.counts, changes.count() if changes else self._all_added(pages), changes, logs)
        restored = self._restored(pages.counts)
        if may_be_plain:
            plain = self._format.urlset(b"".join(map(pages.lines, changed)), restored, self._snapshot.memo)
            if self._partition.fits(self._site.urls, len(plain) - self._format.overhead):
                plan.entry_point = plain
                return plan
        for part_range in self._part_ranges:
            if published := unchanged.get(part_range.start):
                plan.parts += [history.parts[part.name] for part in published if part.urls]
                recent.keep(part.name for part in published)
            else:
                parts = self._partition.parts(part_range.start, pages.lines(part_range))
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
        is_new = counts.restored or (self._snapshot.restores_from and not last)
        return later_than(last, self._site.clock.now) if is_new else last

    def _all_added(self, pages: DatedPages) -> ChangeCounts:
        counts = ChangeCounts()
        for part_range in self._part_ranges[:1]:
            counts.add("added", urls_in(pages.lines(part_range)), self._site.urls)
        return counts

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


class PartDates:
    def __init__(self, snapshot: Snapshot, recent: RecentPart) -> None:
        self._history, self._out, self._clock = snapshot.history, snapshot.out, snapshot.site.clock
        self._has_fingerprints, self._recent = snapshot.site.has_fingerprints, recent
        self._is_published = snapshot.history.is_published or bool(snapshot.restores_from)

    def date(self, name: str, data: bytes, digest: str) -> str:
        if not self._is_published:
            return max(dates_in(data), default="")
        if self._history.committed and (committed := self._history.committed.date_of_part(name, digest)) is not None:
            return committed
        kept = self._kept_date(name, data, digest)
        for other in self._history.others:
            theirs = other.parts.get(name)
            if theirs and theirs.digest == digest and kept is not None:
                kept = max(kept, theirs.date)
        for other in self._history.others:
            theirs = other.parts.get(name)
            # A crawler that saw the other sitemap must find a later date than it saw then.
            if not (theirs and theirs.digest == digest) and (theirs.date if theirs else other.latest) >= (kept or ""):
                return self.new
        return self.new if kept is None else kept

    @cached_property
    def latest(self) -> str:
        """The latest date that any part has had. Another tool's counts only if it can be believed."""
        latest = self._history.latest
        return latest if self._history.sitemap or self._clock.believes(latest) else ""

    @cached_property
    def new(self) -> str:
        return later_than(self.latest, self._clock.now)

    def _kept_date(self, name: str, data: bytes, digest: str) -> str | None:
        """The part's date in the old index, if it has no news since."""
        if not (old := self._history.parts.get(name)):
            return None
        # Both must agree: the disk alone would hide a change after a crash, and the index after a crash and a revert.
        if old.digest == digest:
            return old.date if self._out.digest(name) in (None, digest) else None
        if (self._has_fingerprints or self._recent.has_lines_from(name)) and (
            before := self._history.intact_part(name)
        ):
            # Crawlers skip comments, and they find the lines that have moved to the recent part there.
            lost, gained = differing(lines_in(before), lines_in(data))
            was = head_of(before) + self._recent.without_moved_lines(name, lost)
            return old.date if without_comments(was) == without_comments(head_of(data) + gained) else None
        return None
