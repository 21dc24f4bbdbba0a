"""Stops an update that would do harm, such as publishing what looks like a half-finished deploy."""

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

GUARDED_FROM = 20  # A site with fewer URLs than this may well halve on purpose.
_DEV_BUILD_SIGNS = {
    "noindex": "Every page says noindex, as dev builds often do.",
    "robots": "robots.txt forbids every page, as it often does in dev builds.",
}


class EmptySiteError(FsmapError):
    """The site has no page that can be listed."""


class OtherOriginError(EmptySiteError):
    """Most pages' canonical links name another origin than the base URL's, so almost none can be listed."""


class ShrunkSiteError(FsmapError):
    """The site has lost over half of its URLs. `urls` is how many it has left."""

    def __init__(self, message: str, urls: int = 0) -> None:
        super().__init__(message)
        self.urls = urls


class UnfinishedRedesignError(FsmapError):
    """Some pages have a new design, and the generator may still be writing the rest."""

    def __init__(self, restyled: int) -> None:
        super().__init__(f"{counted(restyled, 'page')} may be the first of a redesign.")
        self.restyled = restyled


class Guards(NamedTuple):
    """The limits at which an update stops. The defaults are for a build, and a watch sets its own."""

    guarded_from: int | None = GUARDED_FROM  # the fewest URLs at which a site may not halve. None lets any site shrink
    expected_urls: int = 0  # a loss is measured against this, if it is more than the last sitemap had
    restyled_when_quiet: int | None = None  # a count of restyled pages that has held for some seconds. More stop it
    before_writing: Callable[[], None] = lambda: None  # may raise to cancel the update


def guard_against_lost_pages(site: Site, history: History, guards: Guards) -> None:
    """Raise if the site seems to have lost pages by accident.

    A site with no URL to list, or one built for another origin, always raises. So does a mounted folder that has become
    empty, or the loss of over half the URLs of a sitemap that had at least `guards.guarded_from`. Those last two checks
    are off with `--allow-shrink`, or if `guarded_from` is None.
    """
    _guard_against_empty_site(site, history)
    if site.settings.allow_shrink or not guards.guarded_from:
        return
    _guard_mounts(site, history)
    expected = max(history.url_count, guards.expected_urls)
    if site.urls * 2 < expected and site.settings.versions == "current":
        expected -= _urls_of_other_versions(site, history)
    if expected >= guards.guarded_from and site.urls * 2 < expected:
        raise ShrunkSiteError(
            f"Found {counted(site.urls, 'URL')} where the last sitemap had {expected:,}, which looks like a "
            f"half-finished deploy. {_where_pages_went(site, expected)} The old sitemap is kept. "
            "If you meant to remove those pages, use --allow-shrink.",
            site.urls,
        )


def _guard_against_empty_site(site: Site, history: History) -> None:
    reassurance = " The old sitemap is kept." if history.entry_point_on_disk else ""
    origin = origin_built_for(site)
    if origin:
        raise OtherOriginError(
            f"Most pages name {origin} in their canonical links, and the base URL is {site.settings.base_url}. If the "
            f"site is served at {origin}, use that in --base-url. If not, rebuild the site with its real address, or "
            f"use --no-obey-canonical.{reassurance}"
        )
    if not site.urls:
        explanation = _sign_of_dev_build(site) + _where_pages_went(site)
        raise EmptySiteError(f"Found no page to list in {folder_name(site.settings.root)}. {explanation}{reassurance}")


def _sign_of_dev_build(site: Site) -> str:
    """Return advice to build for production, if noindex or robots.txt hides every page. Otherwise return "".

    Dev builds, such as those of `hugo server`, often hide every page like that.
    """
    skipped = site.tally.of(SKIPPED)
    # Even a dev build has redirects and a few ignored files, such as 404.html.
    reasons = skipped.keys() - {"ignored", "redirect"}
    for reason, sentence in _DEV_BUILD_SIGNS.items():
        if reasons == {reason} and skipped[reason] >= skipped.get("ignored", 0):
            return f"{sentence} Build the site for production. "
    return ""


