"""Finds the pages that their author hid, by leaving them out of the generator's own sitemap.

fsmap then replaces that sitemap. So that the pages stay out of the next build too, its memo has a token for each: a
hash of the page's path and text, from which the name cannot be worked out.
"""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from itertools import chain
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from fsmap.errors import FsmapError
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.generators import DOCUSAURUS, SPHINX
from fsmap.guess.originals import Originals
from fsmap.guess.other_programs import OtherPrograms
from fsmap.history.committed import is_tracked, staged_sitemap
from fsmap.history.foreign import ONE_RUN
from fsmap.history.history import History
from fsmap.site.hidden import HIDDEN, Hidden
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem, page_key

_TOKEN_LENGTH = 12
_NOT_TEXT = re.compile(rb"<script\b.*?(?:</script>|\Z)|<[^<>]*>|\s+", re.DOTALL | re.IGNORECASE)
_SAMPLED_PAGES = 200
_SPHINX_START_SECONDS = 0.5  # Sphinx takes longer than this to start, and less to write a small page
_COPY_SECONDS, _COPY_SECONDS_PER_PAGE = 5, 0.1


def hidden_pages(site: Site, built: BuiltSite, history: History) -> Hidden:
    """Return the token of each page that stays out, by its path."""
    return _Finder(site, built, history).find() if site.settings.obey_generator else {}


