"""A copy of what was last published, outside the web root, for when a generator wipes that or a deploy swaps it."""

import os
from collections.abc import Callable
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from fsmap.atomic import replace_file, sync_folder
from fsmap.history.published import PublishedSitemap, own_sitemap
from fsmap.homes import user_folder
from fsmap.locks import locked
from fsmap.settings import Settings
from fsmap.sitemap.format import Part
from fsmap.sitemap.source import read_if_there


class SavedCopy:
    """Its parts are named by their digests, so the copy changes at one stroke, with its entry point."""

    def __init__(self, settings: Settings) -> None:
        output = os.path.join(os.path.abspath(settings.out_folder), settings.name)
        self._home = settings.state_dir or user_folder("state")
        home = self._home.absolute() if self._home else Path("~")  # the last only for the warning
        self.folder = home / f"{settings.name}-{xxh3_64_hexdigest(os.fsencode(output))}"
        self._entry_point = self.folder / settings.entry_name

    def entry_point(self) -> bytes | None:
        # A state folder that cannot be entered holds no copy.
        return read_if_there(self._entry_point) if self._home and os.path.exists(self._entry_point) else None

    def sitemap(self) -> PublishedSitemap | None:
        if (data := self.entry_point()) is None:
            return None
        return own_sitemap(self._entry_point, data, lambda part: self.folder / part.digest)

    def save(self, entry_point: bytes, parts: list[Part], file_of: Callable[[str], Path]) -> None:
        if not self._home:
            raise OSError("this user has no home folder")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self.folder):
            present = set(os.listdir(self.folder))
            for part in parts:
                if part.digest not in present:
                    replace_file(self.folder / part.digest, [file_of(part.name).read_bytes()])
            if self._entry_point.name not in present or self._entry_point.read_bytes() != entry_point:
                sync_folder(self.folder)
                replace_file(self._entry_point, [entry_point])
                sync_folder(self.folder)
            for name in present - {self._entry_point.name, *(part.digest for part in parts)}:
                (self.folder / name).unlink(missing_ok=True)
