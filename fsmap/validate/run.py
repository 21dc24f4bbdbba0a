"""A whole validation: the files first, and then the pages if they are asked for."""

from pathlib import Path
from typing import NamedTuple

from fsmap.progress import ProgressBar
from fsmap.urls import host_of
from fsmap.validate import checks
from fsmap.validate.checks import Problem
from fsmap.validate.findings import Findings
from fsmap.validate.listed import ListedUrls, temporary_listed_urls
from fsmap.validate.walk import SitemapChecker

_UNKNOWN_HOST = checks.PAGES_UNCHECKED._replace(fix="Say where the file is served, with --base-url.")


class Fetching(NamedTuple):
    jobs: int
    sample: int | None = None


def validate(start: Path | str, address: str | None, fetching: Fetching | None, progress_bar: ProgressBar) -> Findings:
    """`address` is the URL of the sitemap or its folder, where that is known."""
    with temporary_listed_urls() as listed_urls:
        with progress_bar("Reading") as progress:
            walk = SitemapChecker(start, address, listed_urls, progress)
            report = walk.run()
        if fetching and walk.scope:
            if address or not report.has(checks.OTHER_HOST):
                _fetch(listed_urls, host_of(walk.scope.folder), fetching, report, progress_bar)
            else:
                report.add(str(start), [Problem(_UNKNOWN_HOST, None, "it lists several hosts, so its own is unknown")])
    return report


def _fetch(listed_urls: ListedUrls, host: str, fetching: Fetching, report: Findings, progress_bar: ProgressBar) -> None:
    from fsmap.validate.fetch import check_pages  # which loads HTTP and the HTML parser

    listed = listed_urls.count_on(host)
    total = min(listed, fetching.sample or listed)
    with progress_bar("Fetching") as progress:
        listings = listed_urls.listings_on(host, total if total < listed else None)
        check_pages(listings, fetching.jobs, report, lambda: progress(report.pages, total))
