"""Gathers the listed pages into sets of translations, in bounded memory."""

import sqlite3
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from fsmap.scan.packing import pack, unpack
from fsmap.sitemap.extensions.twins import Links
from fsmap.urls import without_spelling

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
    """Each page starts in a set of its own, with no links. A set whose links are None contradicts itself."""

    def __init__(self, database: sqlite3.Connection, urls: Iterable[str]) -> None:
        """The pages are numbered in the order of `urls`."""
        self._database = database
        database.executescript(_SCHEMA)
        rows = ((url, number, _stem(url)) for number, url in enumerate(urls))
        count = database.executemany("INSERT INTO page VALUES (?, ?, ?)", rows).rowcount
        database.execute("CREATE INDEX page_by_stem ON page (stem)")
        self._parents = array("i", range(max(count, 0)))

    def listed(self, url: str) -> Member | None:
        """The listed page with this URL, or else with another spelling of it."""
        row = self._database.execute("SELECT number, url FROM page WHERE url = ?", (url,)).fetchone()
        by_stem = "SELECT number, url FROM page WHERE stem = ? ORDER BY number"
        row = row or self._database.execute(by_stem, (_stem(url),)).fetchone()
        return Member(*row) if row else None

    def links_of(self, page: int) -> Links | None:
        row = self._database.execute("SELECT links FROM language_set WHERE root = ?", (self.root(page),)).fetchone()
        return unpack(row[0]) if row else {}

    def join(self, pages: Iterable[int], links: Links | None) -> None:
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


def has_language(links: Links, url: str) -> bool:
    return bool(codes_for(links, url))


def codes_for(links: Links, url: str) -> list[str]:
    """The languages that the links give this URL."""
    return [code for code, other in links.items() if other == url and code != DEFAULT]


def clash_in(claims: Iterable[tuple[str, str]]) -> str:
    """Like `fr is both A and B`. Empty if no language has two URLs."""
    links: Links = {}
    for code, url in claims:
        if links.setdefault(code, url) != url and code != DEFAULT:
            return f"{code} is both {links[code]} and {url}"
    return ""


def as_links(claims: Iterable[tuple[str, str]]) -> Links:
    """Of claims that have no clash."""
    links: Links = {}
    for code, url in claims:
        links[code] = url if links.get(code, url) == url else DISPUTED
    return links


def is_same_page(url: str, other: str) -> bool:
    return url == other or _stem(url) == _stem(other)


def _stem(url: str) -> str:
    return without_spelling(unquote(url, errors="backslashreplace"))
