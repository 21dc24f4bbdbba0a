"""Works out the new parts and their dates, and stages those that differ from what is on disk."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from fsmap import shortcuts
from fsmap.dates.w3c import later_than
from fsmap.errors import FsmapError, UsageError
from fsmap.history.history import History
from fsmap.history.old_entries import OldEntries
from fsmap.plan.changes import Changes
from fsmap.plan.dating import DatedPages
from fsmap.plan.pairing import Pairing
from fsmap.plan.recent import RecentIsFullError, RecentPart
from fsmap.plan.scratch import Scratch
from fsmap.scan.store import PublishedPart, Stretch
from fsmap.settings import PROTOCOL_MAX_BYTES, PROTOCOL_MAX_URLS
from fsmap.sitemap.folder import NOT_OURS, OutFolder
from fsmap.sitemap.format import FileFormat, Part, dates_in, digest_of
from fsmap.sitemap.partition import Partition
from fsmap.sitemap.publish import Staging
from fsmap.survey.site import Site


class Snapshot(NamedTuple):
    """The pages and what is published, at one moment, with the working space to compare them."""

    site: Site
    history: History
    out: OutFolder
    old_entries: OldEntries
    scratch: Scratch


@dataclass
class Plan:
    changes: Changes | None = None  # where the change log or the recent part needs them
    entry_point: bytes = b""  # the index, or the plain list
    parts: list[Part] = field(default_factory=list)
    planned: list[tuple[Stretch, list[PublishedPart]]] = field(default_factory=list)  # what each stretch became


class Planner:
    def __init__(self, snapshot: Snapshot, staging: Staging, renders_all: bool = False) -> None:
        """With `renders_all`, even the parts that are known to be unchanged are rendered and offered for staging."""
        self._snapshot, self._staging, self._renders_all = snapshot, staging, renders_all
        self._site, self._history, self._out = site, _, _ = snapshot[:3]
        self._format = FileFormat(site.settings, site.extensions, site.has_fingerprints)
        self._partition = Partition(site.settings, self._format.overhead)
        self._stretches = [stretch for stretch in site.store.stretches if stretch.size]

    def plan(self) -> Plan:
        recent = RecentPart(self._site.settings, self._history, self._partition)
        try:
            return self._plan(recent)
        except RecentIsFullError:
            self._staging.discard()
            recent.close()
            return self._plan(recent)

    def dated_pages(self) -> DatedPages:
        """Every page of the site, as a plan would date it."""
        return self._dated(Pairing(self._stretches, set(), self._history, self._partition))

    def _plan(self, recent: RecentPart) -> Plan:
        settings, history = self._site.settings, self._history
        may_be_plain = self._site.urls <= settings.urls_per_part and not settings.needs_index
        unchanged = {} if may_be_plain else self._unchanged(recent)
        changed = [stretch for stretch in self._stretches if stretch.start not in unchanged]
        unchanged_parts = {part.name for parts in unchanged.values() for part in parts}
        pairing = Pairing(changed, unchanged_parts, history, self._partition)
        pages = self._dated(pairing)
        plan = Plan()
        if recent.is_open or (settings.changes and history.exists):
            plan.changes = Changes(pairing, pages, self._snapshot.scratch)
        if may_be_plain and self._partition.fits(self._site.urls, len(lines := b"".join(map(pages.lines, changed)))):
            plan.entry_point = self._format.urlset(lines)
            return plan
        recent_urls = recent.checked(plan.changes.recent_urls()) if plan.changes and recent.is_open else set()
        for stretch in self._stretches:
            if published := unchanged.get(stretch.start):
                plan.parts += [history.parts[part.name] for part in published if part.urls]
                recent.keep(part.name for part in published)
            else:
                parts = self._partition.parts(stretch.start, pages.lines(stretch))
                plan.planned.append((stretch, [self._add_home(*part, recent_urls, recent, plan) for part in parts]))
        if lines := recent.lines():
            plan.parts.append(self._stage_part(self._partition.recent_name, lines, recent))
        redated = recent.homes_to_redate()
        plan.parts = [part._replace(date=self._new_date) if part.name in redated else part for part in plan.parts]
        plan.entry_point = self._index(plan.parts)
        return plan

    def _dated(self, pairing: Pairing) -> DatedPages:
        return DatedPages(self._site, pairing, self._snapshot.old_entries, self._snapshot.scratch)

    def _unchanged(self, recent: RecentPart) -> dict[bytes, list[PublishedPart]]:
        """The stretches that have not changed since they became the parts that are published now, by their starts."""
        if self._renders_all or not (self._history.is_intact and shortcuts.ENABLED):
            return {}

        def is_still_published(part: PublishedPart) -> bool:
            in_index = self._history.parts.get(part.name)
            is_same = in_index.digest == part.digest if in_index else not part.urls
            return is_same and recent.old_digest(part.name) == part.recent_digest

        stretches = (stretch for stretch in self._stretches if stretch.published)
        return {each.start: each.published for each in stretches if all(map(is_still_published, each.published))}

    def _add_home(
        self, name: str, lines: bytes, recent_urls: set[str], recent: RecentPart, plan: Plan
    ) -> PublishedPart:
        """Add a part to the plan, without the lines that go to the recent part. If that takes them all, add none."""
        lines, recent_digest = recent.take(name, lines, recent_urls)
        if not lines:
            return PublishedPart(name, "", 0, recent_digest)
        plan.parts.append(part := self._stage_part(name, lines, recent))
        return PublishedPart(name, part.digest, part.urls, recent_digest)

    def _stage_part(self, name: str, lines: bytes, recent: RecentPart) -> Part:
        data = self._format.urlset(lines)
        digest, on_disk, old = digest_of(data), self._out.digest(name), self._history.parts.get(name)
        if on_disk == NOT_OURS and not old:
            raise FsmapError(f"{self._out.path / name} is not fsmap's. Move it away, or choose another --name.")
        self._staging.add(name, data, is_on_disk=on_disk == digest)
        if not self._history.exists:
            date = max(dates_in(lines), default="")
        # Both must agree: the disk alone would hide a change after a crash, and the index after a crash and a revert.
        elif old and ((old.digest == digest and on_disk in (None, digest)) or recent.explains(name, data)):
            date = old.date
        else:
            date = self._new_date
        return Part(name, date, digest, lines.count(b"\n"))

    @cached_property
    def _latest(self) -> str:
        latest = self._history.latest
        return latest if self._history.is_own or self._site.clock.believes(latest) else ""

    @cached_property
    def _new_date(self) -> str:
        return later_than(self._latest, self._site.clock.now)

    def _index(self, parts: list[Part]) -> bytes:
        settings, index = self._site.settings, self._format.index(parts, self._latest)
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
