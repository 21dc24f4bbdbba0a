"""The URLs with no file behind them, as one more section of runs."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import unquote_to_bytes

from fsmap.dates import w3c
from fsmap.dates.sources import UNBELIEVABLE
from fsmap.engine.drafting import PageDrafter
from fsmap.errors import UsageError
from fsmap.scan.keys import END, EXTRA_SECTION, cut_into_runs, key_of
from fsmap.scan.runs import Draft, Run, digest_of
from fsmap.scan.store import Store
from fsmap.sitemap.text import entry_line, rule_tags, urls_in
from fsmap.tally import Tally
from fsmap.textfile import MEGABYTE, read_text
from fsmap.urls import MAX_URL_LENGTH, resolve, without_session

SOURCE = "--extra-urls"
_MAX_BYTES = 64 * MEGABYTE
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -][a-z]{3,9}[ -]\d{2,4}|[a-z]{3,9} \d\d?,? \d{4}"
# A comma or semicolon may be part of a URL, so it ends one only before what looks like a date.
_TWO_COLUMNS = re.compile(rf'(\S+?)[,;]"?((?:{_DAY})(?:[T\s].*?)?)"?', re.IGNORECASE)
_SPREADSHEET_HEADING = re.compile(r'sep=|"?(?:url|loc|address)"?(?:[\s,;].*)?', re.IGNORECASE)


def refresh_extra_urls(store: Store, path: Path, drafter: PageDrafter, urls_per_part: int) -> None:
    tally = Tally()
    has_file = partial(_has_file, drafter, lru_cache(maxsize=64)(partial(_urls_of_files, store)))
    lines = _lines(read_text(path, "list of extra URLs", _MAX_BYTES), str(path), drafter, has_file, tally)
    stamps = store.reader.stamps((EXTRA_SECTION, END))
    for number, urls in enumerate(cut_into_runs(b"", sorted(lines), urls_per_part)):
        draft = Draft()
        draft.lines, draft.names, draft.sources = [lines[url] for url in urls], urls, [SOURCE] * len(urls)
        draft.tally = Tally() if number else tally
        key = key_of(EXTRA_SECTION, b"", urls[0] if number else b"")
        stamp = digest_of((draft.lines, draft.tally.counts, draft.tally.examples))
        if stamps.pop(key, None) != stamp:
            store.put([Run.of(key, True, stamp, draft)])
    for key in stamps:
        store.drop((key, key + b"\0"))


def _lines(
    text: str, file: str, drafter: PageDrafter, has_file: Callable[[str], bool], tally: Tally
) -> dict[bytes, str]:
    base, robots = drafter.judge.addresses.base, drafter.judge.robots
    dates: dict[str, str] = {}
    for place, reference, date in _items(text, file):
        url = _absolute(reference, base, drafter.judge.addresses.origin)
        if not (url and url.startswith(base)):
            tally.warn(f"Left out an extra URL that is not under {base} (mend or remove it)", place)
        elif len(url) > MAX_URL_LENGTH:
            tally.warn("Left out an extra URL of 2,048 characters or more (shorten it)", place)
        elif robots.rules and robots.forbids(url):
            tally.warn("Left out an extra URL that robots.txt forbids (remove one or the other)", place)
        elif not has_file(url):
            if date and not drafter.dater.clock.believes(date):
                tally.warn(UNBELIEVABLE, place)
                date = ""
            date = date[: w3c.DAY_LENGTH] if drafter.date_only else date
            dates[url] = max(dates.get(url, ""), date if drafter.dater.chain else "")
    return {url.encode(): entry_line(url, date, _rule_tags(url, drafter)) for url, date in dates.items()}


def _items(text: str, file: str) -> Iterator[tuple[str, str, str]]:
    """Place, reference and date of each line that is not blank or a comment."""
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
        yield f"{file}:{number}", reference.strip('"'), date


def _absolute(reference: str, base: str, origin: str) -> str | None:
    if reference.startswith("/") and not reference.startswith("//") and not (origin + reference).startswith(base):
        reference = "." + reference
    url = resolve(reference, base)
    return url and without_session(url)


def _rule_tags(url: str, drafter: PageDrafter) -> str:
    if not drafter.rule_book:
        return ""
    path = unquote_to_bytes(url.removeprefix(drafter.judge.addresses.base).partition("?")[0])
    folder, slash, name = path.rpartition(b"/")
    return rule_tags(drafter.rule_book.for_pages(folder + slash, [name])[0])


def _has_file(drafter: PageDrafter, urls_of_files: Callable[[bytes], set[str]], url: str) -> bool:
    """Then the file decides: it is listed already, or has said that it must not be."""
    addresses = drafter.judge.addresses
    if (address := addresses.address_in(url)) is None:
        return False
    return any(addresses.url(address) in urls_of_files(folder) for folder in addresses.folders_behind(address))


def _urls_of_files(store: Store, folder: bytes) -> set[str]:
    return {url for run in store.runs_of(folder) for url in (*urls_in(run.lines), *(skip.url for skip in run.skips))}
