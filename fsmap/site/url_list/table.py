"""Reads a list of URLs that is a table, as saved from a spreadsheet.

The columns of URLs and dates are chosen by what they hold. Headings decide only among the columns that are suitable.
"""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.errors import UsageError
from fsmap.site.url_list.cells import ABSOLUTE_URL, DATE, URL, Row, first_date
from fsmap.site.url_list.header import URL_HEADING, Header

_UNLIKE_A_TITLE = re.compile(r"[a-z/]\S*")
_IMAGE = re.compile(r".*\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?.*)?", re.IGNORECASE)

_SURE_URL_HEADINGS = ("url", "urls", "loc")
_OTHER_URL_HEADING = re.compile("image|refer|redirect|parent", re.IGNORECASE)  # for URLs other than the page's own
_DATE_HEADINGS = (  # in order of preference
    re.compile("(?!.*by$).*(?:mod(?!e|ul)|updated|changed|edited).*", re.IGNORECASE),  # not `Edited by` or `Model`
    re.compile("date", re.IGNORECASE),
)
_OTHER_DATE_HEADING = re.compile("crawl|index|visit|expir", re.IGNORECASE)  # for dates other than that of an edit
_ROWS_SAMPLED = 200


class _Column(NamedTuple):
    """A column of the table, with a sample of what it holds."""

    position: int
    heading: str
    cells: list[str]  # those in the first rows that are not empty

    def count_matches(self, pattern: re.Pattern[str]) -> int:
        return sum(1 for cell in self.cells if pattern.fullmatch(cell))

    def is_mostly(self, pattern: re.Pattern[str]) -> bool:
        """Return whether at least half of the cells match the pattern. An empty column matches none."""
        return bool(self.cells) and 2 * self.count_matches(pattern) >= len(self.cells)

    def has_page_urls(self) -> bool:
        """Return whether the column has URLs, and they are not those of images, referrers or the like."""
        if _OTHER_URL_HEADING.search(self.heading) or self.is_mostly(_IMAGE):
            return False
        return self.count_matches(URL) > 0

    def has_dates(self) -> bool:
        return any(DATE.fullmatch(cell) or w3c.parse(cell) for cell in self.cells)

    def has_only_words(self) -> bool:
        """Return whether the column has some text, and no digit."""
        return bool(self.cells) and not re.search(r"\d", "".join(self.cells))


def table_rows(lines: list[str], header: Header, file: str) -> Iterator[Row]:
    """Yield the URL and date of each row that has a URL."""
    columns = _sample_columns(lines, header, file)
    url_column = _url_column(columns)
    date_column = _date_column(columns)
    may_hold_date = [column.position for column in columns if not _OTHER_DATE_HEADING.search(column.heading)]
    for number, cells in _cells_of_rows(lines, header, file):
        url = cells[url_column.position]
        if not url:
            continue
        if any(cells[len(columns) :]):
            model_row = "header" if header.line else "first row"
            raise UsageError(
                f"{file}:{number}: it has more columns than the {model_row}. "
                f"Put a URL that holds `{header.separator}` in quotes."
            )
        if date_column:
            yield number, url, cells[date_column.position]
        else:
            yield number, url, first_date([cells[position] for position in may_hold_date])


def _cells_of_rows(lines: list[str], header: Header, file: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and cells of each row that is not blank or a comment. A short row is padded."""
    rows = csv.reader(lines[header.line :], delimiter=header.separator, skipinitialspace=True, strict=True)
    padding = [""] * len(header.names)
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                yield header.line + rows.line_num, cells + padding
    except csv.Error as error:
        raise UsageError(f"{file}:{header.line + rows.line_num}: {error}. Check the line's quotes.") from None


def _sample_columns(lines: list[str], header: Header, file: str) -> list[_Column]:
    rows = [cells for _, cells in islice(_cells_of_rows(lines, header, file), _ROWS_SAMPLED)]
    columns = []
    for position, heading in enumerate(header.names):
        cells = [row[position] for row in rows if row[position]]
        columns.append(_Column(position, heading, cells))
    return columns


def _url_column(columns: list[_Column]) -> _Column:
    """Return the column with a heading like `URL` if it holds URLs, and otherwise the one with the most page URLs."""
    fullest = max(columns, key=lambda column: (column.has_page_urls(), column.count_matches(URL)))
    if any(column.heading for column in columns):
        candidates = [column for column in columns if URL_HEADING.fullmatch(column.heading)]
    else:
        candidates = columns[:1]  # With no headings at all, the first column is treated as if it had that heading.
    if not candidates:
        return fullest
    for column in candidates:
        if column.is_mostly(URL):
            return column
    # Few headings show that bare words are URLs. A `Page` may be a title, and an `Address` may be a street.
    for column in candidates:
        if column.heading.lower() in _SURE_URL_HEADINGS:
            return column
    # Words like `shop` may still be relative URLs, so only a column of absolute ones is preferred to them.
    first = candidates[0]
    more_convincing = ABSOLUTE_URL if first.is_mostly(_UNLIKE_A_TITLE) else URL
    if fullest.has_page_urls() and fullest.is_mostly(more_convincing):
        return fullest
    return first


def _date_column(columns: list[_Column]) -> _Column | None:
    """Return the column with a heading like `Last modified`, if any. Among several, prefer the first that has dates.

    A column without dates can still be chosen, so that badly written dates cause an error. It is rejected only if it
    holds nothing but words, while another column has dates.
    """
    if any(column.has_dates() for column in columns):
        columns = [column for column in columns if not column.has_only_words()]
    for pattern in _DATE_HEADINGS:
        candidates = [column for column in columns if pattern.fullmatch(column.heading)]
        if candidates:
            return max(candidates, key=_Column.has_dates)
    return None
