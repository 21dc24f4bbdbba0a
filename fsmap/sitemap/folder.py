"""The output folder: what lies there now, and how new files are staged beside the old and put in place."""

import gzip
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from fsmap.errors import FsmapError
from fsmap.scan.signature import Signature, signature_of, stat_file
from fsmap.sitemap.format import digest_of, marker_in
from fsmap.sitemap.partition import is_recent, news_name, part_name_pattern
from fsmap.sitemap.source import read
from fsmap.system.atomic import MOST_UNSYNCED, STAGED_SUFFIX, StagedFile, delete_file, sync_folder, sync_together

NOT_OURS = ""  # in place of a digest
PartDigests = dict[str, tuple[Signature, str]]  # by file name. A digest holds for as long as the signature does

_GZIP_LEVEL = 6


@dataclass(frozen=True)
class OutFolder:
    path: Path
    parts: PartDigests  # every file that is named like a part
    leftovers: list[str]  # staged by a run that was killed
    other_sitemaps: list[str]  # other files that are named like a sitemap

    @classmethod
    def read(cls, path: Path, stem: str, remembered: PartDigests) -> Self:
        names = [n for n in (os.listdir(path) if path.is_dir() else ()) if "sitemap" in n or stem in n or n[0] == "."]
        parts = {}
        for name in filter(part_name_pattern(stem).fullmatch, names):
            try:
                signature = signature_of(stat_file(f"{path}{os.sep}{name}"))
            except FileNotFoundError:
                continue
            old_signature, digest = remembered.get(name, (None, NOT_OURS))
            parts[name] = signature, digest if signature == old_signature else _digest(path / name, stem)
        leftovers = [name for name in names if name.startswith(".") and name.endswith(STAGED_SUFFIX)]
        named = (name for name in names if name.endswith((".xml", ".xml.gz")))
        others = [
            name for name in named if name not in parts or (name == news_name(stem) and parts[name][1] == NOT_OURS)
        ]
        return cls(path, parts, leftovers, sorted(name for name in others if name.startswith("sitemap")))

    def digest(self, name: str) -> str | None:
        """Of a part as it is on disk. None if there is no such file."""
        return self.parts[name][1] if name in self.parts else None

    @cached_property
    def own_parts(self) -> dict[str, str]:
        """The digests of the parts that fsmap wrote under this name."""
        return {name: digest for name, (_, digest) in sorted(self.parts.items()) if digest != NOT_OURS}


def _digest(path: Path, stem: str) -> str:
    try:
        data = read(path)
    except FsmapError:
        return NOT_OURS
    marker = marker_in(data)
    return digest_of(data) if marker and marker.name == stem else NOT_OURS


def _digest_of_any(path: Path) -> str:
    try:
        return digest_of(read(path))
    except FsmapError:
        return ""


class Staging:
    """The files that an update will replace. In a dry run it only notes their names.

    `before_writing` may raise to call the update off. It is asked before each new file and each rename, since a busy
    disk can put seconds between them.
    """

    def __init__(
        self,
        out: OutFolder,
        entry_name: str,
        is_dry: bool,
        before_writing: Callable[[], None] = lambda: None,
        home_page: Path | None = None,
    ) -> None:
        self._out, self._entry_name, self._home_page = out, entry_name, home_page
        self._is_dry, self._before_writing = is_dry, before_writing
        self._staged: dict[str, StagedFile] = {}
        self._unsynced: list[StagedFile] = []
        self.names: list[str] = []

    def __enter__(self) -> Self:
        for name in () if self._is_dry else self._out.leftovers:
            (self._out.path / name).unlink(missing_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def add(self, name: str, data: bytes, is_on_disk: bool) -> None:
        """Stage a file of the new sitemap, unless the disk already has those bytes.

        A link stays, and its target is replaced. A new part gets the mode and owner of the entry point, and a new
        entry point those of the home page.
        """
        if is_on_disk:
            return
        self.names.append(name)
        if not self._is_dry:
            packed = gzip.compress(data, _GZIP_LEVEL, mtime=0) if name.endswith(".gz") else data
            self._before_writing()
            target = Path(os.path.realpath(self._out.path / name))
            entry_point = self._out.path / self._entry_name
            self._staged[name] = StagedFile(target, [packed], entry_point if entry_point.exists() else self._home_page)
            self._unsynced.append(self._staged[name])
            if len(self._unsynced) == MOST_UNSYNCED:
                self.sync()

    def sync(self) -> None:
        """Wait until every staged file is on the disk."""
        sync_together(self._unsynced)
        self._unsynced.clear()

    def add_compressed_twin(self, entry_point: bytes) -> None:
        """Keep `sitemap.xml.gz` in step where there is one. MkDocs writes it, and crawlers may know it."""
        name = f"{self._entry_name}.gz"
        if os.path.isfile(self._out.path / name):
            self.add(name, entry_point, _digest_of_any(self._out.path / name) == digest_of(entry_point))

    def file_of(self, name: str) -> Path:
        """Where the newest version of a file is."""
        return self._staged[name].temporary if name in self._staged else self._out.path / name

    def discard(self) -> None:
        for staged in self._staged.values():
            staged.discard()
        self._staged.clear()
        self._unsynced.clear()
        self.names.clear()

    def put_in_place(self, obsolete: Iterable[str]) -> None:
        """Replace the parts, then the entry point, and then delete the obsolete parts.

        Parts that gain URLs go before parts that lose them, so that no crash leaves a page's date in no file.
        """
        entry_points = [name for name in (self._entry_name, f"{self._entry_name}.gz") if name in self._staged]
        parts = [name for name in self._staged if name not in entry_points]
        gaining = [name for name in parts if is_recent(name) or name not in self._out.parts]
        self._replace(sorted(gaining, key=is_recent, reverse=True))
        self._replace([name for name in parts if name in self._staged])
        self._replace(entry_points)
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
