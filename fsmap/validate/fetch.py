"""Requests the listed pages, and checks each response."""

from collections.abc import Callable, Iterable

from fsmap.rules.responses import GIVE_UP_AFTER, get_page, responses
from fsmap.validate import checks
from fsmap.validate.checks import Problem
from fsmap.validate.findings import Findings
from fsmap.validate.listed import ListedUrl
from fsmap.validate.pages import check_page
from fsmap.web import TOO_MANY_REQUESTS


def check_pages(listings: Iterable[ListedUrl], jobs: int, report: Findings, advance: Callable[[], None]) -> None:
    refusals = 0
    for (url, file, line), answer in responses(listings, lambda listed: get_page(listed.url), jobs):
        report.pages += 1
        report.add(file, check_page(url, line, answer))
        advance()
        refusals = refusals + 1 if answer.failure or answer.status == TOO_MANY_REQUESTS else 0
        if refusals == GIVE_UP_AFTER:
            report.add(file, [Problem(checks.PAGES_UNCHECKED, line, f"{refusals} in a row got no answer or HTTP 429")])
            return
