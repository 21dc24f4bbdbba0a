"""Reads and writes the state folder. Unlike the cache, it holds things that fsmap could not work out again."""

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
# A saved copy's folder may hold these two files besides the sitemap.
_OUTPUT = "output"  # holds the path of the output folder that it is a copy of
_TAKEN_OVER = "taken-over"  # is empty, and shows that a later release of the site has started from this sitemap

_REMEMBERED_FOR = timedelta(days=365)
_Place = TypeVar("_Place")


class SavedCopy:
    """A copy of the last sitemap, in the state folder.

    It supplies the history after a generator empties the output folder, or a deploy replaces that folder. Its parts are
    named by their digests, so replacing its entry point changes the whole copy atomically.
    """

    def __init__(self, settings: Settings, state_folder: Path) -> None:
        self._output_folder = os.path.abspath(settings.out_folder)
        output_hash = xxh3_64_hexdigest(os.fsencode(os.path.join(self._output_folder, settings.name)))
        self.folder = state_folder / f"{settings.name}-{output_hash}"
        self.replaced_folder = self.folder.with_name(f"{self.folder.name}-replaced")  # for another tool's sitemap
        self._entry_point = self.folder / settings.entry_name

    def entry_point(self) -> bytes | None:
        """Return the saved entry point, or None if there is none or the state folder cannot be entered."""
        return read_if_there(self._entry_point) if os.path.exists(self._entry_point) else None

    def sitemap(self, entry_point: bytes) -> OwnSitemap:
        """Parse the saved entry point, as a sitemap whose parts are read from this copy."""
        return OwnSitemap.of(self._entry_point, entry_point, self.read_part)

    def read_part(self, part: Part) -> bytes:
        return read(self.folder / part.digest)

    def save(self, entry_point: bytes, parts: list[Part], file_of: Callable[[str], Path]) -> None:
        """Replace the copy with this sitemap. `file_of` gives the file to copy for each part's name."""
        _make_private_folder(self.folder)
        with locked(self.folder):
            existing = set(os.listdir(self.folder))
            copy_files({self.folder / part.digest: file_of(part.name) for part in parts if part.digest not in existing})
            if self._entry_point.name not in existing or self._entry_point.read_bytes() != entry_point:
                sync_folder(self.folder)
                replace_file(self._entry_point, [entry_point])
                sync_folder(self.folder)
            if _OUTPUT not in existing:
                replace_file(self.folder / _OUTPUT, [os.fsencode(self._output_folder)])
            needed = {_OUTPUT, self._entry_point.name, *(part.digest for part in parts)}
            for name in existing - needed:
                (self.folder / name).unlink(missing_ok=True)

    def take_over_from(self, entry_point: bytes) -> None:
        """Clean up the saved copies of earlier releases, for deploys that use a new output folder each time.

        `entry_point` is the contents of the sitemap that this release started from. Any other copy with those contents
        is marked as superseded. A marked copy is deleted once its output folder is gone. Saving it again clears the
        mark.
        """
        for output_file in self.folder.parent.glob(f"*/{_OUTPUT}"):
            other_copy = output_file.parent
            if other_copy == self.folder or not _COPY_NAME.fullmatch(other_copy.name):
                continue
            mark = other_copy / _TAKEN_OVER
            with suppress(OSError):  # Another run may be deleting the same copy.
                if _has_contents(other_copy / self._entry_point.name, entry_point):
                    mark.touch()
                if mark.exists():
                    output_folder = Path(os.fsdecode(output_file.read_bytes()))
                    if not output_folder.exists():
                        shutil.rmtree(other_copy)

    def keep_replaced(self, entry_point: Path, parts: list[Path]) -> None:
        """Back up another tool's sitemap, before fsmap replaces it.

        The copies preserve the files' mtimes, which are needed to recognise dates that are only the time of a build.
        """
        for file in (*parts, entry_point):  # The entry point comes last, since it shows that the backup is complete.
            copy = self.replaced_folder / file.relative_to(entry_point.parent)
            _make_private_folder(copy.parent)
            with file.open("rb") as original:
                replace_file(copy, original)
            shutil.copystat(file, copy)
        sync_folder(self.replaced_folder)

    def keep_earlier(self, files: dict[str, bytes]) -> Path:
        """Back up fsmap's sitemap under its real file names, for `--restore-dates`, and return the folder."""
        folder = self.folder.with_name(f"{self.folder.name}-earlier")
        _make_private_folder(folder)
        for name, data in files.items():
            replace_file(folder / name, [data])
        sync_folder(folder)
        return folder


def _make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _has_contents(file: Path, data: bytes) -> bool:
    return file.stat().st_size == len(data) and file.read_bytes() == data


