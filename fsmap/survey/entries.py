"""Turns a batch's files into entries. This is the work that is done for each page, and that workers share."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fsmap.dates import w3c
from fsmap.dates.sources import CONTENT, Dater, PageTimes, stated_date
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.pages.canonical import CanonicalLinks
from fsmap.pages.facts import Facts, Wanted
from fsmap.rules.judge import Judge
from fsmap.rules.rule import Objection
from fsmap.scan.batches import Batch, BatchFiles, BatchResult, Columns
from fsmap.scan.skips import Skip
from fsmap.scan.tree import Tree
from fsmap.sitemap.extensions.extension import ListedPage, PageExtension
from fsmap.sitemap.format import entry_lines
from fsmap.sitemap.tags import render
from fsmap.survey.priorities import Priorities
from fsmap.survey.reading import facts_of_batch
from fsmap.tally import LINKED
from fsmap.urls import HTML_SUFFIXES

_SECOND = 1_000_000_000

ServerObjections = dict[bytes, dict[str, Objection]]  # from `--ask-server`, by folder and URL


@dataclass(frozen=True)
class EntryMaker:
    stamp: bytes
    tree: Tree
    wanted: Wanted
    judge: Judge
    dater: Dater
    priorities: Priorities | None
    extensions: list[PageExtension[Any]]
    obeys_canonical: bool
    date_only: bool
    committed: dict[bytes, int]  # git's dates, by real path
    server_objections: ServerObjections
    makes_lines: bool  # or else columns, because history or other pages have yet to add to the entries

    def outside_inputs(self, batch: Batch) -> object:
        committed = [self._committed(batch, name) for name in batch.names] if self.committed else None
        objections = self.server_objections.get(batch.folder)
        return committed, objections and sorted((url, *objection) for url, objection in objections.items())

    def process(self, batch: Batch, files: BatchFiles) -> BatchResult:
        result = BatchResult()
        facts = facts_of_batch(batch, files, self.wanted, result)
        urls = self._listed(batch, facts, result)
        result.names = names = list(urls)
        mtimes = [files.statuses[name].st_mtime_ns // _SECOND for name in names]
        pages = (
            PageTimes(batch.folder + name, mtime, self._committed(batch, name), facts[name])
            for name, mtime in zip(names, mtimes, strict=True)
        )
        dates, result.date_sources = self.dater.dates(mtimes, pages, result)
        tags = self.priorities.tags(batch.folder, names) if self.priorities else [""] * len(names)
        if self.extensions:
            listed = (ListedPage(batch.folder + name, url, facts[name]) for name, url in urls.items())
            tags = [first + self._extension_tags(page, result) for first, page in zip(tags, listed, strict=True)]
        columns = Columns.without_fingerprints(list(urls.values()), dates, tags)
        if self.wanted.fingerprint:
            said = [facts[name] for name in names]
            columns = columns._replace(
                fingerprints=[each.fingerprint for each in said],
                v1_fingerprints=[each.v1_fingerprint for each in said],
                stated_dates=list(map(stated_date, said)),
            )
        self.keep(columns, result)
        return result

    def keep(self, columns: Columns, result: BatchResult) -> None:
        """Put the entries into the result: as lines if they are final."""
        if self.date_only:  # a `content` date keeps its time until it has been compared with the page's history
            sourced = zip(columns.dates, result.date_sources, strict=True)
            columns = columns._replace(dates=[date if by == CONTENT else date[:DAY_LENGTH] for date, by in sourced])
        if self.makes_lines:
            result.lines = entry_lines(columns.urls, columns.dates, columns.tags)
        else:
            result.columns = columns

    def _listed(self, batch: Batch, facts: dict[bytes, Facts], result: BatchResult) -> dict[bytes, str]:
        """The URLs of the pages that are listed, by name. The others go to the result's skips."""
        urls = self.judge.addresses.usual_urls(batch.folder, facts, batch.index_name)
        for name, said in facts.items() if self.wanted.directives else ():
            if said.unavailable_after:
                facts[name] = said = said._replace(has_expired=self._has_expired(said, result))
            if said.canonical and self.obeys_canonical:
                urls[name], original = self._canonical_links.read(batch, name, urls[name], said, result)
                facts[name] = said._replace(original=original) if original else said
        self.judge.leave_out(batch, urls, facts, result)
        if objections := self.server_objections.get(batch.folder):
            for name in [name for name, url in urls.items() if url in objections]:
                url = urls.pop(name)
                result.skip(Skip(batch.folder + name, objections[url].reason, objections[url].why, url))
        for name in urls if batch.targets or batch.is_behind_a_link else ():
            real = batch.targets.get(name) or (batch.real if batch.is_behind_a_link else None)
            if real and self.tree.holds(real):
                result.tally.mention(LINKED, os.fsdecode(batch.folder + name))
        return urls

    def _has_expired(self, facts: Facts, result: BatchResult) -> bool:
        """Whether the page is past its `unavailable_after`. The date may hold a comma, and so may what follows."""
        pieces = facts.unavailable_after.split(",")
        date = next(filter(None, (w3c.parse(",".join(pieces[:count])) for count in range(len(pieces), 0, -1))), None)
        if date and date >= self.dater.clock.now.isoformat()[: len(date)]:
            result.is_cacheable = False  # it will expire, though no file changes
            return False
        return bool(date)

    @cached_property
    def _canonical_links(self) -> CanonicalLinks:
        return CanonicalLinks(self.judge.addresses, self._has_other_file)

    def _has_other_file(self, address: bytes, path: bytes) -> bool:
        """On a file system that ignores letter case, the page is found again under the other spelling."""
        files = filter(self.tree.is_file, self.judge.addresses.paths_behind(address, HTML_SUFFIXES))
        return any(not os.path.samefile(self.tree.real(file), self.tree.real(path)) for file in files)

    def _extension_tags(self, page: ListedPage, result: BatchResult) -> str:
        found = page.facts.for_extensions or {}
        users = (extension for extension in self.extensions if extension.prefix in found)
        return render(tag for extension in users for tag in extension.tags(found[extension.prefix], page, result.tally))

    def _committed(self, batch: Batch, name: bytes) -> int | None:
        return self.committed.get(batch.targets.get(name) or batch.real + name) if self.committed else None