class _Finder:
    def __init__(self, site: Site, built: BuiltSite, history: History) -> None:
        self._site, self._built, self._history = site, built, history
        self._tokens = set(history.memo.get(HIDDEN, ()))
        self._listed: list[bytes] = []  # the HTML pages that the generator's sitemap has

    def find(self) -> Hidden:
        left_out = self._left_out_by_generator()
        if left_out is None:
            return self._hidden_before(self._not_rewritten_since)
        hidden = {path: self._token(path) for path in self._hidden_in_this_run(left_out)}
        return hidden | self._hidden_before(lambda path: path in left_out)

    def _left_out_by_generator(self) -> set[bytes] | None:
        """Return the HTML pages that the generator's sitemap lacks. None if it has not just written one."""
        if not (self._site.settings.traits.generator and self._built.sitemap) or self._is_kept_by_hand():
            return None
        faults: list[object] = []
        urls = self._built.urls_in_sitemap(self._site.settings.base_url, faults.append)
        left_out = self._pages.keys() - self._pages_at(chain(urls, self._urls_of_other_languages(faults.append)))
        self._listed = sorted(self._pages.keys() - left_out)
        if faults or not self._listed:
            return None
        sample = self._listed[:: len(self._listed) // _SAMPLED_PAGES + 1]
        newer = [path for path in sample if not self._built.sitemap.is_made_after(self._site.tree.real(path))]
        return None if 2 * len(newer) >= len(sample) else left_out

    def _urls_of_other_languages(self, on_fault: Callable[[FsmapError], None]) -> Iterator[str]:
        """Docusaurus builds each further language into a folder, with a sitemap that the first does not name."""
        if self._site.settings.traits.generator != DOCUSAURUS:
            return
        base = self._site.settings.base_url
        for home_page in sorted(self._built.root.glob("*/index.html")):
            language = BuiltSite(home_page.parent)
            if language.sitemap and language.sitemap.is_made_after(os.fsencode(home_page)):
                yield from language.urls_in_sitemap(f"{base}{home_page.parent.name}/", on_fault)

    def _is_kept_by_hand(self) -> bool:
        """Where git has fsmap's sitemap, the file on disk is one that the generator has just written over it."""
        assert self._built.sitemap
        file = self._site.settings.root / Path(self._built.sitemap.location).relative_to(self._built.root)
        if is_tracked(file) and not staged_sitemap(file):
            return True
        return self._originals.has(os.fsencode(file.relative_to(self._site.settings.root).as_posix()))

    def _hidden_in_this_run(self, left_out: set[bytes]) -> list[bytes]:
        if not left_out:
            return []
        earliest, latest = self._times_of_this_run()
        others = OtherPrograms(self._site, self._listed, left_out)
        in_root = [path for path in sorted(left_out) if not self._site.tree.is_mounted(path)]
        written = [path for path in in_root if earliest <= self._mtime(path) <= latest]
        generated = [path for path in written if not (self._originals.has(path) or others.made(path))]
        return [path for path in generated if not self._site.is_brought_back(path)]

    def _times_of_this_run(self) -> tuple[float, float]:
        """Return the first and last mtime that a page can have, for the generator's sitemap to speak for it.

        Hugo leaves the old file of a post that has become a draft, so as a rule there is no first time. But after an
        incremental build, sphinx-sitemap lists only the pages that were written again.
        """
        assert self._built.sitemap
        written = self._mtime_of(self._built.sitemap.location)
        is_sphinx = self._site.settings.traits.generator == SPHINX
        earliest = min(map(self._mtime, self._listed)) - _SPHINX_START_SECONDS if is_sphinx else float("-inf")
        # Some generators write their sitemap first. But their run was over before fsmap wrote its own.
        own = self._history.in_folder
        is_over = own and self._mtime_of(own.location) > written
        return earliest, written if is_over else written + ONE_RUN.total_seconds()

    def _hidden_before(self, is_still_left_out: Callable[[bytes], bool]) -> Hidden:
        """Return the pages that have a token in the memo, and still the same text."""
        if not self._tokens:
            return {}
        hidden = self._with_tokens(self._site.hidden)
        if len(hidden) < len(self._tokens):  # as when the cache is new
            published = self._pages_at(self._published_urls())
            hidden = self._with_tokens(sorted(self._pages.keys() - published))
        wanted = [path for path in hidden if is_still_left_out(path) and not self._site.is_brought_back(path)]
        return {path: hidden[path] for path in wanted}

    def _not_rewritten_since(self, path: bytes) -> bool:
        """Return whether the page is no newer than the sitemap that hides it, give or take the time of a copy."""
        assert self._history.sitemap
        location = self._history.sitemap.location
        if self._is_sitemap_in_git:  # where mtimes say nothing
            return True
        to_copy = timedelta(seconds=_COPY_SECONDS + _COPY_SECONDS_PER_PAGE * self._site.urls)
        return self._mtime(path) <= self._mtime_of(location) + min(to_copy, ONE_RUN).total_seconds()

    def _with_tokens(self, paths: Iterable[bytes]) -> Hidden:
        tokens = {path: self._token(path) for path in paths}
        return {path: token for path, token in tokens.items() if token in self._tokens}

    def _token(self, path: bytes) -> str:
        """Only the text counts, since some generators put a new name for their scripts into every build."""
        text = _NOT_TEXT.sub(b"", self._site.markup_at(path) or b"")
        return xxh3_64_hexdigest(path + b"\0" + text)[:_TOKEN_LENGTH]

    def _published_urls(self) -> Iterable[str]:
        base = self._site.settings.base_url
        for file in self._history.files():
            for entry in file.entries:
                yield base + entry.url.removeprefix(file.base or base)

    def _pages_at(self, urls: Iterable[str]) -> set[bytes]:
        """Return the pages that these URLs stand for, in any spelling."""
        keys = {path: _loose_key(url) for path, url in self._pages.items()}
        pages_with_key = Counter(keys.values())
        urls_with_key = defaultdict(list)
        for url in urls:
            urls_with_key[_loose_key(url)].append(url)
        found = set()
        for path, key in keys.items():
            spellings = urls_with_key.get(key, [])
            # Where both `a.html` and `a/index.html` exist, a URL stands for the one that it leads to.
            if spellings and (pages_with_key[key] == 1 or path in map(self._site.file_at, spellings)):
                found.add(path)
        return found

    @cached_property
    def _pages(self) -> dict[bytes, str]:
        """The URL of each HTML page that no other rule leaves out, by its path."""
        return {path: url for path, url in self._site.listed_or_hidden() if html_stem(path)}

    @cached_property
    def _originals(self) -> Originals:
        return Originals(self._site.settings.traits.sources, self._built)

    @cached_property
    def _is_sitemap_in_git(self) -> bool:
        return is_tracked(self._site.settings.out_folder / self._site.settings.entry_name)

    def _mtime(self, path: bytes) -> float:
        return self._mtime_of(self._site.tree.real(path))

    @staticmethod
    def _mtime_of(location: Path | str | bytes) -> float:
        """A file that has gone, or a URL, is older than any other."""
        with suppress(OSError):
            return os.stat(location).st_mtime
        return float("-inf")


def _loose_key(url: str) -> str:
    """Generators differ on letter case and on Unicode forms. To take a page for listed does no harm."""
    return unicodedata.normalize("NFC", page_key(url.partition("?")[0])).casefold()
