"""The change log: one JSON object a line, which builds append to and `notify` drains."""

import json
import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from fsmap.atomic import sync
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.locks import locked


class Change(NamedTuple):
    url: str
    change: str  # added, changed or removed
    lastmod: str  # empty for none
    old_lastmod: str = ""  # of a changed URL. The log leaves it out


def append_changes(path: Path, changes: Iterable[Change]) -> None:
    """Once this returns, the changes are on the disk. Without any, the log is not even created."""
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
            f"Cannot add to the change log {path}: {cause(error)}. Mend that, or name another file with --changes."
        ) from error


def check_is_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise UsageError(f"The change log {path} is not an ordinary file. Name a file, like changes.jsonl.")


def _line(change: Change) -> bytes:
    return json.dumps({"url": change.url, "change": change.change, "lastmod": change.lastmod or None}).encode() + b"\n"


def _end_torn_line(log: BinaryIO) -> None:
    """A crash may have left half a line, which must not swallow the next."""
    if log.seek(0, os.SEEK_END):
        log.seek(-1, os.SEEK_END)
        if log.read(1) != b"\n":
            log.write(b"\n")
