"""Gathers the listed pages into mutual sets of translations, by what each declares, in bounded memory."""

import os
import sqlite3
from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fsmap import messages
from fsmap.scan.packing import pack, unpack
from fsmap.scan.tally import Tally
from fsmap.sitemap.extensions.locales import UrlsByLanguage
from fsmap.standards.urls import page_key, same_page

DEFAULT = "x-default"
DISPUTED = ""  # in place of the URL for `x-default`, where the pages name several
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE page (url PRIMARY KEY, number, stem) WITHOUT ROWID;
    CREATE TABLE language_set (root INTEGER PRIMARY KEY, links, fallback);
"""


class Member(NamedTuple):
    number: int
    url: str  # as the sitemap spells it


class LanguageSets:
    """The site's pages, grouped into sets of translations.

    Each page starts in a set of its own, with no links. A set whose links are None contradicts itself.
    """

    def __init__(self, database: sqlite3.Connection, urls: Iterable[str]) -> None:
        """The pages are numbered in the order of `urls`."""
        self._database = database
        database.executescript(_SCHEMA)
        rows = ((url, number, page_key(url)) for number, url in enumerate(urls))
        count = database.executemany("INSERT INTO page VALUES (?, ?, ?)", rows).rowcount
        database.execute("CREATE INDEX page_by_stem ON page (stem)")
        self._parents = array("i", range(max(count, 0)))

    def listed(self, url: str) -> Member | None:
        """The listed page with this URL, or else with another spelling of it."""
        row = self._database.execute("SELECT number, url FROM page WHERE url = ?", (url,)).fetchone()
        by_stem = "SELECT number, url FROM page WHERE stem = ? ORDER BY number"
        row = row or self._database.execute(by_stem, (page_key(url),)).fetchone()
        return Member(*row) if row else None

    def links_of(self, page: int) -> UrlsByLanguage | None:
        row = self._database.execute("SELECT links FROM language_set WHERE root = ?", (self.root(page),)).fetchone()
        return unpack(row[0]) if row else {}

    def join(self, pages: Iterable[int], links: UrlsByLanguage | None) -> None:
        """Make one set of these pages' sets, with these links."""
        root, *others = sorted(set(map(self.root, pages)))
        for other in others:
            self._parents[other] = root
        self._database.executemany("DELETE FROM language_set WHERE root = ?", zip(others))
        fallback = links.get(DEFAULT) if links and not has_language(links, links.get(DEFAULT, "")) else None
        self._database.execute("INSERT OR REPLACE INTO language_set VALUES (?, ?, ?)", (root, pack(links), fallback))

    def with_own_fallback(self) -> Iterator[tuple[int, str]]:
        """A page of each set whose `x-default` is none of its translations and no other set's, with that URL."""
        self._database.execute(
            "CREATE TABLE chosen AS SELECT root, fallback FROM language_set "
            "WHERE fallback != '' GROUP BY fallback HAVING count(*) = 1"
        )
        return self._database.execute("SELECT * FROM chosen ORDER BY root")

    def root(self, page: int) -> int:
        """The same number for all the pages of a set."""
        parents = self._parents
        while parents[page] != page:
            parents[page] = parents[parents[page]]  # which shortens the way for next time
            page = parents[page]
        return page


def has_language(links: UrlsByLanguage, url: str) -> bool:
    return bool(codes_for(links, url))


def codes_for(links: UrlsByLanguage, url: str) -> list[str]:
    """The languages that the links give this URL."""
    return [code for code, other in links.items() if other == url and code != DEFAULT]


def clash_in(claims: Iterable[tuple[str, str]]) -> str:
    """Like `fr is both A and B`. Empty if no language has two URLs."""
    links: UrlsByLanguage = {}
    for code, url in claims:
        if links.setdefault(code, url) != url and code != DEFAULT:
            return f"{code} is both {links[code]} and {url}"
    return ""


