"""Brings the store up to date with the files on disk."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from fsmap import messages
from fsmap.dates.clock import Clock
from fsmap.dates.git_dates import git_dates_of
from fsmap.dates.sources import CONTENT, Dater
from fsmap.errors import FsmapError
from fsmap.hosts.host import host_named
from fsmap.hosts.styles import Style
from fsmap.pages.facts import Selectors, Wanted
from fsmap.rules.host import CATCH_ALL, EXEMPT
from fsmap.rules.judge import Judge
from fsmap.rules.versions import MAY_HOLD_VERSIONS
from fsmap.scan import pool
from fsmap.scan.folders import Lister
from fsmap.scan.packing import stamp_of
from fsmap.scan.probe import Probe
from fsmap.scan.store import CacheKey, Store
from fsmap.scan.tally import Tally
from fsmap.scan.tree import Tree, folder_of
from fsmap.scan.walk import EVERYTHING, FolderJob, Scope, Symlinks, Walker
from fsmap.settings import Settings
from fsmap.settings.model import key_of
from fsmap.settings.worked_out import Guess
from fsmap.site.canonicals import named_by_every_page
from fsmap.site.entries import EntryMaker, Priorities
from fsmap.site.hidden import Hidden, survey_without_hidden
from fsmap.site.site import Site
from fsmap.site.verdicts import ListingRules, ServerSkips
from fsmap.sitemap.extensions import extensions_in_use
from fsmap.sitemap.extensions.extension import Extension, NotingExtension, SiteExtension
from fsmap.system import shortcuts
from fsmap.system.git import NoRepositoryError
from fsmap.system.progress import Progress, ProgressBar

MAX_FOLDERS_BEHIND_LINKS = 20_000
MAX_PAGES_BEHIND_LINKS = 200_000

OnLinks = Callable[[Symlinks], None]

# Those of the last scan. Keeping them only saves a scan, since each one checks them.
_IGNORED_CATCH_ALLS = CacheKey[list[str]]("ignored catch-alls")


@dataclass(frozen=True)
class Surveyor:
    tree: Tree
    store: Store
    progress_bar: ProgressBar
    on_links: OnLinks
    find_hidden: Callable[[Site], Hidden]

    def survey(self, judge: Judge, scope: Scope) -> Site:
        """Scan the folders in `scope`, and return the whole site."""

        def scan(scope: Scope, skips: ServerSkips) -> Site:
            return survey_without_hidden(
                partial(self._scan_with_rules, judge, skips), scope, self.store, self.find_hidden
            )

        if not judge.settings.ask_server:
            return scan(scope, {})
        from fsmap.site.server import survey_with_server  # which loads HTTP

        return survey_with_server(scan, scope, self.store, self.progress_bar)

    def _scan_with_rules(self, judge: Judge, skips: ServerSkips, scope: Scope, hidden: Hidden) -> Site:
        """Scan, and scan again without the canonical links if the template makes every page name the same one."""
        scan = partial(self._scan, scope, skips, hidden)
        site = scan_with_host_rules(self.tree, judge, self.store, scan)
        if "obey_canonical" in judge.settings.model_fields_set or not (target := named_by_every_page(site)):
            return site
        fix = "Search engines may heed the faulty canonical links. Fix them, so that each page names itself."
        guess = Guess("obey-canonical", False, f"most pages name {target} as their canonical", fix)
        self.store.reopen()
        return scan_with_host_rules(
            self.tree, judge.with_settings(judge.settings.with_guesses([guess])), self.store, scan
        )

    def _scan(self, scope: Scope, skips: ServerSkips, hidden: Hidden, judge: Judge) -> Site:
        settings, tree, store, tally = judge.settings, self.tree, self.store, Tally()
        extensions = extensions_in_use(settings)
        maker = _entry_maker(ListingRules(judge, tree, Clock.read(), skips, _by_folder(hidden)), extensions, tally)
        scope = _with_manuals(scope, store) if shortcuts.ENABLED else EVERYTHING
        walker = Walker(Lister(settings, tree, judge), maker, scope, store.sections, settings.urls_per_part)

        def on_change(keys: list[bytes]) -> None:
            for extension in extensions:
                if isinstance(extension, NotingExtension):
                    extension.on_change(keys, store)

        with self.progress_bar("Scanning") as progress:
            _walk(walker, store, settings.jobs, on_change, self.on_links, progress)
        if settings.extra_urls:
            from fsmap.site.extra_urls import refresh_extra_urls

            on_change(refresh_extra_urls(settings.extra_urls, settings, tree, store, maker))
        for extension in extensions:
            if isinstance(extension, SiteExtension):
                extension.after_scan(store, tally)
        store.regroup()
        for part_range in store.part_ranges:
            tally.add(part_range.tally)
        site = Site(
            settings=settings,
            tree=tree,
            _store=store,
            judge=judge,
            clock=maker.dater.clock,
            date_sources=maker.dater.sources,
            wanted=maker.wanted,
            git_dates=maker.committed,
            server_skips=skips,
            hidden=hidden,
            extensions=extensions,
            tally=tally,
            urls=sum(part_range.size for part_range in store.part_ranges),
        )
        if site.news:
            tally.add(site.news.tally)
        return site


def _by_folder(paths: Iterable[bytes]) -> dict[bytes, set[bytes]]:
    names: dict[bytes, set[bytes]] = {}
    for path in paths:
        names.setdefault(folder_of(path), set()).add(path.rpartition(b"/")[2])
    return names


def _with_manuals(scope: Scope, store: Store) -> Scope:
    """Add the folders that hold versions. Which one is current can depend on a page in any folder above them."""
    counts = (key for part_range in store.part_ranges for key in part_range.tally.counts)
    manuals = [os.fsencode(folder) for kind, folder in counts if kind == MAY_HOLD_VERSIONS]
    return Scope.of([*scope.folders, *manuals], scope.trees)


def _walk(
    walker: Walker,
    store: Store,
    jobs: int | None,
    on_change: Callable[[list[bytes]], None],
    on_links: OnLinks,
    progress: Progress,
) -> None:
    expected = sum(part_range.size for part_range in store.part_ranges) or None
    seen = linked_folders = linked_pages = 0
    for found in pool.walk(walker, FolderJob(walker.lister.root, False), store, jobs or pool.usable_cores(), expected):
        changed = [key for span in found.gone for key in store.drop(span)] + [batch.key for batch in found.batches]
        store.put(found.batches)
        on_change(changed)
        on_links(found.links)
        seen += found.files_seen
        progress(seen, expected)
        linked_folders += found.folders_behind_links
        linked_pages += found.pages_behind_links
        if linked_folders > MAX_FOLDERS_BEHIND_LINKS or linked_pages > MAX_PAGES_BEHIND_LINKS:
            raise FsmapError(
                f"Links that lead to further links open over {MAX_FOLDERS_BEHIND_LINKS:,} folders or "
                f"{MAX_PAGES_BEHIND_LINKS:,} pages. Exclude some of the links, or use --symlinks none."
            )


def _entry_maker(verdicts: ListingRules, extensions: list[Extension], tally: Tally) -> EntryMaker:
    judge, settings, clock = verdicts.judge, verdicts.judge.settings, verdicts.clock
    sources = settings.date_sources
    wanted = Wanted(
        directives=settings.inspect,
        dates="meta" in sources or CONTENT in sources,
        fingerprint=CONTENT in sources,
        selectors=_selectors(settings),
        extensions=tuple(each for each in extensions if each.reads_pages),
    )
    waits_for_other_pages = any(isinstance(each, SiteExtension) for each in extensions)
    are_final = shortcuts.ENABLED and CONTENT not in sources and not waits_for_other_pages
    places = list(map(settings.place_of_exclude, settings.exclude))
    return EntryMaker(
        stamp=stamp_of((sources, clock.epoch, places, wanted.label, judge.label, are_final)),
        wanted=wanted,
        verdicts=verdicts,
        dater=Dater(sources, clock),
        priorities=Priorities(settings.rules) if settings.rules else None,
        extensions=extensions,
        date_only=settings.date_only,
        committed=_git_dates(settings, verdicts.tree, sources, tally) if "git" in sources else {},
        checkout=settings.traits.checkout,
        are_final=are_final,
    )


def _selectors(settings: Settings) -> Selectors:
    for flag, selector in (("selector", settings.content_selector), ("ignore", settings.content_ignore)):
        if selector:
            from fsmap.pages.parsed import check_selector  # which loads the parser

            check_selector(selector, f"--content-{flag}")
    return Selectors(settings.content_selector, settings.content_ignore)


def _git_dates(settings: Settings, tree: Tree, sources: tuple[str, ...], tally: Tally) -> dict[bytes, int]:
    try:
        committed = git_dates_of(settings, tree)
    except NoRepositoryError as error:
        raise FsmapError(f"{error} Dates from git need the committed pages; --lastmod content does not.") from None
    if sources == ("git",) and not committed:
        tally.tell(messages.NOTHING_COMMITTED)
    return committed


def scan_with_host_rules(tree: Tree, judge: Judge, store: Store, scan: Callable[[Judge], Site]) -> Site:
    """Scans with the host's URL style, and again without a rule that left out every page."""
    settings = judge.settings
    if settings.host:
        server = judge.host_rule(Probe(tree, judge)).server
        style = server.style
        site = scan(
            judge.with_settings(settings.with_style(style.files.usual, style.indexes.usual, style.drops_any_suffix))
        )
        _hint_at_style(settings, server.config.style, site.tally)
        return site
    ignored = store.kept(_IGNORED_CATCH_ALLS) or []
    while True:  # twice at most, since what is counted does not depend on what is ignored
        site = scan(judge.with_settings(settings, tuple(ignored)))
        earlier, ignored = ignored, sorted(site.tally.of(CATCH_ALL).keys() - site.tally.of(EXEMPT).keys())
        if ignored == earlier:
            return site
        store.keep(_IGNORED_CATCH_ALLS, ignored)
        store.reopen()


def _hint_at_style(settings: Settings, style: Style, tally: Tally) -> None:
    """Where the settings ask for a spelling that the host does not serve."""
    for field, spellings in (("file_urls", style.files), ("index_urls", style.indexes)):
        given = getattr(settings, field)
        if settings.is_given(field) and spellings.is_sure and spellings.leads_to(given) != given:
            host = host_named(settings.host).title
            usual = f"--{key_of(field)} {spellings.usual}"
            if spellings.is_stated:
                conflict = f"the settings of {host}, so the sitemap uses {usual}"
            else:
                conflict = f"the default of {host}, which is {usual}, so the listed URLs may not work"
            tally.tell(messages.URL_STYLE, setting=key_of(field), given=given, conflict=conflict)
