"""A copy of what was last published, outside the web root, for when a generator wipes that or a deploy swaps it."""

import os
from collections.abc import Callable
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from fsmap.homes import user_folder
from fsmap.locks import locked
from fsmap.settings import Settings
from fsmap.sitemap.record import Record, own_record, read_if_there
from fsmap.sitemap.text import Row
from fsmap.staging import stage, sync_folder


class SavedCopy:
    """Its parts are named by their digests, so the copy changes at one stroke, with its entry file."""

    def __init__(self, settings: Settings) -> None:
        output = os.path.join(os.path.abspath(settings.out_folder), settings.name)
        self._home = settings.state_dir or user_folder("state")
        home = self._home.absolute() if self._home else Path("~")  # the last only for the warning
        self.folder = home / f"{settings.name}-{xxh3_64_hexdigest(os.fsencode(output))}"
        self._entry = self.folder / settings.entry_name

    def entry(self) -> bytes | None:
        # A state folder that cannot be entered holds no copy.
        return read_if_there(self._entry) if self._home and os.path.exists(self._entry) else None

    def record(self) -> Record | None:
        if (data := self.entry()) is None:
            return None
        return own_record(self._entry, data, lambda row: self.folder / row.digest)

    def save(self, entry: bytes, rows: list[Row], file_of: Callable[[str], Path]) -> None:
        if not self._home:
            raise OSError("this user has no home folder")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self.folder):
            present = set(os.listdir(self.folder))
            for row in rows:
                if row.digest not in present:
                    stage(self.folder / row.digest, [file_of(row.name).read_bytes()]).replace(self.folder / row.digest)
            if self._entry.name not in present or self._entry.read_bytes() != entry:
                sync_folder(self.folder)
                stage(self._entry, [entry]).replace(self._entry)
                sync_folder(self.folder)
            for name in present - {self._entry.name, *(row.digest for row in rows)}:
                (self.folder / name).unlink(missing_ok=True)
