"""Fills in the page's template."""

import hashlib
import heapq
from base64 import b64encode
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from fsmap.engine.summary import CHANGE_WORDS
from fsmap.report.chart import chart_of
from fsmap.report.contents import Contents
from fsmap.report.text import shown, with_code
from fsmap.report.verdicts import LISTED
from fsmap.report.warnings import first_warnings
from fsmap.rules.judge import meanings_of_reasons
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.settings import Settings
from fsmap.tally import EXAMPLES, counted
from fsmap.version import __version__

MARKER = '<meta name="generator" content="fsmap report">'  # by which a later run knows that it may replace the file
MAX_PARTS = 500


def render(settings: Settings, contents: Contents) -> bytes:
    made_at, census, changes, sitemap_files, warnings = contents
    parts = sitemap_files[1:]
    largest = set(heapq.nlargest(MAX_PARTS, parts, key=lambda part: part.size))
    script = _asset("page.js")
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
        warnings=first_warnings(warnings),
        few=EXAMPLES,
        warning_count=len(warnings),
    )
    return page.encode()


def _asset(name: str) -> str:
    return files("fsmap.report").joinpath(name).read_text("utf-8")


def _moment(w3c: str) -> str:
    return w3c[: len("2024-01-08T09:30")].replace("T", " ")