def saved_copies(settings: Settings) -> list[SavedCopy]:
    """Return the site's saved copy in each state folder. There are two such folders in CI, for a Node project."""
    return [SavedCopy(settings, state_folder) for state_folder in settings.folders_for("state")]


class RemovedEntry(NamedTuple):
    """The last entry of a page that has left the sitemap. The fields' names are the keys in the stored JSON."""

    path: str  # its URL without the base URL
    lastmod: str
    fingerprint: str
    removed: str  # when it left the sitemap


class RemovedPages:
    """The last entries of the pages that left the sitemap, so that a page which returns gets its old date back.

    The list is stored per base URL and not per output folder, so it survives deploys that use a new folder each time.
    """

    def __init__(self, settings: Settings, now: datetime, unsaved: list[RemovedEntry]) -> None:
        """If no state folder can be written, the entries go into the caller's list `unsaved` instead.

        A watch reuses that list between updates, so it can still date a page that returns.
        """
        self._name_prefix = f"{settings.name}-{xxh3_64_hexdigest(settings.base_url.encode())}"
        self._state_folders = settings.folders_for("state")
        self._now = now.isoformat(timespec="seconds")
        self._oldest_to_keep = (now - _REMEMBERED_FOR).isoformat(timespec="seconds")
        self._unsaved = unsaved

    def read(self) -> Iterator[RemovedEntry]:
        """Yield the entries of the pages that were removed in the past year."""
        yield from self._unsaved
        for state_folder in self._state_folders:
            yield from self._read_file(self._file_in(state_folder))
            yield from self._read_file(self._format_2_file_in(state_folder))

    def write(self, entries: Callable[[], Iterable[RemovedEntry]]) -> None:
        """Replace the list with what `entries` returns. Raise OSError if no state folder can be written."""

        def write_in(state_folder: Path) -> None:
            lines = (json.dumps(entry._asdict()).encode() + b"\n" for entry in entries() if self._is_recent(entry))
            _make_private_folder(state_folder)
            with locked(state_folder):
                replace_file(self._file_in(state_folder), lines)
                sync_folder(state_folder)
                self._format_2_file_in(state_folder).unlink(missing_ok=True)

        try:
            write_to_any(self._state_folders, write_in)
        except OSError:
            self._unsaved[:] = entries()
            raise
        self._unsaved.clear()

    def _file_in(self, state_folder: Path) -> Path:
        return state_folder / f"{self._name_prefix}-removed.jsonl"

    def _format_2_file_in(self, state_folder: Path) -> Path:
        """Return the path of the list that an earlier release of fsmap wrote.

        That list has only the pages that the server refused, and does not say when they were removed.
        """
        return state_folder / f"{self._name_prefix}-refused.jsonl"

    def _read_file(self, file: Path) -> Iterator[RemovedEntry]:
        if not os.path.isfile(file):
            return
        with suppress(OSError), file.open("rb") as lines:
            for line in lines:
                entry = self._entry_in(line)
                if entry and self._is_recent(entry):
                    yield entry

    def _entry_in(self, line: bytes) -> RemovedEntry | None:
        """Parse one line of the list. Return None if it is damaged, so that the other lines can still be used."""
        try:
            fields = {"removed": self._now, **json.loads(line)}
            entry = RemovedEntry._make(str(fields[name]) for name in RemovedEntry._fields)
            is_valid = "".join(entry).isprintable() and date_in(entry.lastmod) == entry.lastmod
        except (ValueError, TypeError, KeyError):
            return None
        return entry if is_valid else None

    def _is_recent(self, entry: RemovedEntry) -> bool:
        return entry.removed >= self._oldest_to_keep


def write_to_any(places: Sequence[_Place], write: Callable[[_Place], None]) -> None:
    """Call `write` for each of `places`. If every call raises OSError, raise the first, and otherwise ignore them."""
    errors = []
    for place in places:
        try:
            write(place)
        except OSError as error:
            errors.append(error)
    if len(errors) == len(places):
        raise errors[0]


class HookMark:
    """An empty file in the state folder, by which the pre-commit hook tells a watch to wait.

    Its mtime is set to the time until which the hook, or the framework that runs it, expects to be busy.
    """

    def __init__(self, settings: Settings) -> None:
        folder = saved_copies(settings)[0].folder
        self._file = folder.with_name(f"{folder.name}-hook")

    def set(self, seconds_from_now: float) -> None:
        """Mark the hook as busy for this many seconds."""
        with suppress(OSError):  # Without the mark, the worst that a watch can do is to make the commit fail again.
            _make_private_folder(self._file.parent)
            self._file.touch()
            busy_until = time.time() + seconds_from_now
            os.utime(self._file, (busy_until, busy_until))

    def busy_until(self) -> float:
        """Return the time until which the hook is busy, in seconds since the epoch, or 0 if there is no mark."""
        try:
            return self._file.stat().st_mtime
        except OSError:
            return 0
