"""The rules on one page: what it says or lacks, and whether its URL is its own and fits in a sitemap."""

import os
from collections.abc import Iterable
from typing import ClassVar

from fsmap import messages
from fsmap.pages.addresses import Addresses
from fsmap.rules.rule import Candidate, Candidates, Rule
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.standards.urls import MAX_URL_LENGTH


class _Inspecting(Rule):
    @property
    def is_in_force(self) -> bool:
        return self.settings.inspect


class Noindex(_Inspecting):
    reasons: ClassVar = {"noindex": "Asks not to be indexed"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.noindex_line or facts.has_expired]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        facts = page.facts
        if facts.noindex_line:
            return Skip("noindex", "it says noindex", _place(page, facts.noindex_line))
        if facts.has_expired:
            return Skip("noindex", "it is past its unavailable_after", _place(page, facts.unavailable_line))
        return None


class Draft(_Inspecting):
    reasons: ClassVar = {"draft": "Says that it is a draft"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.draft_line]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        line = page.facts.draft_line
        return Skip("draft", "it says that it is a draft", _place(page, line)) if line else None


class Redirect(_Inspecting):
    reasons: ClassVar = {"redirect": "Sends visitors to another page"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.redirect]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if not (page.facts.redirect and page.path and page.batch):
            return None
        addresses, name = Addresses.of(self.settings), page.path.removeprefix(page.batch.folder)
        usual_url = addresses.usual_url(page.batch.folder, name, name == page.batch.index_name)
        if not (target := page.facts.resolve(page.facts.redirect, usual_url)):
            return None
        address = addresses.address_in(target.partition("?")[0])
        place = _place(page, page.facts.redirect_line)
        if address is None or addresses.owner(address, page.path, page.batch) != page.path:
            return Skip("redirect", f"it redirects to {target}", place, target)
        # With a delay, it is a page that reloads itself. With a fragment, the browser only scrolls.
        is_endless = page.facts.redirects_at_once and "#" not in page.facts.redirect
        return Skip("redirect", "it redirects to itself, for ever", place) if is_endless else None


class Canonical(_Inspecting):
    reasons: ClassVar = {"canonical": "Names another page as the original"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.original]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if not (original := page.facts.original):
            return None
        place = _place(page, page.facts.canonical_line)
        return Skip("canonical", f"its canonical link names {original}", place, original)


class Empty(_Inspecting):
    reasons: ClassVar = {"empty": "Has nothing in it"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.is_empty]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        return Skip("empty", "it has nothing in it") if page.facts.is_empty else None


class Fragment(_Inspecting):
    """It only hints, since a page needs none of those tags."""

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.is_fragment]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if page.facts.is_fragment and page.path:
            tally.tell(messages.PAGE_FRAGMENT, os.fsdecode(page.path))
        return None


def _place(page: Candidate, line: int) -> str:
    return f"{os.fsdecode(page.path or b'')}:{line}"


class Duplicate(Rule):
    reasons: ClassVar = {"duplicate": "Another file has its URL"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if pages.batch.namesakes else ()

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        addresses = Addresses.of(self.settings)
        if not (page.path and page.batch) or (address := addresses.address_in(page.url)) is None:
            return None
        owner = addresses.owner(address, page.path, page.batch)
        if owner is None or owner == page.path:
            return None
        return Skip("duplicate", f"{os.fsdecode(owner)} has the same URL", warning=messages.DUPLICATE_URL.name)


class TooLong(Rule):
    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if max(map(len, pages.urls.values()), default=0) > MAX_URL_LENGTH else ()

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if len(page.url) <= MAX_URL_LENGTH:
            return None
        return Skip("too-long", f"its URL has {len(page.url):,} characters", warning=messages.URL_TOO_LONG.name)
