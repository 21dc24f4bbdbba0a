"""Works out where dates come from, and whether a build in CI reads the live sitemap."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from fsmap.errors import FsmapError
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.carried_over import published_foreign_sitemap
from fsmap.guess.checkout import Repository
from fsmap.guess.project import OUTPUT_FOLDERS
from fsmap.history.committed import is_tracked
from fsmap.history.history import History
from fsmap.history.state import saved_copies
from fsmap.settings import Settings
from fsmap.settings.ci import is_in_ci
from fsmap.settings.worked_out import Guess
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.source import read_if_there

_ALWAYS_BUILT = ("_site", "dist")  # Nobody writes pages by hand in a folder with one of these names.
_RESERVED_FOR_EXAMPLES = re.compile(r"(?:.*\.)?(?:example\.(?:com|org|net)|example|test|invalid)\.?")


def why_mtimes_are_unreliable(settings: Settings, repository: Repository) -> str:
    """Return why unchanged pages get new mtimes on this site, or "" if the mtimes seem reliable."""
    generator = settings.traits.generator
    if generator:
        return f"{generator} gives unchanged pages new mtimes"
    if repository.tracks_pages:
        return "the pages are in git, and a checkout gives them new mtimes"
    root = os.path.abspath(settings.root)
    parent, name = os.path.split(root)
    if name in OUTPUT_FOLDERS:
        has_build_script = os.path.isfile(os.path.join(parent, "package.json"))
        if name in _ALWAYS_BUILT or has_build_script or repository.ignores_root:
            return "the root is the output of a build, where unchanged pages get new mtimes"
    return ""


def guess_lastmod(untrue_mtimes: str, history: History) -> Guess:
    """Choose between `content` and `mtime` dates. `untrue_mtimes` is the result of `why_mtimes_are_unreliable`."""
    if untrue_mtimes:
        return Guess("lastmod", "content", untrue_mtimes)
    if history.has_fingerprints:
        return Guess("lastmod", "content", "the last sitemap was dated by content")
    foreign = published_foreign_sitemap(history)
    if foreign and foreign.has_true_dates():
        return Guess("lastmod", "content", f"{foreign.location} has dates, which mtimes would replace")
    return Guess("lastmod", "mtime", "the files' modification times seem reliable")


def guess_previous_in_ci(settings: Settings, untrue_mtimes: Callable[[], str], built: BuiltSite) -> list[Guess]:
    """Return a guess that turns on `previous-in-ci`, if content dates would otherwise be lost.

    CI keeps no files between runs, so the dates of the last deploy are only in the live sitemap, unless it is in git.
    """
    if not is_in_ci() or settings.previous or settings.is_given("previous_in_ci"):
        return []
    if _RESERVED_FOR_EXAMPLES.fullmatch(urlsplit(settings.base_url).hostname or ""):
        return []
    if not _will_date_by_content(settings, untrue_mtimes, built):
        return []
    if is_tracked(settings.out_folder / settings.entry_name):
        return []
    return [Guess("previous-in-ci", True, "CI keeps no dates between runs, so they come from the live sitemap")]


def _will_date_by_content(settings: Settings, untrue_mtimes: Callable[[], str], built: BuiltSite) -> bool:
    """Predict whether the build will use content dates, before the earlier sitemaps have been found."""
    if settings.lastmod:
        return "content" in settings.lastmod
    if untrue_mtimes() or _last_sitemap_has_fingerprints(settings):
        return True
    return bool(built.sitemap and built.sitemap.has_true_dates())


def _last_sitemap_has_fingerprints(settings: Settings) -> bool:
    entry_points = []
    with suppress(FsmapError):
        entry_points.append(read_if_there(settings.out_folder / settings.entry_name))
        entry_points += [copy.entry_point() for copy in saved_copies(settings)]
    markers = [marker_in(data) for data in entry_points if data]
    return any(marker and marker.has_fingerprints for marker in markers)
