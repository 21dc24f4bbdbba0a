"""Requests pages from their server, a few at a time, and reports what a search engine would see in each response.

It follows no redirect, so it never leaves the host that it is given.
"""

import string
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import NamedTuple, TypeVar
from urllib.parse import quote, unquote

from xxhash import xxh3_64_digest

from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Wanted
from fsmap.standards.headers import canonical_references, says_noindex
from fsmap.standards.urls import resolve
from fsmap.system import web

JOBS = 4  # how many requests are made at a time, unless the user says otherwise
GIVE_UP_AFTER = 20  # how many requests in a row may fail
WAITING_PER_JOB = 8  # how many requests are queued for each job; the server may see those in any order
_REFUSES_HEAD = (400, 403, 405, 501)

_T = TypeVar("_T")
_R = TypeVar("_R")


class PageResponse(NamedTuple):
    """What a real server answered for one URL."""

    status: int = 0  # 0 if the server did not answer
    failure: str = ""  # why it did not answer
    location: str = ""
    robots_headers: tuple[str, ...] = ()
    link_header: str = ""
    facts: Facts = NO_FACTS
    digest: bytes = b""  # of the HTML that the facts came from

    @property
    def has_noindex_header(self) -> bool:
        return any(map(says_noindex, self.robots_headers))

    def other_canonical(self, url: str) -> str | None:
        """Return the URL that the `Link` header names as canonical, if that is not `url`."""
        for reference in canonical_references(self.link_header):
            target = resolve(reference, url)
            if target and unquote(target) != unquote(url):
                return target
        return None


def responses(items: Iterable[_T], request: Callable[[_T], _R], jobs: int) -> Iterator[tuple[_T, _R]]:
    """Call `request` on each item in `jobs` threads, and yield each item with its result, in the order given."""
    waiting: deque[tuple[_T, AsyncResult[_R]]] = deque()
    with ThreadPool(jobs) as pool:  # Unlike an executor, this pool does not make Ctrl-C wait for a silent server.
        for item in items:
            waiting.append((item, pool.apply_async(request, [item])))
            if len(waiting) == jobs * WAITING_PER_JOB:
                oldest_item, result = waiting.popleft()
                yield oldest_item, result.get()
        for item, result in waiting:
            yield item, result.get()


def get_page(url: str) -> PageResponse:
    """Request a URL with GET. For an HTML page, the result includes its `Facts`, such as noindex and canonical tags."""
    return _request("GET", url, reads_page=True)


def get_headers(url: str) -> PageResponse:
    """Request a URL's status and headers with HEAD, or with GET if the server refuses HEAD."""
    response = _request("HEAD", url, reads_page=False)
    if response.status in _REFUSES_HEAD:
        return _request("GET", url, reads_page=False)
    return response


def _request(method: str, url: str, reads_page: bool) -> PageResponse:
    try:
        with web.request(method, url) as response:
            if method == "HEAD":
                response.drain_conn()  # This lets the next request use the same connection.
            content_type = response.headers.get("Content-Type", "html").lower()
            page = b""
            facts = NO_FACTS
            if reads_page and response.status == 200 and "html" in content_type:
                page = _start_of(web.body_of(response))
                facts = _facts_in(page, is_xhtml="xhtml" in content_type)
            return PageResponse(
                response.status,
                location=_with_raw_bytes_escaped(response.get_redirect_location() or ""),
                robots_headers=tuple(response.headers.getlist("X-Robots-Tag")),
                link_header=_with_raw_bytes_escaped(response.headers.get("Link", "")),
                facts=facts,
                digest=xxh3_64_digest(page),
            )
    except web.UnreachableError as error:
        return PageResponse(failure=str(error))


def _start_of(body: Iterator[bytes]) -> bytes:
    """Read the start of a response's body, stopping after `INSPECTED_BYTES`, the same limit as for a local file."""
    page = bytearray()
    while len(page) < INSPECTED_BYTES:
        chunk = next(body, b"")
        if not chunk:
            break
        page += chunk
    return bytes(page)


def _facts_in(page: bytes, is_xhtml: bool) -> Facts:
    from fsmap.pages.html import facts_in  # This loads the parser, which is slow to import.

    return facts_in(page, b".xhtml" if is_xhtml else b".html", Wanted())


def _with_raw_bytes_escaped(header: str) -> str:
    """Percent-encode the header's non-ASCII bytes, as browsers do. The HTTP library has decoded them as Latin-1."""
    return quote(header, safe=string.printable, encoding="latin-1", errors="replace")
