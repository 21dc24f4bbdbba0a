"""Finds the header of a list of URLs, which also shows whether the list is a table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fsmap.site.url_list.cells import BARE_WORD, DATE, URL, split_cells
from fsmap.standards.urls import MAX_URL_LENGTH

URL_HEADING = re.compile(r"(?:(?:page|full|web) ?)?(?:urls?|loc|location|address|links?|path)|pages?", re.IGNORECASE)

_SEPARATORS = "\t;,"
_START_OF_QUOTED_CELL = re.compile(f'(?:^|[{_SEPARATORS}])"')
_MAY_BE_A_RELATIVE_URL = re.compile(r"[\w./-]+")
_LINES_SEARCHED = 10


class Header(NamedTuple):
    """The position of a list's header, and the columns that the list has."""

    line: int  # the header's line number, or 0 if there is no header
    separator: str
    names: list[str]  # the heading of each column; they are empty strings if a table has no header

    @property
    def is_table(self) -> bool:
        return len(self.names) > 1


def find_header(lines: list[str]) -> Header:
    """Find the header among a list's first lines. The result's `line` is 0 if there is none.

    The header is the first row with a heading like `URL`. If a row that holds a URL comes before any such heading, the
    row above it is the header, provided that its cells could be column headings.
    """
    number_above = 0
    line_above = ""  # the last row that was not blank
    for number, line in _join_quoted_lines(lines[:_LINES_SEARCHED]):
        if len(line) > MAX_URL_LENGTH:
            break
        separator = max(_SEPARATORS, key=line.count)
        first_word = line.strip('" ').split()[:1]
        cells = split_cells(line, separator) if separator in line else first_word
        if any(map(URL.fullmatch, cells)) and not cells[0].startswith("#"):
            cells_above = split_cells(line_above, separator)
            if _can_be_headings_for(cells_above, cells):
                return Header(number_above, separator, cells_above)
            names = [""] * len(cells) if _is_title_then_url(cells) else []
            return Header(0, separator, names)
        if any(map(URL_HEADING.fullmatch, cells)):
            return Header(number, separator, cells)
        if cells:
            number_above = number
            line_above = line
    return Header(0, "", [])


def words_taken_for_titles(lines: list[str], header: Header) -> Iterator[tuple[int, str]]:
    """Yield the line number and text of each word that is skipped as a title or heading, but could be a relative URL.

    This applies only to a header with at most one heading. For example, if a list starts with the lines `shop` and
    `links`, then `links` is taken for the header, so `shop` is skipped and is yielded here.
    """
    headings = [name for name in header.names if name]
    if len(headings) > 1:
        return
    for number, line in enumerate(lines[: header.line], 1):
        word = line.strip(f'" {_SEPARATORS}')
        if _MAY_BE_A_RELATIVE_URL.fullmatch(word) and not URL_HEADING.fullmatch(word):
            yield number, word


def _can_be_headings_for(names: list[str], cells: list[str]) -> bool:
    """Return whether `names` could be the header of the row `cells`: it has as many cells, and none is a date."""
    if len(names) < 2 or len(names) != len(cells):
        return False
    return not names[0].startswith("#") and not any(map(DATE.fullmatch, names))


def _is_title_then_url(cells: list[str]) -> bool:
    """Return whether a row is like `Peas,/shop/1`, which shows that the list is a table even if it has no header."""
    if len(cells) < 2 or "#" in cells[0]:
        return False
    return bool(BARE_WORD.fullmatch(cells[0]) and URL.fullmatch(cells[1]))


def _join_quoted_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield `(number of last line, text)` for each row, joining the lines of a quoted cell that spans several."""
    row = ""
    for number, line in enumerate(lines, 1):
        row += line
        has_open_quote = row.count('"') % 2 == 1 and _START_OF_QUOTED_CELL.search(row)
        if row.startswith("#") or not has_open_quote:
            yield number, row
            row = ""
