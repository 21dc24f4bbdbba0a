"""Reads a page's facts from its file."""

import os
import stat
from collections.abc import Iterator
from functools import partial

from xxhash import xxh3_64

from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Fingerprint, Wanted
from fsmap.textfile import MEGABYTE
from fsmap.urls import html_stem

PARSED_BYTES = 16 * MEGABYTE
_PARSED_TAGS = 1_000_000  # the tree of a page with more could take gigabytes
_READ_ONLY = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_facts(real: bytes, path: bytes, size: int, wanted: Wanted) -> Facts:
    """`real` is where the page is on disk, and `path` where it is in the site."""
    is_html = html_stem(path) is not None
    if not (is_html or wanted.fingerprint):
        return NO_FACTS
    handle = os.open(real, _READ_ONLY)
    try:
        facts = NO_FACTS
        if is_html:
            from fsmap.pages.html import facts_in  # a run with no changed page never loads the parser

            markup = os.read(
                handle, size if wanted.fingerprint and size <= PARSED_BYTES else min(size, INSPECTED_BYTES)
            )
            if not wanted.fingerprint or is_parsed_whole(markup, size):
                return facts_in(markup, path, wanted)
            facts = facts_in(markup, path, wanted._replace(fingerprint=False, v1_fingerprint=False))
        whole = _hash(_chunks(handle))
        new, old = (str(Fingerprint(wanted.selectors.method(version), whole)) for version in (2, 1))
        return facts._replace(fingerprint=new, v1_fingerprint=old if wanted.v1_fingerprint else "")
    finally:
        os.close(handle)


def is_parsed_whole(markup: bytes, size: int) -> bool:
    """Whether a page is small enough for its fingerprint to be of its content. If not, it is of all its bytes."""
    return size <= PARSED_BYTES and (size <= _PARSED_TAGS or markup.count(b"<") <= _PARSED_TAGS)


def _chunks(handle: int) -> Iterator[bytes]:
    if stat.S_ISREG(os.fstat(handle).st_mode):
        os.lseek(handle, 0, os.SEEK_SET)
        yield from iter(partial(os.read, handle, MEGABYTE), b"")


def _hash(chunks: Iterator[bytes]) -> str:
    digest = xxh3_64()
    for chunk in chunks:
        digest.update(chunk.replace(b"\r", b""))  # a checkout may change line ends
    return digest.hexdigest()
