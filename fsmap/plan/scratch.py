"""A temporary database for one update, so that its memory does not grow with the site."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from fsmap.scan.packing import pack, unpack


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
