"""Reads rule files, such as robots.txt and .sitemapignore.

A rule is one of fsmap's reasons to leave a page out, and a rule file is a file that it needs. A rule is given the
contents and opens nothing itself, so it cannot depend on a file that it did not declare.
"""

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

_LARGE_FILE_BYTES = 10_000


class Where(Enum):
    """The place in which to look for a rule file."""

    ROOT = auto()  # a file with this name in the root
    ANY_FOLDER = auto()  # a file with this name in any folder, which applies there and below
    PATH = auto()  # the file at this path, which need not be in the site


class Input(NamedTuple):
    """A rule's declaration of a file that it needs."""

    name: str
    where: Where = Where.ROOT
    max_bytes: int = MEGABYTE
    # If no single file holds the data, this function computes it from the tree and the folder. It returns empty bytes
    # if there is none.
    compute: Callable[[Tree, bytes], bytes] | None = None
    # `compute` is called for a folder that has a file called `name`, or a subfolder whose name matches this pattern.
    subfolder_pattern: re.Pattern[bytes] | None = None


class RuleFile(NamedTuple):
    """A file that was read for a rule."""

    input: Input
    name: str  # its path, as messages show it
    folder: bytes  # the folder in which it applies
    data: bytes  # its contents up to the input's limit, and one byte more if the file is longer
    error: OSError | None  # why it cannot be read; a missing file is an error only for `Where.PATH`
    digest: bytes  # a hash of this file and of all that apply before it

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle_rule_file, tuple(self)

    def text(self, kind: str, max_lines: int = 1_000_000) -> str:
        """Return the contents as text. Raise `UsageError` if the file is unreadable, too long or not UTF-8.

        `kind` is what the error message calls the file.
        """
        if self.error:
            raise unreadable(self.name, kind, self.error)
        return decode_text(self.data, self.name, kind, max_lines=max_lines)


RuleFiles = tuple[RuleFile, ...]  # all that apply in a folder, from the root down


def digest_of_files(files: RuleFiles) -> bytes:
    """Return a hash of all these files. That is the last one's digest, which covers those before it."""
    return files[-1].digest if files else b""


def files_by_path(inputs: Iterable[Input], tree: Tree) -> RuleFiles:
    """Read the rule files that are declared with `Where.PATH`. They apply before those that are found in folders."""
    files: RuleFiles = ()
    for source in inputs:
        if source.where is Where.PATH:
            real = os.fsencode(tree.file_to_read(Path(source.name)))
            files += (_read_rule_file(source, source.name, b"", real, files),)
    return files


def with_files_of_folder(
    inherited: RuleFiles, present: Iterable[Input], folder: bytes, real: bytes, tree: Tree
) -> RuleFiles:
    """Read the rule files that are `present` in a folder, and return them after the inherited ones."""
    files = inherited
    for source in present:
        name = os.fsdecode(folder) + source.name
        if source.compute:
            data = source.compute(tree, folder)
            if data:
                files += (_new_rule_file(source, name, folder, data, None, files),)
        else:
            file = _read_rule_file(source, name, folder, real + os.fsencode(source.name), files)
            # It is missing if it is a broken link, or was deleted after the folder was listed.
            if not isinstance(file.error, FileNotFoundError):
                files += (file,)
    return files


def with_file_replaced(files: RuleFiles, new: RuleFile) -> RuleFiles:
    """Return `files` with `new` replacing the file of the same name, or added if there is none.

    The digests are recomputed, since each covers the files before it.
    """
    changed = [new if file.name == new.name else file for file in files]
    if new not in changed:
        changed = sorted([*changed, new], key=lambda file: len(file.folder))
    result: RuleFiles = ()
    for file in changed:
        result += (_new_rule_file(file.input, file.name, file.folder, file.data, file.error, result),)
    return result


def _unpickle_rule_file(*fields: Any) -> RuleFile:
    """Rebuild a pickled rule file. If it is large, intern its contents, so that equal files share one bytes object.

    Jobs are pickled back and forth between processes, and pickle writes a shared object only once. Without interning,
    the copies would multiply with each transfer.
    """
    file = RuleFile(*fields)
    if len(file.data) > _LARGE_FILE_BYTES:
        return file._replace(data=_interned(file.data))
    return file


@lru_cache(maxsize=16)
def _interned(data: bytes) -> bytes:
    """Return one shared object for all equal bytes, as `sys.intern` does for strings."""
    return data


def _read_rule_file(source: Input, name: str, folder: bytes, real: bytes, earlier: RuleFiles) -> RuleFile:
    try:
        data = read_start(real, source.max_bytes)
    except OSError as error:
        return _new_rule_file(source, name, folder, b"", error.with_traceback(None), earlier)
    return _new_rule_file(source, name, folder, data, None, earlier)


def _new_rule_file(
    source: Input, name: str, folder: bytes, data: bytes, error: OSError | None, earlier: RuleFiles
) -> RuleFile:
    """Return a rule file whose digest also covers the `earlier` files."""
    header = ascii((name, source.where.name, type(error).__name__, len(data))).encode()
    digest = xxh3_64_digest(digest_of_files(earlier) + header + data)
    return RuleFile(source, name, folder, data, error, digest)
