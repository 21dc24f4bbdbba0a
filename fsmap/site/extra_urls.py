"""The URLs with no file behind them, as one more section of batches."""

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

DATE_SOURCE = "--extra-urls"


def refresh_extra_urls(file: Path, settings: Settings, tree: Tree, store: Store, maker: EntryMaker) -> list[bytes]:
    """Replace the stored extra URLs with the file's, and return the keys that changed. Scan the pages first."""
    text = read_text(tree.file_to_read(file), "list of extra URLs", MAX_LIST_BYTES)
    extras = _ExtraUrls(tree, store, maker)
    dates = extras.dates(url_lines(text, str(file)))
    stamps = store.reader.stamps(EXTRA_URLS)
    changed = []
    for number, names in enumerate(split_into_batches(b"", sorted(map(str.encode, dates)), settings.urls_per_part)):
        result = BatchResult() if number else extras.result
        result.names, result.date_sources = names, [DATE_SOURCE] * len(names)
        urls = list(map(bytes.decode, names))
        entries = Pages.of_entries(urls, [dates[url] for url in urls], list(map(extras.tags, urls)))
        maker.keep(entries, result)
        maker.take_notes([ListedPage(name, name.decode(), NO_FACTS) for name in names if maker.extensions], result)
        key = batch_key(EXTRA_SECTION, b"", names[0] if number else b"")
        notices = (result.tally.counts, result.tally.examples, list(map(tuple, result.skips)))
        stamp = stamp_of((maker.stamp, tuple(entries), notices))
        if stamps.pop(key, None) != stamp:
            store.put([StoredBatch.of(key, True, stamp, result)])
            changed.append(key)
    return changed + [key for gone in stamps for key in store.drop(key_span(gone))]


class _ExtraUrls:
    def __init__(self, tree: Tree, store: Store, maker: EntryMaker) -> None:
        self._tree, self._store, self._maker = tree, store, maker
        self._addresses = maker.verdicts.judge.addresses
        self._probe = Probe(tree, maker.verdicts.judge)
        self._urls_of_files = lru_cache(maxsize=64)(self._read_urls_of_files)
        self._stems_in = lru_cache(maxsize=64)(self._read_stems)
        self.result = BatchResult()  # for the warnings, and for the skips that `explain` looks up

    def dates(self, lines: Iterable[UrlLine]) -> dict[str, str]:
        """The URLs to list, each with its date."""
        dates: dict[str, str] = {}
        dater, tally = self._maker.dater, self.result.tally
        for line in lines:
            place, reference, date = line
            url = absolute_url(reference, self._addresses.base)
            if not line.is_url:
                tally.tell(messages.EXTRA_URL_IGNORED, f"{place} (if {reference} is a page, start it with /)")
            elif not (url and url.startswith(self._addresses.base)):
                tally.tell(messages.EXTRA_URL_LEFT_OUT, f"{place} (it is not under {self._addresses.base})")
            elif len(url) > MAX_URL_LENGTH:
                tally.tell(messages.URL_TOO_LONG, place)
            elif not (self._is_ruled_out(url, place) or self._has_page(url) or self._has_ignored_file(url, place)):
                if skip := self._maker.verdicts.server_skips.get(EXTRA_SECTION, {}).get(url):
                    self._leave_out(url, place, skip)
                    continue
                if date and not dater.clock.believes(date):
                    tally.tell(messages.IMPOSSIBLE_DATE, place)
                    date = ""
                dates[url] = max(dates.get(url, ""), date if dater.sources else "")
        return dates

    def tags(self, url: str) -> str:
        if not self._maker.priorities:
            return ""
        path = self._path_of(url)
        return self._maker.priorities.tags(folder_of(path), [path.rpartition(b"/")[2]])[0]

    def _path_of(self, url: str) -> bytes:
        return decode_path(url.removeprefix(self._addresses.base).partition("?")[0])

    def _is_ruled_out(self, url: str, place: str) -> bool:
        judge, folder = self._maker.verdicts.judge, folder_of(self._path_of(url))
        if skip := judge.skip_for_url(url, folder, self._probe, self.result.tally):
            self._leave_out(url, place, skip)
        return bool(skip)

    def _leave_out(self, url: str, place: str, skip: Skip) -> None:
        self.result.skips.append(skip._replace(path=url.encode(), url=url))
        self.result.tally.tell(messages.EXTRA_URL_LEFT_OUT, f"{place} ({skip.why})")

    def _has_page(self, url: str) -> bool:
        """Whether a page has this URL. Then the page decides: it is listed already, or must not be."""
        if (address := self._addresses.address_in(url)) is None:
            return False
        folders = self._addresses.folders_behind(address)
        return any(self._addresses.url(address) in self._urls_of_files(folder) for folder in folders)

    def _has_ignored_file(self, url: str, place: str) -> bool:
        address = self._addresses.address_in(url)
        if address is None or b"\0" in address:
            return False
        stem = os.fsencode(without_spelling(os.fsdecode(address)))
        if stem and shortcuts.ENABLED and stem.rpartition(b"/")[2] not in self._stems_in(folder_of(stem)):
            return False
        path = self._addresses.file_at(url, self._tree.is_file)
        if skip := path and self._probe.skip_by_name(path):
            self.result.skips.append(skip._replace(path=url.encode(), url=url))
            self.result.tally.tell(messages.EXTRA_URL_IGNORED, f"{place} (its file is excluded)")
        return bool(skip)

    def _read_stems(self, folder: bytes) -> set[bytes]:
        """The names in the folder, with and without their extensions."""
        names = self._tree.steps_toward_mounts(folder)
        with suppress(OSError):
            names.update(os.listdir(self._tree.real(folder)))
        return names | {name.rpartition(b".")[0] for name in names}

    def _read_urls_of_files(self, folder: bytes) -> set[str]:
        batches = list(self._store.batches_of(folder))
        return {url for each in batches for url in (*urls_by_name(each).values(), *(skip.url for skip in each.skips))}
