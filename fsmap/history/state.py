"""The state folder: what fsmap keeps between runs and cannot work out again, unlike the cache."""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple, TypeVar

from xxhash import xxh3_64_hexdigest

from fsmap.history.own import OwnSitemap
from fsmap.settings import Settings
from fsmap.sitemap.format import Part, date_in
from fsmap.sitemap.source import read, read_if_there
from fsmap.system.atomic import copy_files, replace_file, sync_folder
from fsmap.system.locks import locked

_COPY_NAME = re.compile(r".+-[0-9a-f]{16}")
_OUTPUT = "output"  # in a copy: a file with the path of its output folder
_TAKEN_OVER = "taken-over"  # in a copy: an empty file, once a later release has started from that sitemap
_REMEMBERED_FOR = timedelta(days=365)
_Place = TypeVar("_Place")


class SavedCopy:
    """The history for when a generator wipes the output folder, or a deploy swaps it.

    Its parts are named by their digests, so the copy changes at one stroke, with its entry point.
    """

    def __init__(self, settings: Settings, home: Path) -> None:
        self._output = os.path.abspath(settings.out_folder)
        output = os.path.join(self._output, settings.name)
        self.folder = home / f"{settings.name}-{xxh3_64_hexdigest(os.fsencode(output))}"
        self.replaced_folder = self.folder.with_name(f"{self.folder.name}-replaced")
        self._entry_point = self.folder / settings.entry_name

    def entry_point(self) -> bytes | None:
        # A state folder that cannot be entered holds no copy.
        return read_if_there(self._entry_point) if os.path.exists(self._entry_point) else None

    def sitemap(self, entry_point: bytes) -> OwnSitemap:
        return OwnSitemap.of(self._entry_point, entry_point, self.read_part)

    def read_part(self, part: Part) -> bytes:
        return read(self.folder / part.digest)

    def save(self, entry_point: bytes, parts: list[Part], file_of: Callable[[str], Path]) -> None:
        _make(self.folder)
        with locked(self.folder):
            present = set(os.listdir(self.folder))
            copy_files({self.folder / part.digest: file_of(part.name) for part in parts if part.digest not in present})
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
        for file in self.folder.parent.glob(f"*/{_OUTPUT}"):
            other, theirs = file.parent, file.with_name(self._entry_point.name)
            if other != self.folder and _COPY_NAME.fullmatch(other.name):
                with suppress(OSError):  # another run may be at the same work
                    if theirs.stat().st_size == len(entry_point) and theirs.read_bytes() == entry_point:
                        (other / _TAKEN_OVER).touch()
                    if (other / _TAKEN_OVER).exists() and not Path(os.fsdecode(file.read_bytes())).exists():
                        shutil.rmtree(other)

    def keep_replaced(self, entry_point: Path, parts: list[Path]) -> None:
        """Copy another tool's files, with their mtimes, which tell its true dates from its build's."""
        for file in (*parts, entry_point):  # the entry point last, since it shows that the copy is whole
            copy = self.replaced_folder / file.relative_to(entry_point.parent)
            _make(copy.parent)
            with file.open("rb") as original:
                replace_file(copy, original)
            shutil.copystat(file, copy)
        sync_folder(self.replaced_folder)

    def keep_earlier(self, files: dict[str, bytes]) -> Path:
        """Keep a sitemap of ours under its own file names, as `--restore-dates` reads it, and return the folder."""
        folder = self.folder.with_name(f"{self.folder.name}-earlier")
        _make(folder)
        for name, data in files.items():
            replace_file(folder / name, [data])
        sync_folder(folder)
        return folder


def _make(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def saved_copies(settings: Settings) -> list[SavedCopy]:
    """Return one for each state folder."""
    return [SavedCopy(settings, home) for home in settings.folders_for("state")]


class RemovedEntry(NamedTuple):
    path: str  # its URL, after the base
    lastmod: str
    fingerprint: str
    removed: str  # when it left the sitemap


class RemovedPages:
    """The last entries of the pages that left the sitemap, so that one which returns has its date again.

    They belong to the base URL rather than to the output folder, so they outlast a release folder.
    """

    def __init__(self, settings: Settings, now: datetime, unsaved: list[RemovedEntry]) -> None:
        """`unsaved` gets the entries if no state folder takes them, so that a watch still knows a page that returns."""
        self._start = f"{settings.name}-{xxh3_64_hexdigest(settings.base_url.encode())}"
        self._homes = settings.folders_for("state")
        self._now, self._earliest = (each.isoformat(timespec="seconds") for each in (now, now - _REMEMBERED_FOR))
        self._unsaved = unsaved

    def read(self) -> Iterator[RemovedEntry]:
        yield from self._unsaved
        for file in (file for home in self._homes for file in self._files_in(home) if os.path.isfile(file)):
            with suppress(OSError), file.open("rb") as lines:
                yield from filter(self._is_recent, filter(None, map(self._entry_in, lines)))

    def write(self, entries: Callable[[], Iterable[RemovedEntry]]) -> None:
        """Raises OSError if no state folder takes them."""

        def write_in(home: Path) -> None:
            file, older_file = self._files_in(home)
            lines = (json.dumps(each._asdict()).encode() + b"\n" for each in entries() if self._is_recent(each))
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(home):
                replace_file(file, lines)
                sync_folder(home)
                older_file.unlink(missing_ok=True)

        try:
            write_to_any(self._homes, write_in)
        except OSError:
            self._unsaved[:] = entries()
            raise
        self._unsaved.clear()

    def _files_in(self, home: Path) -> tuple[Path, Path]:
        """The second is from format 2, which kept only the pages that the server refused, and not since when."""
        return home / f"{self._start}-removed.jsonl", home / f"{self._start}-refused.jsonl"

    def _entry_in(self, line: bytes) -> RemovedEntry | None:
        with suppress(ValueError, TypeError, KeyError):  # one damaged line need not cost the others their dates
            fields = {"removed": self._now, **json.loads(line)}
            entry = RemovedEntry._make(str(fields[name]) for name in RemovedEntry._fields)
            return entry if "".join(entry).isprintable() and date_in(entry.lastmod) == entry.lastmod else None
        return None

    def _is_recent(self, entry: RemovedEntry) -> bool:
        return entry.removed >= self._earliest


def write_to_any(places: Sequence[_Place], write: Callable[[_Place], None]) -> None:
    """Write to each of `places`, and raise the first OSError only if all fail."""
    errors = []
    for place in places:
        try:
            write(place)
        except OSError as error:
            errors.append(error)
    if len(errors) == len(places):
        raise errors[0]


class HookMark:
    """An empty file in the state folder. Its mtime is the time until which the hook, or its framework, is at work."""

    def __init__(self, settings: Settings) -> None:
        folder = saved_copies(settings)[0].folder
        self._file = folder.with_name(f"{folder.name}-hook")

    def set(self, seconds_from_now: float) -> None:
        with suppress(OSError):  # without the mark, a watch only makes the commit fail again
            _make(self._file.parent)
            self._file.touch()
            os.utime(self._file, (time.time() + seconds_from_now,) * 2)

    def busy_until(self) -> float:
        try:
            return self._file.stat().st_mtime
        except OSError:
            return 0
