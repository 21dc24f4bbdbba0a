"""The update: look at what is published, scan, guard, plan, commit."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from fsmap.announce.companions import shown_name, stale_companions
from fsmap.dates.sources import CONTENT
from fsmap.engine.advice import GUARDED_FROM, guard, hints_about, warnings_about
from fsmap.engine.commit import commit, mark_repairs, write_companion
from fsmap.engine.plan import Plan, Planner
from fsmap.engine.summary import Summary
from fsmap.engine.survey import Progress, Site, Tree, resolve_root, survey
from fsmap.errors import FsmapError, cause
from fsmap.locks import locked
from fsmap.scan.cache import CACHE_FAULTS, Cache
from fsmap.scan.walk import EVERYTHING, Scope, stat_of
from fsmap.settings import Settings
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.history import History
from fsmap.sitemap.ledger import Ledger
from fsmap.sitemap.publish import Stage
from fsmap.sitemap.record import DiskError
from fsmap.sitemap.text import digest_of
from fsmap.tally import SKIPPED

_T = TypeVar("_T")
_FILES = "files"  # the store's note of the published files


class Look(NamedTuple):
    """The pages and the published sitemap, at one moment."""

    site: Site
    history: History
    out: OutFolder
    ledger: Ledger


class Engine:
    """Holds what outlives one update. With `is_dry`, it writes nothing but its cache."""

    def __init__(
        self,
        settings: Settings,
        *,
        is_dry: bool = False,
        tree: Tree | None = None,
        progress: Progress = lambda done, total: None,
        on_wait: Callable[[str], None] | None = None,
    ) -> None:
        self._settings, self._is_dry, self._tree = settings, is_dry, tree
        self._progress, self._on_wait = progress, on_wait
        self._may_hint = not is_dry
        self._cache = Cache(settings)
        self._ledger = Ledger(settings.base_url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cache.close()
        self._ledger.close()

    def update(self, scope: Scope = EVERYTHING, guarded_from: int | None = GUARDED_FROM) -> Summary:
        started = time.monotonic()
        guarded_from = None if self._settings.allow_shrink else guarded_from
        return self.with_look(scope, lambda look: self._update(look, guarded_from, started))

    def with_look(self, scope: Scope, use: Callable[[Look], _T]) -> _T:
        for is_last_try in (False, True):
            try:
                with self._look(scope) as look:
                    return use(look)
            except DiskError as error:
                raise FsmapError(
                    f"{error}. The old sitemap is kept. Check the disk or mount, and run again."
                ) from error
            except CACHE_FAULTS as error:
                self._cache.abandon()
                if is_last_try:
                    raise FsmapError(
                        f"Cannot use temporary storage: {error}. Free some space, or set TMPDIR."
                    ) from error
        raise AssertionError

    @contextmanager
    def _look(self, scope: Scope) -> Iterator[Look]:
        settings = self._settings
        root = resolve_root(settings.root)
        folder = root if settings.out_folder == settings.root else Path(os.path.realpath(settings.out_folder))
        with ExitStack() as stack:
            with _writing_to(settings.out_folder):
                if not self._is_dry and folder != root:
                    folder.mkdir(parents=True, exist_ok=True)
                if not self._is_dry or folder.is_dir():
                    stack.enter_context(locked(folder, self._on_wait))
            store = stack.enter_context(self._cache.transaction())
            out = OutFolder.look(folder, settings.name, store.note(_FILES) or {})
            history = History(settings, out)
            chain = settings.lastmod or ((CONTENT,) if history.has_fingerprints else ("mtime",))
            chain = () if chain == ("none",) else chain
            site = survey(settings, self._tree or Tree(root), chain, scope, store, self._progress)
            yield Look(site, history, out, self._ledger)

    def _update(self, look: Look, guarded_from: int | None, started: float) -> Summary:
        settings, (site, history, out, ledger) = self._settings, look
        guard(site, history, guarded_from)
        warnings = list(warnings_about(site))
        companions = stale_companions(settings, Path(os.path.realpath(settings.root)), out.path)
        stage = Stage(out, self._is_dry)
        with _writing_to(settings.out_folder), ExitStack() as stack:
            stack.callback(stage.discard)
            for name in () if self._is_dry else out.litter:
                (out.path / name).unlink(missing_ok=True)
            plan = Planner(site, history, out, ledger, stage).plan()
            stale = sorted(out.own_parts.keys() - {row.name for row in plan.rows})
            if not self._is_dry:
                mark_repairs(plan, history, out)
            stage.offer(
                settings.entry_name, plan.entry, digest_of(history.entry_on_disk or b"") == digest_of(plan.entry)
            )
            written = list(stage.names)
            hints = list(hints_about(site, history, out)) if written and self._may_hint else []
            self._may_hint = False  # a watch would only repeat itself
            if not self._is_dry:
                warnings += commit(site, plan, stale, ledger, stage)
                for path, data in companions.items():
                    write_companion(path, data)
                self._remember(look, plan, written)
        files = [settings.entry_name, *(row.name for row in plan.rows)]
        return Summary(
            urls=site.urls,
            skipped=site.tally.of(SKIPPED),
            written=written + [shown_name(settings, path) for path in companions],
            removed=stale,
            unchanged=len(files) - len(written),
            warnings=history.warnings + warnings,
            hints=hints,
            files=files,
            seconds=time.monotonic() - started,
        )

    def _remember(self, look: Look, plan: Plan, written: list[str]) -> None:
        store, new = look.site.store, set(written)
        for stretch, memos in plan.memos:
            store.remember(stretch, list(map(tuple, memos)))
        known = {
            row.name: (stat_of((look.out.path / row.name).stat()), row.digest) for row in plan.rows if row.name in new
        }
        store.keep_note(_FILES, look.out.known | known)
        look.ledger.keep_departed()


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FsmapError(
            f"Cannot write to {folder}: {cause(error)}. Check its permissions and free space, or choose another --out."
        ) from error
