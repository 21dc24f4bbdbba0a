"""The copies in the state folder: of what fsmap last published, and of the other tool's sitemap that it replaced."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from fsmap.atomic import replace_file, sync_folder
from fsmap.history.own import OwnSitemap
from fsmap.homes import user_folder
from fsmap.locks import locked
from fsmap.settings import Settings
from fsmap.sitemap.format import Part
from fsmap.sitemap.source import read, read_if_there

_COPY_NAME = re.compile(r".+-[0-9a-f]{16}")
_OUTPUT = "output"  # in a copy: a file with the path of its output folder
_TAKEN_OVER = "taken-over"  # in a copy: an empty file, once a later release has started from that sitemap


class SavedCopy:
    """The history for when a generator wipes the output folder, or a deploy swaps it.

    Its parts are named by their digests, so the copy changes at one stroke, with its entry point.
    """

    def __init__(self, settings: Settings) -> None:
        self._output = os.path.abspath(settings.out_folder)
        output = os.path.join(self._output, settings.name)
        self._home = settings.state_dir or user_folder("state")
        home = self._home.absolute() if self._home else Path("~")  # the last only for messages
        self.folder = home / f"{settings.name}-{xxh3_64_hexdigest(os.fsencode(output))}"
        self.replaced_folder = self.folder.with_name(f"{self.folder.name}-replaced")
        self._entry_point = self.folder / settings.entry_name

    def entry_point(self) -> bytes | None:
        # A state folder that cannot be entered holds no copy.
        return read_if_there(self._entry_point) if self._home and os.path.exists(self._entry_point) else None

    def sitemap(self, entry_point: bytes) -> OwnSitemap:
        return OwnSitemap.of(self._entry_point, entry_point, self.read_part)

    def read_part(self, part: Part) -> bytes:
        return read(self.folder / part.digest)

    def save(self, entry_point: bytes, parts: list[Part], file_of: Callable[[str], Path]) -> None:
        self._make(self.folder)
        with locked(self.folder):
            present = set(os.listdir(self.folder))
            for part in parts:
                if part.digest not in present:
                    replace_file(self.folder / part.digest, [file_of(part.name).read_bytes()])
            if self._entry_point.name not in present or self._entry_point.read_bytes() != entry_point:
                sync_folder(self.folder)
                replace_file(self._entry_point, [entry_point])
                sync_folder(self.folder)
            if _OUTPUT not in present:
                replace_file(self.folder / _OUTPUT, [os.fsencode(self._output)])
            for name in present - {_OUTPUT, self._entry_point.name, *(part.digest for part in parts)}:
                (self.folder / name).unlink(missing_ok=True)

    def take_over_from(self, entry_point: bytes) -> None:
        """Mark the copies of the sitemap that this one started from. Delete the marked ones whose folders are gone.

        Otherwise each release folder would leave a copy for ever. A copy that is saved again loses its mark.
        """
        for file in self.folder.parent.glob(f"*/{_OUTPUT}") if self._home else ():
            other, theirs = file.parent, file.with_name(self._entry_point.name)
            if other != self.folder and _COPY_NAME.fullmatch(other.name):
                with suppress(OSError):  # another run may be at the same work
                    if theirs.stat().st_size == len(entry_point) and theirs.read_bytes() == entry_point:
                        (other / _TAKEN_OVER).touch()
                    if (other / _TAKEN_OVER).exists() and not Path(os.fsdecode(file.read_bytes())).exists():
                        shutil.rmtree(other)

    @property
    def replaced_entry_point(self) -> Path:
        return self.replaced_folder / self._entry_point.name

    def keep_replaced(self, entry_point: Path, parts: list[Path]) -> None:
        """Copy another tool's files, with their mtimes, which tell its true dates from its build's."""
        for file in (*parts, entry_point):  # the entry point last, since it shows that the copy is whole
            copy = self.replaced_folder / file.relative_to(entry_point.parent)
            self._make(copy.parent)
            with file.open("rb") as original:
                replace_file(copy, original)
            shutil.copystat(file, copy)
        sync_folder(self.replaced_folder)

    def _make(self, folder: Path) -> None:
        if not self._home:
            raise OSError("this user has no home folder")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
