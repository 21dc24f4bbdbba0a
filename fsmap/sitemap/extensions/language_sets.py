"""Groups the listed pages into sets of translations that all link to each other, using little memory."""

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

X_DEFAULT = "x-default"
_DISPUTED = ""  # This replaces the URL for x-default when the pages of a set name several.
# A set's `fallback` is its x-default URL, unless that is also the URL of one of its languages.
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE page (url PRIMARY KEY, number, stem) WITHOUT ROWID;
    CREATE TABLE language_set (root INTEGER PRIMARY KEY, links, fallback);
"""


class Member(NamedTuple):
    number: int
    url: str  # in the form that the sitemap lists


class LanguageSets:
    """Stores which set of translations each page is in, and the links of each set.

    This is a union-find structure over the pages' numbers. A set's links map hreflang codes to URLs. Each page starts
    in a set of its own, with no links. A set's links are None if its pages contradict each other.
    """

    def __init__(self, database: sqlite3.Connection, urls: Iterable[str]) -> None:
        """Number the pages in the order of `urls`."""
        self._database = database
        database.executescript(_SCHEMA)
        rows = ((url, number, page_key(url)) for number, url in enumerate(urls))
        count = database.executemany("INSERT INTO page VALUES (?, ?, ?)", rows).rowcount
        database.execute("CREATE INDEX page_by_stem ON page (stem)")
        self._parents = array("i", range(max(count, 0)))

    def listed(self, url: str) -> Member | None:
        """Return the listed page with this URL, or with another form of it such as /a/ for /a.html, or else None."""
        row = self._database.execute("SELECT number, url FROM page WHERE url = ?", (url,)).fetchone()
        if not row:
            by_stem = "SELECT number, url FROM page WHERE stem = ? ORDER BY number"
            row = self._database.execute(by_stem, (page_key(url),)).fetchone()
        return Member(*row) if row else None

    def links_of(self, page: int) -> UrlsByLanguage | None:
        """Return the links of a page's set, or None if its pages contradict each other."""
        row = self._database.execute("SELECT links FROM language_set WHERE root = ?", (self.root(page),)).fetchone()
        return unpack(row[0]) if row else {}

    def join(self, pages: Iterable[int], links: UrlsByLanguage | None) -> None:
        """Merge the sets of these pages into one, and give it these links."""
        root, *others = sorted(set(map(self.root, pages)))
        for other in others:
            self._parents[other] = root
        self._database.executemany("DELETE FROM language_set WHERE root = ?", zip(others))
        fallback = None
        if links and X_DEFAULT in links and not has_language(links, links[X_DEFAULT]):
            fallback = links[X_DEFAULT]
        self._database.execute("INSERT OR REPLACE INTO language_set VALUES (?, ?, ?)", (root, pack(links), fallback))

    def unshared_fallbacks(self) -> Iterator[tuple[int, str]]:
        """For each set of translations whose x-default URL no other set uses, return one page's number and that URL."""
        self._database.execute(
            "CREATE TABLE chosen AS SELECT root, fallback FROM language_set "
            "WHERE fallback != '' GROUP BY fallback HAVING count(*) = 1"
        )
        return self._database.execute("SELECT * FROM chosen ORDER BY root")

    def root(self, page: int) -> int:
        """Return the number of the page that represents this page's set."""
        parents = self._parents
        while parents[page] != page:
            parents[page] = parents[parents[page]]  # This shortens the path for the next search.
            page = parents[page]
        return page


def has_language(links: UrlsByLanguage, url: str) -> bool:
    """Return whether any hreflang code other than x-default maps to this URL."""
    return bool(codes_for(links, url))


def codes_for(links: UrlsByLanguage, url: str) -> list[str]:
    """Return the language codes that the links give this URL."""
    return [code for code, other in links.items() if other == url and code != X_DEFAULT]


def clash_in(pairs: Iterable[tuple[str, str]]) -> str:
    """Describe the first language that has two URLs, as in "fr is both A and B". Return "" if there is none."""
    links: UrlsByLanguage = {}
    for code, url in pairs:
        if links.setdefault(code, url) != url and code != X_DEFAULT:
            return f"{code} is both {links[code]} and {url}"
    return ""


def as_links(pairs: Iterable[tuple[str, str]]) -> UrlsByLanguage:
    """Convert (hreflang code, URL) pairs to a map of codes to URLs.

    A code with several different URLs maps to `_DISPUTED`. Callers check with `clash_in` that only x-default has
    several.
    """
    links: UrlsByLanguage = {}
    for code, url in pairs:
        links[code] = url if links.get(code, url) == url else _DISPUTED
    return links


class Declaration(NamedTuple):
    """One listed page, with the hreflang links and the language that it declares."""

    number: int
    path: bytes
    url: str
    links: list[tuple[str, str]]  # each code with its URL
    language: str  # from its language folder or its `lang` attribute


class _Group(NamedTuple):
    """Pages that will be merged into one set, with the links that the set will have."""

    members: list[int]
    links: UrlsByLanguage


