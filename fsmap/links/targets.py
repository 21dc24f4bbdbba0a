"""Judges the target of a link, by what the host would answer."""

import re
from collections.abc import Collection
from typing import NamedTuple

from fsmap.redirects.answers import Answers
from fsmap.redirects.verdicts import AddressJudge, AddressPatterns, Outcome
from fsmap.site.site import Site
from fsmap.standards.urls import decode_path, page_key

# Hosts answer these paths themselves: Cloudflare, Netlify, Vercel, Firebase and Azure.
_HOSTS_OWN_PATHS = ("/cdn-cgi/", "/.netlify/", "/_vercel/", "/__/", "/.auth/")
_USERS_SITE = re.compile(r"https?://[\w-]+\.git(?:hub|lab)\.io/")
_BELOW_A_PROGRAM = re.compile(r"\.(?:php|cgi|pl|aspx?|jsp)/")


class Target(NamedTuple):
    fault: str = ""  # the kind of finding that a link to it is, if any
    why: str = ""
    suggestion: str | None = None
    file: bytes | None = None  # that a visitor gets in the end
    urls: tuple[str, ...] = ()  # that a dead link passes through


_NOT_JUDGED = Target()


class LinkTargets:
    def __init__(self, site: Site, answers: Answers, removed: Collection[str]) -> None:
        """Set up the checks. `removed` has the `page_key` of each URL that was once published and is now gone."""
        self._site, self._removed = site, removed
        # An address that needs no redirect is still no place to link to.
        self._verdicts = AddressJudge(answers, site.settings.model_copy(update={"gone": ()}))
        self._ignored = AddressPatterns(site.settings.ignore_links, site.addresses.base, "--ignore-links")

    def of(self, url: str) -> Target:
        outcome = self._verdicts.of(url)
        if not outcome.steps:
            return self._outside_the_base(url)
        last = outcome.steps[-1].response
        if outcome.is_broken or outcome.verdict == "gone":
            urls = tuple(step.url for step in outcome.steps)
            return _NOT_JUDGED if any(map(self._may_be_served, urls)) else Target("link", outcome.why, urls=urls)
        file = last.file if last.status == 200 else None
        if _is_sent_on(outcome) and not self._ignored.match(outcome.steps[0].url):
            return Target("redirect", outcome.why, outcome.target, file)
        return Target(file=file)

    def _outside_the_base(self, url: str) -> Target:
        addresses = self._site.addresses
        path = url.removeprefix(f"{addresses.origin}/")
        if path == url or not path.partition("?")[0] or self._ignored.match(addresses.base + path):
            return _NOT_JUDGED
        meant = self._verdicts.of(addresses.base + path)
        file = meant.steps[-1].response.file if meant.verdict in ("served", "redirected") else None
        if not file or file in addresses.index_names:
            return _NOT_JUDGED
        return Target("base-path", "it lacks the base path", meant.url)

    def _may_be_served(self, url: str) -> bool:
        """Return whether a URL that has no file may work anyway, as when a script or the host itself serves it.

        A URL that matches `--ignore-links` counts as working too.
        """
        site, address = self._site, url.partition("?")[0]
        path = address.removeprefix(site.addresses.origin)
        if path.startswith(_HOSTS_OWN_PATHS) or _BELOW_A_PROGRAM.search(path) or self._ignored.match(url):
            return True
        if url in site.extra_urls or address in site.extra_urls or address == site.settings.sitemap_url:
            return True
        if self._may_be_another_project(address):
            return True
        # Many servers add `.html`, and this one is not known.
        return not site.settings.host and site.tree.is_file((site.addresses.address_in(address) or b"") + b".html")

    def _may_be_another_project(self, url: str) -> bool:
        """Return whether a URL on a GitHub or GitLab user site may belong to another of that user's projects.

        Those hosts serve each project in a top-level folder of the user's site, like `https://user.github.io/project/`.
        """
        base = self._site.addresses.base
        if not _USERS_SITE.fullmatch(base) or page_key(url) in self._removed:
            return False
        top, slash, _ = url.removeprefix(base).partition("/")
        is_file_name = "." in top and not slash
        return not (is_file_name or self._site.tree.exists(decode_path(top)))


def _is_sent_on(outcome: Outcome) -> bool:
    """Return whether one of the host's rules, or a stub page, redirects the URL to another page.

    A redirect that only adds a slash or drops `.html` does not count.
    """
    return outcome.verdict == "redirected" and any(step.response.place for step in outcome.redirects)
