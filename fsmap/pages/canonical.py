"""Decides whether a page's canonical link is a form of its own URL, names another page, or is a template's mistake."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from fsmap import messages
from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import Facts
from fsmap.scan.batches import Batch, BatchResult
from fsmap.scan.tally import CANONICAL, OWN_PATH_ELSEWHERE, Tally
from fsmap.standards.urls import encode_path, html_stem, origin_of, resolve, without_spelling


class CanonicalUrls(NamedTuple):
    """The URLs that follow from a page's canonical link."""

    own: str  # The page is listed at this URL, unless it names another page.
    other: str = ""  # This is the other page that it names as the original, if any.


class CanonicalLinks(NamedTuple):
    """Interprets the canonical links of one site's pages."""

    addresses: Addresses
    has_other_file: Callable[[str, bytes], bool]  # This tells whether a URL has a file other than the one at a path.

    def read(self, batch: Batch, name: bytes, url: str, facts: Facts, result: BatchResult) -> CanonicalUrls:
        """Interpret one page's canonical link, and report any mistake in it. `url` is its URL in the usual style."""
        path = batch.folder + name
        tally = result.tally
        target = url if facts.canonical == url else facts.resolve(facts.canonical, url)
        if facts.other_canonicals:
            target = _agreed_target(target, path, url, facts, tally)
        if not target:
            return CanonicalUrls(url)
        if self._is_own_host_without_tls(target):  # The site has moved to https, but its template has not.
            tally.report(messages.CANONICAL_REDIRECTED, _place(path, facts))
            target = target.replace("http:", "https:", 1)
        if not (facts.redirect or facts.noindex_line):  # Those pages are left out whatever they name.
            origin = origin_of(target)
            tally.count(CANONICAL, origin)
            if origin != self.addresses.origin and implied_base(path, target):
                tally.count(OWN_PATH_ELSEWHERE, origin)
        if target == url:
            return CanonicalUrls(url)

        owner = None
        address = self.addresses.address_in(target)
        if address is not None:
            owner = self.addresses.owner(address, path, batch)
            # An address with an HTML suffix works only if it is the file's real name.
            if owner == path and (address == path or not html_stem(address)):
                return CanonicalUrls(self.addresses.url(address))

        is_nearly_own_url = owner in (None, path) and _loose_key(target) == _loose_key(self.addresses.url(path))
        if is_nearly_own_url:
            if owner is None:
                result.is_cacheable = False  # A page whose path differs in letter case could be in any folder.
            if owner or not self.has_other_file(target, path):
                tally.report(messages.CANONICAL_MISSPELT, _place(path, facts))
                return CanonicalUrls(url)
        return CanonicalUrls(url, target)

    def _is_own_host_without_tls(self, url: str) -> bool:
        return url.startswith("http:") and origin_of(url).replace("http:", "https:", 1) == self.addresses.origin


def _agreed_target(first_target: str | None, path: bytes, url: str, facts: Facts, tally: Tally) -> str | None:
    """Return the URL that all of a page's canonical links name. If they conflict, report that and return None."""
    targets = {facts.resolve(reference, url) for reference in facts.other_canonicals}
    targets.add(first_target)
    targets.discard(None)
    if len(targets) > 1:
        tally.report(messages.CANONICAL_CONFLICT, _place(path, facts))
        return None
    return targets.pop() if targets else None


def implied_base(path: bytes, canonical: str) -> str | None:
    """Return the base URL that a canonical link implies, if it ends in the page's own path, or else None.

    For the page `a.html`, the link `https://example.com/docs/a` implies `https://example.com/docs/`.
    """
    url = resolve(canonical)
    if not url or "?" in url:
        return None
    origin = origin_of(url)
    linked_path = without_spelling(url.removeprefix(origin))
    own_path = without_spelling(f"/{encode_path(path)}")
    if not linked_path.endswith(own_path):
        return None
    return f"{origin}{linked_path.removesuffix(own_path)}/"


def _loose_key(url: str) -> str:
    """Return the URL with its path in lower case, and without doubled slashes or a final `.html` or `index.html`."""
    origin = origin_of(url)
    path = unquote(url.removeprefix(origin)).casefold()
    return origin + without_spelling(re.sub("//+", "/", path))


def _place(path: bytes, facts: Facts) -> str:
    """Return the page's path with the line of its canonical link, like `blog/peas.html:3`."""
    return f"{os.fsdecode(path)}:{facts.canonical_line}"
