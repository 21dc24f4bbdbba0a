"""Every listed URL and where it is listed, in a temporary database, so that millions take little memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from xxhash import xxh3_64_digest

from fsmap.errors import FsmapError

_ON_HOST = "(instr(url, 'https://' || ?1 || '/') = 1 OR instr(url, 'http://' || ?1 || '/') = 1)"


class ListedUrl(NamedTuple):
    url: str
    file: str
    line: int


class ListedUrls:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._files: list[str] = []
        self._database = database
        self._database.create_function("shuffled", 1, lambda url: xxh3_64_digest(url.encode()))
        self._database.execute("CREATE TABLE listed (url TEXT PRIMARY KEY, file INTEGER, line INTEGER) WITHOUT ROWID")

    def add(self, url: str, file: str, line: int) -> ListedUrl | None:
        """The earlier listing of this URL, if there is one."""
        if self._files[-1:] != [file]:
            self._files.append(file)
        row = url, len(self._files) - 1, line
        if self._database.execute("INSERT OR IGNORE INTO listed VALUES (?, ?, ?)", row).rowcount:
            return None
        return next(self._listings("url = ?", url))

    def count_on(self, host: str) -> int:
        return int(self._database.execute(f"SELECT count(*) FROM listed WHERE {_ON_HOST}", [host]).fetchone()[0])

    def listings_on(self, host: str, sample: int | None) -> Iterator[ListedUrl]:
        """A sample is spread over the whole site, and is the same in every run."""
        if sample:
            return self._listings(f"{_ON_HOST} ORDER BY shuffled(url) LIMIT ?2", host, sample)
        return self._listings(_ON_HOST, host)

    def _listings(self, condition: str, *values: object) -> Iterator[ListedUrl]:
        for url, file, line in self._database.execute(f"SELECT * FROM listed WHERE {condition}", values):
            yield ListedUrl(url, self._files[file], line)


@contextmanager
def temporary_listed_urls() -> Iterator[ListedUrls]:
    try:
        with closing(sqlite3.connect("")) as database:  # which spills to a file once it outgrows its cache
            yield ListedUrls(database)
    except sqlite3.OperationalError as error:
        raise FsmapError(f"Cannot keep a temporary list of the URLs: {error}. Set TMPDIR to a roomy folder.") from error
