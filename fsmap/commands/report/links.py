"""Gathers the report's dead links and orphans, and the URLs that only a host's rule answers.

Each list is truncated to fit in the report.
"""

from collections import Counter
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from fsmap.commands.preview import Preview
from fsmap.commands.report.text import for_display
from fsmap.links.check import check_links
from fsmap.links.findings import LinkFinding
from fsmap.redirects.answers import Answers, describe
from fsmap.site.site import Site

MAX_PAGES = 100_000  # The links of a larger site would take too much memory.
MAX_ROWS = 50  # for each kind of finding
MAX_RULES = 300
_MAX_LENGTH = 200
_KINDS = ("link", "address", "orphan")


class LinkRow(NamedTuple):
    kind: str
    url: str
    detail: str


class ShownLinks(NamedTuple):
    """The number of findings of each kind, and table rows for as many findings as fit."""

    counts: Counter[str]
    rows: list[LinkRow]


class RuleAnswers(NamedTuple):
    """The host's responses to the addresses that match one of its rules and have no file, for the search box."""

    by_address: dict[str, str]
    has_rules: bool  # If so, a rule with a wildcard may answer any other address.


def first_findings(preview: Preview) -> ShownLinks | None:
    """Check the site's links, and return the findings that fit. Return None if the site is empty or too large."""
    if not 0 < preview.site.urls <= MAX_PAGES:
        return None
    findings = check_links(preview.site, preview.compared())
    counts: Counter[str] = Counter()
    rows = []
    for kind in _KINDS:
        of_this_kind = [finding for finding in findings if finding.kind == kind]
        counts[kind] = len(of_this_kind)
        rows += [_row(finding) for finding in of_this_kind[:MAX_ROWS]]
    return ShownLinks(counts, rows)


def rule_answers(site: Site) -> RuleAnswers:
    """Return the host's responses to the first few URLs that its rules name."""
    answers = Answers(site)
    urls = list(islice(answers.ruled_urls(), MAX_RULES))
    by_address = {}
    for url in urls:
        response = answers.respond(url)
        if response.place and not site.file_at(url):
            address = for_display(unquote(url.removeprefix(site.addresses.base)), _MAX_LENGTH)
            by_address[address] = for_display(describe(response), _MAX_LENGTH)
    has_routes = any(route.place and route.target for route in site.host_rule.server.config.routes)
    has_htaccess = site.host_rule.has_folder_files
    return RuleAnswers(by_address, bool(urls) or has_routes or has_htaccess)


def _row(finding: LinkFinding) -> LinkRow:
    url = for_display(finding.url, _MAX_LENGTH)
    detail = for_display(finding.detail(), _MAX_LENGTH)
    return LinkRow(finding.kind, url, detail)
