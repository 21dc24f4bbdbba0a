"""What a build would make of each file. It writes no sitemap, and goes through the same code as one that does."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from fsmap.announce.changelog import Change
from fsmap.engine.advice import grouped_warnings_about, hints_about_pages, warnings_about
from fsmap.engine.canonical_advice import canonical_hints
from fsmap.engine.dates_advice import hints_on_dates
from fsmap.engine.update import Engine
from fsmap.history.old_file import OldFile
from fsmap.plan.changes import Changes
from fsmap.plan.dating import DatedPages
from fsmap.plan.pairing import Pairing
from fsmap.plan.planner import Plan, Planner
from fsmap.plan.snapshot import Snapshot
from fsmap.progress import ProgressBar, no_progress_bar
from fsmap.scan.keys import FILES, Span
from fsmap.scan.packing import unpack_tally
from fsmap.scan.skips import Skip
from fsmap.scan.walk import EVERYTHING
from fsmap.settings import Settings
from fsmap.sitemap.format import urls_in
from fsmap.sitemap.publish import Staging
from fsmap.survey.pages import Page
from fsmap.tally import WARNED, GroupedMessage, Tally

_T = TypeVar("_T")


class SitemapFile(NamedTuple):
    name: str
    date: str  # in the index
    urls: int
    size: int  # before gzip


class _DryStaging(Staging):
    """Notes the size of each part, and which part lists `url`."""

    def __init__(self, snapshot: Snapshot, url: str = "") -> None:
        super().__init__(snapshot.out, snapshot.site.settings.entry_name, is_dry=True)
        self._url = url
        self.sizes: dict[str, int] = {}
        self.part_with_url = ""

    def add(self, name: str, data: bytes, is_on_disk: bool) -> None:
        self.sizes[name] = len(data)
        if self._url and not self.part_with_url and self._url in urls_in(data):  # the news part comes last
            self.part_with_url = name


class Preview:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.site = snapshot.site

    @property
    def warnings(self) -> list[str]:
        return [*self._snapshot.history.warnings, *warnings_about(self.site)]

    @property
    def warnings_in_full(self) -> list[GroupedMessage]:
        """The same, with the examples that only the batches keep."""
        in_batches = Tally()
        for stretch in self.site.store.stretches:
            for batch in self.site.store.batches(stretch.span) if stretch.tally.of(WARNED) else ():
                in_batches.add(unpack_tally(batch.packed_tally))
        warnings = [*map(GroupedMessage, self._snapshot.history.warnings), *grouped_warnings_about(self.site)]
        return [_with_examples(warning, in_batches.examples.get(warning.topic, [])) for warning in warnings]

    @property
    def page_hints(self) -> list[str]:
        """All of them, including those that a build has given before."""
        return [*hints_about_pages(self.site), *canonical_hints(self.site)]

    @property
    def date_hints(self) -> list[str]:
        return [*self._snapshot.history.hints, *hints_on_dates(self._snapshot, self._dated.counts)]

    def changes(self, against: Iterable[OldFile] | None = None) -> Iterator[Change]:
        """Compared with what a build would replace, or else with these files."""
        if against is None:
            return self._planner.changes(self._pairing, self._dated, keeps_each=True).each()
        changes = Changes(self._snapshot.scratch, self._dated.is_spared, keeps_each=True)
        changes.add_old(against)
        for stretch in self.site.store.stretches:
            changes.compare(b"", self._dated.lines(stretch) if stretch.size else b"")
        return changes.each()

    def pages(self, near: Span | None = None) -> Iterator[Page]:
        """The listed pages: all, or those of the stretches that reach into `near`."""
        for stretch in self.site.store.stretches:
            if stretch.size and (not near or (stretch.start < near.end and near.start < stretch.end)):
                yield from self._dated.pages(stretch).each()

    def skips(self, span: Span = FILES) -> Iterator[Skip]:
        """What is left out: by default the files and folders, without the extra URLs."""
        return (skip for batch in self.site.store.batches(span) for skip in sorted(batch.skips))

    @cached_property
    def files(self) -> list[SitemapFile]:
        """The entry point, and then the parts."""
        if not self.site.urls:
            return []
        plan = self._plan(staging := _DryStaging(self._snapshot))
        parts = [SitemapFile(part.name, part.date, part.urls, staging.sizes[part.name]) for part in plan.parts]
        return [SitemapFile(self.site.settings.entry_name, "", self.site.urls, len(plan.entry_point)), *parts]

    def file_with(self, url: str) -> str:
        self._plan(staging := _DryStaging(self._snapshot, url))
        return staging.part_with_url or self.site.settings.entry_name

    def _plan(self, staging: Staging) -> Plan:
        return Planner(self._snapshot, staging, renders_all=True).plan()

    @cached_property
    def _dated(self) -> DatedPages:
        return DatedPages(self._snapshot, self._pairing)

    @cached_property
    def _pairing(self) -> Pairing:
        return self._planner.pair_all()

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self._snapshot, _DryStaging(self._snapshot))


def _with_examples(warning: GroupedMessage, examples: list[str]) -> GroupedMessage:
    """These come first. The warning may have others, which no batch gave."""
    given = set(examples)
    return warning._replace(examples=[*examples, *(each for each in warning.examples if each not in given)])


def with_preview(settings: Settings, use: Callable[[Preview], _T], progress_bar: ProgressBar = no_progress_bar) -> _T:
    """Scan the site and call `use`. It is called again if the cache proves damaged."""
    with Engine(settings, is_dry=True, progress_bar=progress_bar) as engine:
        return engine.with_snapshot(EVERYTHING, lambda snapshot: use(Preview(snapshot)))
