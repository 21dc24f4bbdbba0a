"""The entries of pages that the server now refuses, kept in the state folder so that they get their dates back.

They cannot stay in the sitemap, which would publish the names of private pages.
"""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from fsmap.atomic import replace_file
from fsmap.homes import user_folder
from fsmap.locks import locked
from fsmap.settings import Settings


class DepartedEntry(NamedTuple):
    path: str  # its URL, after the base
    lastmod: str
    fingerprint: str


class RefusedEntries:
    """They belong to the base URL rather than to the output folder, so they outlast a release folder."""

    def __init__(self, settings: Settings) -> None:
        home = settings.state_dir or user_folder("state")
        name = f"{settings.name}-{xxh3_64_hexdigest(settings.base_url.encode())}-refused.jsonl"
        self._file = home and home.absolute() / name

    def read(self) -> list[DepartedEntry]:
        entries = []
        for line in self._file.read_bytes().splitlines() if self._file and os.path.isfile(self._file) else ():
            with suppress(ValueError, TypeError):  # one damaged line need not cost the others their dates
                entries.append(DepartedEntry(**{key: str(value) for key, value in dict(json.loads(line)).items()}))
        return entries

    def write(self, entries: list[DepartedEntry]) -> None:
        if not self._file or entries == self.read():
            return
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self._file.parent):
            if entries:
                replace_file(self._file, (json.dumps(entry._asdict()).encode() + b"\n" for entry in entries))
            else:
                self._file.unlink(missing_ok=True)
