"""Requests the listed pages, and checks that a search engine would index each at its listed URL."""

import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import unquote, urlsplit

from fsmap.commands.validate import checks
from fsmap.commands.validate.checks import CheckInfo, Problem
from fsmap.commands.validate.findings import Findings
from fsmap.commands.validate.listed import ListedUrl
from fsmap.hosts.live import GIVE_UP_AFTER, PageResponse, get_page, responses
from fsmap.standards.urls import html_stem, origin_of, resolve, same_page, without_spelling
from fsmap.system.web import TOO_MANY_REQUESTS

_INDEX_FILE = re.compile(r"/index\.[sx]?html?\Z", re.IGNORECASE)


def check_pages(listings: Iterable[ListedUrl], jobs: int, report: Findings, advance: Callable[[], None]) -> None:
    """Fetch and check each page, calling `advance` after each. Give up if the server stops answering."""
    refusals = 0
    for (url, file, line), answer in responses(listings, lambda listed: get_page(listed.url), jobs):
        report.pages += 1
        report.add(file, check_page(url, line, answer))
        advance()
        is_refused = answer.failure or answer.status == TOO_MANY_REQUESTS
        refusals = refusals + 1 if is_refused else 0
        if refusals == GIVE_UP_AFTER:
            report.add(file, [Problem(checks.PAGES_UNCHECKED, line, f"{refusals} in a row got no answer or HTTP 429")])
            return


def check_page(url: str, line: int, answer: PageResponse) -> Iterator[Problem]:
    if answer.location:
        target = resolve(answer.location, url)
        check = check_for_redirect(url, target) if target else checks.PAGE_REDIRECT
        yield Problem(check, line, f"{url} -> {target or answer.location} (HTTP {answer.status})")
    elif answer.status != 200:
        failure = answer.failure or f"HTTP {answer.status}"
        yield Problem(checks.PAGE_ERROR, line, f"{url}: {failure}")
    else:
        yield from _check_directives(url, line, answer)


def _check_directives(url: str, line: int, answer: PageResponse) -> Iterator[Problem]:
    """Check a page for a noindex, a meta refresh, and a canonical link to another URL."""
    facts = answer.facts
    if answer.has_noindex_header:
        yield Problem(checks.PAGE_NOINDEX, line, f"{url} (its X-Robots-Tag header)")
    elif facts.noindex_line:
        yield Problem(checks.PAGE_NOINDEX, line, f"{url} (its line {facts.noindex_line})")

    refresh = facts.redirect and facts.resolve(facts.redirect, url)
    if refresh and not same_page(refresh.partition("?")[0], url.partition("?")[0]):
        yield Problem(checks.PAGE_REDIRECT, line, f"{url} -> {refresh} (a meta refresh)")
        return

    canonical = _other_canonical(url, answer)
    if canonical:
        yield Problem(checks.PAGE_CANONICAL, line, f"{url} -> {canonical}")


def _other_canonical(url: str, answer: PageResponse) -> str | None:
    """Return the canonical URL that the page or its headers name, if that is not the page's own."""
    facts = answer.facts
    if facts.canonical and not facts.other_canonicals:  # links that contradict each other do not count
        canonical = facts.resolve(facts.canonical, url)
        if canonical and unquote(canonical) != unquote(url):
            return canonical
    return answer.other_canonical(url)


def check_for_redirect(url: str, target: str) -> CheckInfo:
    """Return the kind of problem to report when `url` redirects to `target`.

    That is `url-style`, with the settings that fix it, if the target is another form of the same URL. Otherwise it is
    `page-redirect`.
    """
    old_path = unquote(urlsplit(url).path)
    new_path = unquote(urlsplit(target).path)
    if without_spelling(old_path) != without_spelling(new_path) or urlsplit(url).query != urlsplit(target).query:
        return checks.PAGE_REDIRECT
    settings = []
    if origin_of(url) != origin_of(target):
        settings.append("the --base-url that they lead to")
    if _style_of(old_path) != _style_of(new_path):
        settings.append(_setting_for(old_path, new_path))
    if not settings:
        return checks.PAGE_REDIRECT
    return checks.URL_STYLE._replace(fix=f"{checks.URL_STYLE.fix} With fsmap, build with {' and '.join(settings)}.")


def _style_of(path: str) -> str:
    """Return the value of `--file-urls` or `--index-urls` that gives paths like this one."""
    if path.endswith("/"):
        return "slash"
    return "keep" if html_stem(path.encode()) else "bare"


def _setting_for(old_path: str, new_path: str) -> str:
    """Return the flag that makes fsmap list the new path in place of the old one."""
    style = _style_of(new_path)
    if _INDEX_FILE.search(old_path) or _INDEX_FILE.search(new_path):
        return f"--index-urls {style}"
    if "keep" in (_style_of(old_path), style):
        return f"--file-urls {style}"
    # Neither /a nor /a/ tells which kind of file is behind it.
    return f"--index-urls {style} (for pages like a/index.html) or --file-urls {style} (for pages like a.html)"
