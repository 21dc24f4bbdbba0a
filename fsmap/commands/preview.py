"""Works out what a build would do with each file. It runs the same code as a build, but writes no sitemap."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from fsmap.hints.site import canonical_hints, hints_about_pages, warnings_about, with_every_place
from fsmap.history.named import NamedSitemap
from fsmap.history.own import OldFile
from fsmap.messages import Notice, unmuted
from fsmap.scan.ranges import PartRange
from fsmap.scan.walk import EVERYTHING
from fsmap.settings import Settings
from fsmap.site.pages import Page
from fsmap.sitemap.folder import Staging
from fsmap.sitemap.format import urls_in
from fsmap.system.progress import ProgressBar, no_progress_bar
from fsmap.update.comparison import Comparison
from fsmap.update.date_messages import hints_on_dates
from fsmap.update.engine import Engine, Mode, Observer
from fsmap.update.guard import Guards, guard_against_lost_pages, guard_entry_point
from fsmap.update.planner import Plan, Planner
from fsmap.update.snapshot import Snapshot

_T = TypeVar("_T")


class SitemapFile(NamedTuple):
    """One file that a build would write."""

    name: str
    date: str  # as the index gives it
    urls: int  # how many it lists
    size: int  # in bytes, before gzip


class _DryStaging(Staging):
    """A `Staging` that writes nothing. It records the size of each sitemap part, and which part lists `url`."""

    def __init__(self, snapshot: Snapshot, url: str = "") -> None:
        super().__init__(snapshot.out, snapshot.site.settings.entry_name, is_dry=True)
        self._url = url
        self.sizes: dict[str, int] = {}
        self.part_with_url = ""

    def add(self, name: str, data: bytes, is_on_disk: bool) -> None:
        self.sizes[name] = len(data)
        # Only the first match counts, because the news part, which comes last, lists some URLs again.
        is_searching = self._url and not self.part_with_url
        if is_searching and self._url in urls_in(data):
            self.part_with_url = name


class Preview:
    """A scanned site, with the pages, changes, files and messages that a build of it would produce."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.site = snapshot.site

    @property
    def warnings(self) -> list[Notice]:
        return self._to_show([*self._snapshot.history.warnings, *warnings_about(self.site)])

    @property
    def page_hints(self) -> list[Notice]:
        """Return all the hints about pages, including those that a build has given before."""
        return self._to_show([*hints_about_pages(self.site), *canonical_hints(self.site)])

    @property
    def date_hints(self) -> list[Notice]:
        history = self._snapshot.history
        hints = hints_on_dates(self.site, history, self._comparison.date_counts, self._snapshot.keeps_dates)
        return [*history.hints, *hints]

    @property
    def is_published(self) -> bool:
        """Return whether the site has an earlier sitemap to compare with."""
        return self._snapshot.history.is_published

    def check_guards(self) -> None:
        """Raise the error with which a build would refuse to replace the sitemap, if it would."""
        snapshot = self._snapshot
        guard_against_lost_pages(self.site, snapshot.history, Guards())
        guard_entry_point(snapshot.history, snapshot.out.path / self.site.settings.entry_name)

    def compared(self, against: Iterable[OldFile] | None = None) -> Comparison:
        """Compare the site with the sitemap files in `against`, or by default with those that a build would replace."""
        if against is None:
            return self._comparison
        return self._comparison.against(against)

    def pages(self, part_ranges: list[PartRange] | None = None) -> Iterator[Page]:
        """Yield the listed pages, with the dates that a build would give them.

        If `part_ranges` is given, yield only the pages that belong in those parts of the sitemap.
        """
        if part_ranges is None:
            part_ranges = self.site.part_ranges
        for part_range in part_ranges:
            # Only `content` dates depend on the comparison, which takes time.
            source = self._comparison if self.site.has_fingerprints else self.site
            yield from source.pages_in(part_range).each()

    @cached_property
    def files(self) -> list[SitemapFile]:
        """Return the files that a build would write: the main sitemap file, and then any parts that it indexes."""
        if not self.site.urls:
            return []
        staging = _DryStaging(self._snapshot)
        plan = self._plan(staging)
        entry_point = SitemapFile(self.site.settings.entry_name, "", self.site.urls, len(plan.entry_point))
        parts = [SitemapFile(part.name, part.date, part.urls, staging.sizes[part.name]) for part in plan.parts]
        return [entry_point, *parts]

    def file_with(self, url: str) -> str:
        """Return the name of the sitemap file that would list this URL."""
        staging = _DryStaging(self._snapshot, url)
        self._plan(staging)
        return staging.part_with_url or self.site.settings.entry_name

    def _to_show(self, notices: list[Notice]) -> list[Notice]:
        """Return the notices that are not muted, each with the full list of the files that it is about."""
        return with_every_place(unmuted(notices, self.site.settings.mute), self.site)

    def _plan(self, staging: Staging) -> Plan:
        return Planner(self._snapshot, staging, renders_all=True).plan()

    @cached_property
    def _comparison(self) -> Comparison:
        return Planner(self._snapshot, _DryStaging(self._snapshot)).compare_all()


def with_preview(
    settings: Settings,
    use: Callable[[Preview], _T],
    progress_bar: ProgressBar = no_progress_bar,
    against: NamedSitemap | None = None,
) -> _T:
    """Scan the site, call `use` with its `Preview`, and return the result.

    If the cache turns out to be damaged, `use` is called a second time. `against` is a sitemap to compare with. If the
    site has no earlier sitemap of its own, the pages take their dates from `against`.
    """
    if against:
        against.whole()  # If there is no such sitemap, fail before the scan.
    with Engine(settings, Mode.PREVIEW, Observer(progress_bar), fallback=against) as engine:
        return engine.with_snapshot(EVERYTHING, lambda snapshot: use(Preview(snapshot)))
