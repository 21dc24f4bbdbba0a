"""Reads a list of URLs: a URL and an optional date on each line, or a table saved from a spreadsheet.

A table's columns are chosen by what they hold. Headings decide only among the columns that could serve.
"""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.errors import UsageError
from fsmap.standards.urls import MAX_URL_LENGTH, origin_of, resolve, without_session
from fsmap.system.textfile import MEGABYTE

MAX_LIST_BYTES = 64 * MEGABYTE

# Cells
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -][a-z]{3,9}[ -]\d{2,4}|[a-z]{3,9} \d\d?,? \d{4}"
_DATE = re.compile(rf"(?:{_DAY})(?:[T\s].*)?", re.IGNORECASE)
_URL = re.compile("(?:/|https?:).*", re.IGNORECASE)
_ABSOLUTE_URL = re.compile("https?://.*", re.IGNORECASE)
_UNLIKE_A_TITLE = re.compile(r"[a-z/]\S*")
_IMAGE = re.compile(r".*\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?.*)?", re.IGNORECASE)
_BARE_WORD = re.compile(r"[^/?.]+\.?")  # like `Total`, where `a/b`, `a?b` and `a.html` are plainly URLs

# Headings
_URL_HEADING = re.compile(r"(?:(?:page|full|web) ?)?(?:urls?|loc|location|address|links?|path)|pages?", re.IGNORECASE)
_OTHER_URL_HEADING = re.compile("image|refer|redirect|parent", re.IGNORECASE)
_DATE_HEADINGS = (  # the better first
    re.compile("(?!.*by$).*(?:mod(?!e|ul)|updated|changed|edited).*", re.IGNORECASE),
    re.compile("date", re.IGNORECASE),
)
_OTHER_DATE_HEADING = re.compile("crawl|index|visit|expir", re.IGNORECASE)

# Lines. A comma or semicolon may be part of a URL, so outside a table it ends one only before what looks like a date.
_URL_THEN_DATE = re.compile(rf'(\S+?)\s*([,;])\s*("?(?:{_DAY})(?:[T\s",;].*)?)', re.IGNORECASE)
_OTHER_COLUMN = re.compile(r"[,;](?:[,;]|[01][.,]\d+|always|hourly|daily|weekly|monthly|yearly|never)(?:$|[,;])")
_SEPARATORS = "\t;,"
_LINES_SEARCHED_FOR_A_HEADER = 10
_ROWS_SAMPLED = 200  # to see what the columns hold
_ADD_A_HEADER = "Add a header line like `url,lastmod,notes`, and put any URL that holds a comma in quotes."

_Row = tuple[int, str, str]  # the line's number, and the URL and date as they are written


class UrlLine(NamedTuple):
    place: str  # like `urls.csv:7`
    reference: str  # the URL as it is written, absolute or not
    date: str  # in the W3C's format, or empty

    @property
    def is_url(self) -> bool:
        return True


class _StrayWord(UrlLine):
    """A word that is more likely a title or a total than a URL. Callers leave it out, and say so."""

    @property
    def is_url(self) -> bool:
        return False


class _Header(NamedTuple):
    line: int  # 0 if the file has none
    separator: str
    names: list[str]  # one for each column, or fewer than two for a list that is not a table


def absolute_url(reference: str, base: str) -> str | None:
    """A path counts from the base URL, unless it starts with the base's own path."""
    if reference.startswith("/") and not reference.startswith("//"):
        reference = reference if (origin_of(base) + reference).startswith(base) else f".{reference}"
    url = resolve(reference, base)
    return url and without_session(url)


def url_lines(text: str, file: str) -> Iterator[UrlLine]:
    """Each row that is not blank, a comment or the header. `file` is the name to use in places and errors."""
    lines = text.split("\n")
    header = _find_header(lines)
    for number, word in _words_taken_for_titles(lines, header):
        yield _StrayWord(f"{file}:{number}", word, "")
    rows = list((_table_rows if len(header.names) > 1 else _plain_rows)(lines, header, file))
    words_are_stray = _is_list_of_absolute_urls([reference for _, reference, _ in rows])
    for number, reference, written in rows:
        if words_are_stray and _BARE_WORD.fullmatch(reference):
            yield _StrayWord(f"{file}:{number}", reference, "")
        elif (date := written and w3c.parse(written)) is not None:
            yield UrlLine(f"{file}:{number}", reference, date)
        else:
            raise UsageError(
                f"{file}:{number}: {written!r} is not a date. Write one like 2024-01-08, and a space in a URL as %20."
            )


