"""Splits a line into cells, and recognises the kinds of text that a cell can hold."""

import csv
import re

_DAY_FORMATS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",  # 2024-01-08
    r"\d\d?[-/.]\d\d?[-/.]\d{2,4}",  # 8/1/24
    r"\d\d?[ -][a-z]{3,9}[ -]\d{2,4}",  # 8 Jan 2024
    r"[a-z]{3,9} \d\d?,? \d{4}",  # January 8, 2024
)
DAY_PATTERN = "|".join(_DAY_FORMATS)
DATE = re.compile(rf"(?:{DAY_PATTERN})(?:[T\s].*)?", re.IGNORECASE)  # what looks like a date, even if it is not valid
URL = re.compile("(?:/|https?:).*", re.IGNORECASE)
ABSOLUTE_URL = re.compile("https?://.*", re.IGNORECASE)
BARE_WORD = re.compile(r"[^/?.]+\.?")  # like `Total`, but not `a/b`, `a?b` or `a.html`, which are clearly URLs

Row = tuple[int, str, str]  # the line's number, and the URL and date as they are written


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line by the rules of CSV, and strip the spaces around each cell."""
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def first_date(cells: list[str]) -> str:
    """Return the first cell that looks like a date, or an empty string if none does."""
    return next(filter(DATE.fullmatch, cells), "")
