"""Compares each re-dated page with its published version, for `diff --show-content`."""

import json
from collections.abc import Iterator

from xxhash import xxh3_64_intdigest

from fsmap import messages
from fsmap.commands.diff.ignoring import PageVersions, suggest_content_ignore
from fsmap.commands.diff.words import changes_between
from fsmap.commands.explain.paths import path_for_url
from fsmap.history.old_pages import MOST_DOWNLOADS, OldPages
from fsmap.messages import Notice
from fsmap.pages.read import is_parsed_whole
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem

_MAX_LINES = 20  # for one page
_MAX_SAMPLES = 30  # pages in which to look for an element to ignore
_MAX_SAMPLE_BYTES = 1_000_000


class ContentDiff:
    """An object that describes how each page differs from its published version, and then gives overall hints."""

    def __init__(self, site: Site, old_sitemap: str | None) -> None:
        """`old_sitemap` is the folder, file or URL that the user gave for the earlier sitemap, if any."""
        self._site = site
        self._selectors = site.wanted.selectors
        self._old_pages = OldPages(old_sitemap, site.settings.root, site.addresses)
        self._samples: list[PageVersions] = []
        self._pages_without_old_version = 0

    def lines(self, url: str) -> list[str] | None:
        """Return what differs in the page that is listed at this URL, or None if there is no way to tell."""
        path = path_for_url(self._site, url)
        if not path or not self._site.tree.is_file(path):
            return None
        new = self._site.markup_at(path) if html_stem(path) else None
        if new is None:
            return ["file: it is compared whole, byte by byte"]
        old = self._old_markup(url, new)
        if old is None:
            self._pages_without_old_version += 1
            return None

        lines = changes_between(old, new, path, self._selectors)
        if lines:
            self._add_sample(PageVersions(old, new, path))
        if len(lines) > _MAX_LINES:
            return [*lines[:_MAX_LINES], f"and {len(lines) - _MAX_LINES:,} more"]
        return lines

    def _old_markup(self, url: str, new: bytes) -> bytes | None:
        """Return the page as it was published, or None if no usable copy is found."""
        old = self._old_pages.read(url)
        if old is None or not is_parsed_whole(old.markup, len(old.markup)):
            return None
        # Git may have the page as it is now, which tells nothing about what was published.
        if old.markup == new and self._site.has_fingerprints:
            return None
        return old.markup

    def _add_sample(self, page: PageVersions) -> None:
        """Add a page to the sample from which a value for `content-ignore` is suggested, unless the page is too large.

        Only the pages whose paths have the lowest hashes stay in the sample, so that it is spread over the site.
        """
        if max(len(page.old), len(page.new)) > _MAX_SAMPLE_BYTES:
            return
        self._samples.append(page)
        self._samples.sort(key=lambda sample: xxh3_64_intdigest(sample.path))
        del self._samples[_MAX_SAMPLES:]

    def hints(self) -> Iterator[Notice]:
        """Yield the hints about the pages that `lines` has been called for."""
        if self._pages_without_old_version:
            if self._old_pages.downloads_left:
                cause = "no earlier version of them was found"
                source = "the folder of the last release, or the live site's address,"
            else:
                cause = f"fsmap downloads {MOST_DOWNLOADS} at most, and stops at an error"
                source = "the folder of the last release"
            yield messages.NO_OLD_PAGES(pages=self._pages_without_old_version, cause=cause, source=source)

        if self._site.has_fingerprints:
            setting = suggest_content_ignore(self._samples, self._selectors)
            if setting:
                yield messages.IGNORE_ONE_ELEMENT(setting=json.dumps(setting, ensure_ascii=False))
