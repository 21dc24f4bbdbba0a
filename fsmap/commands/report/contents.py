"""Gathers all that the report shows from a preview of the build, and cuts each list to fit the page."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from fsmap.commands.command_lines import without_secrets
from fsmap.commands.diff.changes import ExplainedChange, diff
from fsmap.commands.preview import Preview, SitemapFile
from fsmap.commands.report.census import Census, take_census
from fsmap.commands.report.links import RuleAnswers, ShownLinks, first_findings, rule_answers
from fsmap.commands.report.statuses import statuses_of
from fsmap.commands.report.text import for_display, size_in_page
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.wording import EXAMPLES

KINDS = ("removed", "added", "changed")  # The changes that most need checking come first.
MAX_ROWS = 100  # for each kind of change
MAX_CHANGE_BYTES = 25_000  # of text, for each kind of change

MAX_WARNINGS = 40
MAX_PLACES = 1000  # the files or URLs that one warning names
MAX_WARNING_BYTES = 120_000  # for the places of all the warnings
_LIST_ITEM_BYTES = len("<li></li>")

_MAX_LENGTH = 300  # of a table cell or a place
_MAX_TOPIC_LENGTH = 1000


class ChangeRow(NamedTuple):
    url: str
    detail: str


class ShownChanges(NamedTuple):
    """The number of changes of each kind, and table rows for the first few of each kind."""

    counts: Counter[str]
    rows: dict[str, list[ChangeRow]]


class Contents(NamedTuple):
    """All that the report says about a site."""

    made_at: datetime
    census: Census
    changes: ShownChanges
    files: list[SitemapFile]  # the entry point and then the parts, or none for a site with nothing to list
    warnings: list[Notice]
    links: ShownLinks | None = None
    rules: RuleAnswers = RuleAnswers({}, has_rules=False)


def contents_of(preview: Preview) -> Contents:
    return Contents(
        made_at=preview.site.clock.now,
        census=take_census(statuses_of(preview)),
        changes=first_changes(diff(preview, against=None)),
        files=preview.files,
        warnings=preview.warnings,
        links=first_findings(preview),
        rules=rule_answers(preview.site),
    )


def first_changes(changes: Iterable[ExplainedChange]) -> ShownChanges:
    """Count all the changes, and make rows for as many of each kind as fit."""
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    rows: dict[str, list[ChangeRow]] = {kind: [] for kind in KINDS}
    for explained in changes:
        kind = explained.change.change
        counts[kind] += 1
        if counts[kind] <= MAX_ROWS and sizes[kind] < MAX_CHANGE_BYTES:
            url = for_display(explained.change.url, _MAX_LENGTH)
            detail = for_display(explained.detail, _MAX_LENGTH)
            rows[kind].append(ChangeRow(url, detail))
            sizes[kind] += size_in_page(url) + size_in_page(detail)
    return ShownChanges(counts, rows)


def first_warnings(warnings: list[Notice], settings: Settings) -> list[Notice]:
    """Return the first warnings, each with its list of places (files or URLs) cut to fit in the report.

    The warnings that have long lists share the available bytes equally.
    """
    first = warnings[:MAX_WARNINGS]
    long_warnings = sum(len(warning.places) > EXAMPLES for warning in first)
    room_for_each = MAX_WARNING_BYTES // max(long_warnings, 1)
    return [_cut_to_fit(warning, room_for_each, settings) for warning in first]


def _cut_to_fit(warning: Notice, room: int, settings: Settings) -> Notice:
    """Return a copy of a warning with no secrets, and with only as many places as fit in `room` bytes."""
    places = []
    for place in warning.places[:MAX_PLACES]:
        text = for_display(without_secrets(place, settings), _MAX_LENGTH)
        room -= size_in_page(text) + _LIST_ITEM_BYTES
        if room < 0:
            break
        places.append(text)
    topic = for_display(without_secrets(warning.topic, settings), _MAX_TOPIC_LENGTH)
    return Notice(warning.message, topic, places, warning.total)


def folder_checksums(settings: Settings) -> list[tuple[int, str]]:
    """Return pairs of a CRC-32 of a folder's path on disk and that folder's path in the site.

    The root and each mount get a pair for their absolute, real and relative paths. The report's search box uses these
    to recognise a pasted `/var/www/a.html`, so the report need not reveal where the site is on disk.
    """
    checksums = set()
    for site_path, folder in (("", settings.root), *settings.mount):
        forms = [os.path.abspath(folder), os.path.realpath(folder)]
        with suppress(ValueError):  # On Windows, a folder on another drive has no relative path.
            forms.append(os.path.relpath(folder))
        for form in forms:
            # search.js writes a path in the same way: with forward slashes, and a capital drive letter.
            path = form.replace("\\", "/").rstrip("/") + "/"
            path = re.sub("^[a-z]:", lambda drive: drive[0].upper(), path)
            checksums.add((zlib.crc32(os.fsencode(path)), site_path))
    return sorted(checksums)
