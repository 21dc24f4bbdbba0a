"""The rules by which a page leaves itself out: noindex, a redirect, a canonical link to another page."""

import os
from collections.abc import Iterable
from typing import ClassVar

from fsmap.pages.addresses import Addresses
from fsmap.rules.rule import Candidate, Candidates, Objection, Rule
from fsmap.tally import CANONICAL, Tally
from fsmap.urls import origin_of


class Noindex(Rule):
    reasons: ClassVar = {"noindex": "Asks not to be indexed"}

    @property
    def is_in_force(self) -> bool:
        return self.settings.inspect

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.noindex_line]

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        line = page.facts.noindex_line
        return Objection("noindex", f"it says noindex ({_place(page, line)})") if line else None


class Redirect(Rule):
    reasons: ClassVar = {"redirect": "Sends visitors to another page"}

    @property
    def is_in_force(self) -> bool:
        return self.settings.inspect

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.redirect]

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        addresses = Addresses.of(self.settings)
        target = _resolved(page.facts.redirect, page, addresses)
        if not target or _own_address(target.partition("?")[0], page, addresses) is not None:
            return None
        return Objection("redirect", f"it redirects to {target} ({_place(page, page.facts.redirect_line)})")


class Canonical(Rule):
    reasons: ClassVar = {"canonical": "Names another page as the original"}

    @property
    def is_in_force(self) -> bool:
        return self.settings.inspect and self.settings.obey_canonical

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.canonical not in ("", pages.urls[name])]

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        addresses = Addresses.of(self.settings)
        target = self.is_in_force and _resolved(page.facts.canonical, page, addresses)
        if not target or _own_address(target, page, addresses) is not None:
            return None
        return Objection("canonical", f"its canonical link names {target} ({_place(page, page.facts.canonical_line)})")


def canonical_spelling(page: Candidate, addresses: Addresses, tally: Tally) -> str:
    """The page's URL as its canonical link spells it, if that names this very page, and else as it is."""
    if not (target := _resolved(page.facts.canonical, page, addresses)):
        return page.url
    tally.count(CANONICAL, origin_of(target))
    address = None if target == page.url else _own_address(target, page, addresses)
    return page.url if address is None else addresses.url(address)


def _resolved(reference: str, page: Candidate, addresses: Addresses) -> str | None:
    """The URL that a reference in the page leads to, from its usual URL rather than from its canonical spelling."""
    if not (reference and page.batch and page.path):
        return None
    if reference == page.url:
        return page.url
    name = page.path.removeprefix(page.batch.folder)
    usual = addresses.usual(page.batch.folder, name, name == page.batch.index_name)
    return page.facts.resolve(reference, addresses.url(usual))


def _own_address(url: str, page: Candidate, addresses: Addresses) -> bytes | None:
    """The address in `url`, if this very page answers to it."""
    address = addresses.address_in(url)
    if address is None or not (page.path and page.batch):
        return None
    return address if addresses.owner(address, page.path, page.batch) == page.path else None


def _place(page: Candidate, line: int) -> str:
    return f"{os.fsdecode(page.path or b'')}:{line}"
