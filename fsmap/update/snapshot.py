"""All that a plan is made from: the site, its history, and a temporary database in which to compare them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from fsmap.history.history import History
from fsmap.history.named import NamedSitemap
from fsmap.history.old_entries import OldEntries
from fsmap.scan.packing import pack, unpack
from fsmap.site.site import Site
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import Memo


class Scratch:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        database.executescript("PRAGMA journal_mode = OFF; CREATE TABLE aside (value)")

    def put_aside(self, value: object) -> int:
        """Keep a value of built-in types, and return the number by which to take it back."""
        return self.database.execute("INSERT INTO aside VALUES (?)", (pack(value),)).lastrowid or 0

    def take_back(self, number: int) -> Any:
        return unpack(self.database.execute("SELECT value FROM aside WHERE rowid = ?", (number,)).fetchone()[0])


@contextmanager
def temporary_scratch() -> Iterator[Scratch]:
    with closing(sqlite3.connect("")) as database:  # which spills to a file once it outgrows its cache
        yield Scratch(database)


class Snapshot(NamedTuple):
    """The pages and what is published, at one moment, with the working space to compare them."""

    site: Site
    history: History
    out: OutFolder
    old_entries: OldEntries
    scratch: Scratch
    keeps_dates: bool  # whether `--keep-dates` applies to this update
    restores_from: NamedSitemap | None  # that of `--restore-dates`
    memo: Memo  # for the new entry point
    build_command: str  # for messages: `fsmap build` with the arguments that name this site
