"""Works out which redirects would fix the broken addresses, whether they are then written as rules or as stubs."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from fsmap.redirects.verdicts import Outcome

_FOR_TRACKING = re.compile(r"(?:utm_\w+|gclid|fbclid|msclkid|mc_[ce]id)(?:=.*)?")


class Mend(NamedTuple):
    """A redirect that would mend an address."""

    old: str  # a URL's path, percent-encoded
    new: str  # the same, or a whole URL on another origin. Either may have a query and a fragment
    urls: tuple[str, ...] = ()  # the broken addresses that it is for


Refused = dict[str, str]  # why each address gets no mend, by its path or URL


def mends_for(broken: Iterable[Outcome], origin: str) -> tuple[list[Mend], Refused]:
    """Return a mend for each broken address that has a successor, and the reason where there can be none."""
    mends: dict[str, Mend] = {}  # by the decoded path, which is all that some hosts see
    refused: Refused = {}
    for outcome in sorted(broken, key=lambda each: each.verdict != "missing"):
        if not outcome.successor:
            continue
        new = _as_target(outcome.successor.url, origin)
        paths = [url.removeprefix(origin).partition("?")[0] or "/" for url in _places_to_mend(outcome)]
        old = next((path for path in paths if mends.get(unquote(path), Mend(path, new)).new == new), None)
        if _has_meaningful_query(outcome.url):
            refused[outcome.url] = "a rule for its path would take every other query too"
        elif old is None:
            refused[outcome.url] = "another spelling of it is to lead elsewhere"
        else:
            mend = mends.get(unquote(old), Mend(old, new))
            mends[unquote(old)] = mend._replace(urls=(*mend.urls, outcome.url))
    return sorted(mends.values()), refused


def _places_to_mend(outcome: Outcome) -> list[str]:
    """Return the URLs in its chain at which a redirect would help, the best first.

    The end of the chain is best, since no rule is in the way there, and a host may respell an address before it
    tries any rule.
    """
    first, last = outcome.steps[0], outcome.steps[-1]
    if outcome.verdict == "missing":
        return [last.url]
    if outcome.verdict == "dead-end" and not last.response.place:
        return [last.url, first.url]
    return [first.url]


def _has_meaningful_query(url: str) -> bool:
    parameters = filter(None, url.partition("?")[2].split("&"))
    return not all(map(_FOR_TRACKING.fullmatch, parameters))


def _as_target(url: str, origin: str) -> str:
    """Escape the characters that some host would take for syntax. On the site's own origin, return only the path."""
    address, mark, fragment = url.partition("#")
    if address.startswith(f"{origin}/"):
        address = quote(address.removeprefix(origin), safe="/%?=&")
    else:
        address = quote(address, safe="/%?=&:@,+[]")
    return address + mark + quote(fragment, safe="/%?=&:@,+")
