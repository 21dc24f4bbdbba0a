"""What a build would make of each file. It writes no sitemap, and goes through the same code as one that does."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from fsmap.engine.advice import warnings_about
from fsmap.engine.compose import Composer, Page
from fsmap.engine.plan import Plan, Planner
from fsmap.engine.survey import Progress
from fsmap.engine.update import Engine, Look
from fsmap.scan.folders import Skip
from fsmap.scan.keys import END
from fsmap.scan.runs import Run
from fsmap.scan.walk import EVERYTHING
from fsmap.settings import Settings
from fsmap.sitemap.publish import Stage
from fsmap.sitemap.text import urls_in

_T = TypeVar("_T")


class File(NamedTuple):
    """A file of the sitemap."""

    name: str
    date: str  # in the index
    urls: int
    size: int  # before gzip


class _Witness(Stage):
    """Sees every file of a plan, and stages none."""

    def __init__(self, look: Look, url: str) -> None:
        super().__init__(look.out, is_dry=True)
        self._url = url
        self.sizes: dict[str, int] = {}
        self.holder = ""

    def offer(self, name: str, data: bytes, is_on_disk: bool) -> None:
        self.sizes[name] = len(data)
        if self._url and self._url in urls_in(data.decode()):
            self.holder = name


class Preview:
    def __init__(self, look: Look) -> None:
        self._look = look
        self.site = look.site

    @property
    def warnings(self) -> list[str]:
        return [*self._look.history.warnings, *warnings_about(self.site)]

    def pages(self, runs: Iterable[Run] | None = None) -> Iterator[Page]:
        """Of these runs, or of all. Finish with one answer before asking anything else: they share a ledger."""
        return self._composer().pages(self.site.store.runs((b"", END)) if runs is None else runs)

    def skips(self) -> Iterator[Skip]:
        return (skip for run in self.site.store.runs((b"", END)) for skip in sorted(run.skips))

    @cached_property
    def files(self) -> list[File]:
        """The entry point, and then the parts."""
        if not self.site.urls:
            return []
        plan, witness = self._rehearse()
        entry = File(self.site.settings.entry_name, "", self.site.urls, len(plan.entry))
        return [entry, *(File(row.name, row.date, row.urls, witness.sizes[row.name]) for row in plan.rows)]

    def file_with(self, url: str) -> str:
        return self._rehearse(url)[1].holder or self.site.settings.entry_name

    def _rehearse(self, url: str = "") -> tuple[Plan, _Witness]:
        for stretch in self.site.store.stretches:
            stretch.memo = None  # so that every part is rendered
        witness = _Witness(self._look, url)
        return Planner(*self._look, witness).plan(), witness

    def _composer(self) -> Composer:
        site, history, _, ledger = self._look
        if not site.has_fingerprints:
            return Composer(site, None)
        ledger.begin(history.pasts(), (url for run in site.store.runs((b"", END)) for url in urls_in(run.lines)))
        return Composer(site, ledger)


def with_preview(settings: Settings, use: Callable[[Preview], _T], progress: Progress = lambda done, total: None) -> _T:
    """`use` is called again if the cache proves damaged."""
    with Engine(settings, is_dry=True, progress=progress) as engine:
        return engine.with_look(EVERYTHING, lambda look: use(Preview(look)))
