"""Gives each page its final date. Only `content` dates have anything left to decide, by the page's old entries."""

import os
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import closing
from functools import cache, cached_property, partial
from typing import NamedTuple

from fsmap.dates import w3c
from fsmap.dates.content import (
    ChangeKind,
    Comparison,
    DateCounts,
    Excuse,
    change_kind,
    compare,
    latest_same,
    moved_date,
)
from fsmap.dates.git import BEYOND_THE_CLONE, commit_dates_in
from fsmap.dates.sources import CONTENT
from fsmap.errors import FsmapError, UsageError
from fsmap.history.foreign import is_build_time
from fsmap.history.old_entries import LAST_RESORT, OldEntries
from fsmap.history.own import OldFile, OwnSitemap
from fsmap.history.state import RemovedPages
from fsmap.pages.facts import Fingerprint
from fsmap.scan.folders import page_suffixes
from fsmap.scan.store import PartRange
from fsmap.site.pages import Pages
from fsmap.sitemap.format import entries_in
from fsmap.update.moves import Moves, NewPage
from fsmap.update.mtimes import sitemap_with_truer_dates
from fsmap.update.pairing import Pairing
from fsmap.update.snapshot import Snapshot
from fsmap.update.templates import WHOLE_SITE, Edit, TemplateChanges, folders_of

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS moved (url PRIMARY KEY, lastmod, fingerprint);
    CREATE TABLE IF NOT EXISTS edits (url, path, old, new);
    CREATE TABLE IF NOT EXISTS new_pages (url);
    CREATE TABLE IF NOT EXISTS excuses (url PRIMARY KEY, excuse);
    CREATE TABLE IF NOT EXISTS dates_kept (url PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS contents (content PRIMARY KEY, pages) WITHOUT ROWID;
    DELETE FROM moved; DELETE FROM edits; DELETE FROM new_pages;
    DELETE FROM excuses; DELETE FROM dates_kept; DELETE FROM contents;
"""
_SAME, _NEW = ChangeKind.SAME.value, ChangeKind.NEW.value

_Compared = tuple[str, int, str]  # a `Comparison` in built-in types, as the scratch keeps it


class _SetAside(NamedTuple):
    """Where in the scratch a range's pages are, and a list with a value for each of them."""

    pages: int
    values: int


class DatedPages:
    """The pages of the ranges that are being planned. Making it decides their dates, each once.

    A page may have come from any part or address, and a redesign shows only in the whole site. So it takes several
    passes: match the pages with the entries in their own parts, look up those that had none there, pair the new ones
    with those that have gone, see what the changed ones have in common, and decide.
    """

    def __init__(self, snapshot: Snapshot, pairing: Pairing) -> None:
        self._snapshot, self._site, self._scratch = snapshot, snapshot.site, snapshot.scratch
        self._database = snapshot.scratch.database
        self.counts = DateCounts()
        self._last_range: PartRange | None = None
        self._last_lines = b""
        self._ranges: dict[bytes, _SetAside] = {}  # by their starts
        self._unsettled: list[bytes] = []  # those with a page that is not the same
        if self._site.has_fingerprints:
            self._database.executescript(_SCHEMA)
            self._match(pairing)
            self._look_up()
            self._follow_moves()
            if snapshot.restores_from:
                if not self._restore(snapshot.restores_from.files()):
                    location = snapshot.restores_from.location
                    raise UsageError(f"{location} has a date for none of these pages. Check that it is this site's.")
            elif truer := sitemap_with_truer_dates(snapshot.history):
                self._restore(map(self._believed, truer.files(lambda fault: None)))
            self._find_excuses()
            self._decide()

    def pages(self, part_range: PartRange) -> Pages:
        if not self._site.has_fingerprints:
            return self._site.pages(self._site.store.batches(part_range.span))
        pages, dates = map(self._scratch.take_back, self._ranges[part_range.start])
        return Pages(*pages)._replace(dates=dates)

    def lines(self, part_range: PartRange) -> bytes:
        """They are asked for twice, to compare and to stage, and after a single edit there is only one range."""
        if part_range is not self._last_range:
            is_known = not self._site.has_fingerprints
            self._last_lines = self._site.lines(part_range.span) if is_known else self.pages(part_range).lines()
            self._last_range = part_range
        return self._last_lines

    def is_date_kept(self, url: str) -> bool:
        query = "SELECT 1 FROM dates_kept WHERE url = ?"
        return bool(self.counts.dates_kept and self._database.execute(query, (url,)).fetchone())

    def _match(self, pairing: Pairing) -> None:
        """Compare each page with the entry in its own part. What is left on either side goes to the old entries."""
        history, old_entries = self._snapshot.history, self._snapshot.old_entries
        old_entries.clear()
        for part_ranges, old_lines in pairing.pairs():
            old = {entry.url: entry for entry in entries_in(old_lines)}
            for part_range in part_ranges:
                pages = self._site.pages(self._site.store.batches(part_range.span))
                entries = [None if history.others else old.pop(url, None) for url in pages.urls]
                old_entries.note_listed(url for url, entry in zip(pages.urls, entries, strict=True) if not entry)
                comparisons = [
                    entry and self._compared(entry.lastmod, entry.fingerprint, path, fingerprint)
                    for entry, path, fingerprint in zip(entries, pages.paths, pages.fingerprints, strict=True)
                ]
                self.counts.found_in[0] += len(entries) - entries.count(None)
                self._ranges[part_range.start] = _SetAside(*map(self._scratch.put_aside, (tuple(pages), comparisons)))
            old_entries.add(self._believed(OldFile(list(old.values()))), self._rank(history.sitemap, 0))
        for file in pairing.other_files():
            old_entries.add(self._believed(file), self._rank(history.sitemap, 0))
        for number, other in enumerate(history.others, 1):
            for file in history.files_of(other):
                old_entries.add(self._believed(file), self._rank(other, number))
        for file in history.files_of(history.foreign) if history.foreign else ():
            old_entries.add(self._believed(file), 0)
        for file in history.files_of(second) if (second := history.second_foreign) else ():
            old_entries.add(self._believed(file), LAST_RESORT)
        if not old_entries.is_empty:
            old_entries.add_removed(RemovedPages(self._site.settings, self._site.clock.now).read())

    def _rank(self, sitemap: OwnSitemap | None, number: int) -> int:
        """A sitemap from before the latest restore has the very dates that were taken back."""
        return LAST_RESORT if sitemap and sitemap.marker.restored < self._snapshot.history.restored else number

    def _believed(self, file: OldFile) -> OldFile:
        """The file without its false dates. One that comes with a fingerprint is true, whatever the clock says."""
        believes, written = self._site.clock.believes, file.written
        entries = [
            entry
            if entry.fingerprint
            or (believes(entry.lastmod) and not (written and is_build_time(entry.lastmod, written)))
            else entry._replace(lastmod="")
            for entry in file.entries
        ]
        return file._replace(entries=entries)

    def _compared(self, old_date: str, old: str, path: bytes | None, fingerprint: str) -> _Compared:
        if old == fingerprint != "":
            return old_date, _SAME, ""
        return old_date, change_kind(old, self._comparable(path, fingerprint, old)).value, old

    def _comparable(self, path: bytes | None, fingerprint: str, old: str) -> str:
        """The page's fingerprint in the format of the `old` one."""
        version = self._site.wanted.selectors.version_of(old)
        if version is None or version == self._site.format_version:
            return fingerprint
        return self._site.fingerprint_in(version, path, fingerprint)

    def _look_up(self) -> None:
        """Compare the pages that had no entry in their own part with the old entries, and all with git's."""
        history = self._snapshot.history
        with self._entries_of(history.committed.files(history.restored) if history.committed else ()) as committed:
            for start, pages, comparisons in self._revised(self._ranges):
                for position, known in enumerate(comparisons):
                    if known and not history.committed:
                        continue
                    url, found = pages.urls[position], None
                    comparable = cache(partial(self._comparable, pages.paths[position], pages.fingerprints[position]))
                    if not known:
                        versions = self._snapshot.old_entries.find(url, history.restored)
                        self.counts.found_in.update({version.sitemap for version in versions})
                        found = compare(versions, comparable)
                    if found := (history.committed and latest_same(committed.find(url), comparable)) or found:
                        comparisons[position] = found.old_date, found.change_kind.value, found.old_fingerprint
                if any(kind != _SAME for _, kind, _ in comparisons):
                    self._unsettled.append(start)

    def _follow_moves(self) -> None:
        """Compare each new page that has only moved, or whose folder has, with its entry at the old address."""
        new_pages = (
            NewPage(url, path, fingerprint)
            for pages, comparisons in map(self._take_back, self._unsettled)
            for url, path, fingerprint, source, (_, kind, _) in zip(
                pages.urls, pages.paths, pages.fingerprints, pages.date_sources, comparisons, strict=True
            )
            if kind == _NEW and path and source == CONTENT
        )
        for url, old in Moves(self._snapshot, self._is_unique).among(new_pages) if self._unsettled else ():
            self._database.execute("INSERT INTO moved VALUES (?, ?, ?)", (url, old.date, old.fingerprint))
            self.counts.found_in[old.sitemap] += 1
        if not self._database.execute("SELECT 1 FROM moved").fetchone():
            return
        for _, pages, comparisons in self._revised(self._unsettled):
            for position, url in enumerate(pages.urls):
                if old := self._database.execute(
                    "SELECT lastmod, fingerprint FROM moved WHERE url = ?", (url,)
                ).fetchone():
                    found = self._compared(old[0], old[1], pages.paths[position], pages.fingerprints[position])
                    self.counts.relocated += ChangeKind(found[1]).is_same
                    comparisons[position] = found

    def _restore(self, files: Iterable[OldFile]) -> int:
        """Give each page its date in `files`, as though its latest entry had that date and the same content."""
        believes, length, found = self._site.clock.believes, self._date_length, 0
        with self._entries_of(files) as entries:
            for _, pages, comparisons in self._revised(self._ranges):
                for position, (old_date, kind, _) in enumerate(comparisons):
                    dates = filter(believes, (each.date for each in entries.find(pages.urls[position])))
                    if pages.date_sources[position] == CONTENT and (date := max(dates, default="")[:length]):
                        found += 1
                        self.counts.restored += date != old_date[:length] or not ChangeKind(kind).keeps_its_date
                        comparisons[position] = date, _SAME, ""
        return found

    def _find_excuses(self) -> None:
        """Count the kinds of change, and find the pages that only a template has changed."""
        for pages, comparisons in map(self._take_back, self._unsettled):
            for position, (_, kind, old) in enumerate(comparisons):
                if kind != _SAME and pages.date_sources[position] == CONTENT:
                    self.counts.change_kinds[ChangeKind(kind)] += 1
                    url, path, new = pages.urls[position], pages.paths[position], pages.fingerprints[position]
                    if kind == _NEW and _has_markup(new):
                        self._database.execute("INSERT INTO new_pages VALUES (?)", (url,))
                    elif kind >= ChangeKind.EDITED and _has_markup(new):
                        self._database.execute("INSERT INTO edits VALUES (?, ?, ?, ?)", (url, path, old, new))

        def edits() -> Iterator[Edit]:
            rows = self._database.execute("SELECT * FROM edits")
            return (Edit(url, path, Fingerprint.parse(old), Fingerprint.parse(new)) for url, path, old, new in rows)

        if not self._snapshot.keeps_dates:
            for url, excuse in TemplateChanges(self._site, edits, self._most_of, self.counts).excuses():
                self._database.execute("INSERT OR IGNORE INTO excuses VALUES (?, ?)", (url, excuse.value))

    def _decide(self) -> None:
        length = self._date_length
        for start, aside in self._ranges.items():
            pages, comparisons = self._take_back(start)
            dates = pages.dates
            for position, (old_date, kind, _) in enumerate(comparisons):
                if pages.date_sources[position] == CONTENT:
                    date = (
                        old_date
                        if kind == _SAME
                        else self._date(pages, position, Comparison(old_date, ChangeKind(kind)))
                    )
                    dates[position] = date[:length]
            self._ranges[start] = aside._replace(values=self._scratch.put_aside(dates))

    def _date(self, pages: Pages, position: int, old: Comparison) -> str:
        if old.change_kind.is_same:
            return old.old_date
        if old.change_kind is ChangeKind.UNKNOWN and old.old_date:
            if self._takes_over_mtimes and (later := self._date_since(old.old_date, pages, position)):
                self.counts.moved_by_mtime += 1
                return later
            self.counts.taken_over += 1
            return old.old_date
        if old.change_kind in (ChangeKind.NEW, ChangeKind.UNKNOWN):
            return self._first_date(pages.paths[position], pages.stated_dates[position]) or pages.dates[position]
        if old.old_date and (excuse := self._excuse(url := pages.urls[position], old.change_kind)):
            self.counts.dates_kept[excuse] += 1
            self._database.execute("INSERT OR IGNORE INTO dates_kept VALUES (?)", (url,))
            return old.old_date
        self.counts.moved += 1
        return moved_date(pages.dates[position], old.old_date, self._site.clock)

    @cached_property
    def _takes_over_mtimes(self) -> bool:
        """Whether fsmap has itself turned from mtimes to content. The old entries then cannot show an edit."""
        history, is_guessed = self._snapshot.history, self._site.settings.is_guessed("lastmod")
        return is_guessed and history.has_own and not (history.has_fingerprints or self._snapshot.keeps_dates)

    def _date_since(self, old_date: str, pages: Pages, position: int) -> str:
        """Return the date of a page that may have been edited since `old_date`: git's, or else its mtime."""
        mtime = pages.dates[position]
        date = min(self._git_date(pages.paths[position]) or mtime, mtime)
        return date if date[: len(old_date)] > old_date else ""

    def _excuse(self, url: str, kind: ChangeKind) -> Excuse | None:
        if self._snapshot.keeps_dates:
            return Excuse.ASKED
        if kind is ChangeKind.SAME_PROSE_IN_NEW_MARKUP and self._is_redesign:
            return Excuse.REDESIGN
        found = self._database.execute("SELECT excuse FROM excuses WHERE url = ?", (url,)).fetchone()
        return Excuse(found[0]) if found else None

    def _most_of(self, pages: Counter[str]) -> set[str]:
        """The folders of which so many are over half of the pages with markup that were there before.

        The ranges that are being planned often tell that they are not, which spares a look at the whole site.
        """
        folders = set(pages)
        for starts in (self._ranges, None):
            had: Counter[str] = Counter()
            for listed in self._listed(starts) if folders else ():
                each = zip(listed.urls, listed.fingerprints, listed.date_sources, strict=True)
                urls = (url for url, fingerprint, source in each if source == CONTENT and _has_markup(fingerprint))
                had.update(folder for url in urls for folder in self._folders_of(url) if folder in folders)
            for (url,) in self._database.execute("SELECT url FROM new_pages") if folders else ():
                had.subtract(folders.intersection(self._folders_of(url)))
            folders = {folder for folder in folders if 2 * pages[folder] > had[folder]}
        return folders

    def _folders_of(self, url: str) -> list[str]:
        return folders_of(url, self._site.settings.base_url)

    @cached_property
    def _is_redesign(self) -> bool:
        return self.counts.is_redesign(lambda pages: bool(self._most_of(Counter({WHOLE_SITE: pages}))))

    def _is_unique(self, content: str) -> bool:
        """Whether only one listed page has this content hash."""
        if not self._database.execute("SELECT 1 FROM contents").fetchone():
            rows = ((Fingerprint.parse(each).content,) for pages in self._listed() for each in pages.fingerprints)
            count = "INSERT INTO contents VALUES (?, 1) ON CONFLICT (content) DO UPDATE SET pages = pages + 1"
            self._database.executemany(count, rows)
        query = "SELECT 1 FROM contents WHERE content = ? AND pages = 1"
        return bool(self._database.execute(query, (content,)).fetchone())

    def _listed(self, starts: Container[bytes] | None = None) -> Iterator[Pages]:
        """The pages of these ranges, or of all, as the store has them."""
        for part_range in self._site.store.part_ranges:
            if part_range.size and (starts is None or part_range.start in starts):
                pages = Pages.empty()
                for batch in self._site.store.batches(part_range.span):
                    if batch.size:
                        pages.add(batch)
                yield pages

    def _take_back(self, start: bytes) -> tuple[Pages, list[_Compared]]:
        pages, comparisons = map(self._scratch.take_back, self._ranges[start])
        return Pages(*pages), comparisons

    def _revised(self, starts: Iterable[bytes]) -> Iterator[tuple[bytes, Pages, list[_Compared]]]:
        """Gives each range's comparisons to be changed, and then puts them aside again."""
        for start in list(starts):
            pages, comparisons = self._take_back(start)
            yield start, pages, comparisons
            self._ranges[start] = self._ranges[start]._replace(values=self._scratch.put_aside(comparisons))

    def _entries_of(self, files: Iterable[OldFile]) -> closing[OldEntries]:
        entries = OldEntries(self._site.settings.base_url)
        for file in files:
            entries.add(file, 0)
        return closing(entries)

    @property
    def _date_length(self) -> int | None:
        return w3c.DAY_LENGTH if self._site.settings.date_only else None

    def _first_date(self, path: bytes | None, stated: str) -> str:
        """git's date, or else the one that the page states. Naming `meta` as a source puts the latter first."""
        believes = self._site.clock.believes
        if believes(stated) and "meta" in self._site.date_sources:
            return stated
        return next(filter(believes, (self._git_date(path), stated)), "")

    def _git_date(self, path: bytes | None) -> str:
        real = os.path.realpath(self._site.tree.real(path)) if path and self._git_dates else b""
        seconds = self._git_dates.get(real, BEYOND_THE_CLONE)
        return "" if seconds == BEYOND_THE_CLONE else w3c.from_seconds(seconds)

    @cached_property
    def _git_dates(self) -> dict[bytes, int]:
        try:
            return self._site.git_dates or commit_dates_in(self._site.tree, page_suffixes(self._site.settings))
        except FsmapError:  # no repository, or one that git refuses because another user owns it
            return {}


def _has_markup(fingerprint: str) -> bool:
    """Unlike that of a file which is hashed whole, or of an extra URL."""
    return fingerprint.count(":") > 1
