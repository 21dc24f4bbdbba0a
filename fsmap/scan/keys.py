"""The order of a site, and the names at which it is cut.

A key is `section NUL folder NUL name`, and folders end in a slash. So byte order keeps each folder's pages together,
and each tree. Cuts belong to names, not to positions, so a new page moves no other page to another part.
"""

from typing import NamedTuple

from xxhash import xxh3_64_intdigest

EXTRA_SECTION = b"\xff\xff"  # the URLs with no file behind them, after every folder
END = b"\xff\xff\xff"


class Span(NamedTuple):
    """The keys from `start`, up to but without `end`."""

    start: bytes
    end: bytes


WHOLE_SITE = Span(b"", END)
FILES = Span(b"", EXTRA_SECTION)
EXTRA_URLS = Span(EXTRA_SECTION, END)


def batch_key(section: bytes, folder: bytes, name: bytes = b"") -> bytes:
    return b"\0".join((section, folder, name))


def section_in(key: bytes) -> bytes:
    return key.split(b"\0")[0]


def folder_in(key: bytes) -> bytes:
    return key.split(b"\0")[1]


def section_of(folder: bytes, sections: tuple[bytes, ...]) -> bytes:
    return max(filter(folder.startswith, sections), default=b"") if sections else b""


def key_span(key: bytes) -> Span:
    return Span(key, key + b"\0")


def folder_span(section: bytes, folder: bytes) -> Span:
    start = section + b"\0" + folder
    return Span(start + b"\0", start + b"\1")


def tree_span(section: bytes, folder: bytes) -> Span:
    start = section + b"\0" + folder
    return Span(start, start[:-1] + b"0")  # the byte after the slash


def cut_into_batches(folder: bytes, names: list[bytes], every: int) -> list[list[bytes]]:
    """Sorted names, split at their cuts. The first list holds those before any cut, and may be empty."""
    cuts = [position for position, name in enumerate(names) if not xxh3_64_intdigest(folder + name) % every]
    if not cuts:
        return [names]
    return [names[start:end] for start, end in zip([0, *cuts], [*cuts, len(names)], strict=True)]
