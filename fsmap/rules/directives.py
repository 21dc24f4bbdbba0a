"""The rules on what a page says or lacks: noindex, a redirect, a canonical link to another page, no content."""

import os
from collections.abc import Iterable
from typing import ClassVar

from fsmap.pages.addresses import Addresses
from fsmap.rules.rule import Candidate, Candidates, Objection, Rule
from fsmap.tally import Tally

_FRAGMENT = "Listed files with no html, title or body tag, which may be parts of other pages (if so, exclude them)"


class _Inspecting(Rule):
    @property
    def is_in_force(self) -> bool:
        return self.settings.inspect


class Noindex(_Inspecting):
    reasons: ClassVar = {"noindex": "Asks not to be indexed"}

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.noindex_line or facts.has_expired]

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        facts = page.facts
        if facts.noindex_line:
            return Objection("noindex", f"it says noindex ({_place(page, facts.noindex_line)})")
        if facts.has_expired:
            return Objection("noindex", f"it is past its unavailable_after ({_place(page, facts.unavailable_line)})")
        return None


class Redirect(_Inspecting):
    reasons: ClassVar = {"redirect": "Sends visitors to another page"}

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.redirect]

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        if not (page.facts.redirect and page.path and page.batch):
            return None
        addresses, name = Addresses.of(self.settings), page.path.removeprefix(page.batch.folder)
        usual_url = addresses.url(addresses.usual(page.batch.folder, name, name == page.batch.index_name))
        if not (target := page.facts.resolve(page.facts.redirect, usual_url)):
            return None
        address = addresses.address_in(target.partition("?")[0])
        if address is not None and addresses.owner(address, page.path, page.batch) == page.path:
            return None  # a reload
        return Objection("redirect", f"it redirects to {target} ({_place(page, page.facts.redirect_line)})")


class Canonical(_Inspecting):
    reasons: ClassVar = {"canonical": "Names another page as the original"}

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.original]

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        if not (original := page.facts.original):
            return None
        why = f"its canonical link names {original} ({_place(page, page.facts.canonical_line)})"
        return Objection("canonical", why, target=original)


class Empty(_Inspecting):
    reasons: ClassVar = {"empty": "Has nothing in it"}

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.is_empty]

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        return Objection("empty", "it has nothing in it") if page.facts.is_empty else None


class Fragment(_Inspecting):
    """It only hints, since a page needs none of those tags."""

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.is_fragment]

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        if page.facts.is_fragment and page.path:
            tally.hint(_FRAGMENT, os.fsdecode(page.path))
        return None


def _place(page: Candidate, line: int) -> str:
    return f"{os.fsdecode(page.path or b'')}:{line}"
