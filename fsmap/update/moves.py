"""Pairs new pages with the entries of pages that have left the sitemap, so that a page which moves keeps its date.

Pages are named by their stems: their URLs after the base, in no spelling. The tables are in the scratch, since a whole
site may move at once.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from fsmap.dates.content import OldVersion
from fsmap.pages.facts import UNLINKED_DIGITS, Fingerprint
from fsmap.standards.urls import folders_above, folders_between, without_spelling
from fsmap.update.snapshot import Snapshot

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS gone (stem PRIMARY KEY, likeness, sitemap, lastmod, fingerprint) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS gone_by_likeness ON gone (likeness);
    CREATE TABLE IF NOT EXISTS arrived (stem PRIMARY KEY, url, path, fingerprint, is_paired) WITHOUT ROWID;
    DELETE FROM gone; DELETE FROM arrived;
"""
_SHARED_STEPS = (3, 2, 1, 0)  # at the end of both paths. The likeliest pairs are made first
_MOST_CANDIDATES = 3
_FILE_NAME = re.compile(r"\.\w+/$")


class NewPage(NamedTuple):
    url: str
    path: bytes
    fingerprint: str


class Move(NamedTuple):
    url: str
    old: OldVersion  # with the content hash that the old page would have at the new address, if that is known


_Finder = Callable[[str, NewPage], tuple[str, OldVersion] | None]


class Moves:
    def __init__(self, snapshot: Snapshot, is_unique: Callable[[str], bool]) -> None:
        """`is_unique` tells whether only one listed page has a content hash."""
        self._site, self._old_entries, self._database = snapshot.site, snapshot.old_entries, snapshot.scratch.database
        self._is_unique = is_unique
        self._folders: dict[str, str] = {}  # for each that has moved, where it was
        base = self._site.settings.base_url
        self._roots = list(dict.fromkeys([base, urlsplit(base).path, "/"]))  # with which a link may start

    def among(self, pages: Iterable[NewPage]) -> Iterator[Move]:
        """First those with the content of a page that has gone. Then the edited ones, in folders that moved whole."""
        self._database.executescript(_SCHEMA)
        gone = ((stem, _likeness(stem, old.fingerprint), *old) for stem, old in self._old_entries.gone())
        if not self._database.executemany("INSERT INTO gone VALUES (?, ?, ?, ?, ?)", gone).rowcount:
            return
        base = self._site.settings.base_url
        arrived = ((without_spelling(page.url.removeprefix(base)), *page) for page in pages)
        self._database.executemany("INSERT OR IGNORE INTO arrived VALUES (?, ?, ?, ?, FALSE)", arrived)
        finders: list[_Finder] = [partial(self._same_page, steps) for steps in _SHARED_STEPS]
        for find in (*finders, self._page_in_old_folder):
            query = "SELECT stem, url, path, fingerprint FROM arrived WHERE NOT is_paired ORDER BY stem"
            for stem, *fields in self._database.execute(query):
                if found := find(stem, page := NewPage(*fields)):
                    self._database.execute("DELETE FROM gone WHERE stem = ?", found[:1])
                    self._database.execute("UPDATE arrived SET is_paired = TRUE WHERE stem = ?", (stem,))
                    self._old_entries.forget(found[0])
                    yield Move(page.url, found[1])

    def _same_page(self, steps: int, stem: str, page: NewPage) -> tuple[str, OldVersion] | None:
        """A page that has gone, with the same content and the same last `steps` in its path."""
        if steps > stem.count("/") + 1:
            return None
        start, content = _likeness(stem, page.fingerprint, steps), Fingerprint.parse(page.fingerprint).content
        for old_stem, old in self._gone("likeness >= ? AND likeness < ? ORDER BY likeness", start, f"{start}\x7f"):
            before = Fingerprint.parse(old.fingerprint)
            is_same = before.content == content or before.content in self._hashes_from(old_stem, stem, page)
            # Without a name in common, a copy of another page would look the same.
            if is_same and (steps or self._is_unique(content)):
                self._folders.update([folders_between(stem, old_stem)])
                return old_stem, old._replace(fingerprint=str(before._replace(content=content)))
        return None

    def _page_in_old_folder(self, stem: str, page: NewPage) -> tuple[str, OldVersion] | None:
        folders = (folder for folder in folders_above(stem) if folder in self._folders)
        stems = ((self._folders[folder] + f"{stem}/".removeprefix(folder)).removesuffix("/") for folder in folders)
        return next((found for each in stems for found in self._gone("stem = ?", each)), None)

    def _gone(self, condition: str, *values: str) -> list[tuple[str, OldVersion]]:
        query = f"SELECT stem, sitemap, lastmod, fingerprint FROM gone WHERE {condition} LIMIT {_MOST_CANDIDATES}"
        return [(stem, OldVersion(*fields)) for stem, *fields in self._database.execute(query, values)]

    def _hashes_from(self, old_stem: str, stem: str, page: NewPage) -> Iterator[str]:
        """The content hashes that the page would have had at its old address, for each folder that may have moved."""
        from fsmap.pages.fingerprint.hashes import content_hash
        from fsmap.pages.html import gathered_from  # which loads the parser

        if not Fingerprint.parse(page.fingerprint).markup or (markup := self._site.markup_at(page.path)) is None:
            return
        gathered = gathered_from(markup, page.path, self._site.wanted.selectors)
        for is_whole in (True, False):
            for new, old in zip(folders_above(stem), folders_above(old_stem), strict=False):
                yield content_hash(gathered, partial(self._old_address, new, old, is_whole))

    def _old_address(self, new: str, old: str, is_whole: bool, target: str) -> str:
        """Unless the `new` folder `is_whole`, the pages moved in among others, whose addresses stay."""
        for root in self._roots:
            if target.startswith(root + new):
                stem = without_spelling(target.removeprefix(root).partition("#")[0])
                has_moved = is_whole or _FILE_NAME.search(target) or self._has_arrived(stem)
                return root + old + target.removeprefix(root + new) if has_moved else target
        return target

    def _has_arrived(self, stem: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM arrived WHERE stem = ?", (stem,)).fetchone())


def _likeness(stem: str, fingerprint: str, steps: int | None = None) -> str:
    """Starts with what stays the same when a page moves, and goes on with the last `steps` of its path, backwards."""
    parsed = Fingerprint.parse(fingerprint)
    return "/".join([parsed.method, parsed.content[:UNLINKED_DIGITS], *stem.split("/")[::-1][:steps], ""])
