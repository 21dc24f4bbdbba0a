"""Turns a batch's files into sitemap entries.

This is the work that is done for every page, and that workers share. For speed, each step handles a whole batch.
"""

from dataclasses import dataclass

from fsmap.dates.sources import CONTENT, Dater, PageTimes, stated_date
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.pages.facts import Facts, Wanted
from fsmap.pages.read import read_facts
from fsmap.scan.batches import Batch, BatchFiles, BatchResult
from fsmap.settings.worked_out import Checkout
from fsmap.site.batch_facts import facts_of_batch
from fsmap.site.page_filter import PageFilter
from fsmap.site.pages import Pages
from fsmap.site.priorities import Priorities
from fsmap.sitemap.extensions.extension import Extension, ListedPage, NotingExtension, PageExtension
from fsmap.sitemap.tags import Tag, render

_SECOND_NS = 1_000_000_000


@dataclass(frozen=True)
class EntryMaker:
    """The scan's `Processor`, which reads a batch's pages and makes an entry for each one that is listed."""

    stamp: bytes
    wanted: Wanted
    page_filter: PageFilter
    dater: Dater
    priorities: Priorities | None
    extensions: list[Extension]
    date_only: bool
    git_dates: dict[bytes, int]  # by real path
    checkout: Checkout | None
    are_final: bool  # False if the entries still depend on the history, or on other pages

    def outside_inputs(self, batch: Batch) -> object:
        """Return what git, the live server and the generator say about this batch's pages.

        The scan processes the batch again if this value changes.
        """
        git_dates = None
        if self.git_dates:
            git_dates = [self._git_date(batch, name) for name in batch.names]
        untracked = None
        if self.checkout:
            untracked = [name for name in batch.names if self.checkout.is_untracked(batch.folder + name)]
        server_skips = None
        if batch.folder in self.page_filter.server_skips:
            server_skips = sorted((url, *skip) for url, skip in self.page_filter.server_skips[batch.folder].items())
        hidden = None
        if batch.folder in self.page_filter.hidden:
            hidden = sorted(self.page_filter.hidden[batch.folder])
        return git_dates, untracked, server_skips, hidden

    def process(self, batch: Batch, files: BatchFiles) -> BatchResult:
        """Read a batch's pages, decide which are listed, and give those their dates, tags and fingerprints."""
        result = BatchResult()
        facts = facts_of_batch(batch, files, self.wanted, result)
        urls = self.page_filter.listed_urls(batch, facts, files.statuses, result)
        names = list(urls)
        result.names = names

        mtimes = [files.statuses[name].st_mtime_ns // _SECOND_NS for name in names]
        # This is a generator, because the dater does not read it if the mtimes are all that it needs.
        page_times = (
            PageTimes(batch.folder + name, mtime, self._git_date(batch, name), facts[name])
            for name, mtime in zip(names, mtimes, strict=True)
        )
        dates, result.date_sources = self.dater.dates(mtimes, page_times, result)

        tags = self.priorities.tags(batch.folder, names) if self.priorities else [""] * len(names)
        if self.extensions:
            self._apply_extensions(batch, urls, facts, tags, result)

        entries = Pages.of_entries(list(urls.values()), dates, tags)
        if self.wanted.fingerprint:
            entries = entries._replace(
                fingerprints=[facts[name].fingerprint or self._read_fingerprint(batch, name, files) for name in names],
                stated_dates=[stated_date(facts[name]) for name in names],
            )
        self.set_entries(entries, result)
        return result

    def set_entries(self, entries: Pages, result: BatchResult) -> None:
        """Put the entries into the result, in the form in which they are stored."""
        if self.date_only:
            # A `content` date keeps its time until it has been compared with the page's history.
            with_sources = zip(entries.dates, result.date_sources, strict=True)
            dates = [date if source == CONTENT else date[:DAY_LENGTH] for date, source in with_sources]
            entries = entries._replace(dates=dates)
        result.entries = entries.stored(self.are_final)

    def take_notes(self, pages: list[ListedPage], result: BatchResult) -> None:
        """Call each `NotingExtension.note` for each listed page, and store the data in `result.notes`."""
        for extension in self.extensions:
            if isinstance(extension, NotingExtension):
                notes = {}
                for name, page in zip(result.names, pages, strict=True):
                    note = extension.note(page, result.tally)
                    if note is not None:
                        notes[name] = note
                result.notes[extension.prefix] = notes

    def _apply_extensions(
        self, batch: Batch, urls: dict[bytes, str], facts: dict[bytes, Facts], tags: list[str], result: BatchResult
    ) -> None:
        """Add the extensions' XML to each page's item in `tags`, and put their notes into the result."""
        pages = [
            ListedPage(batch.folder + name, url, facts[name], self._link_target(batch, name))
            for name, url in urls.items()
        ]
        for position, page in enumerate(pages):
            if page.facts.for_extensions:
                tags[position] += self._extension_tags(page, result)
        self.take_notes(pages, result)

    def _extension_tags(self, page: ListedPage, result: BatchResult) -> str:
        """Return the XML for what the extensions found in a page, such as its images."""
        by_prefix = page.facts.for_extensions or {}
        tags: list[Tag] = []
        for extension in self.extensions:
            if extension.prefix in by_prefix and isinstance(extension, PageExtension):
                tags += extension.tags(by_prefix[extension.prefix], page, result.tally)
        return render(tags)

    def _read_fingerprint(self, batch: Batch, name: bytes, files: BatchFiles) -> str:
        """Read a page again for its fingerprint.

        The first reading makes none for a page that redirects, but such a page can still end up being listed.
        """
        wanted = self.wanted._replace(directives=False)
        try:
            reading = read_facts(batch.real + name, batch.folder + name, files.statuses[name].st_size, wanted)
        except OSError:  # The file has just gone, as the next scan will find.
            return ""
        return reading.facts.fingerprint

    def _link_target(self, batch: Batch, name: bytes) -> bytes:
        """Return the target of a page that is reached through a symlink, or empty bytes for any other page.

        The target is a path in the site if it lies within the site, and otherwise a path on disk.
        """
        if name in batch.targets:
            real = batch.targets[name]
        elif batch.is_behind_a_link:
            real = batch.real + name
        else:
            return b""
        return next(self.page_filter.tree.site_paths(real), real)

    def _git_date(self, batch: Batch, name: bytes) -> int | None:
        if not self.git_dates:
            return None
        real = batch.targets.get(name) or batch.real + name
        return self.git_dates.get(real)
