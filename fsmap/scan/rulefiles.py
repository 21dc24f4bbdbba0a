"""Reads the files that rules name. A rule is handed their bytes, so it cannot depend on a file that it did not name."""

import os
import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_digest

from fsmap.scan.tree import Tree
from fsmap.system.textfile import MEGABYTE, decode_text, read_start, unreadable

_LONG = 10_000  # bytes


class Where(Enum):
    ROOT = auto()  # a file with this name in the root
    ANY_FOLDER = auto()  # a file with this name in any folder, which applies there and below
    PATH = auto()  # the file at this path, which need not be in the site


class Input(NamedTuple):
    """A file that a rule reads."""

    name: str
    where: Where = Where.ROOT
    max_bytes: int = MEGABYTE
    # For what no single file says: it gives the data from the tree and the folder, or nothing if there is none.
    work_out: Callable[[Tree, bytes], bytes] | None = None
    subfolder_sign: re.Pattern[bytes] | None = None  # the names of subfolders beside which to call that too


class RuleFile(NamedTuple):
    input: Input
    name: str  # as messages give it
    folder: bytes  # where it applies
    data: bytes  # up to the input's limit, and one byte more if the file is longer
    error: OSError | None  # why it cannot be read. Only a file named by its path is reported as missing
    digest: bytes  # of this file and those before it

    def __reduce__(self) -> tuple[object, ...]:
        return _received, tuple(self)

    def text(self, kind: str, max_lines: int = 1_000_000) -> str:
        """Raises UsageError unless it is whole UTF-8 text. `kind` is what the message calls it."""
        if self.error:
            raise unreadable(self.name, kind, self.error)
        return decode_text(self.data, self.name, kind, max_lines=max_lines)


RuleFiles = tuple[RuleFile, ...]  # all that apply in a folder, from the top down


def digest_of_files(files: RuleFiles) -> bytes:
    return files[-1].digest if files else b""


def files_by_path(inputs: Iterable[Input], tree: Tree) -> RuleFiles:
    """Read the rule files that are named by a path. They apply before any folder's own."""
    files: RuleFiles = ()
    for each in inputs:
        if each.where is Where.PATH:
            files += (_read(each, each.name, b"", os.fsencode(tree.file_to_read(Path(each.name))), files),)
    return files


def with_files_of_folder(
    above: RuleFiles, present: Iterable[Input], folder: bytes, real: bytes, tree: Tree
) -> RuleFiles:
    files = above
    for each in present:
        name = os.fsdecode(folder) + each.name
        if each.work_out:
            files += (_file(each, name, folder, data, None, files),) if (data := each.work_out(tree, folder)) else ()
            continue
        file = _read(each, name, folder, real + os.fsencode(each.name), files)
        if not isinstance(file.error, FileNotFoundError):  # a link to nowhere, or deleted since the listing
            files += (file,)
    return files


def with_file_replaced(files: RuleFiles, new: RuleFile) -> RuleFiles:
    """Return the files as they would be with this one in place of its namesake, or added."""
    changed = [new if file.name == new.name else file for file in files]
    if new not in changed:
        changed = sorted([*changed, new], key=lambda file: len(file.folder))
    result: RuleFiles = ()
    for file in changed:
        result += (_file(file.input, file.name, file.folder, file.data, file.error, result),)
    return result


def _received(*fields: Any) -> RuleFile:
    """Unpickle a rule file, with one shared copy of its bytes if it is long.

    Jobs pass to and fro between processes. If each trip left a copy, the next would carry them all.
    """
    file = RuleFile(*fields)
    return file._replace(data=_one_copy(file.data)) if len(file.data) > _LONG else file


@lru_cache(maxsize=16)
def _one_copy(data: bytes) -> bytes:
    return data


def _read(source: Input, name: str, folder: bytes, real: bytes, before: RuleFiles) -> RuleFile:
    data, failure = b"", None
    try:
        data = read_start(real, source.max_bytes)
    except OSError as error:
        failure = error.with_traceback(None)
    return _file(source, name, folder, data, failure, before)


def _file(source: Input, name: str, folder: bytes, data: bytes, failure: OSError | None, before: RuleFiles) -> RuleFile:
    about = ascii((name, source.where.name, type(failure).__name__, len(data))).encode()
    return RuleFile(source, name, folder, data, failure, xxh3_64_digest(digest_of_files(before) + about + data))
