"""Runs an update: it locks the output folder, reads the history, surveys the site, and plans and commits new files."""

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
from fsmap.errors import FsmapError, cause
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.hidden import hidden_pages
from fsmap.guess.locate import locate
from fsmap.guess.work_out import Guesser
from fsmap.hints.generator import guesses_for, hints_on_generator, notes_on_hidden_pages
from fsmap.hints.serving import hints_on_robots, hints_on_serving
from fsmap.hints.site import hints_about_pages, hints_about_site, warnings_about, with_every_place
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
from fsmap.update.guard import Guards, guard_against_lost_pages, guard_entry_point, guard_redesign
from fsmap.update.mtimes import were_all_copied
from fsmap.update.planner import Plan, Planner, in_older_format_if_up_to_date
from fsmap.update.restore import with_content_dates
from fsmap.update.snapshot import Snapshot
from fsmap.update.summary import Summary

_T = TypeVar("_T")


class Mode(Enum):
    """The ways to run an update.

    `HOOK` and `CHECK` leave a sitemap in an older fingerprint format if it is otherwise up to date.
    """

    BUILD = auto()
    WATCH = auto()  # like a build, but a broken address never stops it
    HOOK = auto()
    CHECK = auto()  # writes nothing but the cache
    PREVIEW = auto()  # decides as a build would, but writes nothing but the cache


class _MtimesAreFromCopyError(Exception):
    """The pages' mtimes are the time of a copy, so the update must start again with `content` dates."""


class Observer(NamedTuple):
    """The caller's callbacks for an update, and its choices about messages."""

    progress_bar: ProgressBar = no_progress_bar
    on_wait: Say | None = None  # called while another process holds the lock
    on_links: OnLinks = lambda links: None  # called with the symlinks that a scan meets
    shows_hints: bool = True  # if not, the hints that are given only once wait for a run that will show them
    shows_every_place: bool = False  # whether each warning and hint names all its files, and not only the first few
    command_line: Callable[[str], str] = lambda name: f"fsmap {name}"  # gives a command with this site's arguments


