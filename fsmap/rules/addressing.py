"""The rules on a URL itself: that it belongs to this file, and fits in a sitemap."""

import os
from collections.abc import Iterable
from typing import ClassVar

from fsmap.pages.addresses import Addresses
from fsmap.rules.rule import Candidate, Candidates, Objection, Rule
from fsmap.scan.skips import TOO_LONG
from fsmap.tally import Tally
from fsmap.urls import MAX_URL_LENGTH

_DUPLICATE = "Left out because another file has the same URL (rename or exclude one)"


class Duplicate(Rule):
    reasons: ClassVar = {"duplicate": "Another file has its URL"}

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if pages.batch.namesakes else ()

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        addresses = Addresses.of(self.settings)
        if not (page.path and page.batch) or (address := addresses.address_in(page.url)) is None:
            return None
        owner = addresses.owner(address, page.path, page.batch)
        if owner is None or owner == page.path:
            return None
        return Objection("duplicate", f"{os.fsdecode(owner)} has the same URL", _DUPLICATE)


class TooLong(Rule):
    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if max(map(len, pages.urls.values()), default=0) > MAX_URL_LENGTH else ()

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        if len(page.url) <= MAX_URL_LENGTH:
            return None
        return Objection("too-long", f"its URL has {len(page.url):,} characters", TOO_LONG)
