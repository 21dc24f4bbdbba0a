"""Turns a batch's files into entries. This is the work that is done for each page, and that workers share."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fsmap import messages
from fsmap.dates.sources import CONTENT, Dater, PageTimes, stated_date
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.errors import UsageError
from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Wanted
from fsmap.pages.read import Reading, read_facts
from fsmap.scan.batches import Batch, BatchFiles, BatchResult
from fsmap.scan.packing import pack, unpack
from fsmap.scan.signature import Signature, signature_of
from fsmap.scan.skips import Skip, skip_for
from fsmap.scan.tree import folder_of, folders_down_to
from fsmap.settings.model import PagePriority
from fsmap.settings.worked_out import Checkout
from fsmap.site.pages import Pages
from fsmap.site.verdicts import ListingRules
from fsmap.sitemap.extensions.extension import Extension, ListedPage, NotingExtension, PageExtension
from fsmap.sitemap.tags import Tag, render
from fsmap.standards.gitignore import PatternList, parse_pattern
from fsmap.standards.urls import html_stem

_SECOND = 1_000_000_000


_Remembered = dict[bytes, tuple[Signature, bytes, tuple[Any, ...]]]  # by name: signature, digest, fields of `Facts`


class Priorities:
    """The `[[rules]]` that give pages a priority or a change frequency.

    The last pattern that matches wins, and one that matches a folder covers all that is under it.
    """

    def __init__(self, priorities: tuple[PagePriority, ...]) -> None:
        patterns = []
        for number, each in enumerate(priorities, 1):
            if not (pattern := parse_pattern(each.match, f"[[rules]] number {number}")):
                raise UsageError(f"[[rules]] number {number}: `{each.match}` can match nothing. Use * for every page.")
            patterns.append(pattern)
        self._patterns = PatternList(patterns)
        self._tags = [render(_tags_of(each)) for each in priorities]

    def tags(self, folder: bytes, names: list[bytes]) -> list[str]:
        """As XML, for each of these pages."""
        inherited = []
        for each in folders_down_to(folder)[1:]:
            parent = folder_of(each[:-1])
            for numbers in self._patterns.matches(parent, [each[len(parent) : -1]], are_folders=True).values():
                inherited += numbers
        own = self._patterns.matches(folder, names, are_folders=False)
        matches = ([*inherited, *own.get(name, ())] for name in names)
        return [self._tags[max(numbers)] if numbers else "" for numbers in matches]


def _tags_of(setting: PagePriority) -> list[Tag]:
    tags = [Tag("changefreq", setting.changefreq)] if setting.changefreq else []
    return tags if setting.priority is None else [*tags, Tag("priority", str(round(setting.priority, 4) + 0.0))]


@dataclass(frozen=True)
class EntryMaker:
    stamp: bytes
    wanted: Wanted
    verdicts: ListingRules
    dater: Dater
    priorities: Priorities | None
    extensions: list[Extension]
    date_only: bool
    committed: dict[bytes, int]  # git's dates, by real path
    checkout: Checkout | None
    are_final: bool  # or else history or other pages have yet to add to the entries

    def outside_inputs(self, batch: Batch) -> object:
        committed = [self._committed(batch, name) for name in batch.names] if self.committed else None
        skips = self.verdicts.server_skips.get(batch.folder)
        hidden = self.verdicts.hidden.get(batch.folder)
        untracked = self.checkout and [name for name in batch.names if self.checkout.is_untracked(batch.folder + name)]
        return (
            committed,
            skips and sorted((url, *skip) for url, skip in skips.items()),
            hidden and sorted(hidden),
            untracked,
        )

    def process(self, batch: Batch, files: BatchFiles) -> BatchResult:
        result = BatchResult()
        facts = facts_of_batch(batch, files, self.wanted, result)
        urls = self.verdicts.listed(batch, facts, files.statuses, result)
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
        entries = Pages.of_entries(list(urls.values()), dates, tags)
        if self.wanted.fingerprint:
            entries = entries._replace(
                fingerprints=[facts[name].fingerprint or self._fingerprint(batch, name, files) for name in names],
                stated_dates=[stated_date(facts[name]) for name in names],
            )
        self.keep(entries, result)
        return result

    def keep(self, entries: Pages, result: BatchResult) -> None:
        """Put the entries into the result."""
        if self.date_only:  # a `content` date keeps its time until it has been compared with the page's history
            sourced = zip(entries.dates, result.date_sources, strict=True)
            entries = entries._replace(dates=[date if by == CONTENT else date[:DAY_LENGTH] for date, by in sourced])
        result.entries = entries.stored(self.are_final)

    def take_notes(self, pages: list[ListedPage], result: BatchResult) -> None:
        """Put into the result what the extensions keep about its listed pages."""
        for extension in self.extensions:
            if isinstance(extension, NotingExtension):
                notes = zip(result.names, (extension.note(page, result.tally) for page in pages), strict=True)
                result.notes[extension.prefix] = {name: note for name, note in notes if note is not None}

    def _fingerprint(self, batch: Batch, name: bytes, files: BatchFiles) -> str:
        """For a page that is listed though it has a redirect, with which the first reading makes no fingerprint."""
        wanted = self.wanted._replace(directives=False)
        with suppress(OSError):  # it has just gone, as the next scan will find
            return read_facts(
                batch.real + name, batch.folder + name, files.statuses[name].st_size, wanted
            ).facts.fingerprint
        return ""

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


def facts_of_batch(batch: Batch, files: BatchFiles, wanted: Wanted, result: BatchResult) -> dict[bytes, Facts]:
    """What each readable page says, by name. A page is opened only if its signature is not the one remembered."""
    pages = {name: NO_FACTS for name, status in files.statuses.items() if stat.S_ISREG(status.st_mode)}
    for name in sorted(files.statuses.keys() - pages.keys()) if len(pages) < len(files.statuses) else ():
        result.skip(
            Skip(
                "unreadable",
                "it is not an ordinary file",
                path=batch.folder + name,
                warning=messages.UNREADABLE_FILE.name,
            )
        )
    if not (pages and wanted.opens_pages):
        return pages
    label = wanted.label
    old_label, remembered = unpack(files.old_facts) or ("", _Remembered())
    old: _Remembered = remembered if old_label == label else {}
    new: _Remembered = {}
    for name in list(pages):
        path, status = batch.folder + name, files.statuses[name]
        signature = signature_of(status)
        old_signature, digest, fields = old.get(name, ((), b"", ()))
        facts = Facts._make(fields) if fields else NO_FACTS
        try:
            if old_signature != signature:
                facts, digest = read_facts(batch.real + name, path, status.st_size, wanted, Reading(facts, digest))
        except OSError as error:
            if skip := skip_for(path, error):
                result.skip(skip)
            result.is_cacheable = False
            del pages[name]
            continue
        if status.st_size > INSPECTED_BYTES and wanted.directives and not facts.noindex_line and html_stem(name):
            result.tally.tell(messages.LARGE_PAGE, os.fsdecode(path))
        pages[name] = facts
        new[name] = () if name in files.just_changed else signature, digest, () if facts is NO_FACTS else tuple(facts)
    result.facts = pack((label, new))
    return pages


def remembered_facts(packed: bytes) -> dict[bytes, Facts]:
    """What the pages of a stored batch said, by name."""
    _, remembered = unpack(packed) or ("", {})
    return {name: Facts._make(fields) if fields else NO_FACTS for name, (_, _, fields) in remembered.items()}
