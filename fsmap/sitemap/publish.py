"""Stages new files beside the old ones, and then puts them in place."""

import gzip
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.partition import is_recent
from fsmap.staging import stage, sync_folder

_GZIP_LEVEL = 6


class Stage:
    """In a dry run it only notes the names."""

    def __init__(self, out: OutFolder, is_dry: bool) -> None:
        self._out = out
        self._is_dry = is_dry
        self._staged: dict[str, Path] = {}
        self.names: list[str] = []

    def offer(self, name: str, data: bytes, is_on_disk: bool) -> None:
        if is_on_disk:
            return
        self.names.append(name)
        if not self._is_dry:
            packed = gzip.compress(data, _GZIP_LEVEL, mtime=0) if name.endswith(".gz") else data
            self._staged[name] = stage(self._out.path / name, [packed])

    def file_of(self, name: str) -> Path:
        """Where the newest version of a file is."""
        return self._staged.get(name, self._out.path / name)

    def discard(self) -> None:
        for staged in self._staged.values():
            with suppress(OSError):  # the next run clears up
                staged.unlink()
        self._staged.clear()
        self.names.clear()

    def commit(self, entry_name: str, stale: Iterable[str]) -> None:
        """Parts that gain URLs go before parts that lose them, so that no crash loses a page's date."""
        parts = [name for name in self._staged if name != entry_name]
        gaining = [name for name in parts if is_recent(name) or name not in self._out.known]
        self._put_in_place(sorted(gaining, key=is_recent, reverse=True))
        self._put_in_place([name for name in parts if name in self._staged])
        self._put_in_place([entry_name] if entry_name in self._staged else [])
        for name in stale:
            (self._out.path / name).unlink(missing_ok=True)

    def _put_in_place(self, names: list[str]) -> None:
        for name in names:
            self._staged[name].replace(self._out.path / name)
            del self._staged[name]
        if names:
            sync_folder(self._out.path)
