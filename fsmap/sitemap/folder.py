"""Reads what is in the output folder, stages new files beside the old ones, and renames them into place."""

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

NOT_OURS = ""  # It stands in place of the digest of a file that fsmap did not write for this sitemap.
PartDigests = dict[str, tuple[Signature, str]]  # by file name. A digest is valid until the signature changes.

_GZIP_LEVEL = 6


@dataclass(frozen=True)
class OutFolder:
    """The sitemap files that were in the output folder when it was read."""

    path: Path
    parts: PartDigests  # every file that is named like a part
    leftovers: list[str]  # files that were staged by a run that was killed
    other_sitemaps: list[str]  # other files that are named like a sitemap

    @classmethod
    def read(cls, path: Path, stem: str, remembered: PartDigests) -> Self:
        """List the sitemap files in the folder. `stem` is the sitemap's name without its extension.

        `remembered` holds the digests from the last update, so that unchanged parts need not be read again.
        """
        all_names = os.listdir(path) if path.is_dir() else []
        # The folder may also hold a great many pages, so a cheap test comes first.
        names = [name for name in all_names if "sitemap" in name or stem in name or name[0] == "."]
        parts = _part_digests(path, names, stem, remembered)
        leftovers = [name for name in names if name.startswith(".") and name.endswith(STAGED_SUFFIX)]

        other_sitemaps = []
        for name in names:
            if name in parts:
                # Another tool may well write a file with the name of the news part.
                _, digest = parts[name]
                is_other_file = digest == NOT_OURS and name == news_name(stem)
            else:
                is_other_file = name.endswith((".xml", ".xml.gz"))
            if is_other_file and name.startswith("sitemap"):
                other_sitemaps.append(name)
        return cls(path, parts, leftovers, sorted(other_sitemaps))

    def digest(self, name: str) -> str | None:
        """Return the digest of a part on disk, NOT_OURS if fsmap did not write it, or None if there is no such file."""
        if name not in self.parts:
            return None
        _, digest = self.parts[name]
        return digest

    @cached_property
    def own_parts(self) -> dict[str, str]:
        """Map file names to digests, for the parts that fsmap wrote for this sitemap."""
        return {name: digest for name, (_, digest) in sorted(self.parts.items()) if digest != NOT_OURS}


def _part_digests(folder: Path, names: list[str], stem: str, remembered: PartDigests) -> PartDigests:
    """Map each of `names` that is named like a part to its signature (from `stat`) and its content digest."""
    parts = {}
    for name in filter(part_name_pattern(stem).fullmatch, names):
        try:
            signature = signature_of(stat_file(f"{folder}{os.sep}{name}"))
        except FileNotFoundError:
            continue
        old_signature, digest = remembered.get(name, (None, NOT_OURS))
        if signature != old_signature:
            digest = _digest_if_ours(folder / name, stem)
        parts[name] = signature, digest
    return parts


def _digest_if_ours(path: Path, stem: str) -> str:
    """Return the digest of a part that fsmap wrote for the sitemap named `stem`. For any other, return NOT_OURS."""
    try:
        data = read(path)
    except FsmapError:
        return NOT_OURS
    marker = marker_in(data)
    if marker is None or marker.name != stem:
        return NOT_OURS
    return digest_of(data)


def _digest_if_readable(path: Path) -> str:
    """Return the digest of a file, whoever wrote it, or "" if it cannot be read."""
    try:
        return digest_of(read(path))
    except FsmapError:
        return ""


class Staging:
    """The new files of an update, kept under temporary names until all are ready. A dry run only notes their names.

    `before_writing` may raise to cancel the update. It is called before each new file and each rename, since a busy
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
        self._out = out
        self._entry_name = entry_name
        self._is_dry = is_dry
        self._before_writing = before_writing
        self._home_page = home_page
        self._staged: dict[str, StagedFile] = {}
        self._unsynced: list[StagedFile] = []
        self.names: list[str] = []

    def __enter__(self) -> Self:
        if not self._is_dry:
            for name in self._out.leftovers:
                (self._out.path / name).unlink(missing_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def add(self, name: str, data: bytes, is_on_disk: bool) -> None:
        """Write a file of the new sitemap under a temporary name, unless `is_on_disk` says that it is unchanged.

        If the file is a symlink, its target is what will be replaced. A new part gets the mode and owner of the entry
        point, and a new entry point gets those of the home page.
        """
        if is_on_disk:
            return
        self.names.append(name)
        if self._is_dry:
            return

        if name.endswith(".gz"):
            data = gzip.compress(data, _GZIP_LEVEL, mtime=0)
        self._before_writing()
        target = Path(os.path.realpath(self._out.path / name))
        entry_point = self._out.path / self._entry_name
        permissions_from = entry_point if entry_point.exists() else self._home_page
        staged = StagedFile(target, [data], permissions_from)
        self._staged[name] = staged
        self._unsynced.append(staged)
        if len(self._unsynced) == MOST_UNSYNCED:
            self.sync()

    def sync(self) -> None:
        """Flush every staged file to disk, and wait until that is done."""
        sync_together(self._unsynced)
        self._unsynced.clear()

    def add_gzip_copy(self, entry_point: bytes) -> None:
        """If the folder already has a `sitemap.xml.gz`, stage an up-to-date one with the contents `entry_point`.

        MkDocs writes that file, and crawlers may know its URL.
        """
        name = f"{self._entry_name}.gz"
        path = self._out.path / name
        if os.path.isfile(path):
            is_up_to_date = _digest_if_readable(path) == digest_of(entry_point)
            self.add(name, entry_point, is_up_to_date)

    def file_of(self, name: str) -> Path:
        """Return the path of a file's newest version, which is the staged one if there is one."""
        if name in self._staged:
            return self._staged[name].temporary
        return self._out.path / name

    def discard(self) -> None:
        """Delete every staged file that has not been put in place."""
        for staged in self._staged.values():
            staged.discard()
        self._staged.clear()
        self._unsynced.clear()
        self.names.clear()

    def put_in_place(self, obsolete: Iterable[str]) -> None:
        """Replace the parts, then the entry point, and then delete the obsolete parts.

        Parts that gain URLs go before parts that lose them, so that after a crash each page's date is in some file.
        """
        entry_points = [name for name in (self._entry_name, f"{self._entry_name}.gz") if name in self._staged]
        parts = [name for name in self._staged if name not in entry_points]
        gaining = [name for name in parts if is_recent(name) or name not in self._out.parts]
        gaining.sort(key=is_recent, reverse=True)  # The recent part goes first.
        self._replace(gaining)
        remaining = [name for name in parts if name in self._staged]
        self._replace(remaining)
        self._replace(entry_points)
        for name in obsolete:
            delete_file(self._out.path / name)

    def _replace(self, names: list[str]) -> None:
        """Rename these staged files into place, and wait until the renames are on the disk."""
        folders = {self._staged[name].path.parent for name in names}
        for name in names:
            self._before_writing()
            self._staged[name].put_in_place()
            del self._staged[name]
        for folder in folders:
            sync_folder(folder)
