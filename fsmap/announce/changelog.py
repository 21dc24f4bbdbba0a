"""The change log: one JSON object a line, which builds append to and `notify` drains.

A line leaves it only after its URL is settled, so a kill can repeat one but never lose one. Draining holds the log's
own lock just to measure and to rewrite it, since a watch may be appending. A second lock makes the readers take turns.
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

_BLANK = ""  # in place of a line's URL; None is for a damaged line


class Change(NamedTuple):
    url: str
    change: str  # added, changed or removed
    lastmod: str  # empty for none
    old_lastmod: str = ""  # of a changed URL. The log leaves it out


def append_changes(path: Path, changes: Iterable[Change]) -> None:
    """Append to the change log.

    Once this returns, the changes are on the disk. Without any, the log is not even created.
    """
    lines = map(_line, changes)
    if not (first := next(lines, None)):
        return
    try:
        check_is_file(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("ab").close()
        with locked(path), path.open("a+b") as log:  # in this order, since the last holder may have replaced the file
            _end_torn_line(log)
            log.writelines(chain([first], lines))
            log.flush()
            sync(log.fileno())
    except OSError as error:
        raise FsmapError(
            f"Cannot add to the change log {path}: {cause(error)}. Fix that, or name another file with --changes."
        ) from error


def check_is_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise UsageError(f"The change log {path} is not an ordinary file. Name a file, like changes.jsonl.")


def _line(change: Change) -> bytes:
    return json.dumps({"url": change.url, "change": change.change, "lastmod": change.lastmod or None}).encode() + b"\n"


def _end_torn_line(log: BinaryIO) -> None:
    """End the log's last line, if a crash left half of one, so that it does not swallow the next."""
    if log.seek(0, os.SEEK_END):
        log.seek(-1, os.SEEK_END)
        if log.read(1) != b"\n":
            log.write(b"\n")


@dataclass
class Backlog:
    urls: list[str] = field(default_factory=list)  # each once, the oldest first
    damaged_lines: list[int] = field(default_factory=list)  # which stay in the log
    settled: set[str] = field(default_factory=set)  # the caller adds the URLs that may leave the log


@contextmanager
def draining(log: Path, on_wait: Callable[[str], None] | None = None) -> Iterator[Backlog]:
    """What the log holds now. However the block ends, the lines of the settled URLs are then removed."""
    check_is_file(log)
    if not log.exists():
        yield Backlog()
        return
    try:
        path = log.resolve()
        with _turn_to_drain(path, on_wait):
            with locked(path, on_wait):
                size = path.stat().st_size
            digest = _digest(path, size)
            by_line = _urls_by_line(path, size)
            damaged_lines = [number for number, url in enumerate(by_line, 1) if url is None]
            backlog = Backlog(list(dict.fromkeys(filter(None, by_line))), damaged_lines)
            try:
                yield backlog
            finally:
                if backlog.settled:
                    _remove(path, size, digest, (url == _BLANK or url in backlog.settled for url in by_line))
    except OSError as error:
        raise FsmapError(
            f"Cannot drain the change log {log}: {cause(error)}. "
            "Check that it and its folder can be written, and run again."
        ) from error


@contextmanager
def _turn_to_drain(path: Path, on_wait: Callable[[str], None] | None) -> Iterator[None]:
    token = path.with_name(f".{path.name}.fsmap-lock")
    with ExitStack() as held:
        while True:
            with suppress(FileExistsError):
                token.open("xb").close()
            with suppress(FileNotFoundError):  # the last holder removed it on leaving
                held.enter_context(locked(token, on_wait))
                break
        held.callback(token.unlink, missing_ok=True)
        yield


def _urls_by_line(path: Path, size: int) -> list[str | None]:
    urls = []
    with path.open("rb") as file:
        while size > 0 and (line := file.readline()):
            size -= len(line)
            urls.append(_url_in(line) if line.strip() else _BLANK)
    return urls


def _remove(path: Path, size: int, digest: bytes, is_done: Iterable[bool]) -> None:
    """Rewrite the log without the lines that were sent.

    `is_done` covers only the lines that were read. One that came later stays, even for a URL that was just sent.
    """
    with locked(path):
        if _digest(path, size) != digest:
            raise FsmapError(f"{path} was edited while its URLs were sent, so none was removed from it. Run again.")
        with path.open("rb") as file:
            staged = StagedFile(path, (line for line, done in zip_longest(file, is_done) if not done))
        staged.put_in_place()
        sync_folder(path.parent)


def _url_in(line: bytes) -> str | None:
    try:
        change = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    url = change.get("url") if isinstance(change, dict) else None
    return resolve(url) if isinstance(url, str) else None


def _digest(path: Path, size: int) -> bytes:
    digest = xxh3_64()
    with path.open("rb") as file:
        while chunk := file.read(min(size - file.tell(), MEGABYTE)):
            digest.update(chunk)
    return digest.digest()