def as_links(claims: Iterable[tuple[str, str]]) -> UrlsByLanguage:
    """Of claims that have no clash."""
    links: UrlsByLanguage = {}
    for code, url in claims:
        links[code] = url if links.get(code, url) == url else DISPUTED
    return links


class Declaration(NamedTuple):
    """What a listed page says of its translations."""

    number: int
    path: bytes
    url: str
    links: list[tuple[str, str]]  # each code with its URL
    language: str  # by its folder or its `lang`


class SetMaker:
    """Builds the sets of translations.

    Each method is one pass over the site. They are to be called in the order in which they stand.
    """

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
                self._tally.tell(messages.HREFLANG_NOT_LISTED, f"{os.fsdecode(page.path)} ({url})")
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
        own = {_language(code) for code, url in page.links if code != DEFAULT and same_page(url, page.url)}
        if denied := [code for code in codes_for(links, page.url) if own and _language(code) not in own]:
            self._give_up([page.number], page, f"another page calls it {denied[0]}")
        elif page.url in links.values():
            return
        elif not page.language:
            self._tally.tell(messages.HREFLANG_OWN_LANGUAGE, os.fsdecode(page.path))
        elif clash := clash_in([*links.items(), (page.language, page.url)]):
            self._give_up([page.number], page, clash)
        else:
            self._sets.join([page.number], {**links, page.language: page.url})

    def join_by_folder(self, translations: UrlsByLanguage) -> None:
        """Join the sets of these translations, as far as that goes against no page's own word."""
        sets = self._sets
        groups: list[tuple[list[int], UrlsByLanguage]] = []
        for translation in filter(None, map(sets.listed, dict.fromkeys(translations.values()))):
            declared = sets.links_of(translation.number)
            if declared is None or (declared and translation.url not in declared.values()):
                continue
            by_folder = {code: url for code, url in translations.items() if url == translation.url}
            links = declared if has_language(declared, translation.url) else by_folder | declared
            group = next((each for each in groups if not clash_in([*each[1].items(), *links.items()])), None)
            if group:
                group[0].append(translation.number)
                group[1].update(links | group[1])
            else:
                groups.append(([translation.number], links))
        for members, links in groups:
            default = {DEFAULT: translations[DEFAULT]} if translations.get(DEFAULT) in links.values() else {}
            sets.join(members, default | links)

    def join_defaults(self) -> None:
        """Put each `x-default` that has no language, such as a page to choose one, into the only set that names it."""
        for page, url in self._sets.with_own_fallback():
            if (default := self._sets.listed(url)) and self._sets.links_of(default.number) == {}:
                self._sets.join([page, default.number], self._sets.links_of(page))

    def final_links(self, page: Declaration) -> UrlsByLanguage:
        """Empty unless the page has a translation."""
        links = self._sets.links_of(page.number) or {}
        if page.url not in links.values():
            return {}
        if links.get(DEFAULT) == DISPUTED:
            self._tally.tell(messages.HREFLANG_CONFLICT, f"{os.fsdecode(page.path)} (x-default names several pages)")
            del links[DEFAULT]
        elif DEFAULT in links and not self._links_back(links, page):
            self._tally.tell(messages.X_DEFAULT_SHARED, os.fsdecode(page.path))
            del links[DEFAULT]
        ordered = sorted(links, key=lambda code: (code == DEFAULT, code))
        return (
            {code: links[code] for code in ordered}
            if page.url in links.values() and len(set(links.values())) > 1
            else {}
        )

    def _links_back(self, links: UrlsByLanguage, page: Declaration) -> bool:
        url = links[DEFAULT]
        if has_language(links, url) or not self._is_in_site(url):
            return True
        default = self._sets.listed(url)
        return bool(default and self._sets.root(default.number) == self._sets.root(page.number))

    def _give_up(self, members: Iterable[int], page: Declaration, why: str) -> None:
        self._tally.tell(messages.HREFLANG_CONFLICT, f"{os.fsdecode(page.path)} ({why})")
        self._sets.join(members, None)


def _language(code: str) -> str:
    return code.partition("-")[0]
