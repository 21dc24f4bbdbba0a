"""All that the report shows, gathered from a preview of the build and cut to fit."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from fsmap.commands.command_lines import without_secrets
from fsmap.commands.diff.changes import ExplainedChange, diff
from fsmap.commands.preview import Preview, SitemapFile
from fsmap.commands.report.census import Census, take_census, verdicts_of
from fsmap.commands.report.links import RuleAnswers, ShownLinks, first_findings, rule_answers
from fsmap.commands.report.text import shown, size_in_page
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.wording import EXAMPLES

KINDS = ("removed", "added", "changed")  # what most needs a look comes first
MAX_ROWS = 100  # of each kind
MAX_CHANGE_BYTES = 25_000  # of their text, for each kind
MAX_PLACES = 1000
_MAX_LENGTH = 300

MAX_WARNINGS = 40
MAX_WARNING_BYTES = 120_000  # of all their places
_MARKUP_BYTES = len("<li></li>")


class ChangeRow(NamedTuple):
    url: str
    detail: str


class ShownChanges(NamedTuple):
    counts: Counter[str]
    rows: dict[str, list[ChangeRow]]


def first_changes(changes: Iterable[ExplainedChange]) -> ShownChanges:
    counts, sizes = Counter[str](), Counter[str]()
    rows: dict[str, list[ChangeRow]] = {kind: [] for kind in KINDS}
    for each in changes:
        kind = each.change.change
        counts[kind] += 1
        if counts[kind] <= MAX_ROWS and sizes[kind] < MAX_CHANGE_BYTES:
            rows[kind].append(row := ChangeRow(shown(each.change.url, _MAX_LENGTH), shown(each.detail, _MAX_LENGTH)))
            sizes[kind] += sum(map(size_in_page, row))
    return ShownChanges(counts, rows)


def first_warnings(warnings: list[Notice], settings: Settings) -> list[Notice]:
    """The warnings that fit, each with the places that fit. Those with many places get equal room."""
    first = warnings[:MAX_WARNINGS]
    room = MAX_WARNING_BYTES // max(sum(len(warning.places) > EXAMPLES for warning in first), 1)
    return [_fitted(warning, room, settings) for warning in first]


def _fitted(warning: Notice, room: int, settings: Settings) -> Notice:
    places = [shown(without_secrets(place, settings), _MAX_LENGTH) for place in warning.places[:MAX_PLACES]]
    fitting = sum(size <= room for size in accumulate(size_in_page(place) + _MARKUP_BYTES for place in places))
    topic = shown(without_secrets(warning.topic, settings), 1000)
    return Notice(warning.message, topic, places[:fitting], warning.total)


def folder_checksums(settings: Settings) -> list[tuple[int, str]]:
    """For the root and each mount: the CRC-32 of each way to spell its path on disk, and its path in the site.

    The search knows a pasted `/var/www/a.html` by these, so the page need not reveal where the site is on disk.
    """
    found = set()
    for prefix, folder in (("", settings.root), *settings.mount):
        spellings = [os.path.abspath(folder), os.path.realpath(folder)]
        with suppress(ValueError):  # on Windows, it may be on another drive
            spellings.append(os.path.relpath(folder))
        for spelling in spellings:
            path = spelling.replace("\\", "/").rstrip("/") + "/"
            path = re.sub("^[a-z]:", lambda drive: drive[0].upper(), path)  # as search.js spells it
            found.add((zlib.crc32(os.fsencode(path)), prefix))
    return sorted(found)


class Contents(NamedTuple):
    made_at: datetime
    census: Census
    changes: ShownChanges
    files: list[SitemapFile]  # the entry point and then the parts, or none for a site with nothing to list
    warnings: list[Notice]
    links: ShownLinks | None = None
    rules: RuleAnswers = RuleAnswers({}, has_rules=False)


def contents_of(preview: Preview) -> Contents:
    return Contents(
        preview.site.clock.now,
        take_census(verdicts_of(preview)),
        first_changes(diff(preview, against=None)),
        preview.files,
        preview.warnings,
        first_findings(preview),
        rule_answers(preview.site),
    )
