"""Reads the text files that users write: settings, patterns and lists of URLs."""

import os
import stat

from fsmap.errors import UsageError, cause

MEGABYTE = 1024 * 1024


def name_bytes(text: str) -> bytes:
    """A file name or pattern that a user wrote, as it is on disk. Unlike `os.fsencode`, it ignores the locale."""
    return text.encode("utf-8", "surrogateescape")


def read_text(path: str | os.PathLike[str], what: str, max_bytes: int = MEGABYTE, max_lines: int = 1_000_000) -> str:
    """The file's text, with `\\n` line ends. `what` is its name in messages."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise UsageError(f"The {what} {path} is not an ordinary file. Name a text file.")
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the {what} {path}: {cause(error)}. Check its path and permissions.") from error
    if len(data) > max_bytes:
        raise UsageError(f"The {what} {path} is over the limit of {max_bytes // MEGABYTE} MB. Shorten it.")
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n", 0, -1) >= max_lines:
        raise UsageError(f"The {what} {path} is over the limit of {max_lines:,} lines. Shorten it.")
    if undecoded := [place for sign in "\ufffd\0" if (place := text.find(sign)) >= 0]:
        line = text.count("\n", 0, min(undecoded)) + 1
        raise UsageError(f"{path}:{line}: this is not UTF-8 text. Save the {what} as UTF-8.")
    return text