def _guard_mounts(site: Site, history: History) -> None:
    """Raise if a mounted folder had pages and is now empty, as a mount point is while its disk is missing."""
    for mount in site.tree.mounts[1:]:  # The first is the root.
        if _is_empty(mount) and history.lists_any_under(site.addresses.url(mount.prefix)):
            raise MissingMountError(
                f"{mount.folder}, which is mounted as /{os.fsdecode(mount.prefix)}, had pages and is now empty. "
                "The old sitemap is kept. Check that its disk is mounted. If you meant to remove those pages, use "
                "--allow-shrink."
            )


def guard_entry_point(history: History, entry_point: Path) -> None:
    """Raise if the entry point's path is a folder, or a symlink to a file that is not a sitemap and would be lost."""
    if os.path.isdir(entry_point):
        raise FsmapError(f"{entry_point} is a folder, where the sitemap would go. Move it, or choose another --name.")
    data = history.entry_point_on_disk
    if data and entry_point.is_symlink() and not (b"urlset" in data or b"sitemapindex" in data):
        raise FsmapError(
            f"{entry_point} is a link to {os.path.realpath(entry_point)}, which is not a sitemap. Delete the link."
        )


def guard_redesign(counts: DateCounts, urls: int, restyled_when_quiet: int | None) -> None:
    """Raise if a generator may be halfway through writing a redesign, which cannot be told from edits until it ends.

    `restyled_when_quiet` is a number of restyled pages that a watch has seen stay the same for some seconds. Any more
    than that raises `UnfinishedRedesignError`. None turns the check off.
    """
    if restyled_when_quiet is None or urls < FEWEST_IN_A_REDESIGN:
        return
    if counts.restyled > restyled_when_quiet:
        raise UnfinishedRedesignError(counts.restyled)


def _urls_of_other_versions(site: Site, history: History) -> int:
    """Return the most URLs that the last sitemap could lose by listing only one version of each manual.

    A manual is documentation with a folder for each version. The version with the fewest URLs is assumed to stay.
    """
    version_folders = {site.addresses.url(os.fsencode(path)) for path in site.tally.of(VERSION)}
    if not version_folders:
        return 0
    counts_by_manual: dict[str, Counter[str]] = defaultdict(Counter)
    for file in history.files():
        for entry in file.entries:
            version_folder = _outermost_folder_of(entry.url, version_folders)
            if version_folder:
                manual = version_folder.removesuffix("/").rpartition("/")[0]
                counts_by_manual[manual][version_folder] += 1
    return sum(counts.total() - min(counts.values()) for counts in counts_by_manual.values())


def _outermost_folder_of(url: str, folder_urls: set[str]) -> str | None:
    """Return the shortest of `folder_urls` that is a prefix of `url`, or None if none is."""
    for position, character in enumerate(url):
        if character == "/" and url[: position + 1] in folder_urls:
            return url[: position + 1]
    return None


def _is_empty(mount: Mount) -> bool:
    with os.scandir(mount.real) as children:
        return next(children, None) is None


def _where_pages_went(site: Site, expected: int = 0) -> str:
    """Return sentences that explain why the site has fewer URLs than expected."""
    sentences = []
    skipped = site.tally.of(SKIPPED)
    if skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        sentences.append(f"Left out: {reasons}; `fsmap list --skipped` names them.")
    missing = expected - site.urls - sum(skipped.values())
    if missing > 0:
        where = "in ignored folders or not on disk" if "ignored" in skipped else "not on disk"
        sentences.append(f"{missing:,} are {where}.")
    complaint = canonical_complaint(site)
    if complaint:
        sentences.append(f"{complaint}.")
    if sentences:
        return " ".join(sentences)
    extensions = ", ".join(f".{extension}" for extension in site.settings.ext)
    return f"No file there ends in {extensions}. Build the site first, or check the root and --ext."
