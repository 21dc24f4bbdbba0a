"""Reads and saves lists of addresses to check: plain URLs, or the lines that `fsmap redirects --json` prints."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from fsmap.errors import UsageError
from fsmap.history.state import saved_copies
from fsmap.redirects.successors import Successor
from fsmap.redirects.verdicts import Outcome
from fsmap.settings import Settings
from fsmap.site.url_list import MAX_LIST_BYTES, absolute_url, url_lines
from fsmap.system.atomic import replace_file
from fsmap.system.textfile import read_text

AddressList = dict[str, Successor | None]  # by URL: the successor that the list gives it


def read_list(file: Path, base: str) -> AddressList:
    """Read a list in either format. Raises UsageError if it cannot be read or has a bad line."""
    text = read_text(file, "list of addresses", MAX_LIST_BYTES)
    if text.lstrip().startswith("{"):
        return dict(_json_lines(text, file, base))
    addresses: AddressList = {}
    for line in url_lines(text, str(file)):
        if line.is_url:
            url = absolute_url(line.reference, base)
            if not url:
                raise UsageError(f"{line.place}: this is not a web address. Fix or remove the line.")
            addresses[url] = None
    return addresses


def saved_list(settings: Settings) -> tuple[Path, AddressList]:
    """Return the path of the saved list of URLs that earlier builds broke, and the list's contents.

    The file is in the state folder. The contents are empty if it is missing or invalid.
    """
    folder = saved_copies(settings)[0].folder
    file = folder.with_name(f"{folder.name}-broken.jsonl")
    with suppress(UsageError):
        return file, read_list(file, settings.base_url)
    return file, {}


def save_list(outcomes: Iterable[Outcome], settings: Settings) -> bool:
    """Add broken URLs to the list in the state folder, and return whether the file could be written."""
    file, addresses = saved_list(settings)
    for outcome in outcomes:
        addresses[outcome.url] = outcome.successor
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(file, (_saved_line(url, successor) for url, successor in addresses.items()))
    except OSError:
        return False
    return True


def _saved_line(url: str, successor: Successor | None) -> bytes:
    fields = {"url": url}
    if successor:
        fields |= {"suggestion": successor.url, "evidence": successor.evidence}
    return json.dumps(fields).encode() + b"\n"


def _json_lines(text: str, file: Path, base: str) -> Iterator[tuple[str, Successor | None]]:
    """Yield each line's URL with the redirect target that the line suggests, or with None if it suggests none."""
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            url = _url_in(fields, "url", base)
            suggestion = _url_in(fields, "suggestion", base)
        except (ValueError, AttributeError, RecursionError):
            url = None
        if not url:
            raise UsageError(f'{file}:{number}: this is not a line of JSON with a "url". Fix or remove it.')
        if not suggestion:
            yield url, None
            continue
        evidence = str(fields.get("evidence") or f"{file.name}:{number}")
        _, mark, fragment = fields["suggestion"].partition("#")  # which `absolute_url` drops
        yield url, Successor(suggestion + mark + fragment, evidence)


def _url_in(fields: dict[str, str], key: str, base: str) -> str | None:
    reference = fields.get(key)
    return absolute_url(reference, base) if reference else None
