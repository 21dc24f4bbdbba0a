"""Finds the dates that git has for a site's pages: each page's own, or else that of its source file."""

from contextlib import suppress

from fsmap.dates.git import commit_dates_in
from fsmap.dates.page_sources import source_dates
from fsmap.errors import FsmapError
from fsmap.scan.folders import page_suffixes
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.system.git import NoRepositoryError


def git_dates_of(settings: Settings, tree: Tree) -> dict[bytes, int]:
    """Map each page's path on disk to the Unix time of its last commit, or else of its source file's.

    Raises `NoRepositoryError` if neither the pages nor their sources are in git.
    """
    from_sources: dict[bytes, int] = {}
    if settings.traits.source_folder:
        with suppress(FsmapError):
            from_sources = source_dates(settings.traits.source_folder, tree)
    try:
        return from_sources | commit_dates_in(tree, page_suffixes(settings))
    except NoRepositoryError:
        if not from_sources:
            raise
        return from_sources
