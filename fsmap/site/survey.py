"""Brings the store up to date with the files on disk, and returns the resulting `Site`.

A survey is usually one scan. Some things are known only after a scan, however, so each of these steps may repeat the
steps below it:

1. The live server is asked about the URLs, with `--ask-server`.
2. The pages that the generator hid are left out.
3. Canonical links are ignored if every page names the same one.
4. A line in a host's rule file is ignored if it leaves out every page.
"""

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
from fsmap.site.entries import EntryMaker
from fsmap.site.hidden import Hidden, survey_without_hidden
from fsmap.site.page_filter import PageFilter, ServerSkips
from fsmap.site.priorities import Priorities
from fsmap.site.site import Site
from fsmap.sitemap.extensions import extensions_in_use
from fsmap.sitemap.extensions.extension import Extension, NotingExtension, SiteExtension
from fsmap.system import shortcuts
from fsmap.system.git import NoRepositoryError
from fsmap.system.progress import Progress, ProgressBar

_MAX_FOLDERS_BEHIND_LINKS = 20_000
_MAX_PAGES_BEHIND_LINKS = 200_000

OnLinks = Callable[[Symlinks], None]

# Every scan checks which catch-alls to ignore. Starting from those of the last one only saves a second scan.
_IGNORED_CATCH_ALLS = CacheKey[list[str]]("ignored catch-alls")


@dataclass(frozen=True)
class Surveyor:
    """An object that scans a site as often as is needed to settle which pages are listed."""

    tree: Tree
    store: Store
    progress_bar: ProgressBar
    on_links: OnLinks  # called with the symlinks that the walk finds
    find_hidden: Callable[[Site], Hidden]  # returns the pages that the generator hid

    def survey(self, judge: Judge, scope: Scope) -> Site:
        """Scan the folders in `scope`, and return the whole site."""

        def scan(scope: Scope, skips: ServerSkips) -> Site:
            scan_with_rules = partial(self._scan_checking_canonicals, judge, skips)
            return survey_without_hidden(scan_with_rules, scope, self.store, self.find_hidden)

        if not judge.settings.ask_server:
            return scan(scope, {})
        from fsmap.site.server import survey_with_server  # It loads the HTTP library, which is slow.

        return survey_with_server(scan, scope, self.store, self.progress_bar)

    def _scan_checking_canonicals(self, judge: Judge, skips: ServerSkips, scope: Scope, hidden: Hidden) -> Site:
        """Scan the site. If every page names the same canonical URL, scan again and ignore canonical links."""
        scan = partial(self._scan, scope, skips, hidden)
        site = _scan_with_host_rules(self.tree, judge, self.store, scan)
        if "obey_canonical" in judge.settings.model_fields_set:
            return site
        target = named_by_every_page(site)
        if not target:
            return site
        fix = "Search engines may follow the faulty canonical links. Fix them, so that each page names itself."
        guess = Guess("obey-canonical", False, f"most pages name {target} as their canonical", fix)
        ignoring_canonicals = judge.with_settings(judge.settings.with_guesses([guess]))
        self.store.reopen()
        return _scan_with_host_rules(self.tree, ignoring_canonicals, self.store, scan)

    def _scan(self, scope: Scope, skips: ServerSkips, hidden: Hidden, judge: Judge) -> Site:
        """Scan the folders in `scope` and the extra URLs once, and store the results."""
        settings = judge.settings
        tree = self.tree
        store = self.store
        tally = Tally()
        extensions = extensions_in_use(settings)
        page_filter = PageFilter(judge, tree, Clock.read(), skips, _names_by_folder(hidden))
        maker = _entry_maker(page_filter, extensions, tally)
        scope = _with_version_folders(scope, store) if shortcuts.ENABLED else EVERYTHING
        walker = Walker(Lister(settings, tree, judge), maker, scope, store.sections, settings.urls_per_part)

        def on_change(keys: list[bytes]) -> None:
            for extension in extensions:
                if isinstance(extension, NotingExtension):
                    extension.on_change(keys, store)

        with self.progress_bar("Scanning") as progress:
            _walk_and_store(walker, store, settings.jobs, on_change, self.on_links, progress)
        if settings.extra_urls:
            from fsmap.site.extra_urls import refresh_extra_urls

            changed_keys = refresh_extra_urls(settings.extra_urls, settings, tree, store, maker)
            on_change(changed_keys)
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
            git_dates=maker.git_dates,
            server_skips=skips,
            hidden=hidden,
            extensions=extensions,
            tally=tally,
            urls=sum(part_range.size for part_range in store.part_ranges),
        )
        if site.news:
            tally.add(site.news.tally)
        return site


def _names_by_folder(paths: Iterable[bytes]) -> dict[bytes, set[bytes]]:
    names: dict[bytes, set[bytes]] = {}
    for path in paths:
        names.setdefault(folder_of(path), set()).add(path.rpartition(b"/")[2])
    return names


def _with_version_folders(scope: Scope, store: Store) -> Scope:
    """Add to the scope the folders that hold versions of a manual.

    They are always scanned, because which version is current can depend on a page in any folder above them.
    """
    folders = list(scope.folders)
    for part_range in store.part_ranges:
        folders += [os.fsencode(folder) for kind, folder in part_range.tally.counts if kind == MAY_HOLD_VERSIONS]
    return Scope.of(folders, scope.trees)


