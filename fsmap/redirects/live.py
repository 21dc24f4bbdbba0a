"""Asks the live site what each address answers, for `--ask-server`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from fsmap.errors import FsmapError
from fsmap.hosts.live import GIVE_UP_AFTER, JOBS, PageResponse, get_headers, get_page, responses
from fsmap.hosts.responses import REDIRECTS, UNKNOWN, Response
from fsmap.hosts.server import Step, imaginary_sibling
from fsmap.redirects.answers import Answers
from fsmap.site.site import Site
from fsmap.standards.urls import resolve, same_page

_INCONCLUSIVE = (0, 408, 429)  # 0 means that there was no response
_PAGES_REMEMBERED = 1024


class LiveAnswers(Answers):
    """Responses that come from requests to the live site, and not from the host's rule files."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._get = lru_cache(_PAGES_REMEMBERED)(get_page)
        self._has_answered = False

    def chains(self, urls: Iterable[str]) -> Iterator[tuple[str, list[Step]]]:
        """Yield each URL with its chain of redirects, following several URLs in parallel.

        Raises FsmapError if the server is down or blocks fsmap.
        """
        failures = 0
        for url, steps in responses(self._after_checking_server(urls), self.chain, JOBS):
            has_failed = steps and steps[-1].response.status == UNKNOWN
            failures = failures + 1 if has_failed else 0
            if failures == GIVE_UP_AFTER:
                raise FsmapError(
                    f"The server gave no usable answer for {GIVE_UP_AFTER} addresses in a row. The last was {url} "
                    f"({steps[-1].response.cause}). Check the server, and run again."
                )
            yield url, steps

    def respond(self, url: str) -> Response:
        page = self._get(url)
        if _is_inconclusive(page):
            return Response(UNKNOWN, cause=_failure_of(page))
        if page.status in REDIRECTS:
            return Response(page.status, target=resolve(page.location, url) or "")
        target = page.facts.redirect and page.facts.resolve(page.facts.redirect, url)
        if target and not same_page(target, url):
            return Response(301, target=target, file=b"")  # a stub, whose file is not known
        return Response(page.status)

    def may_follow(self, url: str) -> bool:
        return self.is_inside(url)

    def is_catch_all(self, step: Step) -> bool:
        """Return whether the server gives a made-up URL the same page or redirect as it gives the step's URL."""
        # A catch-all nearly always serves the home page, which is still a real page at its own address.
        if step.url in (self._base, self._base + "index.html"):
            return False
        own = self._get(step.url)
        made_up = self._get(imaginary_sibling(step, self._base))
        return (own.status, own.location, own.digest) == (made_up.status, made_up.location, made_up.digest)

    def _after_checking_server(self, urls: Iterable[str]) -> Iterator[str]:
        """Yield the URLs, and check the server before the first. With no URLs, no request is made."""
        for url in urls:
            if not self._has_answered:
                self._check_server()
                self._has_answered = True
            yield url

    def _check_server(self) -> None:
        """Raise FsmapError unless the server answers for the home page or a listed page.

        Without this check, a firewall's 403 for every address would count as pages that are served.
        """
        listed_url = next(self._site.listed_urls(), self._base)
        pages = [get_headers(url) for url in dict.fromkeys([self._base, listed_url])]
        if all(_is_inconclusive(page) or page.status in (401, 403) for page in pages):
            raise FsmapError(
                f"Cannot ask {self._base} about old addresses: {_failure_of(pages[0])}. "
                "Check that it is up and lets the user agent `fsmap` through, or use --no-ask-server."
            )


def _is_inconclusive(page: PageResponse) -> bool:
    """Return whether the response says nothing about whether the page exists."""
    return page.status in _INCONCLUSIVE or page.status >= 500


def _failure_of(page: PageResponse) -> str:
    return page.failure or f"HTTP {page.status}"
