"""Finishes a stretch's lines with what no run can know by itself: its pages' translations and their history."""

import os
from collections.abc import Container, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.dates.content import content_date
from fsmap.dates.git import BEYOND_THE_CLONE
from fsmap.engine.drafting import PROVISIONAL
from fsmap.engine.survey import Site, committed_dates
from fsmap.git import NoRepositoryError
from fsmap.pages.locales import Locales
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.scan.runs import Run
from fsmap.sitemap.ledger import Ledger
from fsmap.sitemap.text import Entry, alternate_tags, entries_in, entry_line, urls_in


class Page(NamedTuple):
    path: bytes | None  # None for an extra URL
    entry: Entry
    source: str  # of its date
    was: list[Entry]  # what was published for its URL

    @property
    def line(self) -> str:
        return entry_line(*self.entry[:4])

    @property
    def change(self) -> str | None:
        """What the change log should say."""
        if not self.was:
            return "added"
        return "changed" if any(_differs(old, self.entry) for old in self.was) else None

    @property
    def is_recent(self) -> bool:
        return not self.was or any(old.home or old[:4] != self.entry[:4] for old in self.was)


class Composer:
    def __init__(self, site: Site, ledger: Ledger | None) -> None:
        self._site = site
        self._ledger = ledger
        self._locales = Locales(site.settings)
        self._urls_by_name = lru_cache(maxsize=len(site.settings.locales) + 1)(self._read_urls_by_name)

    @property
    def has_nothing_to_add(self) -> bool:
        """Then the stored lines can be published as they are, with no work for each URL."""
        return not (self._ledger or self._site.settings.locales)

    def pages(self, runs: Iterable[Run], but_for: Container[str] = ()) -> Iterator[Page]:
        """`but_for` holds the lines whose pages are not wanted."""
        for run in runs:
            if run.size:
                yield from self._pages_of(run, but_for)

    def _pages_of(self, run: Run, but_for: Container[str]) -> Iterator[Page]:
        folder = run.folder
        has_files = not run.key.startswith(EXTRA_SECTION)
        twins = [(code, self._urls_by_name(twin)) for code, twin in self._locales.twins(folder) if has_files]
        for name, source, line in zip(run.names, run.sources, run.lines.splitlines(keepends=True), strict=True):
            if line in but_for:
                continue
            (entry,) = entries_in(line)
            alternates = [(code, urls[name]) for code, urls in twins if name in urls]
            if any(url != entry.url for _, url in alternates):
                entry = entry._replace(extras=entry.extras + alternate_tags(alternates))
            was, past = self._ledger.recall(entry.url) if self._ledger else ([], [])
            if line.startswith(PROVISIONAL):
                date = content_date(entry, past, partial(self._committed, folder + name), self._site.clock)
                entry = entry._replace(lastmod=date[: w3c.DAY_LENGTH] if self._site.settings.date_only else date)
            yield Page(folder + name if has_files else None, entry, source, was)

    def _read_urls_by_name(self, folder: bytes) -> dict[bytes, str]:
        runs = self._site.store.runs_of(folder)
        return {name: url for run in runs for name, url in zip(run.names, urls_in(run.lines), strict=True)}

    def _committed(self, path: bytes) -> str | None:
        if not self._git_dates:
            return None
        real = os.path.realpath(self._site.tree.real + path).replace(os.fsencode(os.sep), b"/")
        seconds = self._git_dates.get(real, BEYOND_THE_CLONE)
        date = None if seconds == BEYOND_THE_CLONE else w3c.from_seconds(seconds)
        return date if date and self._site.clock.believes(date) else None

    @cached_property
    def _git_dates(self) -> dict[bytes, int]:
        try:
            return self._site.drafter.committed or committed_dates(self._site.settings, self._site.tree)
        except NoRepositoryError:
            return {}


def _differs(old: Entry, new: Entry) -> bool:
    if old.fingerprint and old.fingerprint.partition(":")[0] == new.fingerprint.partition(":")[0]:
        return old.fingerprint != new.fingerprint or _is_other_date(old.lastmod, new.lastmod)
    return _is_other_date(old.lastmod, new.lastmod)


def _is_other_date(old: str, new: str) -> bool:
    """Gaining or losing a date, or its time of day, says nothing about the page."""
    return not (old.startswith(new) or new.startswith(old))
