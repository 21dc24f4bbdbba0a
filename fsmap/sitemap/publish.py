"""Stages a sitemap's new files beside the old ones, and then puts them in place."""

import gzip
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from fsmap.atomic import StagedFile, delete_file, sync_folder
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.partition import is_recent

_GZIP_LEVEL = 6


class Staging:
    """The files that an update will replace. In a dry run it only notes their names.

    `before_writing` may raise to call the update off. It is asked before each new file and each rename, since a busy
    disk can put seconds between them.
    """

    def __init__(
        self, out: OutFolder, entry_name: str, is_dry: bool, before_writing: Callable[[], None] = lambda: None
    ) -> None:
        self._out, self._entry_name = out, entry_name
        self._is_dry, self._before_writing = is_dry, before_writing
        self._staged: dict[str, StagedFile] = {}
        self.names: list[str] = []

    def __enter__(self) -> Self:
        for name in () if self._is_dry else self._out.leftovers:
            (self._out.path / name).unlink(missing_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def add(self, name: str, data: bytes, is_on_disk: bool) -> None:
        """Stage a file of the new sitemap, unless the disk already has those bytes.

        A link stays, and its target is replaced. A new part gets the mode and owner of the entry point.
        """
        if is_on_disk:
            return
        self.names.append(name)
        if not self._is_dry:
            packed = gzip.compress(data, _GZIP_LEVEL, mtime=0) if name.endswith(".gz") else data
            self._before_writing()
            target = Path(os.path.realpath(self._out.path / name))
            self._staged[name] = StagedFile(target, [packed], like=self._out.path / self._entry_name)

    def file_of(self, name: str) -> Path:
        """Where the newest version of a file is."""
        return self._staged[name].temporary if name in self._staged else self._out.path / name

    def discard(self) -> None:
        for staged in self._staged.values():
            staged.discard()
        self._staged.clear()
        self.names.clear()

    def put_in_place(self, obsolete: Iterable[str]) -> None:
        """Replace the parts, then the entry point, and then delete the obsolete parts.

        Parts that gain URLs go before parts that lose them, so that no crash leaves a page's date in no file.
        """
        parts = [name for name in self._staged if name != self._entry_name]
        gaining = [name for name in parts if is_recent(name) or name not in self._out.parts]
        self._replace(sorted(gaining, key=is_recent, reverse=True))
        self._replace([name for name in parts if name in self._staged])
        self._replace([self._entry_name] if self._entry_name in self._staged else [])
        for name in obsolete:
            delete_file(self._out.path / name)

    def _replace(self, names: list[str]) -> None:
        folders = {self._staged[name].path.parent for name in names}
        for name in names:
            self._before_writing()
            self._staged[name].put_in_place()
            del self._staged[name]
        for folder in folders:
            sync_folder(folder)
