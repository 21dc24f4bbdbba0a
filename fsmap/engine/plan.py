"""Works out the new parts and their dates, and stages those that differ from what is on disk."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from fsmap.dates.w3c import later_than
from fsmap.engine.comparison import Comparison, compare
from fsmap.engine.compose import Composer
from fsmap.engine.recent import Lending, RecentIsFullError
from fsmap.engine.survey import Site
from fsmap.errors import FsmapError
from fsmap.scan.store import Stretch
from fsmap.settings import PROTOCOL_MAX_BYTES, PROTOCOL_MAX_URLS
from fsmap.sitemap.folder import NOT_OURS, OutFolder
from fsmap.sitemap.history import History, Past
from fsmap.sitemap.ledger import Ledger
from fsmap.sitemap.partition import Partition
from fsmap.sitemap.publish import Stage
from fsmap.sitemap.text import Row, Wrapper, dates_in, digest_of, entries_in, urls_in


class Memo(NamedTuple):
    """What was published for one part of a stretch."""

    name: str
    digest: str
    urls: int  # none if it lent them all
    lent: str  # a digest of its lines in the recent part


@dataclass
class Plan:
    entry: bytes = b""  # the index, or the plain list
    rows: list[Row] = field(default_factory=list)
    memos: list[tuple[Stretch, list[Memo]]] = field(default_factory=list)
    has_news: bool = False  # in the ledger, for the change log


class Planner:
    def __init__(self, site: Site, history: History, out: OutFolder, ledger: Ledger, stage: Stage) -> None:
        self._site, self._history, self._out, self._ledger, self._stage = site, history, out, ledger, stage
        self._wrapper = Wrapper(site.settings, site.has_fingerprints)
        self._partition = Partition(site.settings, self._wrapper.overhead)
        self._logs_changes = bool(site.settings.changes) and history.exists

    def plan(self) -> Plan:
        lending = Lending(self._site.settings, self._history, self._partition)
        try:
            return self._plan(lending)
        except RecentIsFullError:
            self._stage.discard()
            lending.send_all_home()
            return self._plan(lending)

    def _plan(self, lending: Lending) -> Plan:
        settings, stretches = self._site.settings, [each for each in self._site.store.stretches if each.size]
        may_be_plain = self._site.urls <= settings.urls_per_part and not settings.needs_index
        settled = self._settled(stretches, lending) if self._history.is_intact and not may_be_plain else {}
        stale = [stretch for stretch in stretches if stretch.start not in settled]
        composer = self._composer(stale, {memo.name for memos in settled.values() for memo in memos}, lending)
        drafts: Iterator[tuple[str, set[str]]] = (self._compose(stretch, composer, lending) for stretch in stale)
        plan = Plan(has_news=self._logs_changes)
        if may_be_plain:
            every_draft = list(drafts)
            lines = "".join(lines for lines, _ in every_draft)
            if self._partition.fits(self._site.urls, len(lines)):
                plan.entry = self._wrapper.urlset(lines)
                return plan
            drafts = iter(every_draft)
        for stretch in stretches:
            if memos := settled.get(stretch.start):
                plan.rows += [self._history.rows[memo.name] for memo in memos if memo.urls]
                lending.keep(memo.name for memo in memos)
            else:
                lines, recent_urls = next(drafts)
                parts = self._partition.parts(stretch.start, lines)
                plan.memos.append((stretch, [self._part(*part, recent_urls, lending, plan) for part in parts]))
        if lines := lending.lines():
            self._add(self._partition.recent_name, lines, plan)
        outdated = lending.outdated_homes()
        plan.rows = [row._replace(date=self._new_date) if row.name in outdated else row for row in plan.rows]
        plan.entry = self._index(plan.rows)
        return plan

    def _settled(self, stretches: list[Stretch], lending: Lending) -> dict[bytes, list[Memo]]:
        """The stretches that have not changed since they became the parts that are published now."""

        def holds(memo: Memo) -> bool:
            row = self._history.rows.get(memo.name)
            return (row and row.digest) == (memo.digest if memo.urls else None) and lending.digest(
                memo.name
            ) == memo.lent

        memos = {stretch.start: [Memo(*memo) for memo in stretch.memo] for stretch in stretches if stretch.memo}
        return {start: each for start, each in memos.items() if all(map(holds, each))}

    def _composer(self, stale: list[Stretch], settled: set[str], lending: Lending) -> Composer:
        """A URL can move only between parts that are not settled, so their old entries are all the history needed."""
        if not (self._site.has_fingerprints or self._logs_changes or lending.is_open):
            return Composer(self._site, None)
        has_no_index = not self._history.record  # then the parts are all that tells what was published
        compared = {name: stretch for stretch in stale if (name := self._comparable_part(stretch))}
        others = (
            Past([each for each in past.entries if each.home not in settled], past.base, past.is_named or has_no_index)
            for past in self._history.pasts(settled | compared.keys())
        )
        rests = (Past(list(entries_in(self._compare(each).old)), None, is_named=True) for each in compared.values())
        urls = (url for stretch in stale for url in urls_in(self._compare(stretch).new))
        self._ledger.begin(chain(others, rests), urls)
        return Composer(self._site, self._ledger)

    def _comparable_part(self, stretch: Stretch) -> str | None:
        """Where a crash could have left a URL in two parts, or a line is more than its run says, there is none."""
        name, settings = self._partition.first_name(stretch.start), self._site.settings
        is_plain = self._history.is_intact and self._history.base == settings.base_url and not settings.locales
        return name if is_plain and name in self._history.rows else None

    def _compare(self, stretch: Stretch) -> Comparison:
        lines = self._site.store.lines(stretch.span)
        if not (name := self._comparable_part(stretch)):
            return Comparison({}, lines, "")
        return compare(lines, self._history.text_of(name), self._site.settings.date_only)

    def _compose(self, stretch: Stretch, composer: Composer, lending: Lending) -> tuple[str, set[str]]:
        """The stretch's lines, and the URLs among them that belong in the recent part."""
        stored = self._site.store.lines(stretch.span)
        if composer.has_nothing_to_add:
            return stored, set()
        kept = self._compare(stretch).kept
        others, recent_urls = [], set()
        for page in composer.pages(self._site.store.runs(stretch.span), but_for=kept):
            others.append(page.line)
            if self._logs_changes and page.change:
                self._ledger.note(page.entry.url, page.change, page.entry.lastmod)
            if lending.is_open and page.is_recent:
                recent_urls.add(page.entry.url)
        others.reverse()
        return "".join([kept.get(line) or others.pop() for line in stored.splitlines(keepends=True)]), recent_urls

    def _part(self, name: str, lines: str, recent_urls: set[str], lending: Lending, plan: Plan) -> Memo:
        lines, lent = lending.lend(name, lines, recent_urls)
        if not lines:
            return Memo(name, "", 0, lent)
        row = self._add(name, lines, plan, lending)
        return Memo(name, row.digest, row.urls, lent)

    def _add(self, name: str, lines: str, plan: Plan, lending: Lending | None = None) -> Row:
        data = self._wrapper.urlset(lines)
        digest, on_disk, old = digest_of(data), self._out.digest(name), self._history.rows.get(name)
        if on_disk == NOT_OURS and not old:
            raise FsmapError(f"{self._out.path / name} is not fsmap's. Move it away, or choose another --name.")
        self._stage.offer(name, data, is_on_disk=on_disk == digest)
        if not self._history.exists:
            date = max(dates_in(lines), default="")
        # The disk alone would hide a change after a crash, and the index alone after a crash and a revert.
        elif old and (
            (old.digest == digest and on_disk in (None, digest)) or (lending and lending.only_lent(name, data))
        ):
            date = old.date
        else:
            date = self._new_date
        plan.rows.append(row := Row(name, date, digest, lines.count("\n")))
        return row

    @cached_property
    def _latest(self) -> str:
        latest = self._history.latest
        return latest if self._history.is_own or self._site.clock.believes(latest) else ""

    @cached_property
    def _new_date(self) -> str:
        return later_than(self._latest, self._site.clock.now)

    def _index(self, rows: list[Row]) -> bytes:
        index = self._wrapper.index(rows, self._latest)
        if len(rows) + len(self._site.settings.extra_sitemap) > PROTOCOL_MAX_URLS or len(index) > PROTOCOL_MAX_BYTES:
            raise FsmapError(
                f"The site would have {len(rows):,} parts, more than an index may name. "
                "Raise --urls-per-part, and --max-urls or --max-bytes if you have lowered them."
            )
        return index
