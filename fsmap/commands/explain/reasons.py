"""Looks up why a file or URL is not in the sitemap."""

import os
from collections.abc import Iterable
from functools import cached_property, lru_cache

from fsmap.commands.explain.paths import path_for_url
from fsmap.errors import UsageError
from fsmap.redirects.answers import Answers
from fsmap.scan.folders import page_suffixes
from fsmap.scan.skips import Skip
from fsmap.scan.tree import folder_of, folders_down_to
from fsmap.site.site import Site

_NOT_A_PAGE = "not a page"
_FILE_IS_GONE = Skip("missing", "the file is gone")
_FOLDERS_REMEMBERED = 64


class Explainer:
    """An object that says why files are not listed. It caches recent folders, so it is cheap to ask about many."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._skips_in = lru_cache(_FOLDERS_REMEMBERED)(lambda folder: _by_path(site.skips_in(folder)))
        self.answers = Answers(site)

    def why_not_listed(self, path: bytes | None, url: str) -> Skip | None:
        """Return why the file at `path` is not listed, or if there is no file, why `url` is not.

        The result is None for a URL that has no file and is not one of the extra URLs that were left out.
        """
        if path is None:
            return self._extra_url_skips.get(url.encode())
        return self._recorded_skip(path) or self._why_not_a_page(path)

    def why_removed(self, url: str) -> Skip:
        """Return why a URL from another sitemap is not listed now."""
        site = self._site
        if not (url + "/").startswith(site.addresses.base):
            return Skip("outside", f"it is not under {site.addresses.base}")

        path = path_for_url(site, url)
        if path:
            name = path.rpartition(b"/")[2]
            new_url = site.urls_in(folder_of(path)).get(name)
            if new_url:
                return Skip("moved", f"its page is listed as {new_url}")

        try:
            skip = self.why_not_listed(path, url)
        except UsageError:  # The file's name now has another letter case.
            return _FILE_IS_GONE
        if skip is None:
            return _FILE_IS_GONE
        is_folder_without_index = skip.reason == _NOT_A_PAGE and skip.path.endswith(b"/")
        return _FILE_IS_GONE if is_folder_without_index else skip

    def _recorded_skip(self, path: bytes) -> Skip | None:
        """Return the reason that the scan recorded for leaving out this path, or a folder above it."""
        folders = folders_down_to(path)
        children = [*folders[1:], path]
        for folder, child in zip(folders, children, strict=True):
            skips = self._skips_in(folder)
            skip = skips.get(child) or skips.get(folder)
            if skip is None:
                continue
            if skip.path == path:
                return skip
            return skip._replace(path=path, cause=f"the folder {os.fsdecode(skip.path)} is left out: {skip.cause}")
        return None

    def _why_not_a_page(self, path: bytes) -> Skip:
        """Return why the scan took no notice of a path that exists."""
        settings = self._site.settings
        if path.endswith(b"/") or not path:
            return Skip(_NOT_A_PAGE, f"it is a folder with no {' or '.join(settings.index_name)}", path=path or b"./")
        if path.lower().endswith(page_suffixes(settings)):  # A disk that ignores case found it under another name.
            raise UsageError(f"The root has no page named {os.fsdecode(path)}. Check its letter case.")
        return Skip(_NOT_A_PAGE, f"its extension is not one of those in --ext ({', '.join(settings.ext)})", path=path)

    @cached_property
    def _extra_url_skips(self) -> dict[bytes, Skip]:
        return _by_path(self._site.skipped_extra_urls())


def _by_path(skips: Iterable[Skip]) -> dict[bytes, Skip]:
    return {skip.path: skip for skip in skips}
