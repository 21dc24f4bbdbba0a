"""Reads the old entries from each place that has some, and labels them with their origin."""

from collections.abc import Iterable, Iterator

from fsmap.dates.clock import Clock
from fsmap.history.foreign import is_build_time
from fsmap.history.history import History
from fsmap.history.own import OldFile, OwnSitemap
from fsmap.history.state import RemovedEntry
from fsmap.site.site import Site
from fsmap.sitemap.format import Entry
from fsmap.update.change import OldEntry, Origin, Source

BASELINE = Origin(Source.SITEMAP, is_baseline=True)


def old_entry(entry: Entry, origin: Origin, site: Site, file: OldFile | None = None) -> OldEntry:
    """Return an entry of an earlier sitemap as the update uses it. `file` is the one that it stands in."""
    address = _address(entry.url, file and file.base, site.settings.base_url)
    date = entry.lastmod if _is_plausible(entry, file, site.clock) else ""
    return OldEntry(entry.url, address, entry.lastmod, date, entry.fingerprint, entry.tags, entry.original_part, origin)


def entries_of(files: Iterable[OldFile], origin: Origin, site: Site) -> Iterator[OldEntry]:
    for file in files:
        origin_of_file = origin._replace(is_in_index=file.is_in_index)
        yield from (old_entry(entry, origin_of_file, site, file) for entry in file.entries)


def origin_of_first(history: History) -> Origin:
    """Return the origin of the entries in fsmap's first sitemap."""
    return BASELINE._replace(is_last_resort=_predates_restore(history.sitemap, history))


def entries_of_other_sitemaps(history: History, site: Site) -> Iterator[OldEntry]:
    """Yield the entries of every sitemap but fsmap's first. Without `content` dates, only a baseline is of any use."""
    if history.foreign and (history.foreign_baseline or site.has_fingerprints):
        origin = Origin(Source.SITEMAP, is_baseline=bool(history.foreign_baseline))
        yield from entries_of(history.files_of(history.foreign), origin, site)
    if not site.has_fingerprints:
        return
    for number, other in enumerate(history.others, 1):
        origin = Origin(Source.SITEMAP, number, is_last_resort=_predates_restore(other, history))
        yield from entries_of(history.files_of(other), origin, site)
    if history.second_foreign:
        origin = Origin(Source.SITEMAP, len(history.others) + 1, is_last_resort=True)
        yield from entries_of(history.files_of(history.second_foreign), origin, site)
    if history.committed:
        yield from entries_of(history.committed.files(history.restored), Origin(Source.COMMITTED), site)


def entries_of_removed(removed: Iterable[RemovedEntry], history: History) -> Iterator[OldEntry]:
    for address, date, fingerprint, removed_at in removed:
        origin = Origin(Source.REMOVED, is_last_resort=removed_at < history.restored, removed_at=removed_at)
        yield OldEntry("", address, date, date, fingerprint, "", "", origin)


def _predates_restore(sitemap: OwnSitemap | None, history: History) -> bool:
    """Return whether the sitemap predates the last `--restore-dates`, and so has the dates that were taken back."""
    return bool(sitemap and sitemap.marker.restored < history.restored)


def _is_plausible(entry: Entry, file: OldFile | None, clock: Clock) -> bool:
    if entry.fingerprint:  # fsmap gave this date for the page's content, so it is true whatever the clock says
        return True
    if not clock.believes(entry.lastmod):
        return False
    return not (file and is_build_time(entry.lastmod, file))


def _address(url: str, old_base: str | None, base: str) -> str:
    if url.startswith(old_base or base):
        return url.removeprefix(old_base or base)
    return _after_origin(url).removeprefix(_after_origin(base))


def _after_origin(url: str) -> str:
    return "".join(url.split("/", 3)[3:])
