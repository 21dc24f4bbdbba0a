"""Writes and reads the change log, which has one JSON object on each line.

Builds append lines, and `fsmap notify` sends their URLs and then removes them. A line is removed only after its URL has
been dealt with, so killing the process can repeat a URL but never lose one.

A reader locks the log itself only while it takes the log's size or rewrites it, since a watch may be appending. A
separate lock file allows only one reader at a time.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xxhash import xxh3_64

from fsmap.errors import FsmapError, UsageError, cause
from fsmap.standards.urls import resolve
from fsmap.system.atomic import StagedFile, sync, sync_folder
from fsmap.system.locks import locked
from fsmap.system.textfile import MEGABYTE

_BLANK = ""  # stands for the URL of a blank line. None stands for that of a damaged line


class Change(NamedTuple):
    """A URL that was added to the sitemap, changed, or removed from it."""

    url: str
    change: str  # "added", "changed" or "removed"
    lastmod: str  # empty if the URL has no date
    old_lastmod: str = ""  # the date that a changed URL had before. It is not written to the log


def append_changes(path: Path, changes: Iterable[Change]) -> None:
    """Append to the change log.

    Once this returns, the changes are on the disk. If there are no changes, the log is not even created.
    """
    lines = map(_json_line, changes)
    first_line = next(lines, None)
    if first_line is None:
        return
    try:
        check_is_file(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("ab").close()
        # The file is opened after it is locked, since the last holder of the lock may have replaced it.
        with locked(path), path.open("a+b") as log:
            _end_partial_line(log)
            log.writelines(chain([first_line], lines))
            log.flush()
            sync(log.fileno())
    except OSError as error:
        raise FsmapError(
            f"Cannot add to the change log {path}: {cause(error)}. Fix that, or name another file with --changes."
        ) from error


def check_is_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise UsageError(f"The change log {path} is not an ordinary file. Name a file, like changes.jsonl.")


def _json_line(change: Change) -> bytes:
    return json.dumps({"url": change.url, "change": change.change, "lastmod": change.lastmod or None}).encode() + b"\n"


def _end_partial_line(log: BinaryIO) -> None:
    """End the log's last line, if a crash left half of one, so that it does not swallow the next."""
    size = log.seek(0, os.SEEK_END)
    if size:
        log.seek(-1, os.SEEK_END)
        if log.read(1) != b"\n":
            log.write(b"\n")


@dataclass
class Backlog:
    """The URLs in the change log that are waiting to be sent."""

    urls: list[str] = field(default_factory=list)  # without repeats, and the oldest first
    damaged_lines: list[int] = field(default_factory=list)  # the numbers of unreadable lines, which stay in the log
    settled: set[str] = field(default_factory=set)  # the caller adds the URLs that may leave the log


@contextmanager
def draining(log: Path, on_wait: Callable[[str], None] | None = None) -> Iterator[Backlog]:
    """Yield a `Backlog` of the URLs that are now in the log.

    When the block ends, even by an exception, the lines of the URLs in `Backlog.settled` are removed from the log.
    """
    check_is_file(log)
    if not log.exists():
        yield Backlog()
        return
    try:
        path = log.resolve()
        with _reader_lock(path, on_wait):
            with locked(path, on_wait):
                size = path.stat().st_size
            digest = _digest_of_start(path, size)
            line_urls = _url_of_each_line(path, size)
            damaged_lines = [number for number, url in enumerate(line_urls, 1) if url is None]
            unique_urls = list(dict.fromkeys(filter(None, line_urls)))
            backlog = Backlog(unique_urls, damaged_lines)
            try:
                yield backlog
            finally:
                if backlog.settled:
                    is_done = (url == _BLANK or url in backlog.settled for url in line_urls)
                    _remove_lines(path, size, digest, is_done)
    except OSError as error:
        raise FsmapError(
            f"Cannot read or update the change log {log}: {cause(error)}. "
            "Check that it and its folder can be written, and run again."
        ) from error


@contextmanager
def _reader_lock(path: Path, on_wait: Callable[[str], None] | None) -> Iterator[None]:
    """Keep other readers away from the log, with a lock file that exists only while someone holds it."""
    lock_file = path.with_name(f".{path.name}.fsmap-lock")
    with ExitStack() as stack:
        while True:
            with suppress(FileExistsError):
                lock_file.open("xb").close()
            with suppress(FileNotFoundError):  # The last holder has just deleted it, so it must be made again.
                stack.enter_context(locked(lock_file, on_wait))
                break
        stack.callback(lock_file.unlink, missing_ok=True)
        yield


def _url_of_each_line(path: Path, size: int) -> list[str | None]:
    """Return the URL of each line that starts in the first `size` bytes of the log.

    A blank line gives `_BLANK`, and a damaged line gives None.
    """
    urls = []
    bytes_left = size
    with path.open("rb") as file:
        for line in file:
            if bytes_left <= 0:
                break
            bytes_left -= len(line)
            urls.append(_url_in(line) if line.strip() else _BLANK)
    return urls


def _remove_lines(path: Path, size: int, digest: bytes, is_done: Iterable[bool]) -> None:
    """Rewrite the log without the lines for which `is_done` is true.

    `is_done` has a flag for each line in the first `size` bytes. Lines appended since then stay, even for a URL that
    was just sent. Raise FsmapError if those bytes no longer match `digest`.
    """
    with locked(path):
        if _digest_of_start(path, size) != digest:
            raise FsmapError(f"{path} was edited while its URLs were sent, so none was removed from it. Run again.")
        with path.open("rb") as file:
            remaining_lines = (line for line, done in zip_longest(file, is_done) if not done)
            staged = StagedFile(path, remaining_lines)
        staged.put_in_place()
        sync_folder(path.parent)


def _url_in(line: bytes) -> str | None:
    """Return the URL in a line of the log, or None if the line is damaged."""
    try:
        change = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(change, dict):
        return None
    url = change.get("url")
    return resolve(url) if isinstance(url, str) else None


def _digest_of_start(path: Path, size: int) -> bytes:
    """Return a hash of the first `size` bytes of the file."""
    digest = xxh3_64()
    with path.open("rb") as file:
        while chunk := file.read(min(size - file.tell(), MEGABYTE)):
            digest.update(chunk)
    return digest.digest()
