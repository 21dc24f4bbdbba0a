"""Leaves out a page because of what its HTML says, or because its URL is a duplicate or is too long."""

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
    """A rule that depends on a page's HTML, and so is turned off by `--no-inspect`."""

    @property
    def is_in_force(self) -> bool:
        return self.settings.inspect


class Noindex(_Inspecting):
    """The rule that leaves out a page that says noindex, or whose `unavailable_after` date has passed."""

    reasons: ClassVar = {"noindex": "Asks not to be indexed"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.noindex_line or facts.has_expired]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        facts = page.facts
        if facts.noindex_line:
            return Skip("noindex", "it says noindex", _place(page, facts.noindex_line))
        if facts.has_expired:
            return Skip("noindex", "its unavailable_after date has passed", _place(page, facts.unavailable_line))
        return None


class Draft(_Inspecting):
    """The rule that leaves out a page whose HTML marks it as a draft."""

    reasons: ClassVar = {"draft": "Says that it is a draft"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.draft_line]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if not page.facts.draft_line:
            return None
        return Skip("draft", "it says that it is a draft", _place(page, page.facts.draft_line))


class Redirect(_Inspecting):
    """The rule that leaves out a page whose HTML redirects visitors, as a meta refresh does."""

    reasons: ClassVar = {"redirect": "Sends visitors to another page"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.redirect]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if not (page.facts.redirect and page.path and page.batch):
            return None
        addresses = Addresses.of(self.settings)
        name = page.path.removeprefix(page.batch.folder)
        usual_url = addresses.usual_url(page.batch.folder, name, name == page.batch.index_name)
        target = page.facts.resolve(page.facts.redirect, usual_url)
        if not target:
            return None
        address = addresses.address_in(target.partition("?")[0])
        place = _place(page, page.facts.redirect_line)
        if address is None or addresses.owner(address, page.path, page.batch) != page.path:
            return Skip("redirect", f"it redirects to {target}", place, target)
        # The target is the page itself. That is harmless after a delay, since the page only reloads from time to time.
        # It is also harmless with a #fragment, since the browser only scrolls.
        is_endless = page.facts.redirects_at_once and "#" not in page.facts.redirect
        if is_endless:
            return Skip("redirect", "it redirects to itself in an endless loop", place)
        return None


class Canonical(_Inspecting):
    """The rule that leaves out a page whose canonical link names another page."""

    reasons: ClassVar = {"canonical": "Has a canonical link to another page"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.original]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        original = page.facts.original
        if not original:
            return None
        place = _place(page, page.facts.canonical_line)
        return Skip("canonical", f"its canonical link names {original}", place, original)


class Empty(_Inspecting):
    """The rule that leaves out a page that has nothing in it."""

    reasons: ClassVar = {"empty": "Has nothing in it"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.is_empty]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        return Skip("empty", "it has nothing in it") if page.facts.is_empty else None


class Fragment(_Inspecting):
    """The rule that gives a hint about a file with no html, title or body tag, which may be only part of a page.

    The file is still listed, because a real page may omit those tags.
    """

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.is_fragment]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if page.facts.is_fragment and page.path:
            tally.report(messages.PAGE_FRAGMENT, os.fsdecode(page.path))
        return None


def _place(page: Candidate, line: int) -> str:
    """Return the page's path with a line number, like `blog/peas.html:3`."""
    return f"{os.fsdecode(page.path or b'')}:{line}"


class Duplicate(Rule):
    """The rule that leaves out a page if its URL serves another file, as `/a` may serve `a.html` and not `a.htm`."""

    reasons: ClassVar = {"duplicate": "Another file has its URL"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if pages.batch.same_stem_files else ()

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if not (page.path and page.batch):
            return None
        addresses = Addresses.of(self.settings)
        address = addresses.address_in(page.url)
        if address is None:
            return None
        owner = addresses.owner(address, page.path, page.batch)
        if owner is None or owner == page.path:
            return None
        return Skip("duplicate", f"{os.fsdecode(owner)} has the same URL", warning=messages.DUPLICATE_URL.name)


class TooLong(Rule):
    """The rule that leaves out a URL that is longer than the sitemap protocol allows."""

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        longest = max(map(len, pages.urls.values()), default=0)
        return pages.urls if longest > MAX_URL_LENGTH else ()

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if len(page.url) <= MAX_URL_LENGTH:
            return None
        return Skip("too-long", f"its URL has {len(page.url):,} characters", warning=messages.URL_TOO_LONG.name)
