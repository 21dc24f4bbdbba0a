"""Fills in the page's template, and writes it."""

import hashlib
import heapq
import os
import tempfile
from base64 import b64encode
from collections.abc import Mapping
from datetime import date, timedelta
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from fsmap import messages
from fsmap.commands.command_lines import HIDDEN
from fsmap.commands.report.census import LISTED
from fsmap.commands.report.contents import Contents, first_warnings, folder_checksums
from fsmap.commands.report.text import shown, with_code
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.messages import Notice
from fsmap.rules.judge import meanings_of_reasons
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.settings import Settings
from fsmap.system.atomic import replace_file
from fsmap.system.locks import locked
from fsmap.update.summary import CHANGE_WORDS
from fsmap.version import __version__
from fsmap.wording import EXAMPLES, QUOTE_IN_QUOTES, counted

MARKER = '<meta name="generator" content="fsmap report">'  # by which a later run knows that it may replace the file
MAX_PARTS = 500
MAX_ROWS_IN_PRINT = 2000

_MIN_DAYS = 14  # or one date would be a single bar as wide as the chart
_MAX_BARS = 60
_UNITS = {"day": len("2024-01-08"), "month": len("2024-01"), "year": len("2024")}

_HEAD_BYTES = 1024


class CommandLines(NamedTuple):
    """The commands that print what the report has no room for."""

    list: str = "fsmap list"
    diff: str = "fsmap diff"
    explain: str = "fsmap explain"
    links: str = "fsmap links"


def render(settings: Settings, contents: Contents, commands: CommandLines) -> bytes:
    made_at, census, changes, sitemap_files, warnings, links, rules = contents
    parts = sitemap_files[1:]
    largest = set(heapq.nlargest(MAX_PARTS, parts, key=lambda part: part.size))
    shown_warnings = first_warnings(warnings, settings)
    script = _asset("search.js") + _asset("page.js")
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    templates.filters.update(shown=shown, with_code=with_code, counted=counted, number="{:,}".format, moment=_moment)
    page = templates.from_string(_asset("page.html")).render(
        marker=MARKER,
        style=_asset("page.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
        settings=settings,
        made_at=made_at,
        census=census,
        changes=changes,
        change_words=CHANGE_WORDS,
        kinds=sorted(census.kinds, key=lambda kind: (kind != LISTED, -census.kinds[kind], kind)),
        meanings={LISTED: "In the sitemap", **meanings_of_reasons()},
        unnamed_sections={b"": "Top level", EXTRA_SECTION: "Extra URLs"},
        chart=chart_of(census.days),
        files=sitemap_files[:1] + [part for part in parts if part in largest],
        part_count=len(parts),
        total_size=sum(file.size for file in sitemap_files),
        warnings=shown_warnings,
        has_unnamed_places=any(each.places and each.total > len(each.places) for each in shown_warnings),
        few=EXAMPLES,
        warning_count=len(warnings),
        links=links,
        has_rules=rules.has_rules,
        commands=commands,
        rows_in_print=MAX_ROWS_IN_PRINT,
        for_script={
            "base": shown(settings.base_url),
            "indexNames": settings.index_name,
            "extensions": settings.ext,
            "hasExtraUrls": bool(settings.extra_urls),
            "folderChecksums": folder_checksums(settings),
            "isSample": census.sampled != census.kinds,
            "hasRules": rules.has_rules,
            "ruleAnswers": list(rules.by_address.items()),
            "rowsInPrint": MAX_ROWS_IN_PRINT,
            "quoteInQuotes": QUOTE_IN_QUOTES,
        },
    )
    if settings.indexnow_key:  # which may be in a file's name, a pattern or an argument
        markup, start, code = page.rpartition("<script>")
        page = markup.replace(settings.indexnow_key, HIDDEN) + start + code
    return page.encode()


def _asset(name: str) -> str:
    return files("fsmap.commands.report").joinpath(name).read_text("utf-8")


def _moment(w3c: str) -> str:
    return w3c[: len("2024-01-08T09:30")].replace("T", " ")


class Chart(NamedTuple):
    unit: str
    bars: dict[str, int]  # pages by period, oldest first, with the empty periods
    top: int  # the scale's highest mark: a round and even number, so that the middle mark is whole


def chart_of(pages_by_day: Mapping[str, int]) -> Chart | None:
    """Pages per day, month or year: the finest that needs no more bars than a phone can show."""
    if not pages_by_day:
        return None
    first, last = date.fromisoformat(min(pages_by_day)), date.fromisoformat(max(pages_by_day))
    span = max((last - first).days + 1, _MIN_DAYS)
    days = [(last - timedelta(back)).isoformat() for back in reversed(range(span))]
    unit = next((unit for unit, length in _UNITS.items() if len({day[:length] for day in days}) <= _MAX_BARS), "year")
    bars = dict.fromkeys((day[: _UNITS[unit]] for day in days), 0)
    for day, pages in pages_by_day.items():
        bars[day[: _UNITS[unit]]] += pages
    round_numbers = (step * 10**power for power in count() for step in (2, 3, 4, 5, 6, 8, 10))
    return Chart(unit, bars, next(top for top in round_numbers if top >= max(bars.values()) and top % 2 == 0))


def check_destination(path: Path) -> None:
    """Refuse to replace anything but an earlier report or an empty file, so that a mistyped `--to` destroys no page."""
    if not path.exists():
        return
    if not path.is_file():
        raise UsageError(f"{path} is not an ordinary file. Give --to a file's name, like fsmap-report.html.")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head and MARKER.encode() not in head:
        raise UsageError(f"{path} exists and is not a report, so it is kept. Delete it, or choose another --to.")


def default_destination(settings: Settings) -> Path:
    """Return a file in the working folder, or in a new private one if the working folder may be published."""
    path = Path("fsmap-report.html")
    return Path(tempfile.mkdtemp(prefix="fsmap-")) / path if _published_folder_with(path, settings) else path


def exposure_warnings(path: Path, settings: Settings) -> list[Notice]:
    """A warning if the report is written where it may be published with the site."""
    folder = _published_folder_with(path, settings)
    return [messages.REPORT_EXPOSED(path=path, folder=folder)] if folder else []


def _published_folder_with(path: Path, settings: Settings) -> Path | None:
    published = (settings.root, settings.out_folder, *(folder for _, folder in settings.mount))
    return next((folder for folder in published if _real(path).is_relative_to(_real(folder))), None)


def write(path: Path, page: bytes) -> None:
    real = _real(path)
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with locked(real.parent):
            replace_file(real, [page])
    except OSError as error:
        raise FsmapError(
            f"Cannot write {path}: {cause(error)}. Check the permissions and free space, or choose another --to."
        ) from error


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
