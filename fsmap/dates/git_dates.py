"""The dates that git has for a site's pages: each page's own, or else that of its source."""

from contextlib import suppress

from fsmap.dates.git import commit_dates_in
from fsmap.dates.page_sources import source_dates
from fsmap.errors import FsmapError
from fsmap.scan.folders import page_suffixes
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.system.git import NoRepositoryError


def git_dates_of(settings: Settings, tree: Tree) -> dict[bytes, int]:
    """Return seconds by each page's real path. Raises if neither the pages nor their sources are in git."""
    of_sources: dict[bytes, int] = {}
    if settings.traits.source_folder:
        with suppress(FsmapError):
            of_sources = source_dates(settings.traits.source_folder, tree)
    try:
        return of_sources | commit_dates_in(tree, page_suffixes(settings))
    except NoRepositoryError:
        if not of_sources:
            raise
        return of_sources
