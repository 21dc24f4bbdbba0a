"""Pairs new pages with the entries of pages that have gone, so that a page which moves keeps its history.

There are two kinds of evidence. A page with the content of one that has gone is that page, if it has the same name too,
or if no other listed page has that content. And once such a page has shown that a folder moved, an edited page at the
same place in the new folder is the one that was in the old.

A page's stem is its address without `.html`, `index.html` or a slash at its end.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from urllib.parse import urlsplit

from fsmap.dates.sources import CONTENT
from fsmap.pages.facts import LATEST_FORMAT, UNLINKED_DIGITS, Fingerprint
from fsmap.site.pages import Page
from fsmap.site.site import Site
from fsmap.standards.urls import folders_above, folders_between, without_spelling
from fsmap.update.change import OldEntry, PageChange, Source
from fsmap.update.compare import Differences, match_of

_SHARED_SEGMENTS = (3, 2, 1, 0)  # of the path, at the end of both addresses. The likeliest pairs are made first
_MOST_OLD_FOLDERS = 3  # that are tried for one page, where several have been merged into its own
_FILE_NAME = re.compile(r"\.\w+/$")

_Finder = Callable[[Page], OldEntry | None]


def follow_moves(found: Differences, site: Site) -> None:
    """Give each new page that has moved the entry from its old address."""
    if found.old_entries.has_gone_pages():
        _Matcher(found, site).run()


def _is_arrival(change: PageChange) -> bool:
    """Return whether the page's address is in no sitemap, and the page has not been followed from another."""
    has_no_entry = change.old is None or change.old.origin.source is Source.REMOVED
    return has_no_entry and change.new.path is not None and change.new.date_source == CONTENT


def _move_key(stem: str, fingerprint: str, segments: int | None = None) -> str:
    """Return a key that starts with the hash of the page's text, and goes on with its last `segments`, backwards."""
    parsed = Fingerprint.parse(fingerprint)
    last_segments = stem.split("/")[::-1][:segments]
    return "/".join([parsed.method, parsed.content[:UNLINKED_DIGITS], *last_segments, ""])


class _Matcher:
    def __init__(self, found: Differences, site: Site) -> None:
        self._found, self._site, self._base = found, site, site.settings.base_url
        self._old_folders: dict[str, Counter[str]] = defaultdict(Counter)  # from which pages came into each folder
        self._link_starts = list(dict.fromkeys([self._base, urlsplit(self._base).path, "/"]))

    def run(self) -> None:
        ranges = self._found.changes.ranges_with(_is_arrival)
        if not ranges:
            return
        methods = self._found.old_entries.index_gone(
            lambda old: _move_key(without_spelling(old.address), old.fingerprint)
        )
        finders: list[_Finder] = [
            partial(self._gone_with_same_content, segments, method)
            for segments in _SHARED_SEGMENTS
            for method in methods
        ]
        for find_old in [*finders, self._gone_from_old_folder]:
            self._found.changes.revise(partial(self._paired, find_old), ranges)
            ranges = self._found.changes.ranges_with(_is_arrival, among=ranges)
            if not ranges:
                break

    def _paired(self, find_old: _Finder, change: PageChange) -> PageChange:
        old = find_old(change.new) if _is_arrival(change) else None
        if old is None or old.date < change.old_date:  # an address that was in use before never goes back in date
            return change
        self._found.old_entries.note_moved(old.address)
        self._found.sitemaps_used.add(old.origin.number)
        return PageChange(change.new, change.published, *match_of(self._site, change.new, old), has_moved=True)

    def _gone_with_same_content(self, segments: int, method: str, page: Page) -> OldEntry | None:
        """Return the entry of a page that has gone, with the same content and the same last `segments` in its path.

        Only entries whose fingerprints were made by `method` are tried. This also records that the folder has moved.
        """
        stem = self._stem(page)
        if segments > stem.count("/") + 1:
            return None
        fingerprint = self._site.fingerprint_like(method, page)
        content = Fingerprint.parse(fingerprint).content
        for old in self._found.old_entries.gone_with_key(_move_key(stem, fingerprint, segments)):
            old_stem, before = without_spelling(old.address), Fingerprint.parse(old.fingerprint)
            is_same = before.content == content or before.content in self._hashes_at_old_address(page, old)
            # Without a name in common, a copy of another page would look the same.
            if is_same and (segments > 0 or self._is_unique(page)):
                new_folder, old_folder = folders_between(stem, old_stem)
                self._old_folders[new_folder][old_folder] += 1
                # Its links have moved with it, which is no edit. So the entry gets the page's present hash.
                return old._replace(fingerprint=str(before._replace(content=content)))
        return None

    def _gone_from_old_folder(self, page: Page) -> OldEntry | None:
        """Return the entry at the page's place in the folder that its own folder was before."""
        stem = self._stem(page)
        for folder in folders_above(stem):
            for old_folder, _ in self._old_folders.get(folder, Counter()).most_common(_MOST_OLD_FOLDERS):
                old_stem = old_folder + f"{stem}/".removeprefix(folder)
                old = self._found.old_entries.gone_at(old_stem.removesuffix("/"))
                if old:
                    return old
        return None

    def _hashes_at_old_address(self, page: Page, old: OldEntry) -> Iterator[str]:
        """Yield the content hashes that the page would have with its old links, for each folder that may have moved."""
        from fsmap.pages.fingerprint.hashes import content_hash
        from fsmap.pages.html import gathered_from  # which loads the parser

        if not (page.path and Fingerprint.parse(page.fingerprint).markup):
            return
        markup = self._site.markup_at(page.path)
        if markup is None:
            return
        selectors = self._site.wanted.selectors
        gathered = gathered_from(markup, page.path, selectors, selectors.version_of(old.fingerprint) or LATEST_FORMAT)
        folders = list(zip(folders_above(self._stem(page)), folders_above(without_spelling(old.address)), strict=False))
        for has_moved_whole in (True, False):
            for new_folder, old_folder in folders:
                yield content_hash(gathered, partial(self._old_link, new_folder, old_folder, has_moved_whole))

    def _old_link(self, new_folder: str, old_folder: str, has_moved_whole: bool, target: str) -> str:
        """Return what a link was before the move. Pages may have moved in among others, whose addresses stay."""
        for start in self._link_starts:
            if target.startswith(start + new_folder):
                stem = without_spelling(target.removeprefix(start).partition("#")[0])
                has_moved = has_moved_whole or _FILE_NAME.search(target) or hash(stem) in self._arrived
                return start + old_folder + target.removeprefix(start + new_folder) if has_moved else target
        return target

    def _is_unique(self, page: Page) -> bool:
        return self._pages_with_content[hash(Fingerprint.parse(page.fingerprint).content)] <= 1

    def _stem(self, page: Page) -> str:
        return without_spelling(page.url.removeprefix(self._base))

    # A whole site may move at once, so these two keep hashes, which are smaller than the strings.

    @cached_property
    def _arrived(self) -> set[int]:
        """The stems of the pages that are new at their addresses."""
        changes = self._found.changes
        return {hash(self._stem(change.new)) for change in changes if change.has_moved or _is_arrival(change)}

    @cached_property
    def _pages_with_content(self) -> Counter[int]:
        return Counter(hash(Fingerprint.parse(page.fingerprint).content) for page in self._site.pages())
