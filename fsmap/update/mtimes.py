"""Judges whether the mtimes in a sitemap were the times of edits, or only those of a build or a copy."""

from collections.abc import Iterable

from fsmap.dates.spread import DateSpread
from fsmap.history.foreign import ONE_RUN, ForeignSitemap
from fsmap.history.history import History
from fsmap.site.site import Site
from fsmap.update.crawlers import ChangeCounts

_FEWEST_IN_A_COPY = 20  # Fewer pages than this may well be edited at once.
_NEARLY_ALL = 0.9
_MOST = 0.75


def were_all_copied(site: Site, changes: ChangeCounts) -> bool:
    """Return whether nearly all pages got new mtimes together, so that their mtimes cannot show which were edited."""
    existing_pages = site.urls - changes.counts["added"]
    if existing_pages < _FEWEST_IN_A_COPY or changes.counts["changed"] < _NEARLY_ALL * existing_pages:
        return False
    return _are_from_one_run(site.listed_dates(), _NEARLY_ALL)


def sitemap_with_better_dates(history: History) -> ForeignSitemap | None:
    """Return the generator's sitemap if the dates in fsmap's own are only the time of a build, or else None."""
    if not history.sitemap or history.has_fingerprints:
        return None
    foreign = history.at_previous if isinstance(history.at_previous, ForeignSitemap) else history.local_foreign
    if foreign is None:
        return None
    entries = (entry for file in history.files() for entry in file.entries)
    # PDFs are left out, since they keep their mtimes through a build.
    dates = (entry.lastmod for entry in entries if not entry.url.lower().endswith(".pdf"))
    return foreign if _are_from_one_run(dates, _MOST) else None


def _are_from_one_run(dates: Iterable[str], share: float) -> bool:
    """Return whether at least this share of the dates are as close together as those from one run of a generator."""
    spread = DateSpread()
    for date in filter(None, dates):
        spread.add(date)
    return spread.total > 0 and spread.most_within(ONE_RUN.total_seconds()) >= share * spread.total
