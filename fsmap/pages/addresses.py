"""Finds the address of a file, and the file at an address. An address is a URL's unescaped path under the base URL."""

import os
from collections.abc import Callable
from functools import lru_cache

from fsmap.scan.batches import Batch
from fsmap.scan.folders import page_suffixes
from fsmap.settings import Settings
from fsmap.standards.urls import (
    HTML_SUFFIXES,
    decode_path,
    encode_path,
    encode_paths,
    html_stem,
    origin_of,
    without_spelling,
)
from fsmap.system.textfile import name_bytes


class Addresses:
    """Converts between files, addresses and URLs, for one base URL and URL style."""

    def __init__(
        self,
        base: str,
        file_urls: str,
        index_urls: str,
        index_names: tuple[str, ...],
        drops_any_suffix: bool = True,
        suffixes: tuple[bytes, ...] = HTML_SUFFIXES,
    ) -> None:
        self.base = base
        self.origin = origin_of(self.base)
        self._base_path = decode_path(self.base.removeprefix(self.origin))
        self._file_urls = file_urls
        self._index_urls = index_urls
        self._drops_any_suffix = drops_any_suffix
        self._suffixes = [suffix for suffix in suffixes if suffix in HTML_SUFFIXES]
        self.index_names = tuple(map(name_bytes, index_names))

    @classmethod
    def of(cls, settings: Settings) -> "Addresses":
        """Return the converter for these settings. Callers with the same settings share one."""
        return _cached_addresses(
            settings.base_url,
            settings.file_urls,
            settings.index_urls,
            settings.index_name,
            settings.drops_any_suffix,
            page_suffixes(settings),
        )

    def _usual_address(self, folder: bytes, name: bytes, is_index: bool) -> bytes:
        """Return the file's address in the chosen URL style."""
        if not is_index:
            return folder + self._in_style([name])[0]
        if self._index_urls == "slash":
            return folder
        if self._index_urls == "bare":
            return folder[:-1]
        return folder + name

    def _in_style(self, names: list[bytes]) -> list[bytes]:
        """Return each file name as it appears in the chosen URL style: `a.html`, `a` or `a/`."""
        if self._file_urls == "keep":
            return names
        slash = b"/" if self._file_urls == "slash" else b""
        endings = []
        for name in names:
            stem = html_stem(name) or b""
            loses_suffix = stem.strip(b".") and (self._drops_any_suffix or name.endswith(b".html"))
            endings.append(stem + slash if loses_suffix else name)
        return endings

    def usual_urls(self, folder: bytes, names: list[bytes], index_name: bytes | None) -> dict[bytes, str]:
        """Return a dict that maps each of these file names in `folder` to its URL in the chosen style."""
        folder_url = self.url(folder)
        endings = encode_paths(self._in_style(names))
        urls = dict(zip(names, map(folder_url.__add__, endings), strict=True))
        if index_name in urls:
            urls[index_name] = self.usual_url(folder, index_name, is_index=True)
        return urls

    def usual_url(self, folder: bytes, name: bytes, is_index: bool) -> str:
        """Return the file's URL in the chosen style."""
        return self.base + encode_path(self._usual_address(folder, name, is_index))

    def url(self, address: bytes) -> str:
        return self.base + encode_path(address)

    def address_in(self, url: str) -> bytes | None:
        """Return the URL's address, or None for a URL that no file in the site could have."""
        if not url.startswith(self.origin + "/") or "?" in url or "%2f" in url.lower():
            return None
        path = decode_path(url.removeprefix(self.origin))
        if path == self._base_path[:-1]:
            return b""
        return path.removeprefix(self._base_path) if path.startswith(self._base_path) else None

    def owner(self, address: bytes, path: bytes, batch: Batch) -> bytes | None:
        """Return the path of the file that is served at `address`, or None if `address` is no URL form of `path`.

        The result may differ from `path`: `a/` is a URL form of `a.html`, but `a/index.html` is served there if it
        exists. The answer depends only on which files exist, and not on which are listed, so pages can be processed in
        any order.
        """
        if address == path:
            return path
        is_index = path.removeprefix(batch.folder) == batch.index_name
        folder_stem = path.rpartition(b"/")[0] if is_index else None
        for stem in (folder_stem, html_stem(path)):
            if stem is None:
                continue
            files = batch.same_stem_files.get(stem, (path,))
            if address in files:
                return address
            folder = stem + b"/" if stem else b""
            index_paths = [folder + name for name in self.index_names]
            if batch.index_name and folder == batch.folder:  # The host's rules may have chosen another index.
                index_paths.insert(0, folder + batch.index_name)
            index_file = next((file for file in index_paths if file in files), None)
            plain_file = next((file for file in files if html_stem(file) == stem), None)
            is_bare_folder = address == stem and self._index_urls == "bare"
            if address == folder or address in index_paths or is_bare_folder:
                return index_file or plain_file
            if address in (stem, stem + b".html"):
                return plain_file or index_file
        return None

    def file_at(self, url: str, is_file: Callable[[bytes], bool]) -> bytes | None:
        """Return the path of the file that is served at `url`, or else at another form of that URL."""
        return next(filter(is_file, self.paths_at(url)), None)

    def paths_at(self, url: str) -> list[bytes]:
        """Return every path that the file for `url` could have, the most likely first."""
        address = self.address_in(url)
        if address is None or b"\0" in address:
            return []
        stem = os.fsencode(without_spelling(os.fsdecode(address)))
        folder = stem + b"/" if stem else b""
        plain_paths = []
        for suffix in self._suffixes:
            plain_paths += [stem + suffix, stem + suffix.upper()]
        index_paths = [folder + name for name in self.index_names]
        if address == folder:
            return index_paths + plain_paths
        return list(dict.fromkeys([address, *plain_paths, *index_paths, stem]))

    def possible_folders(self, address: bytes) -> set[bytes]:
        """Return the folders that could hold the file with this address."""
        parent, _, name = address.rpartition(b"/")
        names_a_folder = not name or name in self.index_names
        stem = parent if names_a_folder else address.removesuffix(b".html")
        folders = (parent, stem, stem.rpartition(b"/")[0])
        return {folder + b"/" if folder else b"" for folder in folders}


_cached_addresses = lru_cache(Addresses)
