"""The deploy guard: refuses to publish what looks like a half-finished deploy."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import FsmapError
from fsmap.hints.site import canonical_complaint
from fsmap.history.history import History
from fsmap.rules.versions import VERSION
from fsmap.scan.tally import SKIPPED
from fsmap.scan.tree import MissingMountError, Mount
from fsmap.site.canonicals import origin_built_for
from fsmap.site.site import Site
from fsmap.update.dates import FEWEST_IN_A_REDESIGN, DateCounts
from fsmap.wording import counted, folder_name

GUARDED_FROM = 20  # URLs. A smaller site may well halve on purpose


class EmptySiteError(FsmapError):
    pass


class OtherOriginError(EmptySiteError):
    """The pages were built for another address, so next to none could be listed."""


class ShrunkSiteError(FsmapError):
    def __init__(self, message: str, urls: int = 0) -> None:
        super().__init__(message)
        self.urls = urls


class UnfinishedRedesignError(FsmapError):
    def __init__(self, restyled: int) -> None:
        super().__init__(f"{counted(restyled, 'page')} may be the first of a redesign.")
        self.restyled = restyled


class Guards(NamedTuple):
    """How wary an update is. The defaults are a build's, and a watch sets the rest."""

    guarded_from: int | None = GUARDED_FROM  # None lets the site shrink
    expected_urls: int = 0  # to measure a loss against, where that is more than the last sitemap had
    restyled_when_quiet: int | None = None  # how many restyled pages there have been for some quiet seconds
    before_writing: Callable[[], None] = lambda: None  # which may raise to call the update off


def guard(site: Site, history: History, guards: Guards) -> None:
    """Raise if there is no URL, or if a sitemap of `guarded_from` URLs or more would lose over half of them."""
    guarded_from = None if site.settings.allow_shrink else guards.guarded_from
    expected = max(history.url_count, guards.expected_urls)
    kept = " The old sitemap is kept." if history.entry_point_on_disk else ""
    if origin := origin_built_for(site):
        raise OtherOriginError(
            f"Most pages name {origin} in their canonical links, and the base URL is {site.settings.base_url}. If the "
            f"site is served at {origin}, use that in --base-url. If not, rebuild the site with its real address, or "
            f"use --no-obey-canonical.{kept}"
        )
    if not site.urls:
        raise EmptySiteError(
            f"Found no page to list in {folder_name(site.settings.root)}. {_where_pages_went(site)}{kept}"
        )
    for mount in site.tree.mounts[1:] if guarded_from else ():
        if _is_empty(mount) and history.lists_any_under(site.addresses.url(mount.prefix)):
            raise MissingMountError(
                f"{mount.folder}, which is mounted as /{os.fsdecode(mount.prefix)}, had pages and is now empty. "
                "The old sitemap is kept. Check that its disk is mounted, or if the loss is meant, use --allow-shrink."
            )
    if site.urls * 2 < expected and site.settings.versions == "current":
        expected -= _urls_of_other_versions(site, history)
    if guarded_from and expected >= guarded_from and site.urls * 2 < expected:
        raise ShrunkSiteError(
            f"Found {counted(site.urls, 'URL')} where the last sitemap had {expected:,}, which looks like a "
            f"half-finished deploy. {_where_pages_went(site, expected)} The old sitemap is kept. "
            "If the loss is meant, use --allow-shrink.",
            site.urls,
        )


def guard_entry_point(history: History, entry_point: Path) -> None:
    """Raise if it is a folder, or if writing through a link would destroy a file that is no sitemap."""
    if os.path.isdir(entry_point):
        raise FsmapError(f"{entry_point} is a folder, where the sitemap would go. Move it, or choose another --name.")
    data = history.entry_point_on_disk
    if data and entry_point.is_symlink() and not (b"urlset" in data or b"sitemapindex" in data):
        raise FsmapError(
            f"{entry_point} is a link to {os.path.realpath(entry_point)}, which is no sitemap. Delete the link."
        )


def guard_redesign(counts: DateCounts, urls: int, restyled_when_quiet: int | None) -> None:
    """Raise if a generator may be halfway through a redesign, which can be judged only as a whole."""
    if restyled_when_quiet is not None and urls >= FEWEST_IN_A_REDESIGN and counts.restyled > restyled_when_quiet:
        raise UnfinishedRedesignError(counts.restyled)


def _urls_of_other_versions(site: Site, history: History) -> int:
    """How many URLs the last sitemap had in the versions of each manual, beyond those of its smallest."""
    folders = {site.addresses.url(os.fsencode(path)) for path in site.tally.of(VERSION)}
    by_manual: dict[str, Counter[str]] = defaultdict(Counter)
    for url in (entry.url for file in history.files() for entry in file.entries) if folders else ():
        above = (url[: end + 1] for end, character in enumerate(url) if character == "/")
        if folder := next(filter(folders.__contains__, above), None):
            by_manual[folder[:-1].rpartition("/")[0]][folder] += 1
    return sum(counts.total() - min(counts.values()) for counts in by_manual.values())


def _is_empty(mount: Mount) -> bool:
    """As the mount point of a disk is, while the disk is not there."""
    with os.scandir(mount.real) as children:
        return next(children, None) is None


def _where_pages_went(site: Site, expected: int = 0) -> str:
    skipped = site.tally.of(SKIPPED)
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
    sentences = [f"Left out: {reasons}; `fsmap list --skipped` names them."] if skipped else []
    if (missing := expected - site.urls - sum(skipped.values())) > 0:
        sentences.append(f"{missing:,} are {'in ignored folders or ' * ('ignored' in skipped)}not on disk.")
    if complaint := canonical_complaint(site):
        sentences.append(f"{complaint}.")
    kinds = ", ".join(f".{extension}" for extension in site.settings.ext)
    return " ".join(sentences) or f"No file there ends in {kinds}. Build the site first, or check the root and --ext."
