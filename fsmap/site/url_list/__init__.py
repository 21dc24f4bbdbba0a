"""Reads a list of URLs, which has a URL and an optional date on each line, or is a table saved from a spreadsheet."""

from collections.abc import Iterator
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.errors import UsageError
from fsmap.site.url_list.cells import ABSOLUTE_URL, BARE_WORD
from fsmap.site.url_list.header import find_header, words_taken_for_titles
from fsmap.site.url_list.plain import plain_rows
from fsmap.site.url_list.table import table_rows
from fsmap.standards.urls import origin_of, resolve, without_session
from fsmap.system.textfile import MEGABYTE

MAX_LIST_BYTES = 64 * MEGABYTE


class UrlLine(NamedTuple):
    """One entry of a list of URLs."""

    place: str  # the file and line, like `urls.csv:7`
    reference: str  # the URL as it is written, which may be relative
    date: str  # in the W3C's format, or empty
    is_url: bool = True  # False for a word that is more likely a title or a total, which callers leave out


def absolute_url(reference: str, base: str) -> str | None:
    """Return the absolute URL for one that is written in a list, without any session ID. Return None if it is invalid.

    A path like `/a` is taken to be under the base URL, unless it already starts with the base URL's own path.
    """
    is_path = reference.startswith("/") and not reference.startswith("//")
    if is_path and not (origin_of(base) + reference).startswith(base):
        reference = f".{reference}"
    url = resolve(reference, base)
    return without_session(url) if url else None


def url_lines(text: str, file: str) -> Iterator[UrlLine]:
    """Yield each row that is not blank, a comment or the header. `file` is the name to show in places and errors."""
    lines = text.split("\n")
    header = find_header(lines)
    for number, word in words_taken_for_titles(lines, header):
        yield UrlLine(f"{file}:{number}", word, "", is_url=False)
    read_rows = table_rows if header.is_table else plain_rows
    rows = list(read_rows(lines, header, file))
    ignores_bare_words = _is_list_of_absolute_urls([reference for _, reference, _ in rows])
    for number, reference, written_date in rows:
        place = f"{file}:{number}"
        if ignores_bare_words and BARE_WORD.fullmatch(reference):
            yield UrlLine(place, reference, "", is_url=False)
            continue
        date = w3c.parse(written_date) if written_date else ""
        if date is None:
            raise UsageError(
                f"{place}: {written_date!r} is not a date. Write one like 2024-01-08, and a space in a URL as %20."
            )
        yield UrlLine(place, reference, date)


def _is_list_of_absolute_urls(references: list[str]) -> bool:
    """Return whether at least half of these are absolute URLs, and all the rest are bare words."""
    others = [reference for reference in references if not ABSOLUTE_URL.fullmatch(reference)]
    return 2 * len(others) <= len(references) and all(map(BARE_WORD.fullmatch, others))
