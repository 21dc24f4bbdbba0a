"""`--ask-server`: the live site's answers, in place of those that the rules give."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from fsmap.errors import FsmapError
from fsmap.hosts.live import GIVE_UP_AFTER, JOBS, PageResponse, get_headers, get_page, responses
from fsmap.hosts.responses import REDIRECTS, UNKNOWN, Response
from fsmap.hosts.server import Step, made_up_neighbour
from fsmap.redirects.answers import Answers
from fsmap.site.site import Site
from fsmap.standards.urls import resolve, same_page

_NO_VERDICT = (0, 408, 429)
_PAGES_REMEMBERED = 1024


class LiveAnswers(Answers):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._get = lru_cache(_PAGES_REMEMBERED)(get_page)
        self._has_answered = False

    def chains(self, urls: Iterable[str]) -> Iterator[tuple[str, list[Step]]]:
        """A few are followed at a time. Raises FsmapError if the server is down, or turns fsmap away."""
        failures = 0
        for url, steps in responses(self._once_it_answers(urls), self.chain, JOBS):
            failures = failures + 1 if steps and steps[-1].response.status == UNKNOWN else 0
            if failures == GIVE_UP_AFTER:
                raise FsmapError(
                    f"The server gave no verdict on {GIVE_UP_AFTER} addresses in a row, of which the last was {url} "
                    f"({steps[-1].response.cause}). Check it, and run again."
                )
            yield url, steps

    def respond(self, url: str) -> Response:
        page = self._get(url)
        if _has_no_verdict(page):
            return Response(UNKNOWN, cause=_failure_of(page))
        if page.status in REDIRECTS:
            return Response(page.status, target=resolve(page.location, url) or "")
        target = page.facts.redirect and page.facts.resolve(page.facts.redirect, url)
        return (
            Response(301, target=target, file=b"") if target and not same_page(target, url) else Response(page.status)
        )

    def may_follow(self, url: str) -> bool:
        return self.is_inside(url)

    def is_catch_all(self, step: Step) -> bool:
        """Whether a made-up address gets the same page, or the same redirect."""
        if step.url in self._pages_of_their_own:
            return False
        own, other = self._get(step.url), self._get(made_up_neighbour(step, self._base))
        return (own.status, own.location, own.digest) == (other.status, other.location, other.digest)

    def _once_it_answers(self, urls: Iterable[str]) -> Iterator[str]:
        """A firewall's 403 would pass for a page that is served, so the server must first serve one that is listed."""
        for url in urls:
            if not self._has_answered:
                listed = next(self._site.listed_urls(), "")
                tried = [get_headers(each) for each in dict.fromkeys([self._base, listed or self._base])]
                if all(_has_no_verdict(page) or page.status in (401, 403) for page in tried):
                    raise FsmapError(
                        f"Cannot ask {self._base} about old addresses: {_failure_of(tried[0])}. "
                        "Check that it is up and lets the user agent `fsmap` through, or use --no-ask-server."
                    )
                self._has_answered = True
            yield url

    @property
    def _pages_of_their_own(self) -> tuple[str, ...]:
        """A catch-all nearly always gives the home page, which is still a page at its own address."""
        return self._base, self._base + "index.html"


def _has_no_verdict(page: PageResponse) -> bool:
    return page.status in _NO_VERDICT or page.status >= 500


def _failure_of(page: PageResponse) -> str:
    return page.failure or f"HTTP {page.status}"
