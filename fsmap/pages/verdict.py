"""Whether a page is listed, and at which URL. A new reason to leave a page out belongs in `Judge.verdict`."""

import os
from dataclasses import dataclass

from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import NO_FACTS, Facts
from fsmap.pages.robots import ROBOTS_FILE, Robots
from fsmap.scan.folders import TOO_LONG, Skip
from fsmap.scan.runs import Batch, Draft
from fsmap.tally import CANONICAL, Tally
from fsmap.urls import MAX_URL_LENGTH, origin_of, resolve

_DUPLICATE = "Left out because another file has the same URL (rename or exclude one)"


@dataclass(frozen=True)
class Judge:
    addresses: Addresses
    robots: Robots
    obey_canonical: bool

    def listed(self, batch: Batch, pages: dict[bytes, Facts], draft: Draft) -> dict[bytes, str]:
        """The URLs of the pages that are listed, by name. The others go to the draft's skips."""
        urls = self.addresses.usual_urls(batch.folder, pages, batch.index_name)
        # Most pages say nothing that matters, and are spared the questions unless their place could count against them.
        is_place_in_doubt = (
            self.robots.rules or batch.families or max(map(len, urls.values()), default=0) > MAX_URL_LENGTH
        )
        for name in [name for name, facts in pages.items() if is_place_in_doubt or facts is not NO_FACTS]:
            verdict = self.verdict(batch, name, pages[name], draft.tally)
            if isinstance(verdict, Skip):
                draft.skip(verdict)
                del urls[name]
            else:
                urls[name] = verdict
        return urls

    def verdict(self, batch: Batch, name: bytes, facts: Facts, tally: Tally) -> str | Skip:
        """The page's URL, or why it is left out. The first reason that applies is the one given."""
        path = batch.folder + name
        address = self.addresses.usual(batch.folder, name, name == batch.index_name)
        url = self.addresses.url(address)
        redirect = facts.redirect and resolve_in_page(facts.redirect, url, facts)
        canonical = None
        if facts.canonical and self.obey_canonical:
            canonical = url if facts.canonical == url else resolve_in_page(facts.canonical, url, facts)
        if canonical:
            tally.count(CANONICAL, origin_of(canonical))
            if canonical != url and (spelling := self._own_spelling(canonical, batch, name)) is not None:
                address = spelling
                url = canonical = self.addresses.url(address)

        if self.robots.rules and self.robots.forbids(url):
            return Skip(path, "robots", f"{ROBOTS_FILE} forbids it", url)
        if facts.noindex_line:
            return Skip(path, "noindex", f"it says noindex ({_place(path, facts.noindex_line)})", url)
        if redirect and self._own_spelling(redirect.partition("?")[0], batch, name) is None:
            return Skip(path, "redirect", f"it redirects to {redirect} ({_place(path, facts.redirect_line)})", url)
        if canonical and canonical != url:
            why = f"its canonical link names {canonical} ({_place(path, facts.canonical_line)})"
            return Skip(path, "canonical", why, url)
        if batch.families and (owner := self._owner(address, batch, name)) not in (path, None):
            return Skip(path, "duplicate", f"{os.fsdecode(owner or b'')} has the same URL", warning=_DUPLICATE)
        if len(url) > MAX_URL_LENGTH:
            return Skip(path, "too-long", f"its URL has {len(url):,} characters", warning=TOO_LONG)
        return url

    def _own_spelling(self, url: str, batch: Batch, name: bytes) -> bytes | None:
        """The address in `url`, if this very page answers to it."""
        address = self.addresses.address_in(url)
        return address if address is not None and self._owner(address, batch, name) == batch.folder + name else None

    def _owner(self, address: bytes, batch: Batch, name: bytes) -> bytes | None:
        return self.addresses.owner(address, batch.folder + name, name == batch.index_name, batch.families)


def resolve_in_page(reference: str, page_url: str, facts: Facts) -> str | None:
    return resolve(reference, (facts.base and resolve(facts.base, page_url)) or page_url)


def _place(path: bytes, line: int) -> str:
    return f"{os.fsdecode(path)}:{line}"
