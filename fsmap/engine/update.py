"""The update: read what is published, survey the site, guard, plan, commit."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from fsmap.announce.files import announcement_files, shown_name
from fsmap.dates.sources import CONTENT
from fsmap.engine.advice import hints_about_pages, hints_about_site, not_given_before, warnings_about
from fsmap.engine.commit import PART_DIGESTS, Messages, commit, mark_reverted_parts
from fsmap.engine.dates_advice import hints_on_dates, notes_on_dates
from fsmap.engine.generator_advice import hints_on_generator
from fsmap.engine.guard import Guards, guard, guard_link, guard_redesign
from fsmap.engine.serving_advice import hints_on_robots
from fsmap.engine.summary import Summary
from fsmap.engine.upgrade import as_version_1_if_up_to_date
from fsmap.errors import FsmapError, cause
from fsmap.history.committed import committed_sitemaps
from fsmap.history.history import History
from fsmap.history.named import NamedSitemap
from fsmap.history.old_entries import OldEntries
from fsmap.history.search import Search
from fsmap.locks import locked
from fsmap.plan.dating import DatingCounts
from fsmap.plan.planner import Plan, Planner
from fsmap.plan.scratch import temporary_scratch
from fsmap.plan.snapshot import Snapshot
from fsmap.progress import ProgressBar, Say, no_progress_bar
from fsmap.rules.judge import Judge
from fsmap.scan.cache import CACHE_FAULTS, Cache
from fsmap.scan.tree import Tree
from fsmap.scan.walk import EVERYTHING, Scope
from fsmap.settings import Settings
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.publish import Staging
from fsmap.sitemap.source import DiskError
from fsmap.survey.scan import Dating, OnLinks, Surveyor
from fsmap.tally import EXAMPLES, SKIPPED

_T = TypeVar("_T")


class Engine:
    """Holds what outlives one update. With `is_dry`, it writes nothing but its cache.

    With `upgrades_format` off, a sitemap in an older format is left as it is for as long as it is up to date. With
    `gives_hints` off, the hints that are given only once wait for a run that will show them. `staged` is the hook's
    tree, with which the committed sitemaps count too. `on_links` hears of the links that each scan meets.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        is_dry: bool = False,
        upgrades_format: bool = True,
        gives_hints: bool = True,
        staged: Tree | None = None,
        progress_bar: ProgressBar = no_progress_bar,
        on_wait: Say | None = None,
        on_links: OnLinks = lambda links: None,
    ) -> None:
        self._settings, self._is_dry, self._staged = settings, is_dry, staged
        self._upgrades_format, self._gives_hints = upgrades_format, gives_hints
        self._progress_bar, self._on_wait, self._on_links = progress_bar, on_wait, on_links
        self._is_first_update = True
        self._judge = Judge(settings)
        self._resources = ExitStack()
        self._cache = self._resources.enter_context(closing(Cache(settings, is_for_hook=bool(staged))))
        self._old_entries = self._resources.enter_context(closing(OldEntries(settings.base_url)))
        self._previous = None
        if location := settings.previous_location:
            self._previous = self._resources.enter_context(closing(NamedSitemap(location, settings)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def update(self, scope: Scope = EVERYTHING, guards: Guards | None = None) -> Summary:
        """Bring the sitemap up to date with the folders in `scope`."""
        started = time.monotonic()
        summary = self.with_snapshot(scope, lambda snapshot: self._update(snapshot, guards or Guards()))
        self._is_first_update = False
        return replace(summary, hints=summary.hints + self._cache.take_hints(), seconds=time.monotonic() - started)

    def with_snapshot(self, scope: Scope, use: Callable[[Snapshot], _T]) -> _T:
        """Call `use` under the lock. If the cache proves damaged, call it once more, with a new one."""
        for is_last_try in (False, True):
            try:
                with self._snapshot(scope) as snapshot:
                    return use(snapshot)
            except DiskError as error:
                raise FsmapError(
                    f"{error}. The old sitemap is kept. Check the disk or mount, and run again."
                ) from error
            except CACHE_FAULTS as error:
                self._cache.abandon(error)
                if is_last_try:
                    raise FsmapError(
                        f"Cannot use temporary storage: {error}. Free some space, or set TMPDIR."
                    ) from error
        raise AssertionError

    @contextmanager
    def _snapshot(self, scope: Scope) -> Iterator[Snapshot]:
        settings = self._settings
        tree = self._staged or Tree.of(settings)
        is_in_root = settings.out_folder == settings.root and not self._staged
        folder = tree.root.folder if is_in_root else Path(os.path.realpath(settings.out_folder))
        with ExitStack() as stack:
            with _writing_to(settings.out_folder):
                if not (self._is_dry or is_in_root):
                    folder.mkdir(parents=True, exist_ok=True)
                if not self._is_dry or folder.is_dir():
                    stack.enter_context(locked(folder, self._on_wait))
            store = stack.enter_context(self._cache.transaction())
            out = OutFolder.read(folder, settings.name, store.kept(PART_DIGESTS) or {})
            # What a watch has once published includes all that `--previous` had to give.
            found = Search(settings, out, tree, self._previous, previous_is_spent=not self._is_first_update)
            committed = committed_sitemaps(folder, settings, found.entry_point_on_disk) if self._staged else None
            history = History(settings, out, found, committed)
            surveyor = Surveyor(tree, _dating(settings, history), store, self._progress_bar, self._on_links)
            site = surveyor.survey(self._judge, scope)
            scratch = stack.enter_context(temporary_scratch())
            keeps_dates = settings.keep_dates and self._is_first_update
            yield Snapshot(site, history, out, self._old_entries, scratch, keeps_dates)

    def _update(self, snapshot: Snapshot, guards: Guards) -> Summary:
        settings, site, history, out = self._settings, snapshot.site, snapshot.history, snapshot.out
        guard(site, history, guards)
        guard_link(history, out.path / settings.entry_name)
        announcements = announcement_files(settings, Path(os.path.realpath(settings.root)), out.path)
        if not self._upgrades_format:
            snapshot = as_version_1_if_up_to_date(snapshot)

        def on_dated(counts: DatingCounts) -> None:
            guard_redesign(counts, site.urls, guards.restyled_when_quiet)
            guards.before_writing()

        staging = Staging(out, settings.entry_name, self._is_dry, guards.before_writing)
        with _writing_to(settings.out_folder), staging:
            plan = Planner(snapshot, staging).plan(on_dated)
            if not self._is_dry:
                mark_reverted_parts(snapshot, plan)
            staging.add(settings.entry_name, plan.entry_point, history.is_on_disk(plan.entry_point))
            written = list(staging.names)
            obsolete = sorted(out.own_parts.keys() - {part.name for part in plan.parts})
            files = [settings.entry_name, *(part.name for part in plan.parts)]
            hints = self._hints(snapshot, plan, files, bool(written))
            said = Messages() if self._is_dry else commit(snapshot, plan, staging, obsolete, announcements)
        return Summary(
            urls=site.urls,
            skipped=site.tally.of(SKIPPED),
            written=written + [shown_name(settings, path) for path in announcements],
            removed=obsolete,
            unchanged=len(files) - len(written),
            warnings=[*history.warnings, *warnings_about(site), *said.warnings],
            hints=hints + said.hints,
            files=files,
            changes=plan.change_counts.counts,
            changed_urls={kind: urls[:EXAMPLES] for kind, urls in plan.change_counts.examples.items()},
            notes=[*notes_on_dates(snapshot, plan.dating_counts), *said.notes],
            news_outdated_at=site.news.outdated_at if site.news else None,
        )

    def _hints(self, snapshot: Snapshot, plan: Plan, files: list[str], has_written: bool) -> list[str]:
        """Those about the history and dates of this update, and any about the site that have not been given before."""
        hints = [*snapshot.history.hints, *hints_on_dates(snapshot, plan.dating_counts)]
        if self._is_dry or not self._gives_hints:
            return hints
        # A watch is silent unless it writes. Without a cache, only that keeps each run from repeating itself.
        if has_written or (self._is_first_update and self._cache.is_kept):
            hints += not_given_before(hints_about_pages(snapshot.site), snapshot.site.store)
        if self._is_first_update and (has_written or self._cache.is_kept):
            hints += not_given_before(hints_on_robots(snapshot.site, files), snapshot.site.store)
        if has_written and self._is_first_update:
            hints += not_given_before(hints_about_site(snapshot.site, snapshot.out), snapshot.site.store)
            added = plan.change_counts.examples["added"]
            hints += not_given_before(hints_on_generator(snapshot.site, snapshot.history, added), snapshot.site.store)
        return hints


def _dating(settings: Settings, history: History) -> Dating:
    """The sources are those that the settings name. Else `content` for a sitemap with fingerprints, and else mtime."""
    sources = settings.lastmod or ((CONTENT,) if history.has_fingerprints else ("mtime",))
    return Dating(() if sources == ("none",) else sources, history.may_have_version_1_fingerprints)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FsmapError(
            f"Cannot write to {folder}: {cause(error)}. Check its permissions and free space, or choose another --out."
        ) from error
