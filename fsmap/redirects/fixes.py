"""Works out which redirects would fix the broken addresses, whether they are then written as rules or as stubs."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from fsmap.redirects.verdicts import Outcome

_TRACKING_PARAMETER = re.compile(r"(?:utm_\w+|gclid|fbclid|msclkid|mc_[ce]id)(?:=.*)?")


class Fix(NamedTuple):
    """One redirect that would make broken URLs work again."""

    old: str  # a URL's path, percent-encoded
    new: str  # a path, or a whole URL on another origin, with any query and fragment
    urls: tuple[str, ...] = ()  # the broken addresses that it is for


Refused = dict[str, str]  # the reason why each address cannot be fixed, by its path or URL


def fixes_for(broken: Iterable[Outcome], origin: str) -> tuple[list[Fix], Refused]:
    """Return the fixes for the broken URLs, and a dict that maps each URL that cannot be fixed to the reason.

    A URL with no successor (a page to redirect to) appears in neither.
    """
    fixes: dict[str, Fix] = {}  # by the decoded path, which is all that some hosts see
    refused: Refused = {}
    # The missing addresses choose first, since a dead end has a second path at which it can be fixed.
    for outcome in sorted(broken, key=lambda each: each.verdict != "missing"):
        if not outcome.successor:
            continue
        if _has_meaningful_query(outcome.url):
            refused[outcome.url] = "it has a query, and a redirect would apply to its path with any query"
            continue
        new = _as_target(outcome.successor.url, origin)
        for url in _urls_to_redirect(outcome):
            old = url.removeprefix(origin).partition("?")[0] or "/"
            fix = fixes.get(unquote(old), Fix(old, new))
            if fix.new == new:
                fixes[unquote(old)] = fix._replace(urls=(*fix.urls, outcome.url))
                break
        else:
            refused[outcome.url] = "another form of this URL needs a redirect to a different page"
    return sorted(fixes.values()), refused


def _urls_to_redirect(outcome: Outcome) -> list[str]:
    """Return the URLs in the outcome's chain at which a redirect would help, the best first.

    The end of the chain is best, since no rule is in the way there, and a host may add a slash or drop `.html`
    before it tries any rule.
    """
    first, last = outcome.steps[0], outcome.steps[-1]
    if outcome.verdict == "missing":
        return [last.url]
    if outcome.verdict == "dead-end" and not last.response.place:
        return [last.url, first.url]
    return [first.url]


def _has_meaningful_query(url: str) -> bool:
    """Return whether the URL has a query parameter that is not just for tracking."""
    parameters = filter(None, url.partition("?")[2].split("&"))
    return not all(map(_TRACKING_PARAMETER.fullmatch, parameters))


def _as_target(url: str, origin: str) -> str:
    """Return `url` as a redirect's target, percent-encoding the characters that some host would read as syntax.

    If the URL is on the site's own `origin`, the origin is removed.
    """
    address, mark, fragment = url.partition("#")
    if address.startswith(f"{origin}/"):
        address = quote(address.removeprefix(origin), safe="/%?=&")
    else:
        address = quote(address, safe="/%?=&:@,+[]")
    return address + mark + quote(fragment, safe="/%?=&:@,+")