def _is_list_of_absolute_urls(references: list[str]) -> bool:
    """Whether at least half of them are absolute URLs, and the rest only bare words."""
    others = [each for each in references if not _ABSOLUTE_URL.fullmatch(each)]
    return 2 * len(others) <= len(references) and all(map(_BARE_WORD.fullmatch, others))


def _find_header(lines: list[str]) -> _Header:
    """The first row with a heading like `URL`, or else the row above the first URL if it has as many cells."""
    above, line_above = 0, ""  # the last row that is not blank
    for number, line in _joined_within_quotes(lines[:_LINES_SEARCHED_FOR_A_HEADER]):
        if len(line) > MAX_URL_LENGTH:
            break
        separator = max(_SEPARATORS, key=line.count)
        cells = _cells(line, separator) if separator in line else line.strip('" ').split()[:1]
        if any(map(_URL.fullmatch, cells)) and not cells[0].startswith("#"):
            names = _cells(line_above, separator)
            if len(names) == len(cells) > 1 and not names[0].startswith("#") and not any(map(_DATE.fullmatch, names)):
                return _Header(above, separator, names)
            # A row like `Peas,/shop/1` is a table's, even with no header.
            is_table = _BARE_WORD.fullmatch(cells[0]) and "#" not in cells[0] and any(map(_URL.fullmatch, cells[1:2]))
            return _Header(0, separator, [""] * len(cells) if is_table else [])
        if any(map(_URL_HEADING.fullmatch, cells)):
            return _Header(number, separator, cells)
        if cells:
            above, line_above = number, line
    return _Header(0, "", [])


