"""Reads the file that `--extra-urls` names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.errors import UsageError
from fsmap.urls import MAX_URL_LENGTH

_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -][a-z]{3,9}[ -]\d{2,4}|[a-z]{3,9} \d\d?,? \d{4}"
# A comma or semicolon may be part of a URL, so it ends one only before what looks like a date.
_TWO_COLUMNS = re.compile(rf'(\S+?)[,;]"?((?:{_DAY})(?:[T\s].*?)?)"?', re.IGNORECASE)
_SPREADSHEET_HEADING = re.compile(r'sep=|"?(?:url|loc|address)"?(?:[\s,;].*)?', re.IGNORECASE)


class UrlLine(NamedTuple):
    place: str
    reference: str
    date: str


def url_lines(text: str, file: str) -> Iterator[UrlLine]:
    """Each line that is not blank or a comment."""
    for number, line in enumerate(text.split("\n"), 1):
        line = re.sub(r"(?:^|\s)#.*", "", line).strip().rstrip(",; \t")
        if not line or (number <= 2 and _SPREADSHEET_HEADING.fullmatch(line)):
            continue
        joined = _TWO_COLUMNS.fullmatch(line) if len(line) < 2 * MAX_URL_LENGTH else None  # which bounds its work
        if joined:
            reference, rest = joined.groups()
        else:
            reference, rest = [*line.split(maxsplit=1), ""][:2]
            reference, rest = reference.rstrip(",;") if rest else reference, rest.lstrip(",; ")
        date = w3c.parse(rest.strip('"')) if rest else ""
        if date is None:
            raise UsageError(
                f"{file}:{number}: {rest!r} is not a date. Write one like 2024-01-08, and a space in a URL as %20."
            )
        yield UrlLine(f"{file}:{number}", reference.strip('"'), date)
