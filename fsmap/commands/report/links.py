"""The report's dead links and orphans, and the addresses that only a rule answers. Each is cut to fit."""

from collections import Counter
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from fsmap.commands.preview import Preview
from fsmap.commands.report.text import shown
from fsmap.links.check import check_links
from fsmap.links.findings import LinkFinding
from fsmap.redirects.answers import Answers, describe
from fsmap.site.site import Site

MAX_PAGES = 100_000  # the links of more would take too much memory
MAX_ROWS = 50  # of each kind
MAX_RULES = 300
_MAX_LENGTH = 200
_KINDS = ("link", "address", "orphan")


class LinkRow(NamedTuple):
    kind: str
    url: str
    detail: str


class ShownLinks(NamedTuple):
    counts: Counter[str]
    rows: list[LinkRow]


class RuleAnswers(NamedTuple):
    by_address: dict[str, str]
    has_rules: bool  # if so, a wildcard may answer any other address


def first_findings(preview: Preview) -> ShownLinks | None:
    """Return None for a site that is empty or too large."""
    if not 0 < preview.site.urls <= MAX_PAGES:
        return None
    findings = check_links(preview.site, preview.compared())
    by_kind = {kind: [each for each in findings if each.kind == kind] for kind in _KINDS}
    rows = [_row(finding) for each in by_kind.values() for finding in each[:MAX_ROWS]]
    return ShownLinks(Counter({kind: len(each) for kind, each in by_kind.items()}), rows)


def rule_answers(site: Site) -> RuleAnswers:
    answers, by_address = Answers(site), {}
    urls = list(islice(answers.ruled_urls(), MAX_RULES))
    for url in urls:
        response = answers.respond(url)
        if response.place and not site.file_at(url):
            address = shown(unquote(url.removeprefix(site.addresses.base)), _MAX_LENGTH)
            by_address[address] = shown(describe(response), _MAX_LENGTH)
    has_routes = any(route.place and route.target for route in site.host_rule.server.config.routes)
    has_htaccess = site.host_rule.has_folder_files
    return RuleAnswers(by_address, bool(urls) or has_routes or has_htaccess)


def _row(finding: LinkFinding) -> LinkRow:
    return LinkRow(finding.kind, shown(finding.url, _MAX_LENGTH), shown(finding.detail(), _MAX_LENGTH))
