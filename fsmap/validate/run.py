"""A whole validation: the files first, and then the pages if they are asked for."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from fsmap.validate import rules
from fsmap.validate.findings import Report
from fsmap.validate.ledger import Ledger, temporary_ledger
from fsmap.validate.locations import host_of
from fsmap.validate.rules import Problem
from fsmap.validate.walk import Walk

Stage = Callable[[str], AbstractContextManager[Callable[[int, int | None], None]]]  # from a label to a progress bar

_UNKNOWN_HOST = rules.PAGES_UNCHECKED._replace(fix="Say where the file is served, with --base-url.")


class Fetching(NamedTuple):
    jobs: int
    sample: int | None = None


def validate(start: Path | str, address: str | None, fetching: Fetching | None, stage: Stage) -> Report:
    """`address` is the URL of the sitemap or its folder, where that is known."""
    with temporary_ledger() as ledger:
        with stage("Reading") as progress:
            walk = Walk(start, address, ledger, progress)
            report = walk.run()
        if fetching and walk.scope:
            if address or not report.has(rules.OTHER_HOST):
                _fetch(ledger, host_of(walk.scope.folder), fetching, report, stage)
            else:
                report.add(str(start), [Problem(_UNKNOWN_HOST, None, "it lists several hosts, so its own is unknown")])
    return report


def _fetch(ledger: Ledger, host: str, fetching: Fetching, report: Report, stage: Stage) -> None:
    from fsmap.validate.fetch import check_pages  # which loads HTTP and the HTML parser

    listed = ledger.count_on(host)
    total = min(listed, fetching.sample or listed)
    with stage("Fetching") as progress:
        listings = ledger.listings_on(host, total if total < listed else None)
        check_pages(listings, fetching.jobs, report, lambda: progress(report.pages, total))
