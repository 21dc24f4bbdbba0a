"""Requests the listed pages, a few at a time. It follows no redirect, so it never leaves their host."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import AsyncResult, ThreadPool

from fsmap import web
from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Wanted
from fsmap.pages.html import facts_in
from fsmap.validate import checks
from fsmap.validate.checks import Problem
from fsmap.validate.findings import Findings
from fsmap.validate.listed import ListedUrl
from fsmap.validate.pages import PageResponse, check_page

_GIVE_UP_AFTER = 20
_WAITING_PER_JOB = 8


def check_pages(listings: Iterable[ListedUrl], jobs: int, report: Findings, advance: Callable[[], None]) -> None:
    refusals = 0
    for (url, file, line), answer in _answers(listings, jobs):
        report.pages += 1
        report.add(file, check_page(url, line, answer))
        advance()
        refusals = refusals + 1 if answer.failure or answer.status == 429 else 0
        if refusals == _GIVE_UP_AFTER:
            report.add(file, [Problem(checks.PAGES_UNCHECKED, line, f"{refusals} in a row got no answer or HTTP 429")])
            return


def _answers(listings: Iterable[ListedUrl], jobs: int) -> Iterator[tuple[ListedUrl, PageResponse]]:
    """In the order given. Unlike an executor, this pool does not keep Ctrl-C waiting for a silent server."""
    waiting: deque[tuple[ListedUrl, AsyncResult[PageResponse]]] = deque()
    with ThreadPool(jobs) as pool:
        for listing in listings:
            waiting.append((listing, pool.apply_async(_answer_to, [listing.url])))
            if len(waiting) == jobs * _WAITING_PER_JOB:
                oldest, answer = waiting.popleft()
                yield oldest, answer.get()
        yield from ((listing, answer.get()) for listing, answer in waiting)


def _answer_to(url: str) -> PageResponse:
    try:
        with web.request("GET", url) as response:
            kind = response.headers.get("Content-Type", "html").lower()
            is_html = response.status == 200 and "html" in kind
            return PageResponse(
                response.status,
                location=response.get_redirect_location() or "",
                robots_headers=tuple(response.headers.getlist("X-Robots-Tag")),
                link_header=response.headers.get("Link", ""),
                facts=_facts_in(web.body_of(response), is_xhtml="xhtml" in kind) if is_html else NO_FACTS,
            )
    except web.UnreachableError as error:
        return PageResponse(failure=str(error))


def _facts_in(body: Iterator[bytes], is_xhtml: bool) -> Facts:
    page = bytearray()
    while len(page) < INSPECTED_BYTES and (chunk := next(body, b"")):
        page += chunk
    return facts_in(bytes(page), b".xhtml" if is_xhtml else b".html", Wanted())