def _walk_and_store(
    walker: Walker,
    store: Store,
    jobs: int | None,
    on_change: Callable[[list[bytes]], None],
    on_links: OnLinks,
    progress: Progress,
) -> None:
    """Walk the site, write each result to the store, and call `on_change` with the keys of the changed batches."""
    expected = sum(part_range.size for part_range in store.part_ranges) or None
    first_job = FolderJob(walker.lister.root, whole_tree=False)
    processes = jobs or pool.usable_cores()
    seen = 0
    linked_folders = 0
    linked_pages = 0
    for walked in pool.walk(walker, first_job, store, processes, expected):
        changed_keys = []
        for span in walked.gone:
            changed_keys += store.drop(span)
        store.put(walked.batches)
        changed_keys += [batch.key for batch in walked.batches]
        on_change(changed_keys)
        on_links(walked.links)
        seen += walked.files_seen
        progress(seen, expected)
        linked_folders += walked.folders_behind_links
        linked_pages += walked.pages_behind_links
        if linked_folders > _MAX_FOLDERS_BEHIND_LINKS or linked_pages > _MAX_PAGES_BEHIND_LINKS:
            raise FsmapError(
                f"Nested symlinks lead to over {_MAX_FOLDERS_BEHIND_LINKS:,} folders or "
                f"{_MAX_PAGES_BEHIND_LINKS:,} pages. Exclude some of the links, or use --symlinks none."
            )


def _entry_maker(page_filter: PageFilter, extensions: list[Extension], tally: Tally) -> EntryMaker:
    judge = page_filter.judge
    settings = judge.settings
    clock = page_filter.clock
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
    # A stored skip says where its exclude pattern was given, so it is out of date if the pattern moves.
    exclude_places = list(map(settings.place_of_exclude, settings.exclude))
    return EntryMaker(
        stamp=stamp_of((sources, clock.epoch, exclude_places, wanted.label, judge.label, are_final)),
        wanted=wanted,
        page_filter=page_filter,
        dater=Dater(sources, clock),
        priorities=Priorities(settings.rules) if settings.rules else None,
        extensions=extensions,
        date_only=settings.date_only,
        git_dates=_git_dates(settings, page_filter.tree, sources, tally) if "git" in sources else {},
        checkout=settings.traits.checkout,
        are_final=are_final,
    )


def _selectors(settings: Settings) -> Selectors:
    """Return the CSS selectors that choose a page's content, after checking that they are valid."""
    for flag, selector in (("selector", settings.content_selector), ("ignore", settings.content_ignore)):
        if selector:
            from fsmap.pages.parsed import check_selector  # It loads the HTML parser, which is slow.

            check_selector(selector, f"--content-{flag}")
    return Selectors(settings.content_selector, settings.content_ignore)


def _git_dates(settings: Settings, tree: Tree, sources: tuple[str, ...], tally: Tally) -> dict[bytes, int]:
    try:
        committed = git_dates_of(settings, tree)
    except NoRepositoryError as error:
        advice = "Dates from git need the pages to be committed. Commit them, or use --lastmod content."
        raise FsmapError(f"{error} {advice}") from None
    if sources == ("git",) and not committed:
        tally.report(messages.NOTHING_COMMITTED)
    return committed


def _scan_with_host_rules(tree: Tree, judge: Judge, store: Store, scan: Callable[[Judge], Site]) -> Site:
    """Call `scan` with the settings adjusted for the site's host, and return the site.

    If the host is known, its URL style is used. Otherwise catch-alls are ignored. A catch-all is a line in a host's
    rule file that would leave out every page. Only a scan can find one, so a second scan may be needed.
    """
    settings = judge.settings
    if settings.host:
        server = judge.host_rule(Probe(tree, judge)).server
        style = server.style
        in_host_style = settings.with_style(style.files.usual, style.indexes.usual, style.drops_any_suffix)
        site = scan(judge.with_settings(in_host_style))
        _hint_at_style(settings, server.config.style, site.tally)
        return site
    ignored = store.kept(_IGNORED_CATCH_ALLS) or []
    while True:  # This runs twice at most, since what is counted does not depend on what is ignored.
        site = scan(judge.with_settings(settings, tuple(ignored)))
        catch_alls = sorted(site.tally.of(CATCH_ALL).keys() - site.tally.of(EXEMPT).keys())
        if catch_alls == ignored:
            return site
        ignored = catch_alls
        store.keep(_IGNORED_CATCH_ALLS, ignored)
        store.reopen()


def _hint_at_style(settings: Settings, style: Style, tally: Tally) -> None:
    """Give a hint if the settings ask for a URL form that the host does not serve."""
    for field, spellings in (("file_urls", style.files), ("index_urls", style.indexes)):
        given = getattr(settings, field)
        if settings.is_given(field) and spellings.is_sure and spellings.leads_to(given) != given:
            host = host_named(settings.host).title
            usual = f"--{key_of(field)} {spellings.usual}"
            if spellings.is_stated:
                conflict = f"the settings of {host}, so the sitemap uses {usual}"
            else:
                conflict = f"the default of {host}, which is {usual}, so the listed URLs may not work"
            tally.report(messages.URL_STYLE, setting=key_of(field), given=given, conflict=conflict)
