"""What a page says about itself. It depends on the page's bytes and path alone, so it is kept while its stat holds."""

import os
import stat
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from xxhash import xxh3_64, xxh3_64_hexdigest

from fsmap.textfile import MEGABYTE
from fsmap.urls import html_stem

INSPECTED_BYTES = 2 * MEGABYTE  # as far as Google reads
PARSED_BYTES = 16 * MEGABYTE
_FINGERPRINT_RULE = 1  # raise it whenever the same page would get another fingerprint
_READ_ONLY = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Facts(NamedTuple):
    noindex_line: int = 0
    redirect: str = ""  # references are kept as the page wrote them
    redirect_line: int = 0
    canonical: str = ""
    canonical_line: int = 0
    base: str = ""
    dates: tuple[str, ...] = ()  # the best first
    fingerprint: str = ""
    images: tuple[str, ...] = ()


NO_FACTS = Facts()


class Wanted(NamedTuple):
    """Which facts this run has a use for."""

    directives: bool = True
    dates: bool = False
    fingerprint: bool = False
    images: bool = False
    selector: str | None = None
    ignored: str | None = None

    @property
    def opens_pages(self) -> bool:
        return self.directives or self.dates or self.fingerprint or self.images

    @property
    def method(self) -> str:
        """Fingerprints can be compared only where this is the same."""
        return xxh3_64_hexdigest(ascii((_FINGERPRINT_RULE, self.selector or "", self.ignored or "")).encode())[:4]


def read_facts(file: bytes, path: bytes, size: int, wanted: Wanted) -> Facts:
    """`file` is where the page is on disk, and `path` where it is in the site."""
    is_html = html_stem(path) is not None
    if not (is_html or wanted.fingerprint):
        return NO_FACTS
    handle = os.open(file, _READ_ONLY)
    try:
        facts = NO_FACTS
        if is_html:
            from fsmap.pages.html import facts_in  # a run with no changed page never loads the parser

            is_whole = wanted.fingerprint and size <= PARSED_BYTES
            facts = facts_in(os.read(handle, size if is_whole else min(size, INSPECTED_BYTES)), path, wanted, is_whole)
        if not wanted.fingerprint:
            return facts
        return facts._replace(fingerprint=f"{wanted.method}:{facts.fingerprint or _digest(_chunks(handle))}")
    finally:
        os.close(handle)


def _chunks(handle: int) -> Iterator[bytes]:
    if stat.S_ISREG(os.fstat(handle).st_mode):
        os.lseek(handle, 0, os.SEEK_SET)
        yield from iter(partial(os.read, handle, MEGABYTE), b"")


def _digest(chunks: Iterator[bytes]) -> str:
    digest = xxh3_64()
    for chunk in chunks:
        digest.update(chunk.replace(b"\r", b""))  # a checkout may change line ends
    return digest.hexdigest()
