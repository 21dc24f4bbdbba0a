"""The update: read what is published, survey the site, guard, plan, commit."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from fsmap.announce.files import announcement_files, shown_name
from fsmap.dates.sources import CONTENT
from fsmap.engine.advice import hints_about, warnings_about
from fsmap.engine.commit import PART_DIGESTS, commit, mark_reverted_parts
from fsmap.engine.guard import GUARDED_FROM, guard
from fsmap.engine.summary import Summary
from fsmap.errors import FsmapError, cause
from fsmap.history.history import History
from fsmap.history.old_entries import OldEntries
from fsmap.locks import locked
from fsmap.plan.planner import Planner, Snapshot
from fsmap.plan.scratch import temporary_scratch
from fsmap.progress import Progress, Say, no_progress
from fsmap.rules.judge import Judge
from fsmap.scan.cache import CACHE_FAULTS, Cache
from fsmap.scan.tree import Tree
from fsmap.scan.walk import EVERYTHING, Scope
from fsmap.settings import Settings
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import digest_of
from fsmap.sitemap.publish import Staging
from fsmap.sitemap.source import DiskError
from fsmap.survey.scan import survey
from fsmap.tally import SKIPPED

_T = TypeVar("_T")


class Engine:
    """Holds what outlives one update. With `is_dry`, it writes nothing but its cache."""

    def __init__(
        self,
        settings: Settings,
        *,
        is_dry: bool = False,
        tree: Tree | None = None,
        progress: Progress = no_progress,
        on_wait: Say | None = None,
    ) -> None:
        self._settings, self._is_dry, self._tree = settings, is_dry, tree
        self._progress, self._on_wait = progress, on_wait
        self._may_hint = not is_dry
        self._judge = Judge(settings)
        self._cache = Cache(settings)
        self._old_entries = OldEntries(settings.base_url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cache.close()
        self._old_entries.close()

    def update(self, scope: Scope = EVERYTHING, guarded_from: int | None = GUARDED_FROM) -> Summary:
        """Bring the sitemap up to date with the folders in `scope`."""
        started = time.monotonic()
        guarded_from = None if self._settings.allow_shrink else guarded_from
        summary = self.with_snapshot(scope, lambda snapshot: self._update(snapshot, guarded_from))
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
        tree = self._tree or Tree.of(settings)
        is_in_root = settings.out_folder == settings.root and not self._tree
        folder = tree.root.folder if is_in_root else Path(os.path.realpath(settings.out_folder))
        with ExitStack() as stack:
            with _writing_to(settings.out_folder):
                if not (self._is_dry or is_in_root):
                    folder.mkdir(parents=True, exist_ok=True)
                if not self._is_dry or folder.is_dir():
                    stack.enter_context(locked(folder, self._on_wait))
            store = stack.enter_context(self._cache.transaction())
            out = OutFolder.read(folder, settings.name, store.note(PART_DIGESTS) or {})
            history = History(settings, out)
            site = survey(settings, tree, self._judge, _date_sources(settings, history), scope, store, self._progress)
            yield Snapshot(site, history, out, self._old_entries, stack.enter_context(temporary_scratch()))

    def _update(self, snapshot: Snapshot, guarded_from: int | None) -> Summary:
        settings, site, history, out = self._settings, snapshot.site, snapshot.history, snapshot.out
        guard(site, history, guarded_from)
        warnings = list(warnings_about(site))
        announcements = announcement_files(settings, Path(os.path.realpath(settings.root)), out.path)
        with _writing_to(settings.out_folder), Staging(out, self._is_dry) as staging:
            plan = Planner(snapshot, staging).plan()
            if not self._is_dry:
                mark_reverted_parts(snapshot, plan)
            is_on_disk = digest_of(history.entry_point_on_disk or b"") == digest_of(plan.entry_point)
            staging.add(settings.entry_name, plan.entry_point, is_on_disk)
            written = list(staging.names)
            obsolete = sorted(out.own_parts.keys() - {part.name for part in plan.parts})
            hints = list(hints_about(site, history, out)) if written and self._may_hint else []
            self._may_hint = False  # a watch would only repeat itself
            if not self._is_dry:
                warnings += commit(snapshot, plan, staging, obsolete, announcements)
        files = [settings.entry_name, *(part.name for part in plan.parts)]
        return Summary(
            urls=site.urls,
            skipped=site.tally.of(SKIPPED),
            written=written + [shown_name(settings, path) for path in announcements],
            removed=obsolete,
            unchanged=len(files) - len(written),
            warnings=history.warnings + warnings,
            hints=hints,
            files=files,
        )


def _date_sources(settings: Settings, history: History) -> tuple[str, ...]:
    """Those that the settings name. Else `content` for a sitemap that has fingerprints, and else mtime."""
    sources = settings.lastmod or ((CONTENT,) if history.has_fingerprints else ("mtime",))
    return () if sources == ("none",) else sources


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FsmapError(
            f"Cannot write to {folder}: {cause(error)}. Check its permissions and free space, or choose another --out."
        ) from error
