"""Joins the entries that were published with those that are about to be, in a temporary database."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain

from fsmap.sitemap.history import Past
from fsmap.sitemap.text import Entry
from fsmap.urls import without_spelling

_OLD = "(stem, path, is_named, url, lastmod, extras, fingerprint, home)"
_SCHEMA = f"""
    PRAGMA journal_mode = OFF;
    CREATE TABLE old {_OLD};
    CREATE INDEX old_by_stem ON old (stem);
    CREATE TABLE departed {_OLD};
    CREATE INDEX departed_by_path ON departed (path);
    CREATE TABLE listed (path PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE news (url, change, lastmod);
"""


class Ledger:
    """It outlives an update, so that a watch knows a page that vanishes and returns."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def begin(self, pasts: Iterable[Past], urls: Iterable[str]) -> None:
        """Start on the old files that may change, and the URLs that will take their place."""
        self._database.executescript("DELETE FROM old; DELETE FROM listed; DELETE FROM news")
        rows = (
            (without_spelling(path := self._path(entry.url, past.base)), path, past.is_named, *entry)
            for past in pasts
            for entry in past.entries
        )
        self._database.executemany("INSERT INTO old VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        paths = ((url.removeprefix(self._base),) for url in urls)
        self._database.executemany("INSERT OR IGNORE INTO listed VALUES (?)", paths)

    def recall(self, url: str) -> tuple[list[Entry], list[Entry]]:
        """The old entries with this very URL, and those that tell this page's date."""
        path = url.removeprefix(self._base)
        rows = self._database.execute(
            "SELECT * FROM old WHERE stem = ? AND (path = ? OR path NOT IN listed)", (without_spelling(path), path)
        ).fetchall()
        rows = [row for row in rows if row[1] == path] or rows
        same_url = [Entry(*row[3:]) for row in rows if row[3] == url]
        if len(rows) == 1 and same_url and rows[0][2]:
            return same_url, same_url
        if not any(row[2] and row[3] == url for row in rows):
            same_url = []  # only a crash has left it on the disk, and crawlers last saw it gone
        rows = rows or self._database.execute("SELECT * FROM departed WHERE path = ?", (path,)).fetchall()
        # A part that the index does not name may be one that was about to be deleted.
        published = max((row[4] for row in rows if row[2]), default="")
        return same_url, [Entry(*row[3:]) for row in rows if row[2] or row[4] >= published]

    def note(self, url: str, change: str, lastmod: str) -> None:
        self._database.execute("INSERT INTO news VALUES (?, ?, ?)", (url, change, lastmod))

    def news(self) -> Iterator[tuple[str, str, str]]:
        gone = "SELECT DISTINCT url, 'removed', '' FROM old WHERE path NOT IN listed OR url != ? || path"
        return chain(self._database.execute("SELECT * FROM news"), self._database.execute(gone, (self._base,)))

    def keep_departed(self) -> None:
        self._database.executescript("""
            DELETE FROM departed WHERE path IN listed;
            INSERT INTO departed SELECT * FROM old WHERE path NOT IN listed AND fingerprint != '';
        """)

    def _path(self, url: str, base: str | None) -> str:
        if url.startswith(base := base or self._base):
            return url.removeprefix(base)
        return _after_origin(url).removeprefix(_after_origin(self._base))


def _after_origin(url: str) -> str:
    return "".join(url.split("/", 3)[3:])
