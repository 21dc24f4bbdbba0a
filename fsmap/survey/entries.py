"""Turns a batch's files into entries. This is the work that is done for each page, and that workers share."""

from dataclasses import dataclass

from fsmap.dates.sources import CONTENT, Dater, PageTimes, stated_date
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.pages.facts import Wanted
from fsmap.scan.batches import Batch, BatchFiles, BatchResult, Columns
from fsmap.sitemap.extensions.extension import Extension, ListedPage, NotingExtension, PageExtension
from fsmap.sitemap.format import entry_lines
from fsmap.sitemap.tags import render
from fsmap.survey.priorities import Priorities
from fsmap.survey.reading import facts_of_batch
from fsmap.survey.verdicts import Verdicts

_SECOND = 1_000_000_000


@dataclass(frozen=True)
class EntryMaker:
    stamp: bytes
    wanted: Wanted
    verdicts: Verdicts
    dater: Dater
    priorities: Priorities | None
    extensions: list[Extension]
    date_only: bool
    committed: dict[bytes, int]  # git's dates, by real path
    makes_lines: bool  # or else columns, because history or other pages have yet to add to the entries

    def outside_inputs(self, batch: Batch) -> object:
        committed = [self._committed(batch, name) for name in batch.names] if self.committed else None
        objections = self.verdicts.server_objections.get(batch.folder)
        return committed, objections and sorted((url, *objection) for url, objection in objections.items())

    def process(self, batch: Batch, files: BatchFiles) -> BatchResult:
        result = BatchResult()
        facts = facts_of_batch(batch, files, self.wanted, result)
        urls = self.verdicts.listed(batch, facts, result)
        result.names = names = list(urls)
        mtimes = [files.statuses[name].st_mtime_ns // _SECOND for name in names]
        pages = (
            PageTimes(batch.folder + name, mtime, self._committed(batch, name), facts[name])
            for name, mtime in zip(names, mtimes, strict=True)
        )
        dates, result.date_sources = self.dater.dates(mtimes, pages, result)
        tags = self.priorities.tags(batch.folder, names) if self.priorities else [""] * len(names)
        if self.extensions:
            listed = [
                ListedPage(batch.folder + name, url, facts[name], self._target(batch, name))
                for name, url in urls.items()
            ]
            tags = [first + self._extension_tags(page, result) for first, page in zip(tags, listed, strict=True)]
            self.take_notes(listed, result)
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

    def take_notes(self, pages: list[ListedPage], result: BatchResult) -> None:
        """Put into the result what the extensions keep about its listed pages."""
        for extension in self.extensions:
            if isinstance(extension, NotingExtension):
                notes = zip(result.names, (extension.note(page, result.tally) for page in pages), strict=True)
                result.notes[extension.prefix] = {name: note for name, note in notes if note is not None}

    def _extension_tags(self, page: ListedPage, result: BatchResult) -> str:
        if not (found := page.facts.for_extensions):
            return ""
        users = (each for each in self.extensions if each.prefix in found and isinstance(each, PageExtension))
        return render(tag for extension in users for tag in extension.tags(found[extension.prefix], page, result.tally))

    def _target(self, batch: Batch, name: bytes) -> bytes:
        real = batch.targets.get(name) or (batch.real + name if batch.is_behind_a_link else b"")
        return real and next(self.verdicts.tree.site_paths(real), real)

    def _committed(self, batch: Batch, name: bytes) -> int | None:
        return self.committed.get(batch.targets.get(name) or batch.real + name) if self.committed else None
