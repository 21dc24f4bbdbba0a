"""Adds the URLs from `--extra-urls`, which have no file. They are stored as one more section of batches."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from fsmap import messages
from fsmap.pages.facts import NO_FACTS
from fsmap.scan.batches import BatchResult, StoredBatch
from fsmap.scan.keys import EXTRA_SECTION, EXTRA_URLS, batch_key, key_span, split_into_batches
from fsmap.scan.packing import stamp_of
from fsmap.scan.probe import Probe
from fsmap.scan.skips import Skip
from fsmap.scan.store import Store
from fsmap.scan.tree import Tree, folder_of
from fsmap.settings import Settings
from fsmap.site.entries import EntryMaker
from fsmap.site.pages import Pages, urls_by_name
from fsmap.site.url_list import MAX_LIST_BYTES, UrlLine, absolute_url, url_lines
from fsmap.sitemap.extensions.extension import ListedPage
from fsmap.standards.urls import MAX_URL_LENGTH, decode_path, without_spelling
from fsmap.system import shortcuts
from fsmap.system.textfile import read_text

_DATE_SOURCE = "--extra-urls"
_FOLDERS_CACHED = 64


def refresh_extra_urls(file: Path, settings: Settings, tree: Tree, store: Store, maker: EntryMaker) -> list[bytes]:
    """Replace the stored extra URLs with those in the file, and return the keys of the batches that changed.

    The pages must have been scanned first, because a URL that belongs to a page is not added again.
    """
    text = read_text(tree.file_to_read(file), "list of extra URLs", MAX_LIST_BYTES)
    extras = _ExtraUrls(tree, store, maker)
    dates = extras.dates(url_lines(text, str(file)))
    old_stamps = store.reader.stamps(EXTRA_URLS)
    all_names = sorted(map(str.encode, dates))  # In these batches, a URL takes the place of a file name.
    changed_keys = []
    for number, names in enumerate(split_into_batches(b"", all_names, settings.urls_per_part)):
        if number == 0:  # The first batch holds the messages and skips of the whole list.
            key = batch_key(EXTRA_SECTION, b"")
            result = extras.result
        else:
            key = batch_key(EXTRA_SECTION, b"", names[0])
            result = BatchResult()
        stamp = extras.fill_batch(result, names, dates)
        if old_stamps.pop(key, None) != stamp:
            store.put([StoredBatch.of(key, starts_part=True, stamp=stamp, result=result)])
            changed_keys.append(key)
    for key in old_stamps:
        changed_keys += store.drop(key_span(key))
    return changed_keys


class _ExtraUrls:
    """An object that decides which extra URLs are listed, and makes their entries."""

    def __init__(self, tree: Tree, store: Store, maker: EntryMaker) -> None:
        self._tree = tree
        self._store = store
        self._maker = maker
        self._judge = maker.page_filter.judge
        self._addresses = self._judge.addresses
        self._server_skips = maker.page_filter.server_skips.get(EXTRA_SECTION, {})
        self._probe = Probe(tree, self._judge)
        self._urls_of_pages_in = lru_cache(_FOLDERS_CACHED)(self._read_urls_of_pages)
        self._stems_in = lru_cache(_FOLDERS_CACHED)(self._read_stems)
        self.result = BatchResult()  # collects the messages, and the skips that `explain` looks up

    def dates(self, lines: Iterable[UrlLine]) -> dict[str, str]:
        """Map each URL that is to be listed to its date, or to "". A repeated URL gets its latest date."""
        dates: dict[str, str] = {}
        dater = self._maker.dater
        for line in lines:
            url = self._url_to_list(line)
            if not url:
                continue
            date = line.date
            if date and not dater.clock.is_plausible(date):
                self.result.tally.report(messages.IMPOSSIBLE_DATE, line.place)
                date = ""
            if not dater.sources:
                date = ""
            dates[url] = max(dates.get(url, ""), date)
        return dates

    def fill_batch(self, result: BatchResult, names: list[bytes], dates: dict[str, str]) -> bytes:
        """Put the entries for the URLs in `names` into `result`. Return the batch's stamp, a hash of its contents."""
        urls = list(map(bytes.decode, names))
        result.names = names
        result.date_sources = [_DATE_SOURCE] * len(names)
        entries = Pages.of_entries(urls, [dates[url] for url in urls], list(map(self._priority_tags, urls)))
        self._maker.set_entries(entries, result)
        if self._maker.extensions:
            self._maker.take_notes([ListedPage(name, name.decode(), NO_FACTS) for name in names], result)
        skips = list(map(tuple, result.skips))
        return stamp_of((self._maker.stamp, tuple(entries), result.tally.counts, result.tally.examples, skips))

    def _url_to_list(self, line: UrlLine) -> str | None:
        """Return the line's absolute URL if it is to be listed. Otherwise report any problem, and return None."""
        base = self._addresses.base
        tally = self.result.tally
        if not line.is_url:
            tally.report(messages.EXTRA_URL_IGNORED, f"{line.place} (if {line.reference} is a page, start it with /)")
            return None
        url = absolute_url(line.reference, base)
        if not url or not url.startswith(base):
            tally.report(messages.EXTRA_URL_LEFT_OUT, f"{line.place} (it is not under {base})")
            return None
        if len(url) > MAX_URL_LENGTH:
            tally.report(messages.URL_TOO_LONG, line.place)
            return None

        skip = self._judge.skip_for_url(url, folder_of(self._path_of(url)), self._probe, tally)
        if skip:
            self._record_skip(url, skip)
            tally.report(messages.EXTRA_URL_LEFT_OUT, f"{line.place} ({skip.why})")
            return None
        if self._has_page(url):  # The page is already listed, or has a reason not to be.
            return None
        skip = self._skip_for_its_file(url)
        if skip:
            self._record_skip(url, skip)
            tally.report(messages.EXTRA_URL_IGNORED, f"{line.place} (its file is excluded)")
            return None
        skip = self._server_skips.get(url)
        if skip:
            self._record_skip(url, skip)
            tally.report(messages.EXTRA_URL_LEFT_OUT, f"{line.place} ({skip.why})")
            return None
        return url

    def _record_skip(self, url: str, skip: Skip) -> None:
        self.result.skips.append(skip._replace(path=url.encode(), url=url))

    def _priority_tags(self, url: str) -> str:
        if not self._maker.priorities:
            return ""
        path = self._path_of(url)
        name = path.rpartition(b"/")[2]
        return self._maker.priorities.tags(folder_of(path), [name])[0]

    def _path_of(self, url: str) -> bytes:
        """Return the site path that a URL names, without its query."""
        return decode_path(url.removeprefix(self._addresses.base).partition("?")[0])

    def _has_page(self, url: str) -> bool:
        """Return whether the scan found a page with this URL, whether or not it is listed."""
        address = self._addresses.address_in(url)
        if address is None:
            return False
        folders = self._addresses.possible_folders(address)
        return any(self._addresses.url(address) in self._urls_of_pages_in(folder) for folder in folders)

    def _skip_for_its_file(self, url: str) -> Skip | None:
        """Return why the file at this URL is left out because of its name, if there is such a file."""
        address = self._addresses.address_in(url)
        if address is None or b"\0" in address:
            return None
        stem = os.fsencode(without_spelling(os.fsdecode(address)))
        if stem and shortcuts.ENABLED:
            # One listing of the folder is faster than asking the disk about every file that each URL could mean.
            name = stem.rpartition(b"/")[2]
            if name not in self._stems_in(folder_of(stem)):
                return None
        path = self._addresses.file_at(url, self._tree.is_file)
        return self._probe.skip_by_name(path) if path else None

    def _read_stems(self, folder: bytes) -> set[bytes]:
        """Return the names in a folder, both with and without their extensions."""
        names = self._tree.steps_toward_mounts(folder)
        with suppress(OSError):
            names.update(os.listdir(self._tree.real(folder)))
        return names | {name.rpartition(b".")[0] for name in names}

    def _read_urls_of_pages(self, folder: bytes) -> set[str]:
        """Return the URLs of a folder's pages, including those that are left out."""
        urls: set[str] = set()
        for batch in self._store.batches_of(folder):
            urls.update(urls_by_name(batch).values())
            urls.update(skip.url for skip in batch.skips)
        return urls
