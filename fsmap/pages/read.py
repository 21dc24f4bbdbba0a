"""Reads a page's facts from its file."""

import os
import stat
from collections.abc import Iterator
from functools import partial

from xxhash import xxh3_64, xxh3_64_hexdigest

from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Selectors, Wanted
from fsmap.textfile import MEGABYTE
from fsmap.urls import html_stem

PARSED_BYTES = 16 * MEGABYTE
_FINGERPRINT_RULE = 1  # raise it whenever the same page would get another fingerprint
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

            is_whole = wanted.fingerprint and size <= PARSED_BYTES
            markup = os.read(handle, size if is_whole else min(size, INSPECTED_BYTES))
            facts = facts_in(markup, path, wanted if is_whole else wanted._replace(fingerprint=False))
        if not wanted.fingerprint:
            return facts
        return facts._replace(fingerprint=f"{_method(wanted.selectors)}:{facts.fingerprint or _hash(_chunks(handle))}")
    finally:
        os.close(handle)


def _method(selectors: Selectors) -> str:
    """A short name for the rule and the selectors. Fingerprints can be compared only where it is the same."""
    return xxh3_64_hexdigest(ascii((_FINGERPRINT_RULE, selectors.content or "", selectors.ignored or "")).encode())[:4]


def _chunks(handle: int) -> Iterator[bytes]:
    if stat.S_ISREG(os.fstat(handle).st_mode):
        os.lseek(handle, 0, os.SEEK_SET)
        yield from iter(partial(os.read, handle, MEGABYTE), b"")


def _hash(chunks: Iterator[bytes]) -> str:
    digest = xxh3_64()
    for chunk in chunks:
        digest.update(chunk.replace(b"\r", b""))  # a checkout may change line ends
    return digest.hexdigest()