class SetMaker:
    """Builds the sets of translations.

    Each public method is one step. Finish a step for the whole site before the next, in the order of their definitions.
    """

    def __init__(self, sets: LanguageSets, is_in_site: Callable[[str], bool], tally: Tally) -> None:
        self._sets = sets
        self._is_in_site = is_in_site
        self._tally = tally

    def join_declared(self, page: Declaration) -> None:
        """Merge a page's set with those of the pages that its hreflang links name.

        The x-default page is not merged, because several sets may name the same one.
        """
        sets = self._sets
        known_links = sets.links_of(page.number)
        if known_links and all(known_links.get(code) == url for code, url in page.links):
            return  # Another page of the set has already declared these links.

        members, new_pairs = self._look_up_links(page)
        pairs: list[tuple[str, str]] = []
        for root in sorted(set(map(sets.root, members))):
            links = sets.links_of(root)
            if links is None:
                sets.join(members, None)
                return
            pairs += links.items()
        pairs += new_pairs

        clash = clash_in(pairs)
        if clash:
            self._give_up(members, page, clash)
        else:
            sets.join(members, as_links(pairs))

    def settle_own_language(self, page: Declaration) -> None:
        """Make sure that the links of the page's set include the page itself, under its own language.

        If the set's links give the page another language, warn and discard them.
        """
        links = self._sets.links_of(page.number)
        if not links:
            return
        own_languages = {_language(code) for code, url in page.links if code != X_DEFAULT and same_page(url, page.url)}
        if own_languages:
            for code in codes_for(links, page.url):
                if _language(code) not in own_languages:
                    self._give_up([page.number], page, f"another page gives its language as {code}")
                    return
        if page.url in links.values():
            return
        if not page.language:
            self._tally.report(messages.HREFLANG_OWN_LANGUAGE, os.fsdecode(page.path))
            return

        clash = clash_in([*links.items(), (page.language, page.url)])
        if clash:
            self._give_up([page.number], page, clash)
        else:
            self._sets.join([page.number], {**links, page.language: page.url})

    def join_by_folder(self, translations: UrlsByLanguage) -> None:
        """Merge the sets of pages that have the same path in each language folder, unless their own links disagree."""
        groups: list[_Group] = []
        for url in dict.fromkeys(translations.values()):
            member = self._sets.listed(url)
            if member is None:
                continue
            links = self._sets.links_of(member.number)
            if links is None or (links and member.url not in links.values()):
                continue
            if not has_language(links, member.url):
                links_by_folder = {code: other for code, other in translations.items() if other == member.url}
                links = links_by_folder | links
            _add_to_group(groups, member.number, links)

        default_url = translations.get(X_DEFAULT)
        for members, links in groups:
            if default_url and default_url in links.values():
                links = {X_DEFAULT: default_url} | links
            self._sets.join(members, links)

    def join_defaults(self) -> None:
        """Add each x-default page that has no links, such as a language picker, to the set that names it.

        A page that several sets name is added to none.
        """
        for page, url in self._sets.unshared_fallbacks():
            default = self._sets.listed(url)
            if default and self._sets.links_of(default.number) == {}:
                self._sets.join([page, default.number], self._sets.links_of(page))

    def final_links(self, page: Declaration) -> UrlsByLanguage:
        """Return the links to write for a page, sorted with x-default last. It is empty without a translation."""
        links = self._sets.links_of(page.number) or {}
        if page.url not in links.values():
            return {}
        if links.get(X_DEFAULT) == _DISPUTED:
            self._tally.report(messages.HREFLANG_CONFLICT, f"{os.fsdecode(page.path)} (x-default names several pages)")
            del links[X_DEFAULT]
        elif X_DEFAULT in links and not self._default_links_back(links, page):
            self._tally.report(messages.X_DEFAULT_SHARED, os.fsdecode(page.path))
            del links[X_DEFAULT]

        urls = set(links.values())
        if page.url not in urls or len(urls) < 2:
            return {}
        codes = sorted(links, key=lambda code: (code == X_DEFAULT, code))
        return {code: links[code] for code in codes}

    def _look_up_links(self, page: Declaration) -> tuple[set[int], list[tuple[str, str]]]:
        """Return the page numbers of the page and its translations, and the page's (code, URL) pairs.

        Each URL is changed to the form that the sitemap lists. A link to a page of this site that is not listed is
        dropped, with a warning.
        """
        members = {page.number}
        pairs = []
        for code, url in page.links:
            if not self._is_in_site(url):
                pairs.append((code, url))
                continue
            translation = self._sets.listed(url)
            if translation is None:
                self._tally.report(messages.HREFLANG_NOT_LISTED, f"{os.fsdecode(page.path)} ({url})")
                continue
            pairs.append((code, translation.url))
            if code != X_DEFAULT:
                members.add(translation.number)
        return members, pairs

    def _default_links_back(self, links: UrlsByLanguage, page: Declaration) -> bool:
        """Return whether the x-default page is in this page's set. One on another site is assumed to link back."""
        url = links[X_DEFAULT]
        if has_language(links, url) or not self._is_in_site(url):
            return True
        default = self._sets.listed(url)
        return bool(default and self._sets.root(default.number) == self._sets.root(page.number))

    def _give_up(self, members: Iterable[int], page: Declaration, reason: str) -> None:
        """Warn about a contradiction, and leave the sets of these pages with no links."""
        self._tally.report(messages.HREFLANG_CONFLICT, f"{os.fsdecode(page.path)} ({reason})")
        self._sets.join(members, None)


def _add_to_group(groups: list[_Group], page: int, links: UrlsByLanguage) -> None:
    """Add a page to the first group whose links do not clash with the page's, or else to a new group."""
    for group in groups:
        if not clash_in([*group.links.items(), *links.items()]):
            group.members.append(page)
            for code, url in links.items():
                group.links.setdefault(code, url)
            return
    groups.append(_Group([page], links))


def _language(code: str) -> str:
    """Return a code's language without its region or script: `en` for `en-GB`."""
    return code.partition("-")[0]
