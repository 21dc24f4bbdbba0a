"""Reads a list of URLs that is not a table. Each line starts with a URL, and may have its own separator."""

import re
from collections.abc import Iterator

from fsmap.dates import w3c
from fsmap.errors import UsageError
from fsmap.site.url_list.cells import DAY_PATTERN, Row, first_date, split_cells
from fsmap.site.url_list.header import Header
from fsmap.standards.urls import MAX_URL_LENGTH

_COMMENT = re.compile(r"(?:^|\s)#.*")
_QUOTED_URL = re.compile(r'"(?P<url>[^"]*)"\s*(?:(?P<separator>[,;])?\s*(?P<rest>.+))?')
# A comma or semicolon may be part of a URL, so it ends one only if what follows looks like a date.
_URL_THEN_DATE = re.compile(
    rf'(?P<url>\S+?)\s*(?P<separator>[,;])\s*(?P<rest>"?(?:{DAY_PATTERN})(?:[T\s",;].*)?)', re.IGNORECASE
)
# This matches an empty cell, a priority or a change frequency, which suggests that a URL has swallowed other columns.
_OTHER_COLUMN = re.compile(r"[,;](?:[,;]|[01][.,]\d+|always|hourly|daily|weekly|monthly|yearly|never)(?:$|[,;])")
_ADD_A_HEADER = "Add a header line like `url,lastmod,notes`, and put any URL that holds a comma in quotes."


def plain_rows(lines: list[str], header: Header, file: str) -> Iterator[Row]:
    """Yield the URL and date of each line that is not blank, a comment or the header."""
    for number, whole_line in enumerate(lines, 1):
        line = _COMMENT.sub("", whole_line).strip().rstrip(",; \t")
        names_the_separator = number == 1 and line.lower().startswith("sep=")  # as Excel allows
        if not line or number <= header.line or names_the_separator:
            continue
        if len(line) > 4 * MAX_URL_LENGTH:  # Its URL is too long to be listed, so a slow search for a date is wasted.
            yield number, line.split()[0], ""
            continue
        reference, *others = _split_line(line)
        if _has_unclear_end(reference, line):
            raise UsageError(f"{file}:{number}: cannot tell where the URL ends in {reference!r}. {_ADD_A_HEADER}")
        # Among several cells, the date may be in any. A single one must be a date, or else the URL has a space in it.
        date = others[0] if len(others) == 1 else first_date(others)
        yield number, reference, date


def _has_unclear_end(reference: str, line: str) -> bool:
    """Return whether the URL that was taken from the start of a line may include other cells."""
    if line.startswith('"'):
        return False
    path = reference.partition("?")[0]
    if _OTHER_COLUMN.search(path):
        return True
    next_character = line[len(reference) : len(reference) + 1]
    return next_character in (",", ";") and next_character in path


def _split_line(line: str) -> list[str]:
    """Return a line's URL, followed by any other cells."""
    if "\t" in line:
        cells = [cell for cell in split_cells(line, "\t") if cell]
        return cells or [""]
    match = _QUOTED_URL.fullmatch(line) or _URL_THEN_DATE.fullmatch(line)
    if match:
        return [match["url"].strip(), *_split_rest(match["rest"], match["separator"])]
    words = line.split(maxsplit=1)
    if len(words) == 1:
        return words
    reference, rest = words
    return [reference.rstrip(",;"), rest.lstrip(",; ").strip('"')]


def _split_rest(text: str | None, separator: str | None) -> list[str]:
    """Return the cells that follow a URL. A date like `Jan 8, 2024` is one cell, even without quotes."""
    if not text:
        return []
    if not separator:
        return [text.strip('"')]
    is_date_with_separator = separator in text and text[0].isalpha() and w3c.parse(text)
    if is_date_with_separator:
        return [text.strip('"')]
    return split_cells(text, separator)
