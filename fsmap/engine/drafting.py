"""Turns a run's files into sitemap lines. This is the work that is done for each page, and that workers share."""

import os
import stat
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from fsmap.dates.sources import CONTENT, Clues, Dater
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Wanted, read_facts
from fsmap.pages.rules import RuleBook
from fsmap.pages.verdict import Judge, resolve_in_page
from fsmap.scan.folders import Skip, skip_for
from fsmap.scan.runs import Batch, Draft, Stat
from fsmap.settings import Rule
from fsmap.sitemap.text import entry_line, image_tags, rule_tags
from fsmap.urls import MAX_URL_LENGTH, html_stem

PROVISIONAL = "?"  # starts a line whose date is still to be weighed against the page's history
MAX_IMAGES = 1000
NOT_A_FILE = "Left out because it is not an ordinary file (delete or exclude it)"
TOO_BIG = "Only the first 2 MB of a page are inspected, which is all that Google reads (split or exclude it)"
_SECOND = 1_000_000_000


@dataclass(frozen=True)
class PageDrafter:
    stamp: bytes
    wanted: Wanted
    judge: Judge
    dater: Dater
    rule_book: RuleBook | None
    date_only: bool
    committed: dict[bytes, int]  # git's dates, by real path

    def outside_facts(self, batch: Batch) -> object:
        return [self._committed(batch, name) for name in batch.names] if self.committed else None

    def draft(self, batch: Batch, stats: dict[bytes, Stat], fresh: set[bytes], facts: Any) -> Draft:
        draft = Draft()
        pages = self._read(batch, stats, fresh, facts, draft)
        urls = self.judge.listed(batch, pages, draft)
        draft.names = names = list(urls)
        said = [pages[name] for name in names]
        mtimes = [stats[name][0] // _SECOND for name in names]
        clues = (
            Clues(batch.folder + name, mtime, self._committed(batch, name), page)
            for name, mtime, page in zip(names, mtimes, said, strict=True)
        )
        dates, draft.sources = self.dater.dates(mtimes, clues, draft)
        if self.rule_book or self.date_only or self.wanted.images or self.wanted.fingerprint:
            rules = self.rule_book.for_pages(batch.folder, names) if self.rule_book else repeat(None)
            draft.lines = list(map(self._line, urls.values(), dates, draft.sources, said, rules))
        else:
            draft.lines = list(map(entry_line, urls.values(), dates))
        return draft

    def _line(self, url: str, date: str, source: str, page: Facts, rule: Rule | None) -> str:
        extras = rule_tags(rule) + (image_tags(_image_urls(page, url)) if page.images else "")
        if source == CONTENT:
            return PROVISIONAL + entry_line(url, date, extras, page.fingerprint)
        return entry_line(url, date[:DAY_LENGTH] if self.date_only else date, extras, page.fingerprint)

    def _read(
        self, batch: Batch, stats: dict[bytes, Stat], fresh: set[bytes], remembered: Any, draft: Draft
    ) -> dict[bytes, Facts]:
        """What each page says. It is opened only if its stat is not the one remembered."""
        pages = {}
        for name, (_, _, _, _, mode) in stats.items():
            if stat.S_ISREG(mode):
                pages[name] = NO_FACTS
            else:
                draft.skip(Skip(batch.folder + name, "unreadable", "it is not an ordinary file", warning=NOT_A_FILE))
        if not self.wanted.opens_pages:
            return pages
        old = remembered[1] if remembered and remembered[0] == self.wanted else {}
        new = {}
        for name in list(pages):
            status = stats[name]
            if name in old and old[name][0] == status:
                page = Facts(*old[name][1])
            else:
                try:
                    page = read_facts(batch.real + name, batch.folder + name, status[2], self.wanted)
                except OSError as error:
                    if skip := skip_for(batch.folder + name, error):
                        draft.skip(skip)
                    draft.lasting = False
                    del pages[name]
                    continue
            if status[2] > INSPECTED_BYTES and self.wanted.directives and not page.noindex_line and html_stem(name):
                draft.tally.warn(TOO_BIG, os.fsdecode(batch.folder + name))
            pages[name] = page
            if name not in fresh:
                new[name] = status, () if page == NO_FACTS else tuple(page)
        draft.facts = tuple(self.wanted), new
        return pages

    def _committed(self, batch: Batch, name: bytes) -> int | None:
        if not self.committed:
            return None
        return self.committed.get((batch.targets.get(name) or batch.real + name).replace(os.fsencode(os.sep), b"/"))


def _image_urls(page: Facts, page_url: str) -> list[str]:
    urls = (resolve_in_page(reference, page_url, page) for reference in page.images)
    return [*dict.fromkeys(url for url in urls if url and len(url) <= MAX_URL_LENGTH)][:MAX_IMAGES]