class Engine:
    """Updates one site's sitemap, and holds what lasts from one update to the next, such as the cache."""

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
        """Prepare to update the site that `settings` describes.

        Only the pre-commit hook gives `staged`, which is the site as it is in git's index. The sitemaps committed in
        git then count as history too. `fallback` is a sitemap to use as the history if no other is found.
        `restores_from` is the sitemap for `--restore-dates`: the first update gives the pages its dates, whatever their
        history says.
        """
        settings = locate(settings)
        if restores_from:
            settings = with_content_dates(settings)
            restores_from.whole()  # This raises at once if that sitemap is missing or damaged.
        self._settings = settings
        self._mode = mode
        self._observer = observer or Observer()
        self._staged = staged
        self._fallback = fallback
        self._restores_from = restores_from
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
        except _MtimesAreFromCopyError:
            reason = "nearly all pages got new modification times at once, as when a site is copied"
            self._settings = self._settings.with_guesses([Guess("lastmod", CONTENT, reason)])
            summary = self.with_snapshot(EVERYTHING, update)
        self._is_first_update = False
        hints = unmuted(summary.hints + self._cache.take_hints(), self._settings.mute)
        warnings = unmuted(summary.warnings, self._settings.mute)
        return replace(summary, warnings=warnings, hints=hints, seconds=time.monotonic() - started)

    def with_snapshot(self, scope: Scope, use: Callable[[Snapshot], _T]) -> _T:
        """Lock the output folder, take a snapshot, and return `use(snapshot)`.

        If the cache proves damaged, try once more with a new cache.
        """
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
        """Lock the output folder, read the history, work out the missing settings, and survey the site."""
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
        if not self._previous and settings.previous_location:
            previous = NamedSitemap(settings.previous, settings) if settings.previous else LiveSitemap(settings)
            self._previous = self._resources.enter_context(closing(previous))
        reads_commits = bool(self._staged)
        if self._is_first_update:
            return History(settings, out, tree, self._previous, self._fallback, reads_commits)
        # Once a watch has published a sitemap, that has all that `--previous` had to give.
        return History(settings, out, tree, previous=None, fallback=self._previous, reads_commits=reads_commits)

    def _survey(
        self, settings: Settings, tree: Tree, store: Store, scope: Scope, history: History, built: BuiltSite
    ) -> Site:
        def find_hidden(site: Site) -> Hidden:
            return hidden_pages(site, built, history)

        surveyor = Surveyor(tree, store, self._observer.progress_bar, self._observer.on_links, find_hidden)
        return surveyor.survey(self._judge.with_settings(settings), scope)

    def _update(self, snapshot: Snapshot, guards: Guards) -> Summary:
        """Check that the site is fit to publish, plan the new files, and commit them unless this is a dry run."""
        site = snapshot.site
        settings = site.settings
        history = snapshot.history
        out = snapshot.out
        guard_against_lost_pages(site, history, guards)
        guard_entry_point(history, out.path / settings.entry_name)
        announcements = announcement_files(settings, Path(os.path.realpath(settings.root)), out.path)
        if self._mode in (Mode.HOOK, Mode.CHECK):
            snapshot = in_older_format_if_up_to_date(snapshot)

        def on_dated(counts: DateCounts) -> None:
            guard_redesign(counts, site.urls, guards.restyled_when_quiet)
            guards.before_writing()

        staging = Staging(out, settings.entry_name, self._is_dry, guards.before_writing, site.home_page)
        with _writing_to(settings.out_folder), staging:
            plan = Planner(snapshot, staging).plan(on_dated)
            if self._may_switch_to_content_dates(snapshot) and were_all_copied(site, plan.change_counts):
                raise _MtimesAreFromCopyError
            hints = self._check_addresses(snapshot, plan)
            if not self._is_dry:
                mark_reverted_parts(snapshot, plan)
            staging.add(settings.entry_name, plan.entry_point, history.is_on_disk(plan.entry_point))
            staging.add_gzip_copy(plan.entry_point)
            written = list(staging.names)
            part_names = [part.name for part in plan.parts]
            obsolete = sorted(out.own_parts.keys() - part_names)
            file_names = [settings.entry_name, *part_names]
            hints += [*history.hints, *hints_on_dates(site, history, plan.date_counts, snapshot.keeps_dates)]
            hints += self._new_hints_about_site(snapshot, file_names, has_written=bool(written))
            commit_notices = CommitNotices()
            if not self._is_dry:
                commit_notices = commit(snapshot, plan, staging, obsolete, announcements)

        warnings = [*history.warnings, *warnings_about(site), *commit_notices.warnings]
        hints += commit_notices.hints
        if self._observer.shows_every_place:
            warnings = with_every_place(warnings, site)
            hints = with_every_place(hints, site)
        return Summary(
            urls=site.urls,
            skipped=site.tally.of(SKIPPED),
            written=written + [shown_name(settings, path) for path in announcements],
            removed=obsolete,
            unchanged=len(set(file_names).difference(written)),
            warnings=warnings,
            hints=hints,
            files=file_names,
            changes=plan.change_counts.counts,
            changed_urls=plan.change_counts.examples,
            notes=[
                *notes_on_dates(site, history, plan.date_counts, snapshot.restores_from),
                *notes_on_hidden_pages(site, history),
                *commit_notices.notes,
            ],
            guesses=guesses_for(site),
            news_outdated_at=site.news.outdated_at if site.news else None,
        )

    def _may_switch_to_content_dates(self, snapshot: Snapshot) -> bool:
        """Return whether fsmap itself chose mtimes for this site, and may now choose `content` dates instead."""
        if self._mode is Mode.WATCH:  # A watch sees a copy in pieces, and someone may touch every page while it runs.
            return False
        has_mtimes_by_default = snapshot.site.settings.is_guessed("lastmod") and not snapshot.site.has_fingerprints
        return has_mtimes_by_default and snapshot.history.has_own

    def _check_addresses(self, snapshot: Snapshot, plan: Plan) -> list[Notice]:
        """Return hints about the old URLs that this update breaks, or raise if the settings forbid breaking any."""
        history = snapshot.history
        is_watch = self._mode is Mode.WATCH
        are_redirects_required = self._settings.require_redirects and not is_watch
        if not (are_redirects_required or self._observer.shows_hints):
            return []
        comparison = plan.comparison
        counts = plan.change_counts.counts
        if history.committed:  # A watch or a build may have seen a deletion first, and changed the sitemap on disk.
            comparison = comparison.against(history.committed.files(restored=""))
            counts = comparison.counts().counts
        # A generator's sitemap that has none of the pages was made with a wrong address, and is not yet published.
        is_baseline_of_this_site = history.is_published or counts["added"] < snapshot.site.urls
        removes_published_urls = counts["removed"] > 0 and is_baseline_of_this_site
        if not (are_redirects_required or removes_published_urls):
            return []
        from fsmap.update.broken import hint_at_broken, require_redirects

        command = self._observer.command_line("redirects")
        if are_redirects_required:
            return require_redirects(snapshot, comparison, command)
        return hint_at_broken(snapshot, comparison, command, self._is_dry, is_watch)

    def _new_hints_about_site(self, snapshot: Snapshot, file_names: list[str], has_written: bool) -> list[Notice]:
        """Return the hints about the site that no earlier run has shown.

        The cache records which hints were shown. Without a cache, hints are returned only if this run writes a file,
        since every run would otherwise repeat them. After a watch's first update, only the hints that are cheap to find
        are returned, and only if the update writes a file.
        """
        if self._is_dry or not self._observer.shows_hints:
            return []
        site = snapshot.site
        if not self._is_first_update:
            return site.not_given_before(hints_about_pages(site)) if has_written else []
        hints = []
        if has_written or self._cache.is_kept:
            hints += site.not_given_before(hints_about_pages(site))
            hints += site.not_given_before([*hints_on_robots(site, file_names), *hints_on_serving(site, file_names)])
        if has_written:
            slow_hints = [*hints_about_site(site, snapshot.out), *hints_on_generator(site, snapshot.history)]
            hints += site.not_given_before(slow_hints)
        return hints


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    """Turn an OSError into a message about the output folder."""
    try:
        yield
    except OSError as error:
        raise FsmapError(
            f"Cannot write to {folder}: {cause(error)}. Check its permissions and free space, or choose another --out."
        ) from error
