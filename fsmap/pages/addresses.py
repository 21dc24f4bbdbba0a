"""The address of a file, and the file behind an address. An address is a URL's path under the base, unescaped."""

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
        style = settings.file_urls, settings.index_urls, settings.index_name, settings.drops_any_suffix
        return _shared(settings.base_url, *style, page_suffixes(settings))

    def usual(self, folder: bytes, name: bytes, is_index: bool) -> bytes:
        """The file's address in the chosen URL style."""
        if is_index:
            return {"slash": folder, "bare": folder[:-1], "keep": folder + name}[self._index_urls]
        return folder + self._in_style([name])[0]

    def _in_style(self, names: list[bytes]) -> list[bytes]:
        """Return how the addresses of these files end, in the chosen URL style."""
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
        """Return the URL of each of a folder's files in the chosen style, by name."""
        folder_url = self.url(folder)
        endings = encode_paths(self._in_style(names))
        urls = dict(zip(names, map(folder_url.__add__, endings), strict=True))
        if index_name in urls:
            urls[index_name] = self.usual_url(folder, index_name, is_index=True)
        return urls

    def usual_url(self, folder: bytes, name: bytes, is_index: bool) -> str:
        return self.base + encode_path(self.usual(folder, name, is_index))

    def url(self, address: bytes) -> str:
        return self.base + encode_path(address)

    def address_in(self, url: str) -> bytes | None:
        """The URL's address. None for a URL that no file in the site could have."""
        if not url.startswith(self.origin + "/") or "?" in url or "%2f" in url.lower():
            return None
        path = decode_path(url.removeprefix(self.origin))
        if path == self._base_path[:-1]:
            return b""
        return path.removeprefix(self._base_path) if path.startswith(self._base_path) else None

    def owner(self, address: bytes, path: bytes, batch: Batch) -> bytes | None:
        """If `address` is a spelling of the file at `path`, the file that answers to it, which may be another.

        It depends on which files exist, never on their verdicts, so no page has to wait for another.
        """
        if address == path:
            return path
        is_index = path.removeprefix(batch.folder) == batch.index_name
        for stem in (path.rpartition(b"/")[0] if is_index else None, html_stem(path)):
            if stem is None:
                continue
            files = batch.namesakes.get(stem, (path,))
            if address in files:
                return address
            inside = stem + b"/" if stem else b""
            index_paths = [inside + name for name in self.index_names]
            if batch.index_name and inside == batch.folder:  # which the host's rules may have chosen
                index_paths.insert(0, inside + batch.index_name)
            index = next((file for file in index_paths if file in files), None)
            plain = next((file for file in files if html_stem(file) == stem), None)
            if address in (inside, *index_paths) or (address == stem and self._index_urls == "bare"):
                return index or plain
            if address in (stem, stem + b".html"):
                return plain or index
        return None

    def file_at(self, url: str, is_file: Callable[[bytes], bool]) -> bytes | None:
        """The path of the file that answers to `url`, or else to another spelling of it."""
        return next(filter(is_file, self.paths_at(url)), None)

    def paths_at(self, url: str) -> list[bytes]:
        """Every path that such a file could have, the likeliest first."""
        if (address := self.address_in(url)) is None or b"\0" in address:
            return []
        stem = os.fsencode(without_spelling(os.fsdecode(address)))
        inside = stem + b"/" if stem else b""
        plain = [stem + each for suffix in self._suffixes for each in (suffix, suffix.upper())]
        indexes = [inside + name for name in self.index_names]
        return [*indexes, *plain] if address == inside else [*dict.fromkeys([address, *plain, *indexes, stem])]

    def folders_behind(self, address: bytes) -> set[bytes]:
        """The folders that could hold the file with this address."""
        folder, _, name = address.rpartition(b"/")
        stem = folder if not name or name in self.index_names else address.removesuffix(b".html")
        return {each + b"/" if each else b"" for each in (folder, stem, stem.rpartition(b"/")[0])}


_shared = lru_cache(Addresses)
