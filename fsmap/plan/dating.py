"""Gives each page its final date. Only `content` dates have anything left to decide, by the page's old entries."""

import os
from collections.abc import Iterator
from functools import cached_property, partial

from fsmap.dates import w3c
from fsmap.dates.content import Version, content_date
from fsmap.dates.git import BEYOND_THE_CLONE, commit_dates_in
from fsmap.dates.sources import CONTENT
from fsmap.git import NoRepositoryError
from fsmap.history.old_entries import OldEntries
from fsmap.history.published import OldFile
from fsmap.plan.pairing import Pairing
from fsmap.plan.scratch import Scratch
from fsmap.scan.folders import page_suffixes
from fsmap.scan.store import Stretch
from fsmap.sitemap.format import entries_in
from fsmap.survey.pages import Pages
from fsmap.survey.site import Site

_Match = tuple[str, str] | None  # a page's old date and fingerprint, if its own part has them


class DatedPages:
    """The pages of the stretches that are being planned. Making it decides their dates, each once."""

    def __init__(self, site: Site, pairing: Pairing, old_entries: OldEntries, scratch: Scratch) -> None:
        self._site, self._old_entries, self._scratch = site, old_entries, scratch
        self._dated: dict[bytes, int] = {}  # where in the scratch each stretch's pages are
        if site.has_fingerprints:
            # A page may have come from any part, so all are matched before any is decided.
            for start, number in list(self._match(pairing)):
                columns, matches = scratch.take_back(number)
                self._dated[start] = scratch.put_aside(tuple(self._decide(Pages(*columns), matches)))

    def pages(self, stretch: Stretch) -> Pages:
        if self._site.has_fingerprints:
            return Pages(*self._scratch.take_back(self._dated[stretch.start]))
        return self._site.pages(self._site.store.batches(stretch.span))

    def lines(self, stretch: Stretch) -> bytes:
        return self._site.store.lines(stretch.span) if self._site.maker.makes_lines else self.pages(stretch).lines()

    def _match(self, pairing: Pairing) -> Iterator[tuple[bytes, int]]:
        """Match each page with its entry in its own part. What is left on either side goes to the old entries."""
        self._old_entries.clear()
        for stretches, old_lines in pairing.pairs():
            old = {entry.url: entry for entry in entries_in(old_lines)}
            for stretch in stretches:
                pages = self._site.pages(self._site.store.batches(stretch.span))
                entries = [old.pop(url, None) for url in pages.urls]
                self._old_entries.note_listed(url for url, entry in zip(pages.urls, entries, strict=True) if not entry)
                matches = [entry and (entry.lastmod, entry.fingerprint) for entry in entries]
                yield stretch.start, self._scratch.put_aside((tuple(pages), matches))
            self._old_entries.add(OldFile(list(old.values()), None, is_in_index=True))
        for file in pairing.other_files():
            self._old_entries.add(file)

    def _decide(self, pages: Pages, matches: list[_Match]) -> Pages:
        dates = []
        length = w3c.DAY_LENGTH if self._site.settings.date_only else None
        for page, fingerprint, match in zip(pages.each(), pages.fingerprints, matches, strict=True):
            date = page.date
            if page.path is not None and page.date_source == CONTENT:
                old = list(map(Version._make, [match] if match else self._old_entries.find(page.url)))
                committed = partial(self._committed, page.path)
                date = content_date(Version(date, fingerprint), old, committed, self._site.clock)[:length]
            dates.append(date)
        return pages._replace(dates=dates)

    def _committed(self, path: bytes) -> str | None:
        if not self._git_dates:
            return None
        seconds = self._git_dates.get(os.path.realpath(self._site.tree.real(path)), BEYOND_THE_CLONE)
        date = None if seconds == BEYOND_THE_CLONE else w3c.from_seconds(seconds)
        return date if date and self._site.clock.believes(date) else None

    @cached_property
    def _git_dates(self) -> dict[bytes, int]:
        try:
            return self._site.maker.committed or commit_dates_in(self._site.tree, page_suffixes(self._site.settings))
        except NoRepositoryError:
            return {}
