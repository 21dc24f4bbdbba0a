"""Makes mutual sets of translations from what each page declares."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fsmap.sitemap.extensions.language_sets import (
    DEFAULT,
    DISPUTED,
    LanguageSets,
    as_links,
    clash_in,
    codes_for,
    has_language,
    is_same_page,
)
from fsmap.sitemap.extensions.twins import Links
from fsmap.tally import Tally

CONTRADICTION = "Left out the hreflang links of pages that contradict each other (give each language one page)"
_NOT_LISTED = "Left out an hreflang link to a page that is not listed (`fsmap explain URL` says why)"
_NO_LANGUAGE = "Left out the hreflang links of a page whose own language is unknown (add a link to the page itself)"
_TWO_DEFAULTS = "Left out x-default where the translations of a page name different ones (give them all the same)"
_FOREIGN_DEFAULT = (
    "Left out an x-default that cannot link back, since it serves other pages too (name one of the translations)"
)


class Declaration(NamedTuple):
    """What a listed page says of its translations."""

    number: int
    path: bytes
    url: str
    links: list[tuple[str, str]]  # each code with its URL
    language: str  # by its folder or its `lang`


class SetMaker:
    """Each method is one pass over the site. They are to be called in the order in which they stand."""

    def __init__(self, sets: LanguageSets, is_in_site: Callable[[str], bool], tally: Tally) -> None:
        self._sets, self._is_in_site, self._tally = sets, is_in_site, tally

    def join_declared(self, page: Declaration) -> None:
        """Put the page into one set with those that it names. Not with its `x-default`, which many sets may share."""
        sets = self._sets
        if (known := sets.links_of(page.number)) and all(known.get(code) == url for code, url in page.links):
            return  # another page of the set has said it all
        members, claims = {page.number}, []
        for code, url in page.links:
            if not self._is_in_site(url):
                claims.append((code, url))
            elif other := sets.listed(url):
                claims.append((code, other.url))
                members |= {other.number} if code != DEFAULT else set()
            else:
                self._tally.hint(_NOT_LISTED, f"{os.fsdecode(page.path)} ({url})")
        earlier = [sets.links_of(root) for root in sorted(set(map(sets.root, members)))]
        claims = [claim for links in earlier for claim in (links or {}).items()] + claims
        if None in earlier:
            sets.join(members, None)
        elif clash := clash_in(claims):
            self._give_up(members, page, clash)
        else:
            sets.join(members, as_links(claims))

    def settle_own_language(self, page: Declaration) -> None:
        """See that the page is in its own set, and in no other language than it says."""
        if not (links := self._sets.links_of(page.number)):
            return
        own = {_language(code) for code, url in page.links if code != DEFAULT and is_same_page(url, page.url)}
        if denied := [code for code in codes_for(links, page.url) if own and _language(code) not in own]:
            self._give_up([page.number], page, f"another page calls it {denied[0]}")
        elif page.url in links.values():
            return
        elif not page.language:
            self._tally.warn(_NO_LANGUAGE, os.fsdecode(page.path))
        elif clash := clash_in([*links.items(), (page.language, page.url)]):
            self._give_up([page.number], page, clash)
        else:
            self._sets.join([page.number], {**links, page.language: page.url})

    def join_twins(self, twins: Links) -> None:
        """Join the sets of these twins, as far as that goes against no page's own word."""
        sets = self._sets
        groups: list[tuple[list[int], Links]] = []
        for twin in filter(None, map(sets.listed, dict.fromkeys(twins.values()))):
            declared = sets.links_of(twin.number)
            if declared is None or (declared and twin.url not in declared.values()):
                continue
            by_folder = {code: url for code, url in twins.items() if url == twin.url}
            links = declared if has_language(declared, twin.url) else by_folder | declared
            group = next((each for each in groups if not clash_in([*each[1].items(), *links.items()])), None)
            if group:
                group[0].append(twin.number)
                group[1].update(links | group[1])
            else:
                groups.append(([twin.number], links))
        for members, links in groups:
            default = {DEFAULT: twins[DEFAULT]} if twins.get(DEFAULT) in links.values() else {}
            sets.join(members, default | links)

    def join_defaults(self) -> None:
        """Put each `x-default` that has no language, such as a page to choose one, into the only set that names it."""
        for page, url in self._sets.with_own_fallback():
            if (default := self._sets.listed(url)) and self._sets.links_of(default.number) == {}:
                self._sets.join([page, default.number], self._sets.links_of(page))

    def final_links(self, page: Declaration) -> Links:
        """Empty unless the page has a translation."""
        links = self._sets.links_of(page.number) or {}
        if page.url not in links.values():
            return {}
        if links.get(DEFAULT) == DISPUTED:
            self._tally.warn(_TWO_DEFAULTS, os.fsdecode(page.path))
            del links[DEFAULT]
        elif DEFAULT in links and not self._links_back(links, page):
            self._tally.hint(_FOREIGN_DEFAULT, os.fsdecode(page.path))
            del links[DEFAULT]
        ordered = sorted(links, key=lambda code: (code == DEFAULT, code))
        return (
            {code: links[code] for code in ordered}
            if page.url in links.values() and len(set(links.values())) > 1
            else {}
        )

    def _links_back(self, links: Links, page: Declaration) -> bool:
        url = links[DEFAULT]
        if has_language(links, url) or not self._is_in_site(url):
            return True
        default = self._sets.listed(url)
        return bool(default and self._sets.root(default.number) == self._sets.root(page.number))

    def _give_up(self, members: Iterable[int], page: Declaration, why: str) -> None:
        self._tally.warn(CONTRADICTION, f"{os.fsdecode(page.path)} ({why})")
        self._sets.join(members, None)


def _language(code: str) -> str:
    return code.partition("-")[0]
