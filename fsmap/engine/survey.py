"""Brings the store up to date with the files on disk."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fsmap.dates.clock import Clock
from fsmap.dates.git import commit_dates
from fsmap.dates.sources import CONTENT, Dater
from fsmap.engine.drafting import PageDrafter
from fsmap.engine.extra_urls import refresh_extra_urls
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.git import Git, NoRepositoryError
from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import Wanted
from fsmap.pages.locales import Locales
from fsmap.pages.robots import ROBOTS_FILE, Robots, read_robots
from fsmap.pages.rules import RuleBook
from fsmap.pages.verdict import Judge
from fsmap.scan import pool
from fsmap.scan.folders import SEPARATOR, Folder, Lister, Tracked, page_suffixes
from fsmap.scan.ignore import site_rules
from fsmap.scan.keys import folder_in
from fsmap.scan.runs import digest_of
from fsmap.scan.store import Store
from fsmap.scan.walk import Scope, Visit, Walker
from fsmap.settings import Settings
from fsmap.tally import Tally
from fsmap.textfile import MEGABYTE

MAX_FOLDERS_BEHIND_LINKS = 20_000
MAX_PAGES_BEHIND_LINKS = 200_000

Progress = Callable[[int, int | None], None]


class MissingRootError(UsageError):
    pass


class Tree(NamedTuple):
    """Where the pages are read."""

    root: Path  # links resolved
    tracked: Tracked | None = None

    @property
    def real(self) -> bytes:
        return os.fsencode(self.root).rstrip(SEPARATOR) + SEPARATOR


@dataclass(frozen=True)
class Site:
    """The pages as they are now."""

    settings: Settings
    tree: Tree
    store: Store
    drafter: PageDrafter
    tally: Tally
    urls: int

    @property
    def clock(self) -> Clock:
        return self.drafter.dater.clock

    @property
    def has_fingerprints(self) -> bool:
        return self.drafter.wanted.fingerprint


def resolve_root(root: Path) -> Path:
    try:
        real = Path(os.path.realpath(root, strict=True))
        os.scandir(real).close()
    except FileNotFoundError:
        raise MissingRootError(f"The root {root} does not exist. Build the site first, or check the path.") from None
    except NotADirectoryError:
        raise MissingRootError(f"The root {root} is not a folder. Name the folder that the server serves.") from None
    except OSError as error:
        raise FsmapError(f"Cannot read the root {root}: {cause(error)}. Check its path and permissions.") from error
    return real


def survey(
    settings: Settings, tree: Tree, chain: tuple[str, ...], scope: Scope, store: Store, progress: Progress
) -> Site:
    tally = Tally()
    drafter = _drafter(settings, tree, chain, tally)
    walker = Walker(Lister(settings, tree.real, tree.tracked), drafter, scope, store.sections, settings.urls_per_part)
    first = Visit(Folder(b"", tree.real, site_rules(settings, tree.root)), whole_tree=False)
    locales = Locales(settings)
    expected = sum(stretch.size for stretch in store.stretches) or None
    seen = linked_folders = linked_pages = 0
    for findings in pool.walk(walker, first, store, settings.jobs or pool.usable_cores()):
        changed = [key for span in findings.gone for key in store.drop(span)] + [run.key for run in findings.runs]
        store.put(findings.runs)
        if settings.locales:  # a page's entry names its translations
            for twin in {twin for key in changed for _, twin in locales.twins(folder_in(key))}:
                store.touch_folder(twin)
        seen += findings.files_seen
        progress(seen, expected)
        linked_folders += findings.folders_behind_links
        linked_pages += findings.pages_behind_links
        if linked_folders > MAX_FOLDERS_BEHIND_LINKS or linked_pages > MAX_PAGES_BEHIND_LINKS:
            raise FsmapError(
                f"Links that lead to further links open over {MAX_FOLDERS_BEHIND_LINKS:,} folders or "
                f"{MAX_PAGES_BEHIND_LINKS:,} pages. Exclude some of the links, or use --symlinks none."
            )
    if settings.extra_urls:
        refresh_extra_urls(store, settings.extra_urls, drafter, settings.urls_per_part)
    store.regroup()
    for stretch in store.stretches:
        tally.add(stretch.tally)
    return Site(settings, tree, store, drafter, tally, sum(stretch.size for stretch in store.stretches))


def committed_dates(settings: Settings, tree: Tree) -> dict[bytes, int]:
    """git's dates, by real path with `/` between its steps."""
    root = tree.real.replace(SEPARATOR, b"/")
    return {root + path: date for path, date in commit_dates(Git(tree.root), page_suffixes(settings)).items()}


def _drafter(settings: Settings, tree: Tree, chain: tuple[str, ...], tally: Tally) -> PageDrafter:
    for flag, selector in (("selector", settings.content_selector), ("ignore", settings.content_ignore)):
        if selector:
            from fsmap.pages.html import check_selector

            check_selector(selector, f"--content-{flag}")
    try:
        committed = committed_dates(settings, tree) if "git" in chain else {}
    except NoRepositoryError as error:
        raise FsmapError(f"{error} Dates from git need the committed pages; --lastmod content does not.") from None
    if chain == ("git",) and not committed:
        tally.warn("No page has a date, since none is committed as it is (for a generated site use --lastmod content)")
    clock = Clock.read()
    addresses = Addresses(settings)
    robots = _robots(settings, tree, addresses, tally)
    selectors = settings.content_selector, settings.content_ignore
    return PageDrafter(
        stamp=digest_of((chain, robots.rules, clock.epoch)),
        wanted=Wanted(settings.inspect, "meta" in chain, CONTENT in chain, settings.images, *selectors),
        judge=Judge(addresses, robots, settings.inspect and settings.obey_canonical),
        dater=Dater(chain, clock),
        rule_book=RuleBook(settings.rules) if settings.rules else None,
        date_only=settings.date_only,
        committed=committed,
    )


def _robots(settings: Settings, tree: Tree, addresses: Addresses, tally: Tally) -> Robots:
    is_untracked = tree.tracked is not None and ROBOTS_FILE.encode() not in tree.tracked.get(tree.real, ())
    if is_untracked or not settings.obey_robots:
        return Robots()
    source = read_robots(tree.root, MEGABYTE + 1)
    if len(source) > MEGABYTE:
        tally.warn(f"Read only the first 1 MB of {ROBOTS_FILE}, and crawlers may stop at half of that (shorten it)")
    robots = Robots(source[:MEGABYTE])
    if robots.rules and addresses.base != f"{addresses.origin}/":
        tally.warn(
            f"Disregarded {ROBOTS_FILE}, since crawlers read only {addresses.origin}/{ROBOTS_FILE} "
            "(use --exclude for its rules, and --no-obey-robots to quiet this)"
        )
        return Robots()
    return robots
