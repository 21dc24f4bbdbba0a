"""Whether a search engine would index a page at its listed URL, judged by the server's answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from fsmap.pages.facts import NO_FACTS, Facts
from fsmap.urls import resolve, without_spelling
from fsmap.validate import checks
from fsmap.validate.checks import Problem
from fsmap.validate.style import check_for_redirect

_TAKES_A_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_CANONICAL_LINK = re.compile(r'<([^<>]*)>[^,<]*;\s*rel\s*=\s*"?canonical\b', re.IGNORECASE)


class PageResponse(NamedTuple):
    status: int = 0  # none, if the server did not answer
    failure: str = ""
    location: str = ""
    robots_headers: tuple[str, ...] = ()
    link_header: str = ""
    facts: Facts = NO_FACTS


def check_page(url: str, line: int, answer: PageResponse) -> Iterator[Problem]:
    if answer.location:
        target = resolve(answer.location, url)
        check = check_for_redirect(url, target) if target else checks.PAGE_REDIRECT
        yield Problem(check, line, f"{url} -> {target or answer.location} (HTTP {answer.status})")
    elif answer.status != 200:
        yield Problem(checks.PAGE_ERROR, line, f"{url}: {answer.failure or f'HTTP {answer.status}'}")
    else:
        yield from _check_directives(url, line, answer)


def _check_directives(url: str, line: int, answer: PageResponse) -> Iterator[Problem]:
    facts = answer.facts
    if any(map(_says_noindex, answer.robots_headers)):
        yield Problem(checks.PAGE_NOINDEX, line, f"{url} (its X-Robots-Tag header)")
    elif facts.noindex_line:
        yield Problem(checks.PAGE_NOINDEX, line, f"{url} (its line {facts.noindex_line})")

    refresh = facts.redirect and facts.resolve(facts.redirect, url)
    if refresh and _page_at(refresh) != _page_at(url):
        yield Problem(checks.PAGE_REDIRECT, line, f"{url} -> {refresh} (a meta refresh)")
        return

    in_page = facts.canonical and facts.resolve(facts.canonical, url)
    in_header = [resolve(reference, url) for reference in _CANONICAL_LINK.findall(answer.link_header)]
    if foreign := [other for other in (in_page, *in_header) if other and unquote(other) != unquote(url)]:
        yield Problem(checks.PAGE_CANONICAL, line, f"{url} -> {foreign[0]}")


def _page_at(url: str) -> str:
    return without_spelling(unquote(url.partition("?")[0]))


def _says_noindex(header: str) -> bool:
    """In `otherbot: noindex, nofollow`, both directives are for that crawler alone."""
    crawler = "googlebot"
    for directive in header.lower().split(","):
        name, colon, rest = (word.strip() for word in directive.partition(":"))
        if colon and name not in _TAKES_A_VALUE and " " not in name:
            crawler, name = name, rest
        if crawler == "googlebot" and {"noindex", "none"} & set(name.partition(":")[0].split()):
            return True
    return False
