"""Lists of addresses to judge: a user's list of URLs, or the lines that `fsmap redirects --json` prints."""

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


def as_json(outcome: Outcome) -> dict[str, str | None]:
    suggestion = outcome.successor.url if outcome.successor else None
    return {"url": outcome.url, "verdict": outcome.verdict, "target": outcome.target, "suggestion": suggestion}


def read_list(file: Path, base: str) -> AddressList:
    text = read_text(file, "list of addresses", MAX_LIST_BYTES)
    if text.lstrip().startswith("{"):
        return dict(_json_lines(text, file, base))
    urls = ((line.place, absolute_url(line.reference, base)) for line in url_lines(text, str(file)) if line.is_url)
    found: AddressList = {}
    for place, url in urls:
        if not url:
            raise UsageError(f"{place}: this is not a web address. Fix or remove the line.")
        found[url] = None
    return found


def saved_list(settings: Settings) -> tuple[Path, AddressList]:
    """The file in the state folder with the addresses that builds have broken, and those addresses."""
    folder = saved_copies(settings)[0].folder
    file = folder.with_name(f"{folder.name}-broken.jsonl")
    with suppress(UsageError):
        return file, read_list(file, settings.base_url)
    return file, {}


def save_list(outcomes: Iterable[Outcome], settings: Settings) -> bool:
    """Add broken addresses to the list in the state folder, and return whether that could be written."""
    file, earlier = saved_list(settings)
    lines = (
        {"url": url, **({"suggestion": successor.url, "evidence": successor.evidence} if successor else {})}
        for url, successor in (earlier | {each.url: each.successor for each in outcomes}).items()
    )
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(file, (json.dumps(line).encode() + b"\n" for line in lines))
    except OSError:
        return False
    return True


def _json_lines(text: str, file: Path, base: str) -> Iterator[tuple[str, Successor | None]]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            url, suggestion = (absolute_url(fields.get(key) or "#", base) for key in ("url", "suggestion"))
        except (ValueError, AttributeError, RecursionError):
            url = None
        if not (url and fields.get("url")):
            raise UsageError(f'{file}:{number}: this is not a line of JSON with a "url". Fix or remove it.')
        evidence = str(fields.get("evidence") or f"{file.name}:{number}")
        _, mark, fragment = str(fields.get("suggestion")).partition("#")
        has_suggestion = suggestion and fields.get("suggestion")
        yield url, Successor(f"{suggestion}{mark}{fragment}", evidence) if has_suggestion else None
