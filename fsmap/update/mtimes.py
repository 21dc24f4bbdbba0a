"""Judges whether the mtimes in a sitemap were the times of edits, or only those of a build or a copy."""

from collections.abc import Iterable

from fsmap.dates.spread import DateSpread
from fsmap.history.foreign import ONE_RUN, ForeignSitemap
from fsmap.history.history import History
from fsmap.site.site import Site
from fsmap.update.crawlers import ChangeCounts

_FEWEST_IN_A_COPY = 20  # pages. Fewer may well be edited at once
_NEARLY_ALL = 0.9


def were_all_copied(site: Site, changes: ChangeCounts) -> bool:
    """Return whether nearly all pages have got new mtimes together, so that a copy cannot be told from an edit."""
    redated, earlier_pages = changes.counts["changed"], site.urls - changes.counts["added"]
    if earlier_pages < _FEWEST_IN_A_COPY or redated < _NEARLY_ALL * earlier_pages:
        return False
    return _are_from_one_run(site.listed_dates(), _NEARLY_ALL)


def sitemap_with_truer_dates(history: History) -> ForeignSitemap | None:
    """Return the generator's sitemap, if ours has only the time of a build for its dates."""
    if not history.sitemap or history.has_fingerprints:
        return None
    generators = history.at_previous if isinstance(history.at_previous, ForeignSitemap) else history.local_foreign
    if generators is None:
        return None
    entries = (entry for file in history.files() for entry in file.entries)
    dates = (entry.lastmod for entry in entries if not entry.url.lower().endswith(".pdf"))  # which keep their mtimes
    return generators if _are_from_one_run(dates, share=0.75) else None


def _are_from_one_run(dates: Iterable[str], share: float) -> bool:
    spread = DateSpread()
    for date in filter(None, dates):
        spread.add(date)
    return spread.total > 0 and spread.most_within(ONE_RUN.total_seconds()) >= share * spread.total
