"""The update: read what is published, survey the site, guard, plan, commit."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from fsmap.announce.files import announcement_files, shown_name
from fsmap.dates.sources import CONTENT
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.hidden import hidden_pages
from fsmap.guess.locate import locate
from fsmap.guess.work_out import Guesser
from fsmap.hints.generator import guesses_for, hints_on_generator, notes_on_hidden_pages
from fsmap.hints.serving import hints_on_robots, hints_on_serving
from fsmap.hints.site import (
    hints_about_pages,
    hints_about_site,
    warnings_about,
    with_every_place,
)
from fsmap.history.history import History
from fsmap.history.live import LiveSitemap
from fsmap.history.named import NamedSitemap
from fsmap.history.state import RemovedEntry, RemovedPages
from fsmap.messages import Notice, unmuted
from fsmap.rules.judge import Judge
from fsmap.scan.cache import CACHE_FAULTS, Cache
from fsmap.scan.store import Store
from fsmap.scan.tally import SKIPPED
from fsmap.scan.tree import Tree
from fsmap.scan.walk import EVERYTHING, Scope
from fsmap.settings import Settings
from fsmap.settings.worked_out import Guess
from fsmap.site.hidden import HIDDEN, Hidden
from fsmap.site.site import PART_DIGESTS, Site
from fsmap.site.survey import OnLinks, Surveyor
from fsmap.sitemap.folder import OutFolder, Staging
from fsmap.sitemap.source import DiskError
from fsmap.system.locks import locked
from fsmap.system.progress import ProgressBar, Say, no_progress_bar
from fsmap.update.commit import CommitNotices, commit, mark_reverted_parts
from fsmap.update.date_messages import hints_on_dates, notes_on_dates
from fsmap.update.dates import DateCounts
from fsmap.update.guard import Guards, guard, guard_entry_point, guard_redesign
from fsmap.update.mtimes import were_all_copied
from fsmap.update.planner import Plan, Planner
from fsmap.update.snapshot import Snapshot
from fsmap.update.summary import Summary

_T = TypeVar("_T")


class Mode(Enum):
    """The ways to run. `HOOK` and `CHECK` leave a sitemap in an older format as it is, while it is up to date."""

    BUILD = auto()
    WATCH = auto()  # as a build, but a broken address never stops it
    HOOK = auto()
    CHECK = auto()  # it writes nothing but the cache
    PREVIEW = auto()  # as a build would go, but it too writes nothing


class _MtimesAreUntrueError(Exception):
    """The update must start again, with `content` dates."""


class Observer(NamedTuple):
    """What the caller wants to hear of while an update runs."""

    progress_bar: ProgressBar = no_progress_bar
    on_wait: Say | None = None  # while another process holds the lock
    on_links: OnLinks = lambda links: None  # that a scan meets
    shows_hints: bool = True  # if not, the hints that are given only once wait for a run that will show them
    shows_every_place: bool = False  # of each warning and hint, and not only the first few
    command_line: Callable[[str], str] = lambda name: f"fsmap {name}"  # for messages, with this site's arguments


class Engine:
    """Makes updates, and holds what outlives one."""

    def __init__(
        self,
        settings: Settings,
        mode: Mode = Mode.BUILD,
        observer: Observer | None = None,
        staged: Tree | None = None,
        *,
        fallback: NamedSitemap | None = None,
        restores_from: NamedSitemap | None = None,
    ) -> None:
        """`staged` is the hook's tree, with which git's sitemaps count too. `fallback` is the history if no other is.

        `restores_from` has the dates that the first update gives the pages, whatever their history says.
        """
        settings = locate(settings)
        if restores_from:
            settings = _with_content_dates(settings)
            restores_from.whole()
        self._settings, self._mode, self._observer, self._staged = settings, mode, observer or Observer(), staged
        self._fallback, self._restores_from = fallback, restores_from
        self._is_dry = mode in (Mode.CHECK, Mode.PREVIEW)
        self._is_first_update = True
        self._judge = Judge(settings)
        self._resources = ExitStack()
        hook_root = staged.root.folder if staged else None
        self._cache = self._resources.enter_context(closing(Cache(settings, hook_root)))
        self._unsaved_removals: list[RemovedEntry] = []
        self._previous: NamedSitemap | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def update(self, scope: Scope = EVERYTHING, guards: Guards | None = None) -> Summary:
        """Bring the sitemap up to date with the folders in `scope`."""
        started = time.monotonic()
        update = partial(self._update, guards=guards or Guards())
        try:
            summary = self.with_snapshot(scope, update)
        except _MtimesAreUntrueError:
            reason = "nearly all pages got new mtimes together, as from a copy"
            self._settings = self._settings.with_guesses([Guess("lastmod", CONTENT, reason)])
            summary = self.with_snapshot(EVERYTHING, update)
        self._is_first_update = False
        hints = unmuted(summary.hints + self._cache.take_hints(), self._settings.mute)
        warnings = unmuted(summary.warnings, self._settings.mute)
        return replace(summary, warnings=warnings, hints=hints, seconds=time.monotonic() - started)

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
                    stack.enter_context(locked(folder, self._observer.on_wait))
            store = stack.enter_context(self._cache.transaction())
            out = OutFolder.read(folder, settings.name, store.kept(PART_DIGESTS) or {})
            guesser = Guesser(settings, tree, is_hook=bool(self._staged))
            history = self._history(guesser.before_history(), out, tree)
            settings, memo = guesser.after_history(history)
            site = self._survey(settings, tree, store, scope, history, guesser.built)
            if site.hidden:
                memo[HIDDEN] = sorted(site.hidden.values())
            yield Snapshot(
                site=site,
                history=history,
                out=out,
                removed_pages=RemovedPages(site.settings, site.clock.now, self._unsaved_removals),
                keeps_dates=settings.keep_dates and self._is_first_update,
                restores_from=self._restores_from if self._is_first_update else None,
                memo=memo,
                build_command=self._observer.command_line("build"),
            )

    def _history(self, settings: Settings, out: OutFolder, tree: Tree) -> History:
        if not self._previous and (location := settings.previous_location):
            previous = NamedSitemap(location, settings) if settings.previous else LiveSitemap(settings)
            self._previous = self._resources.enter_context(closing(previous))
        if self._is_first_update:
            return History(settings, out, tree, self._previous, self._fallback, bool(self._staged))
        # What a watch has once published includes all that `--previous` had to give.
        return History(settings, out, tree, None, self._previous, bool(self._staged))

    def _survey(
        self, settings: Settings, tree: Tree, store: Store, scope: Scope, history: History, built: BuiltSite
    ) -> Site:
        def find_hidden(site: Site) -> Hidden:
            return hidden_pages(site, built, history)

        surveyor = Surveyor(tree, store, self._observer.progress_bar, self._observer.on_links, find_hidden)
        return surveyor.survey(self._judge.with_settings(settings), scope)

    def _update(self, snapshot: Snapshot, guards: Guards) -> Summary:
        settings, site, history, out = snapshot.site.settings, snapshot.site, snapshot.history, snapshot.out
        guard(site, history, guards)
        guard_entry_point(history, out.path / settings.entry_name)
        announcements = announcement_files(settings, Path(os.path.realpath(settings.root)), out.path)
        if self._mode in (Mode.HOOK, Mode.CHECK):
            snapshot = _in_older_format_if_up_to_date(snapshot)

        def on_dated(counts: DateCounts) -> None:
            guard_redesign(counts, site.urls, guards.restyled_when_quiet)
            guards.before_writing()

        staging = Staging(out, settings.entry_name, self._is_dry, guards.before_writing, site.home_page)
        with _writing_to(settings.out_folder), staging:
            plan = Planner(snapshot, staging).plan(on_dated)
            if self._may_turn_to_content(snapshot) and were_all_copied(site, plan.change_counts):
                raise _MtimesAreUntrueError
            address_hints = self._check_addresses(snapshot, plan)
            if not self._is_dry:
                mark_reverted_parts(snapshot, plan)
            staging.add(settings.entry_name, plan.entry_point, history.is_on_disk(plan.entry_point))
            staging.add_compressed_twin(plan.entry_point)
            written = list(staging.names)
            obsolete = sorted(out.own_parts.keys() - {part.name for part in plan.parts})
            files = [settings.entry_name, *(part.name for part in plan.parts)]
            hints = self._hints(snapshot, plan, files, bool(written))
            said = CommitNotices() if self._is_dry else commit(snapshot, plan, staging, obsolete, announcements)
        warnings, hints = [*history.warnings, *warnings_about(site), *said.warnings], address_hints + hints + said.hints
        if self._observer.shows_every_place:
            warnings, hints = with_every_place(warnings, site), with_every_place(hints, site)
        return Summary(
            urls=site.urls,
            skipped=site.tally.of(SKIPPED),
            written=written + [shown_name(settings, path) for path in announcements],
            removed=obsolete,
            unchanged=len(set(files).difference(written)),
            warnings=warnings,
            hints=hints,
            files=files,
            changes=plan.change_counts.counts,
            changed_urls=plan.change_counts.examples,
            notes=[
                *notes_on_dates(site, history, plan.date_counts, snapshot.restores_from),
                *notes_on_hidden_pages(site, history),
                *said.notes,
            ],
            guesses=guesses_for(site),
            news_outdated_at=site.news.outdated_at if site.news else None,
        )

    def _may_turn_to_content(self, snapshot: Snapshot) -> bool:
        """A watch never does: it sees a copy in pieces, and someone may touch every page while it runs."""
        is_by_default = snapshot.site.settings.is_guessed("lastmod") and not snapshot.site.has_fingerprints
        return is_by_default and snapshot.history.has_own and self._mode is not Mode.WATCH

    def _check_addresses(self, snapshot: Snapshot, plan: Plan) -> list[Notice]:
        """Raises if one is broken and the settings forbid that. An update that removes nothing is spared the work."""
        is_watch, history = self._mode is Mode.WATCH, snapshot.history
        is_required = self._settings.require_redirects and not is_watch
        if not (is_required or self._observer.shows_hints):
            return []
        comparison, counts = plan.comparison, plan.change_counts.counts
        if history.committed:  # a watch or a build may have seen a deletion first, and changed the sitemap on disk
            comparison = comparison.against(history.committed.files(restored=""))
            counts = comparison.counts().counts
        # A generator's sitemap that has none of the pages was made with a wrong address, and is not yet published.
        is_of_this_site = history.is_published or counts["added"] < snapshot.site.urls
        if not (is_required or (counts["removed"] and is_of_this_site)):
            return []
        from fsmap.update.broken import hint_at_broken, require_redirects

        command = self._observer.command_line("redirects")
        if is_required:
            return require_redirects(snapshot, comparison, command)
        return hint_at_broken(snapshot, comparison, command, self._is_dry, is_watch)

    def _hints(self, snapshot: Snapshot, plan: Plan, files: list[str], has_written: bool) -> list[Notice]:
        """Those about the history and dates of this update, and any about the site that have not been given before."""
        site, history = snapshot.site, snapshot.history
        hints = [*history.hints, *hints_on_dates(site, history, plan.date_counts, snapshot.keeps_dates)]
        if self._is_dry or not self._observer.shows_hints:
            return hints
        # A watch is silent unless it writes. Without a cache, only that keeps each run from repeating itself.
        if has_written or (self._is_first_update and self._cache.is_kept):
            hints += site.not_given_before(hints_about_pages(site))
        if self._is_first_update and (has_written or self._cache.is_kept):
            hints += site.not_given_before([*hints_on_robots(site, files), *hints_on_serving(site, files)])
        if has_written and self._is_first_update:
            hints += site.not_given_before([*hints_about_site(site, snapshot.out), *hints_on_generator(site, history)])
        return hints


def _with_content_dates(settings: Settings) -> Settings:
    """Only those draw on history, so under any other source the next build would undo a restore."""
    if settings.lastmod and CONTENT not in settings.lastmod:
        raise UsageError(
            f"--restore-dates needs content dates, since --lastmod {','.join(settings.lastmod)} would not keep them. "
            "Set lastmod to content."
        )
    return settings.model_copy(update={"lastmod": settings.lastmod or (CONTENT,)})


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FsmapError(
            f"Cannot write to {folder}: {cause(error)}. Check its permissions and free space, or choose another --out."
        ) from error


def _in_older_format_if_up_to_date(snapshot: Snapshot) -> Snapshot:
    """Return the snapshot with the sitemap's older fingerprints, if with those it would stay just as it is."""
    site, version = snapshot.site, snapshot.history.older_format
    if not (version and site.has_fingerprints):
        return snapshot
    older = snapshot._replace(site=replace(site, format_version=version))
    staging = Staging(snapshot.out, site.settings.entry_name, is_dry=True)
    plan = Planner(older, staging).plan()
    is_up_to_date = snapshot.history.is_on_disk(plan.entry_point) and not staging.names
    return older if is_up_to_date else snapshot
