"""Finds both bad links and once-published URLs that are now broken, and suggests the new URLs of moved pages."""

from collections.abc import Iterable

from fsmap.announce.changelog import Change
from fsmap.history.old_pages import OldPages
from fsmap.links.findings import KINDS, ChangedScope, LinkFinding, findings_in
from fsmap.links.targets import LinkTargets
from fsmap.redirects.check import AddressCheck
from fsmap.redirects.lists import saved_list
from fsmap.redirects.successors import SiteChanges, successors
from fsmap.site.site import Site
from fsmap.standards.urls import page_key


def scope_of(changes: Iterable[Change]) -> ChangedScope:
    urls: dict[str, set[str]] = {"added": set(), "changed": set(), "removed": set()}
    for change in changes:
        urls[change.change].add(change.url)
    return ChangedScope(urls["added"], urls["changed"], set(map(page_key, urls["removed"])))


def check_links(site: Site, comparison: SiteChanges, scope: ChangedScope | None = None) -> list[LinkFinding]:
    """Return every problem found, the most serious kind first.

    With a `scope`, return only the problems that involve the pages which it names as added, edited or removed.
    """
    check = AddressCheck(site, asks_server=False)
    list(check.judge(entry.url for entry in comparison.removed()))
    earlier = {} if scope else saved_list(site.settings)[1]
    if not scope:
        check.judge_earlier(earlier)
        check.judge_redirects()
    addresses = [
        LinkFinding("address", url, outcome.why, [], urls=tuple(step.url for step in outcome.steps))
        for url, outcome in check.broken.items()
    ]
    published = {page_key(entry.url) for entry in comparison.removed()} | set(map(page_key, earlier))
    findings = [*addresses, *findings_in(site, check.answers, LinkTargets(site, check.answers, published), scope)]

    # Only an address that was published gets a suggestion. A mistyped one would get a guess.
    asked = {url for each in findings for url in each.urls if each.kind == "address" or page_key(url) in published}
    old_pages = OldPages(site.settings.previous_location, site.settings.root, site.addresses)
    found = successors(asked, site, comparison, old_pages) if asked else {}
    new_urls = {page_key(url): each.url for url, each in (*found.items(), *earlier.items()) if each}
    findings = [_with_suggestion(finding, new_urls) for finding in findings]
    return sorted(findings, key=lambda finding: (KINDS.index(finding.kind), finding.url))


def _with_suggestion(finding: LinkFinding, new_urls: dict[str, str]) -> LinkFinding:
    for url in reversed(finding.urls):
        new_url = new_urls.get(page_key(url.partition("?")[0]))
        if new_url:
            return finding._replace(suggestion=new_url)
    return finding