def _joined_within_quotes(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each row as one line, with the number of its last. A quoted cell may hold line breaks."""
    row = ""
    for number, line in enumerate(lines, 1):
        row += line
        if row.startswith("#") or not (row.count('"') % 2 and re.search(f'(?:^|[{_SEPARATORS}])"', row)):
            yield number, row
            row = ""


def _words_taken_for_titles(lines: list[str], header: _Header) -> Iterator[tuple[int, str]]:
    """The lone words that are skipped with a header of one word.

    They may be meant as URLs: in a list that starts with `shop` and `links`, the second reads as a heading.
    """
    for number, line in enumerate(lines[: header.line] if sum(map(bool, header.names)) < 2 else [], 1):
        word = line.strip(f'" {_SEPARATORS}')
        if re.fullmatch(r"[\w./-]+", word) and not _URL_HEADING.fullmatch(word):
            yield number, word


def _table_rows(lines: list[str], header: _Header, file: str) -> Iterator[_Row]:
    sample = [cells for _, cells in islice(_table_cells(lines, header, file), _ROWS_SAMPLED)]
    columns = [[cells[at] for cells in sample if cells[at]] for at in range(len(header.names))]
    url_at, date_at = _url_column(header.names, columns), _date_column(header.names, columns)
    may_hold_date = [at for at, name in enumerate(header.names) if not _OTHER_DATE_HEADING.search(name)]
    for number, cells in _table_cells(lines, header, file):
        if not cells[url_at]:
            continue
        if any(cells[len(columns) :]):
            raise UsageError(
                f"{file}:{number}: it has more columns than the {'header' if header.line else 'first row'}. "
                f"Put a URL that holds `{header.separator}` in quotes."
            )
        dates = filter(_DATE.fullmatch, [cells[at] for at in may_hold_date])
        yield number, cells[url_at], next(dates, "") if date_at is None else cells[date_at]


def _table_cells(lines: list[str], header: _Header, file: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is not blank or a comment. Short rows are padded."""
    rows = csv.reader(lines[header.line :], delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for cells in ([cell.strip() for cell in row] for row in rows):
            if any(cells) and not cells[0].startswith("#"):
                yield header.line + rows.line_num, cells + [""] * len(header.names)
    except csv.Error as error:
        raise UsageError(f"{file}:{header.line + rows.line_num}: {error}. Check the line's quotes.") from None


def _url_column(names: list[str], columns: list[list[str]]) -> int:
    """The column with a heading like `URL` if it holds URLs, or else the one with the most URLs of pages.

    With no headings at all, the first column is taken to have that heading.
    """
    everywhere = range(len(names))
    counts = [sum(bool(_URL.fullmatch(cell)) for cell in cells) for cells in columns]
    has_pages = [
        counts[at] > 0 and not (_OTHER_URL_HEADING.search(names[at]) or _mostly(_IMAGE, columns[at]))
        for at in everywhere
    ]
    fullest = max(everywhere, key=lambda at: (has_pages[at], counts[at]))
    if not (named := [at for at in everywhere if _URL_HEADING.fullmatch(names[at])] if any(names) else [0]):
        return fullest
    # Only `URL` vouches for bare words, since a `Page` may be a title, and an `Address` a street.
    called_url = [at for at in named if names[at].lower() in ("url", "urls", "loc")]
    if certain := [at for at in named if _mostly(_URL, columns[at])] or called_url:
        return certain[0]
    # Words like `shop` may still be URLs, so they give way only to absolute ones.
    better = _ABSOLUTE_URL if _mostly(_UNLIKE_A_TITLE, columns[named[0]]) else _URL
    return fullest if has_pages[fullest] and _mostly(better, columns[fullest]) else named[0]


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    """Whether at least half of the cells match, and at least one."""
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) >= max(len(cells), 1)


def _date_column(names: list[str], columns: list[list[str]]) -> int | None:
    """The column with a heading like `Last modified`, if any. Of several, the first that holds dates.

    One without dates still counts, so that misspelt ones are an error. It is passed over only if it holds nothing but
    words, and another column has dates.
    """
    has_dates = [any(_DATE.fullmatch(cell) or w3c.parse(cell) for cell in cells) for cells in columns]
    has_only_words = [bool(cells) and not re.search(r"\d", "".join(cells)) for cells in columns]
    for heading in _DATE_HEADINGS:
        named = [at for at, name in enumerate(names) if heading.fullmatch(name)]
        if named := [at for at in named if not (has_only_words[at] and any(has_dates))]:
            return max(named, key=has_dates.__getitem__)
    return None


def _plain_rows(lines: list[str], header: _Header, file: str) -> Iterator[_Row]:
    """The rows of a list that is not a table. The URL comes first, and each line may have its own separator."""
    for number, line in enumerate(lines, 1):
        line = re.sub(r"(?:^|\s)#.*", "", line).strip().rstrip(",; \t")
        if not line or number <= header.line or (number == 1 and line.lower().startswith("sep=")):
            continue
        if len(line) > 4 * MAX_URL_LENGTH:  # too long to be listed, and to be worth searching
            yield number, line.split()[0], ""
            continue
        reference, *others = _split(line)
        path = "" if line.startswith('"') else reference.partition("?")[0]
        after = line[len(reference) :][:1]
        if _OTHER_COLUMN.search(path) or (after in (",", ";") and after in path):
            raise UsageError(f"{file}:{number}: cannot tell where the URL ends in {reference!r}. {_ADD_A_HEADER}")
        # With several columns the date may be in any, but a lone one must be a date, or the URL has a space in it.
        yield number, reference, others[0] if len(others) == 1 else next(filter(_DATE.fullmatch, others), "")


def _split(line: str) -> list[str]:
    """The URL, and then any other cells."""
    if "\t" in line:
        return [cell for cell in _cells(line, "\t") if cell] or [""]
    if quoted := re.fullmatch(r'"([^"]*)"\s*(?:([,;])?\s*(.+))?', line):
        return [quoted[1].strip(), *_other_cells(quoted[3] or "", quoted[2])]
    if dated := _URL_THEN_DATE.fullmatch(line):
        return [dated[1], *_other_cells(dated[3], dated[2])]
    reference, *rest = line.split(maxsplit=1)
    return [reference.rstrip(",;") if rest else reference, *(each.lstrip(",; ").strip('"') for each in rest)]


def _other_cells(text: str, separator: str | None) -> list[str]:
    """The cells after a URL. A date like `Jan 8, 2024` is one cell, even without quotes."""
    if not text or not separator or (separator in text and text[0].isalpha() and w3c.parse(text)):
        return [text.strip('"')] if text else []
    return _cells(text, separator)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
