"""Whether a search engine would index a page at its listed URL, judged by the server's answer."""

from collections.abc import Iterator
from urllib.parse import unquote

from fsmap.rules.responses import PageResponse
from fsmap.urls import resolve, without_spelling
from fsmap.validate import checks
from fsmap.validate.checks import Problem
from fsmap.validate.style import check_for_redirect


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
    if answer.has_noindex_header:
        yield Problem(checks.PAGE_NOINDEX, line, f"{url} (its X-Robots-Tag header)")
    elif facts.noindex_line:
        yield Problem(checks.PAGE_NOINDEX, line, f"{url} (its line {facts.noindex_line})")

    refresh = facts.redirect and facts.resolve(facts.redirect, url)
    if refresh and _page_at(refresh) != _page_at(url):
        yield Problem(checks.PAGE_REDIRECT, line, f"{url} -> {refresh} (a meta refresh)")
        return

    in_page = not facts.other_canonicals and facts.canonical and facts.resolve(facts.canonical, url)
    if other := (in_page if in_page and unquote(in_page) != unquote(url) else answer.other_canonical(url)):
        yield Problem(checks.PAGE_CANONICAL, line, f"{url} -> {other}")


def _page_at(url: str) -> str:
    return without_spelling(unquote(url.partition("?")[0]))
