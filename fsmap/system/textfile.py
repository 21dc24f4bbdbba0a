"""Reads the text files that users write: settings, rules and lists of URLs."""

import os
import re
import stat

from fsmap.errors import UsageError, cause

MEGABYTE = 1024 * 1024
_NOT_TEXT = re.compile("[\ufffd\0]")


class SpecialFileError(OSError):
    """The path names a folder, a pipe or a device. Opening a pipe would wait for ever."""


def name_bytes(text: str) -> bytes:
    """Encode a file name or pattern from the user as UTF-8. Unlike `os.fsencode`, this ignores the locale."""
    return text.encode("utf-8", "surrogateescape")


def read_start(path: str | bytes | os.PathLike[str], max_bytes: int = MEGABYTE) -> bytes:
    """Return a file's bytes, up to one more than `max_bytes`, so that the caller can tell that it is too long."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise SpecialFileError("it is not an ordinary file")
    with open(path, "rb") as file:
        return file.read(max_bytes + 1)


def read_text(path: str | os.PathLike[str], kind: str, max_bytes: int = MEGABYTE) -> str:
    """Return a file's text, with `\\n` line ends. `kind` is what errors call the file, like "settings file"."""
    try:
        return decode_text(read_start(path, max_bytes), os.fspath(path), kind, max_bytes)
    except OSError as error:
        raise unreadable(os.fspath(path), kind, error) from error


def unreadable(name: str, kind: str, error: OSError) -> UsageError:
    """Return the error to show when a user's file cannot be read."""
    if isinstance(error, SpecialFileError):
        return UsageError(f"The {kind} {name} is not an ordinary file. Name a text file.")
    return UsageError(f"Cannot read the {kind} {name}: {cause(error)}. Check its path and permissions.")


def decode_text(data: bytes, name: str, kind: str, max_bytes: int = MEGABYTE, max_lines: int = 1_000_000) -> str:
    """Return the text of a user's file, or raise an error if it is too long or is not UTF-8."""
    if len(data) > max_bytes:
        raise UsageError(f"The {kind} {name} is over the limit of {max_bytes // MEGABYTE} MB. Shorten it.")
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n", 0, -1) >= max_lines:
        raise UsageError(f"The {kind} {name} is over the limit of {max_lines:,} lines. Shorten it.")
    undecoded = _NOT_TEXT.search(text)
    if undecoded:
        line = text.count("\n", 0, undecoded.start()) + 1
        raise UsageError(f"{name}:{line}: this is not UTF-8 text. Save the {kind} as UTF-8.")
    return text
