"""Reads a page's facts from its file."""

import os
import stat
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from xxhash import xxh3_64, xxh3_64_digest

from fsmap.pages.facts import INSPECTED_BYTES, LARGEST_STUB, LATEST_FORMAT, NO_FACTS, Facts, Fingerprint, Wanted
from fsmap.standards.urls import html_stem
from fsmap.system.textfile import MEGABYTE

PARSED_BYTES = 16 * MEGABYTE
_PARSED_TAGS = 1_000_000  # The tree of a page with more tags could take gigabytes.
_READ_ONLY = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Reading(NamedTuple):
    """A page's facts, with a hash of the bytes that they were parsed from."""

    facts: Facts = NO_FACTS
    digest: bytes = b""  # This is empty if the file was not parsed, or if the facts depend on more than was parsed.


NOT_READ = Reading()


def read_facts(real_path: bytes, path: bytes, size: int, wanted: Wanted, last: Reading = NOT_READ) -> Reading:
    """Read the wanted facts from the file at `real_path` on disk, which is at `path` in the site.

    Generators rewrite every page, even an unchanged one. So if its bytes are those of the `last` reading, that reading
    is returned without another parse.
    """
    is_html = html_stem(path) is not None
    if not (is_html or wanted.fingerprint):
        return NOT_READ
    handle = os.open(real_path, _READ_ONLY)
    try:
        facts = NO_FACTS
        if is_html:
            is_read_whole = wanted.fingerprint and size <= PARSED_BYTES
            bytes_to_read = size if is_read_whole else min(size, INSPECTED_BYTES)
            markup = os.read(handle, bytes_to_read)
            if not wanted.fingerprint or is_parsed_whole(markup, size):
                digest = xxh3_64_digest(markup)
                if digest == last.digest:
                    return last
                return Reading(_parse(markup, path, wanted), digest)
            facts = _parse(markup, path, wanted._replace(fingerprint=False))
        fingerprint = Fingerprint(wanted.selectors.method(LATEST_FORMAT), _hash_of_file(handle))
        return Reading(facts._replace(fingerprint=str(fingerprint)))
    finally:
        os.close(handle)


def read_again(real_path: bytes) -> bytes | None:
    """Return the bytes of a page that a scan has read, or None if it has since gone or is too large to parse."""
    try:
        with open(os.open(real_path, _READ_ONLY), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > PARSED_BYTES:
                return None
            markup = file.read(size)
    except OSError:
        return None
    return markup if is_parsed_whole(markup, size) else None


def _parse(markup: bytes, path: bytes, wanted: Wanted) -> Facts:
    from fsmap.pages import html  # A run with no changed page never loads the parser.

    return html.facts_in(markup, path, wanted)


def is_parsed_whole(markup: bytes, size: int) -> bool:
    """Return whether a page is small enough to be parsed for its fingerprint. If not, all its bytes are hashed."""
    if size > PARSED_BYTES:
        return False
    # A page cannot have more tags than bytes, so the tags of a small one need not be counted.
    return size <= _PARSED_TAGS or markup.count(b"<") <= _PARSED_TAGS


def _hash_of_file(handle: int) -> str:
    """Return a hash of the whole file. Anything but a regular file is hashed as if it were empty."""
    digest = xxh3_64()
    if stat.S_ISREG(os.fstat(handle).st_mode):
        os.lseek(handle, 0, os.SEEK_SET)
        for chunk in iter(partial(os.read, handle, MEGABYTE), b""):
            digest.update(chunk.replace(b"\r", b""))  # A git checkout may change the line endings.
    return digest.hexdigest()


def is_stub(real_path: bytes, path: bytes) -> bool:
    """Return whether the page only redirects. A large page is assumed not to, and is not read."""
    with suppress(OSError):
        size = os.path.getsize(real_path)
        return size <= LARGEST_STUB and bool(read_facts(real_path, path, size, Wanted()).facts.redirect)
    return False
