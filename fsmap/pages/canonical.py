"""What a page's canonical link comes to: a spelling of its own URL, another page, or a fault of its template."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from fsmap import messages
from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import Facts
from fsmap.scan.batches import Batch, BatchResult
from fsmap.scan.tally import CANONICAL, OWN_PATH_ELSEWHERE
from fsmap.standards.urls import encode_path, html_stem, origin_of, resolve, without_spelling


class CanonicalUrls(NamedTuple):
    own: str  # at which the page is listed, unless it names another
    other: str = ""  # the page that it names as the original


class CanonicalLinks(NamedTuple):
    addresses: Addresses
    has_other_file: Callable[[str, bytes], bool]  # whether a URL has a file other than the one at this path

    def read(self, batch: Batch, name: bytes, url: str, facts: Facts, result: BatchResult) -> CanonicalUrls:
        """`url` is the page's usual one."""
        path, tally = batch.folder + name, result.tally
        target = url if facts.canonical == url else facts.resolve(facts.canonical, url)
        if facts.other_canonicals:
            targets = {target, *(facts.resolve(each, url) for each in facts.other_canonicals)} - {None}
            if len(targets) > 1:
                tally.tell(messages.CANONICAL_CONFLICT, _place(path, facts))
            target = targets.pop() if len(targets) == 1 else None
        if not target:
            return CanonicalUrls(url)
        if self._is_own_host_without_tls(target):  # the site has moved to https, and its template has not
            tally.tell(messages.CANONICAL_REDIRECTED, _place(path, facts))
            target = target.replace("http:", "https:", 1)
        if not (facts.redirect or facts.noindex_line):  # which are left out whatever they name
            tally.count(CANONICAL, origin_of(target))
            if origin_of(target) != self.addresses.origin and implied_base(path, target):
                tally.count(OWN_PATH_ELSEWHERE, origin_of(target))
        if target == url:
            return CanonicalUrls(url)
        address = self.addresses.address_in(target)
        owner = None if address is None else self.addresses.owner(address, path, batch)
        if address is not None and owner == path and (address == path or not html_stem(address)):
            return CanonicalUrls(self.addresses.url(address))
        if owner in (None, path) and _loosely(target) == _loosely(self.addresses.url(path)):
            if owner is None:  # a page in another letter case could lie in any folder
                result.is_cacheable = False
            if owner or not self.has_other_file(target, path):
                tally.tell(messages.CANONICAL_MISSPELT, _place(path, facts))
                return CanonicalUrls(url)
        return CanonicalUrls(url, target)

    def _is_own_host_without_tls(self, url: str) -> bool:
        return url.startswith("http:") and origin_of(url).replace("http:", "https:", 1) == self.addresses.origin


def implied_base(path: bytes, canonical: str) -> str | None:
    """Return what stands before the page's own path in its canonical link. None for a link to some other page."""
    if not (url := resolve(canonical)) or "?" in url:
        return None
    origin = origin_of(url)
    whole, own = without_spelling(url.removeprefix(origin)), without_spelling(f"/{encode_path(path)}")
    return f"{origin}{whole.removesuffix(own)}/" if whole.endswith(own) else None


def _loosely(url: str) -> str:
    """The URL without its letter case, its doubled slashes, or any `.html` or `index.html` at its end."""
    origin = origin_of(url)
    return origin + without_spelling(re.sub("//+", "/", unquote(url.removeprefix(origin)).casefold()))


def _place(path: bytes, facts: Facts) -> str:
    return f"{os.fsdecode(path)}:{facts.canonical_line}"
