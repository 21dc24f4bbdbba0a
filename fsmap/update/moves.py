"""Detects pages that have moved, and gives each the entry from its old address, so that it keeps its history.

A new page is matched with a page that has gone in one of two ways. First, both have the same content, and either their
last path segments are equal or no other listed page has that content. Second, a match of the first kind has shown that
a folder moved, and the two pages have the same path within the old and the new folder. The second way also finds pages
that were edited as they moved.

A page's address is its URL without the base URL. Its stem is its address without `.html`, `index.html` or a slash at
the end.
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
from fsmap.update.change import OldEntry, PageChange, SourceKind
from fsmap.update.compare import Differences, match_of

# In each pass, both addresses must end in this many equal path segments. The likeliest pairs are made first.
_SHARED_SEGMENTS = (3, 2, 1, 0)
# If several folders have been merged into a page's own, only this many of them are tried.
_MOST_OLD_FOLDERS = 3
_LINK_TO_FILE = re.compile(r"\.\w+/$")

_Finder = Callable[[Page], OldEntry | None]


def follow_moves(differences: Differences, site: Site) -> None:
    """Give each new page that has moved the entry from its old address."""
    if differences.old_entries.has_gone_pages():
        _Matcher(differences, site).run()


def _is_arrival(change: PageChange) -> bool:
    """Return whether the page is new at its address, and has not yet been matched with an old address."""
    has_no_entry = change.old is None or change.old.source.kind is SourceKind.REMOVED
    return has_no_entry and change.new.path is not None and change.new.date_source == CONTENT


def _move_key(stem: str, fingerprint: str, segments: int | None = None) -> str:
    """Return the key by which a moved page finds its old entry.

    The key is the fingerprint's method, the hash of the page's text, and the last `segments` path segments of `stem` in
    reverse order (all of them for None). A key with fewer segments is a prefix of the whole key, so one database index
    serves every pass.
    """
    parsed = Fingerprint.parse(fingerprint)
    last_segments = stem.split("/")[::-1][:segments]
    return "/".join([parsed.method, parsed.content[:UNLINKED_DIGITS], *last_segments, ""])


def _move_key_of_entry(old: OldEntry) -> str:
    return _move_key(without_spelling(old.address), old.fingerprint)


class _Matcher:
    """Matches the new pages with the gone ones in several passes, from the strongest evidence to the weakest."""

    def __init__(self, differences: Differences, site: Site) -> None:
        self._changes = differences.changes
        self._old_entries = differences.old_entries
        self._sitemaps_used = differences.sitemaps_used
        self._site = site
        self._base = site.settings.base_url
        # For each folder, this counts the pages that have come into it from each old folder.
        self._old_folders: dict[str, Counter[str]] = defaultdict(Counter)
        # An absolute link to a page of this site starts with one of these.
        self._link_prefixes = list(dict.fromkeys([self._base, urlsplit(self._base).path, "/"]))

    def run(self) -> None:
        ranges = self._changes.ranges_with(_is_arrival)
        if not ranges:
            return
        methods = self._old_entries.index_gone(_move_key_of_entry)
        finders: list[_Finder] = []
        for segments in _SHARED_SEGMENTS:
            finders += [partial(self._gone_with_same_content, segments, method) for method in methods]
        finders.append(self._gone_from_old_folder)
        for find_old in finders:
            self._changes.revise(partial(self._paired, find_old), ranges)
            ranges = self._changes.ranges_with(_is_arrival, among=ranges)
            if not ranges:
                break

    def _paired(self, find_old: _Finder, change: PageChange) -> PageChange:
        """Return the change with the entry from the page's old address, if the page is new and `find_old` finds one."""
        old = find_old(change.new) if _is_arrival(change) else None
        if old is None or old.date < change.old_date:  # An address that was in use before never goes back in date.
            return change
        self._old_entries.note_moved(old.address)
        self._sitemaps_used.add(old.source.number)
        return PageChange(change.new, change.published, *match_of(self._site, change.new, old), has_moved=True)

    def _gone_with_same_content(self, segments: int, method: str, page: Page) -> OldEntry | None:
        """Return the entry of a page that has gone and that matches `page`, or None if there is none.

        The two must have the same content, and their paths must end in the same `segments` segments. Only entries whose
        fingerprints were made by `method` are tried. A match also records which folder the page came from.
        """
        stem = self._stem(page)
        if segments > stem.count("/") + 1:
            return None
        fingerprint = self._site.fingerprint_like(method, page)
        content = Fingerprint.parse(fingerprint).content
        for old in self._old_entries.gone_with_key(_move_key(stem, fingerprint, segments)):
            before = Fingerprint.parse(old.fingerprint)
            is_same = before.content == content or before.content in self._hashes_at_old_address(page, old)
            # Without a name in common, a copy of another page would look the same.
            if is_same and (segments > 0 or self._is_unique(page)):
                new_folder, old_folder = folders_between(stem, without_spelling(old.address))
                self._old_folders[new_folder][old_folder] += 1
                # Its links have moved with it, which is no edit. So the entry gets the page's present hash.
                return old._replace(fingerprint=str(before._replace(content=content)))
        return None

    def _gone_from_old_folder(self, page: Page) -> OldEntry | None:
        """If one of the page's folders has moved, return the entry at the same path within the old folder."""
        stem = self._stem(page)
        for folder in folders_above(stem):
            for old_folder, _ in self._old_folders.get(folder, Counter()).most_common(_MOST_OLD_FOLDERS):
                old_stem = old_folder + f"{stem}/".removeprefix(folder)
                old = self._old_entries.gone_at(old_stem.removesuffix("/"))
                if old:
                    return old
        return None

    def _hashes_at_old_address(self, page: Page, old: OldEntry) -> Iterator[str]:
        """Yield the content hashes that the page might have had at the address of `old`.

        A move can change the page's links, and so its hash. Each hash here undoes that for one guess at which folder
        moved.
        """
        from fsmap.pages.fingerprint.hashes import content_hash
        from fsmap.pages.html import gathered_from  # This loads the HTML parser, which is slow.

        if not (page.path and Fingerprint.parse(page.fingerprint).markup):
            return
        markup = self._site.markup_at(page.path)
        if markup is None:
            return
        selectors = self._site.wanted.selectors
        old_format = selectors.version_of(old.fingerprint) or LATEST_FORMAT
        gathered = gathered_from(markup, page.path, selectors, old_format)
        new_folders = folders_above(self._stem(page))
        old_folders = folders_above(without_spelling(old.address))
        for has_whole_folder_moved in (True, False):
            for new_folder, old_folder in zip(new_folders, old_folders, strict=False):
                yield content_hash(gathered, partial(self._old_link, new_folder, old_folder, has_whole_folder_moved))

    def _old_link(self, new_folder: str, old_folder: str, has_whole_folder_moved: bool, target: str) -> str:
        """Return what the link `target` would have been before pages moved from `old_folder` to `new_folder`.

        If `has_whole_folder_moved` is false, `new_folder` already had other pages. Links to those are returned
        unchanged, and only links to new pages and to files, such as images, are mapped back.
        """
        for prefix in self._link_prefixes:
            if not target.startswith(prefix + new_folder):
                continue
            stem = without_spelling(target.removeprefix(prefix).partition("#")[0])
            if has_whole_folder_moved or _LINK_TO_FILE.search(target) or hash(stem) in self._stems_of_arrivals:
                return prefix + old_folder + target.removeprefix(prefix + new_folder)
            return target
        return target

    def _is_unique(self, page: Page) -> bool:
        """Return whether no other listed page has this page's content."""
        return self._pages_with_content[hash(Fingerprint.parse(page.fingerprint).content)] <= 1

    def _stem(self, page: Page) -> str:
        return without_spelling(page.url.removeprefix(self._base))

    # A whole site may move at once, so these two keep hashes, which are smaller than the strings.

    @cached_property
    def _stems_of_arrivals(self) -> set[int]:
        """Return the hashes of the stems of the pages that are new at their addresses."""
        return {hash(self._stem(change.new)) for change in self._changes if change.has_moved or _is_arrival(change)}

    @cached_property
    def _pages_with_content(self) -> Counter[int]:
        """Map the `hash()` of each content hash to the number of listed pages that have that content."""
        return Counter(hash(Fingerprint.parse(page.fingerprint).content) for page in self._site.pages())
