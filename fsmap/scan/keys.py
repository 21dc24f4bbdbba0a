"""Defines the keys that put a site's batches in order, and the file names at which a new batch starts.

A key is `section NUL folder NUL name`. The section is the `--section` folder that contains the batch, if any. The
folder ends in a slash, and the name is that of the batch's first file, or empty for a folder's first batch. Sorted as
bytes, the keys of one folder are adjacent, and so are those of a folder and all its subfolders.
"""

from itertools import pairwise
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

EXTRA_SECTION = b"\xff\xff"  # the section of the URLs that have no file, which sorts after every folder
END = b"\xff\xff\xff"  # sorts after every key


class Span(NamedTuple):
    """An interval of batch keys, from `start` up to but not including `end`."""

    start: bytes
    end: bytes


WHOLE_SITE = Span(b"", END)
FILES = Span(b"", EXTRA_SECTION)
EXTRA_URLS = Span(EXTRA_SECTION, END)


def batch_key(section: bytes, folder: bytes, name: bytes = b"") -> bytes:
    """Return the key of the batch that starts at this file name. A folder's first batch has the empty name."""
    return b"\0".join((section, folder, name))


def section_in(key: bytes) -> bytes:
    return key.split(b"\0")[0]


def folder_in(key: bytes) -> bytes:
    return key.split(b"\0")[1]


def section_of(folder: bytes, sections: tuple[bytes, ...]) -> bytes:
    """Return the innermost `--section` that contains the folder, or empty bytes if none does."""
    if not sections:
        return b""
    return max(filter(folder.startswith, sections), default=b"")


def key_span(key: bytes) -> Span:
    """Return the interval of keys that holds only this key."""
    return Span(key, key + b"\0")


def folder_span(section: bytes, folder: bytes) -> Span:
    """Return the interval of keys that covers a folder's own batches, without those of its subfolders."""
    prefix = section + b"\0" + folder
    return Span(prefix + b"\0", prefix + b"\1")


def tree_span(section: bytes, folder: bytes) -> Span:
    """Return the interval of keys that covers the batches of a folder and of every folder below it."""
    prefix = section + b"\0" + folder
    return Span(prefix, prefix[:-1] + b"0")  # In ASCII, `0` follows the slash that ends the folder.


def split_into_batches(folder: bytes, names: list[bytes], average_size: int) -> list[list[bytes]]:
    """Split a folder's sorted file names into batches.

    A file starts a new batch if the hash of its path is a multiple of `average_size`. Its position does not matter, so
    adding a page does not shift the later pages into other parts of the sitemap. The first list holds the names before
    the first such file, and may be empty.
    """
    boundaries = [
        position for position, name in enumerate(names) if xxh3_64_intdigest(folder + name) % average_size == 0
    ]
    if not boundaries:
        return [names]
    return [names[start:end] for start, end in pairwise([0, *boundaries, len(names)])]
