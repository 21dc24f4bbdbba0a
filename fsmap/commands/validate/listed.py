"""Records each listed URL and where it is listed. A temporary database lets millions take little memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from xxhash import xxh3_64_digest, xxh3_128_digest

from fsmap.errors import FsmapError

# `linking` has each URL with hreflang links, and `links` is a hash of the set of their targets. `target` has the
# members of each such set, so a set that all translations of a page share is stored once.
_SCHEMA = """
    CREATE TABLE listed (url TEXT, purpose, file, line, PRIMARY KEY (url, purpose)) WITHOUT ROWID;
    CREATE TABLE linking (url TEXT PRIMARY KEY, links BLOB, file, line) WITHOUT ROWID;
    CREATE TABLE target (links BLOB, url TEXT, PRIMARY KEY (links, url)) WITHOUT ROWID;
"""
# Translations nearly always have the very same links, so only a target with other ones needs a closer look.
_TARGETS_WITH_OTHER_LINKS = """
    CREATE TABLE differing AS
        SELECT target.links, target.url, linking.links AS own_links FROM target LEFT JOIN linking USING (url)
        WHERE own_links IS NOT target.links AND target.url IN (SELECT url FROM listed);
    CREATE INDEX differing_by_links ON differing (links);
"""
_ON_HOST = "(instr(url, 'https://' || ?1 || '/') = 1 OR instr(url, 'http://' || ?1 || '/') = 1)"


class ListedUrl(NamedTuple):
    """A URL, with the sitemap file and the line that list it."""

    url: str
    file: str
    line: int


class ListedUrls:
    """A database of listed URLs, which finds duplicates and missing hreflang links, and chooses pages to fetch."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._files: list[str] = []  # the database refers to a file by its position here
        self._database = database
        self._database.create_function("shuffled", 1, lambda url: xxh3_64_digest(url.encode()))
        self._database.executescript(_SCHEMA)

    def add(self, url: str, file: str, line: int, purpose: str) -> ListedUrl | None:
        """Record that `url` is listed and return None, or return the earlier listing if this one is a duplicate.

        A duplicate has the same URL, and either the same file or the same `purpose`, such as "news" or "page".
        """
        if self._files[-1:] != [file]:
            self._files.append(file)
        key = url, purpose, len(self._files) - 1
        earlier = next(self._listings("url = ? AND (purpose = ? OR file = ?)", *key), None)
        if earlier:
            return earlier
        self._database.execute("INSERT INTO listed VALUES (?, ?, ?, ?)", (*key, line))
        return None

    def add_translations(self, url: str, line: int, targets: set[str]) -> None:
        """Record the targets of the hreflang links of `url`, which must be the URL that was added last."""
        links = xxh3_128_digest(" ".join(sorted(targets)).encode())
        row = url, links, len(self._files) - 1, line
        self._database.execute("INSERT OR IGNORE INTO linking VALUES (?, ?, ?, ?)", row)
        is_known_set = self._database.execute("SELECT 1 FROM target WHERE links = ?", (links,)).fetchone()
        if not is_known_set:
            self._database.executemany("INSERT INTO target VALUES (?, ?)", ((links, each) for each in targets))

    def links_without_return(self) -> Iterator[tuple[ListedUrl, str]]:
        """Yield (page, translation URL) for each listed translation that has no hreflang link back to the page."""
        self._database.executescript(_TARGETS_WITH_OTHER_LINKS)
        query = """
            SELECT linking.url, file, line, differing.url FROM linking JOIN differing USING (links)
            WHERE NOT EXISTS (SELECT 1 FROM target WHERE target.links = own_links AND target.url = linking.url)
            ORDER BY file, line, differing.url
        """
        for url, file, line, target in self._database.execute(query):
            yield ListedUrl(url, self._files[file], line), target

    def count_on(self, host: str) -> int:
        query = f"SELECT count(DISTINCT url) FROM listed WHERE {_ON_HOST}"
        return int(self._database.execute(query, [host]).fetchone()[0])

    def listings_on(self, host: str, sample: int | None) -> Iterator[ListedUrl]:
        """Yield each URL on the host once, or a sample that is spread over the site and is the same in every run."""
        if sample:
            return self._listings(f"{_ON_HOST} GROUP BY url ORDER BY shuffled(url) LIMIT ?2", host, sample)
        return self._listings(f"{_ON_HOST} GROUP BY url", host)

    def _listings(self, condition: str, *values: object) -> Iterator[ListedUrl]:
        for url, file, line in self._database.execute(f"SELECT url, file, line FROM listed WHERE {condition}", values):
            yield ListedUrl(url, self._files[file], line)


@contextmanager
def temporary_listed_urls() -> Iterator[ListedUrls]:
    try:
        # A database without a name stays in memory until it outgrows its cache, and then moves to a temporary file.
        with closing(sqlite3.connect("")) as database:
            yield ListedUrls(database)
    except sqlite3.OperationalError as error:
        raise FsmapError(
            f"Cannot keep a temporary list of the URLs: {error}. Set TMPDIR to a folder with free space."
        ) from error
