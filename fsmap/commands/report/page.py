"""Fills in the report's template."""

import hashlib
import heapq
from base64 import b64encode
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined, Template

from fsmap.commands.command_lines import HIDDEN
from fsmap.commands.preview import SitemapFile
from fsmap.commands.report.chart import chart_of
from fsmap.commands.report.contents import Contents, first_warnings, folder_checksums
from fsmap.commands.report.destination import MARKER
from fsmap.commands.report.statuses import LISTED
from fsmap.commands.report.text import for_display, with_code
from fsmap.rules.judge import meanings_of_reasons
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.settings import Settings
from fsmap.update.summary import CHANGE_WORDS
from fsmap.version import __version__
from fsmap.wording import EXAMPLES, QUOTE_IN_QUOTES, counted

MAX_PARTS = 500
MAX_ROWS_IN_PRINT = 2000


class CommandLines(NamedTuple):
    """The commands that print what the report has no room for."""

    list: str = "fsmap list"
    diff: str = "fsmap diff"
    explain: str = "fsmap explain"
    links: str = "fsmap links"


def render(settings: Settings, contents: Contents, commands: CommandLines) -> bytes:
    """Return the whole report as HTML, with its style sheet, script and data inside it."""
    census = contents.census
    warnings = first_warnings(contents.warnings, settings)
    script = _asset("search.js") + _asset("page.js")
    page = _template().render(
        marker=MARKER,
        style=_asset("page.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
        settings=settings,
        made_at=contents.made_at,
        census=census,
        changes=contents.changes,
        change_words=CHANGE_WORDS,
        kinds=sorted(census.kinds, key=lambda kind: (kind != LISTED, -census.kinds[kind], kind)),
        meanings={LISTED: "In the sitemap", **meanings_of_reasons()},
        unnamed_sections={b"": "Top level", EXTRA_SECTION: "Extra URLs"},
        chart=chart_of(census.days),
        files=_files_to_show(contents.files),
        part_count=len(contents.files[1:]),
        total_size=sum(file.size for file in contents.files),
        warnings=warnings,
        has_unnamed_places=any(warning.places and warning.total > len(warning.places) for warning in warnings),
        few=EXAMPLES,
        warning_count=len(contents.warnings),
        links=contents.links,
        has_rules=contents.rules.has_rules,
        commands=commands,
        rows_in_print=MAX_ROWS_IN_PRINT,
        for_script=_data_for_script(settings, contents),
    )
    if settings.indexnow_key:
        # The key may be in a file's name, a pattern or an argument. The script must not change, or its hash would.
        markup, script_tag, rest = page.rpartition("<script>")
        page = markup.replace(settings.indexnow_key, HIDDEN) + script_tag + rest
    return page.encode()


def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        for_display=for_display,
        with_code=with_code,
        counted=counted,
        number="{:,}".format,
        to_the_minute=_to_the_minute,
    )
    return environment.from_string(_asset("page.html"))


def _files_to_show(sitemap_files: list[SitemapFile]) -> list[SitemapFile]:
    """Return the main sitemap file and the largest of its parts, in their original order."""
    parts = sitemap_files[1:]
    largest = set(heapq.nlargest(MAX_PARTS, parts, key=lambda part: part.size))
    return sitemap_files[:1] + [part for part in parts if part in largest]


def _data_for_script(settings: Settings, contents: Contents) -> dict[str, object]:
    """Return the object that search.js and page.js know as `site`."""
    return {
        "base": for_display(settings.base_url),
        "indexNames": settings.index_name,
        "extensions": settings.ext,
        "hasExtraUrls": bool(settings.extra_urls),
        "folderChecksums": folder_checksums(settings),
        "isSample": contents.census.is_sample,
        "hasRules": contents.rules.has_rules,
        "ruleAnswers": list(contents.rules.by_address.items()),
        "rowsInPrint": MAX_ROWS_IN_PRINT,
        "quoteInQuotes": QUOTE_IN_QUOTES,
    }


def _asset(name: str) -> str:
    return files("fsmap.commands.report").joinpath(name).read_text("utf-8")


def _to_the_minute(w3c_date: str) -> str:
    """Return a date like `2024-01-08 09:30`."""
    return w3c_date[: len("2024-01-08T09:30")].replace("T", " ")
