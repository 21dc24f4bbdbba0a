"""Reads the old entries from each place that has some, and labels each with where it came from."""

from collections.abc import Iterable, Iterator

from fsmap.dates.clock import Clock
from fsmap.history.foreign import is_build_time
from fsmap.history.history import History
from fsmap.history.own import OldFile, OwnSitemap
from fsmap.history.state import RemovedEntry
from fsmap.site.site import Site
from fsmap.sitemap.format import Entry
from fsmap.update.change import EntrySource, OldEntry, SourceKind

BASELINE = EntrySource(SourceKind.SITEMAP, is_baseline=True)


def old_entry(entry: Entry, source: EntrySource, site: Site, file: OldFile | None = None) -> OldEntry:
    """Convert an entry of an earlier sitemap to an `OldEntry`. `file` is the sitemap file that has the entry."""
    old_base = file.base if file else None
    address = _address(entry.url, old_base, site.settings.base_url)
    date = entry.lastmod if _is_plausible(entry, file, site.clock) else ""
    return OldEntry(entry.url, address, entry.lastmod, date, entry.fingerprint, entry.tags, entry.original_part, source)


def entries_of(files: Iterable[OldFile], source: EntrySource, site: Site) -> Iterator[OldEntry]:
    for file in files:
        source_of_file = source._replace(is_in_index=file.is_in_index)
        yield from (old_entry(entry, source_of_file, site, file) for entry in file.entries)


def source_of_main_sitemap(history: History) -> EntrySource:
    """Return the label for the entries in fsmap's main sitemap."""
    return BASELINE._replace(is_last_resort=_predates_restore(history.sitemap, history))


def entries_of_other_sitemaps(history: History, site: Site) -> Iterator[OldEntry]:
    """Yield the entries of every earlier sitemap except fsmap's main one.

    Without `content` dates, only another tool's sitemap is read, and only if changes are reported against it.
    """
    if history.foreign and (history.foreign_baseline or site.has_fingerprints):
        source = EntrySource(SourceKind.SITEMAP, is_baseline=bool(history.foreign_baseline))
        yield from entries_of(history.files_of(history.foreign), source, site)
    if not site.has_fingerprints:
        return
    for number, other in enumerate(history.others, 1):
        source = EntrySource(SourceKind.SITEMAP, number, is_last_resort=_predates_restore(other, history))
        yield from entries_of(history.files_of(other), source, site)
    if history.second_foreign:
        source = EntrySource(SourceKind.SITEMAP, len(history.others) + 1, is_last_resort=True)
        yield from entries_of(history.files_of(history.second_foreign), source, site)
    if history.committed:
        yield from entries_of(history.committed.files(history.restored), EntrySource(SourceKind.COMMITTED), site)


def entries_of_removed(removed: Iterable[RemovedEntry], history: History) -> Iterator[OldEntry]:
    """Yield an old entry for each removed page that the state folder remembers."""
    for address, date, fingerprint, removed_at in removed:
        source = EntrySource(SourceKind.REMOVED, is_last_resort=removed_at < history.restored, removed_at=removed_at)
        yield OldEntry(
            url="",
            address=address,
            lastmod=date,
            date=date,
            fingerprint=fingerprint,
            tags="",
            original_part="",
            source=source,
        )


def _predates_restore(sitemap: OwnSitemap | None, history: History) -> bool:
    """Return whether the sitemap predates the last `--restore-dates`, and so has the dates that were replaced."""
    return bool(sitemap and sitemap.marker.restored < history.restored)


def _is_plausible(entry: Entry, file: OldFile | None, clock: Clock) -> bool:
    """Return whether the entry's date can be the date of an edit, and is not impossible or just that of a build."""
    if entry.fingerprint:  # fsmap gave this date for the page's content, so it is true whatever the clock says.
        return True
    if not clock.is_plausible(entry.lastmod):
        return False
    return not (file and is_build_time(entry.lastmod, file))


def _address(url: str, old_base: str | None, base: str) -> str:
    """Return an old URL without its base URL. If it is on another host, only the base URL's path is removed."""
    prefix = old_base or base
    if url.startswith(prefix):
        return url.removeprefix(prefix)
    return _after_origin(url).removeprefix(_after_origin(base))


def _after_origin(url: str) -> str:
    """Return what follows the slash after the URL's host."""
    return "".join(url.split("/", 3)[3:])
