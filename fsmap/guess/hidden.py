"""Finds the pages that their author hid, by leaving them out of the generator's own sitemap.

fsmap then replaces that sitemap. To leave the pages out of the next build too, it stores a token for each in the memo,
which is a set of notes in its own sitemap. A token is a hash of the page's path and text, so it does not reveal the
page's name.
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
from fsmap.guess.built_site import BuiltSite, spread_sample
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
_MARKUP_AND_SPACE = re.compile(rb"<script\b.*?(?:</script>|\Z)|<[^<>]*>|\s+", re.DOTALL | re.IGNORECASE)
_SAMPLED_PAGES = 200
_SPHINX_START_SECONDS = 0.5  # Sphinx takes longer than this to start, and less to write a small page.
# Copying a site may give its pages mtimes this much later than its sitemap's.
_COPY_SECONDS = 5
_COPY_SECONDS_PER_PAGE = 0.1


def hidden_pages(site: Site, built: BuiltSite, history: History) -> Hidden:
    """Return a dict that maps each hidden page's path to its token, a hash of its path and text."""
    if not site.settings.obey_generator:
        return {}
    return _Finder(site, built, history).find()


class _Finder:
    def __init__(self, site: Site, built: BuiltSite, history: History) -> None:
        self._site = site
        self._built = built
        self._history = history
        self._old_tokens = set(history.memo.get(HIDDEN, ()))
        self._listed: list[bytes] = []  # the HTML pages that the generator's sitemap has

    def find(self) -> Hidden:
        left_out = self._left_out_by_generator()
        if left_out is None:
            return self._hidden_before(self._not_rewritten_since)
        hidden = {path: self._token(path) for path in self._hidden_in_this_run(left_out)}
        return hidden | self._hidden_before(lambda path: path in left_out)

    def _left_out_by_generator(self) -> set[bytes] | None:
        """Return the HTML pages that the generator's sitemap lacks.

        Return None if the generator wrote no sitemap in this build, or that sitemap is unreadable or lists no page.
        """
        if not self._site.settings.traits.generator or not self._built.sitemap or self._is_kept_by_hand():
            return None
        faults: list[object] = []
        urls = self._built.urls_in_sitemap(self._site.settings.base_url, faults.append)
        translated_urls = self._urls_of_other_languages(faults.append)
        left_out = self._pages.keys() - self._pages_at(chain(urls, translated_urls))
        self._listed = sorted(self._pages.keys() - left_out)
        if faults or not self._listed:
            return None
        sample = spread_sample(self._listed, _SAMPLED_PAGES)
        newer = [path for path in sample if not self._built.sitemap.is_made_after(self._site.tree.real(path))]
        is_sitemap_stale = len(newer) >= len(sample) / 2
        return None if is_sitemap_stale else left_out

    def _urls_of_other_languages(self, on_fault: Callable[[FsmapError], None]) -> Iterator[str]:
        """Yield the URLs in the sitemaps of a Docusaurus site's other languages.

        Each is built into a folder, with a sitemap that the main one does not name.
        """
        if self._site.settings.traits.generator != DOCUSAURUS:
            return
        base = self._site.settings.base_url
        for home_page in sorted(self._built.root.glob("*/index.html")):
            language = BuiltSite(home_page.parent)
            if language.sitemap and language.sitemap.is_made_after(os.fsencode(home_page)):
                yield from language.urls_in_sitemap(f"{base}{home_page.parent.name}/", on_fault)

    def _is_kept_by_hand(self) -> bool:
        """Return whether someone maintains the sitemap: it is tracked by git, or was copied from the sources."""
        assert self._built.sitemap
        file = self._site.settings.root / Path(self._built.sitemap.location).relative_to(self._built.root)
        # If the version in git is fsmap's, then the generator has just written the file on disk over it.
        if is_tracked(file) and not staged_sitemap(file):
            return True
        return self._originals.has(os.fsencode(file.relative_to(self._site.settings.root).as_posix()))

    def _hidden_in_this_run(self, left_out: set[bytes]) -> list[bytes]:
        """Return those of the left-out pages that the generator itself wrote, and so omitted on purpose."""
        if not left_out:
            return []
        earliest, latest = self._times_of_this_run()
        other_programs = OtherPrograms(self._site, self._listed, left_out)
        in_root = [path for path in sorted(left_out) if not self._site.tree.is_mounted(path)]
        written = [path for path in in_root if earliest <= self._mtime(path) <= latest]
        generated = [path for path in written if not (self._originals.has(path) or other_programs.made(path))]
        return [path for path in generated if not self._site.is_reincluded(path)]

    def _times_of_this_run(self) -> tuple[float, float]:
        """Return the range of mtimes, as (earliest, latest), in which a page's absence from the sitemap hides it.

        The earliest is usually minus infinity, since Hugo leaves behind the old file of a post that has become a draft.
        Only Sphinx has a lower limit: after an incremental build, sphinx-sitemap lists just the rewritten pages.
        """
        assert self._built.sitemap
        earliest = float("-inf")
        if self._site.settings.traits.generator == SPHINX:
            earliest = min(map(self._mtime, self._listed)) - _SPHINX_START_SECONDS

        # Some generators write their sitemap before their pages. But their run was over before fsmap wrote its own.
        sitemap_time = self._mtime_of(self._built.sitemap.location)
        own_sitemap = self._history.in_folder
        if own_sitemap and self._mtime_of(own_sitemap.location) > sitemap_time:
            return earliest, sitemap_time
        return earliest, sitemap_time + ONE_RUN.total_seconds()

    def _hidden_before(self, is_still_left_out: Callable[[bytes], bool]) -> Hidden:
        """Return the pages that the last build left out because the generator's sitemap omitted them.

        A page counts only if its text is unchanged, it passes `is_still_left_out`, and the user has not re-included it.
        """
        if not self._old_tokens:
            return {}
        hidden = self._with_old_tokens(self._site.hidden)
        if len(hidden) < len(self._old_tokens):  # This happens when the cache is new.
            published = self._pages_at(self._published_urls())
            hidden = self._with_old_tokens(sorted(self._pages.keys() - published))
        still_hidden = [path for path in hidden if is_still_left_out(path) and not self._site.is_reincluded(path)]
        return {path: hidden[path] for path in still_hidden}

    def _not_rewritten_since(self, path: bytes) -> bool:
        """Return whether the page is no newer than fsmap's last sitemap, allowing for the time to copy the site."""
        assert self._history.sitemap
        location = self._history.sitemap.location
        if self._is_sitemap_in_git:  # After a checkout, mtimes mean nothing.
            return True
        copy_time = timedelta(seconds=_COPY_SECONDS + _COPY_SECONDS_PER_PAGE * self._site.urls)
        return self._mtime(path) <= self._mtime_of(location) + min(copy_time, ONE_RUN).total_seconds()

    def _with_old_tokens(self, paths: Iterable[bytes]) -> Hidden:
        """Return a dict that maps path to token, for those of these pages whose tokens the last build stored."""
        tokens = {path: self._token(path) for path in paths}
        return {path: token for path, token in tokens.items() if token in self._old_tokens}

    def _token(self, path: bytes) -> str:
        """Hash a page's path and text. Markup is ignored, since some generators rename scripts in every build."""
        text = _MARKUP_AND_SPACE.sub(b"", self._site.markup_at(path) or b"")
        return xxh3_64_hexdigest(path + b"\0" + text)[:_TOKEN_LENGTH]

    def _published_urls(self) -> Iterable[str]:
        base = self._site.settings.base_url
        for file in self._history.files():
            for entry in file.entries:
                yield base + entry.url.removeprefix(file.base or base)

    def _pages_at(self, urls: Iterable[str]) -> set[bytes]:
        """Return the pages that these URLs refer to, in any URL form."""
        keys = {path: _loose_key(url) for path, url in self._pages.items()}
        pages_with_key = Counter(keys.values())
        urls_with_key = defaultdict(list)
        for url in urls:
            urls_with_key[_loose_key(url)].append(url)
        pages = set()
        for path, key in keys.items():
            matching_urls = urls_with_key.get(key, [])
            # Where both `a.html` and `a/index.html` exist, a URL refers only to the one that it leads to.
            if matching_urls and (pages_with_key[key] == 1 or path in map(self._site.file_at, matching_urls)):
                pages.add(path)
        return pages

    @cached_property
    def _pages(self) -> dict[bytes, str]:
        """Return a dict that maps path to URL, for each HTML page that is listed or would be if it were not hidden."""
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
        """Return a file's mtime. A URL, or a file that has gone, counts as older than any file."""
        with suppress(OSError):
            return os.stat(location).st_mtime
        return float("-inf")


def _loose_key(url: str) -> str:
    """Normalise a URL, ignoring letter case and Unicode form.

    Generators differ on both. A false match does no harm, since it only keeps a page listed.
    """
    return unicodedata.normalize("NFC", page_key(url.partition("?")[0])).casefold()
