"""Asks the server about some URLs, and tells its verdict on a page from its own trouble or a firewall's."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fsmap.rules.responses import GIVE_UP_AFTER, WAITING_PER_JOB, PageResponse, get_headers, responses
from fsmap.rules.rule import Objection
from fsmap.settings import Settings
from fsmap.tally import Tally
from fsmap.urls import resolve

_JOBS = 4
_FORBIDDEN = 403
_REFUSALS = (401, _FORBIDDEN, 404, 410)
_NO_VERDICT = "The server gave no verdict on some URLs, so none was left out for it (check the server, and run again)"
_FIREWALL = (
    "Stopped asking the server, which answers 403 to one URL after another, as a firewall does. None was left out for "
    "that (let this machine and the user agent `fsmap` through)"
)
_GAVE_UP = f"Stopped asking the server after {GIVE_UP_AFTER} requests in a row without a verdict"


@dataclass
class Asker:
    settings: Settings
    tally: Tally
    served_url: str = ""  # one that the server has answered with 200

    def verdicts(self, urls: Iterable[str]) -> Iterator[tuple[str, Objection | None]]:
        """Each URL on which the server gives a verdict, with its objection if it has one.

        A 403 is held back until a later request shows that the server still serves us.
        """
        held: deque[tuple[int, str]] = deque()  # each with its position
        failures = forbidden = 0  # in a row
        for position, (url, response) in enumerate(responses(urls, get_headers, _JOBS)):
            objection = self._objection(url, response)
            has_verdict = bool(objection) or response.status == 200
            failures = 0 if has_verdict else failures + 1
            forbidden = forbidden + 1 if response.status == _FORBIDDEN else 0
            if forbidden:
                held.append((position, url))
            elif has_verdict:
                self.served_url = url if response.status == 200 else self.served_url
                yield url, objection
                yield from self._released(held, up_to=position - _JOBS * WAITING_PER_JOB)
            else:
                self.tally.warn(_NO_VERDICT, f"{url} ({response.failure or f'HTTP {response.status}'})")
            if failures == GIVE_UP_AFTER:
                self.tally.warn(_GAVE_UP)
                break
            if forbidden and not forbidden % GIVE_UP_AFTER:
                if self._is_firewall():
                    return
                yield from self._released(held, up_to=position)
        if held and not self._is_firewall():
            yield from self._released(held, up_to=held[-1][0])

    def _is_firewall(self) -> bool:
        """Whether the pages that should be open are now forbidden too. If not, the others are just private."""
        if any(get_headers(url).status != _FORBIDDEN for url in (self.served_url, self.settings.base_url) if url):
            return False
        self.tally.warn(_FIREWALL)
        return True

    def _released(self, held: deque[tuple[int, str]], up_to: int) -> Iterator[tuple[str, Objection | None]]:
        while held and held[0][0] <= up_to:
            url = held.popleft()[1]
            yield url, self._objection(url, PageResponse(_FORBIDDEN))

    def _objection(self, url: str, response: PageResponse) -> Objection | None:
        if response.location:
            target = resolve(response.location, url) or response.location
            return Objection("redirect", f"the server redirects it to {target} (HTTP {response.status})")
        if response.status in _REFUSALS:
            return Objection("refused", f"the server answers HTTP {response.status}")
        if response.status != 200:
            return None
        if response.has_noindex_header:
            return Objection("noindex", "the server sends X-Robots-Tag: noindex")
        if self.settings.obey_canonical and (original := response.other_canonical(url)):
            return Objection("canonical", f"the server's Link header names {original} as canonical")
        return None
