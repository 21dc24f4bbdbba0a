"""Finds the pages that a visitor can get, whether or not the sitemap lists them."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from fsmap.pages.facts import Wanted
from fsmap.pages.read import read_facts
from fsmap.redirects.answers import Answers
from fsmap.rules.ignore import DEFAULT_PLACE
from fsmap.scan.skips import Skip
from fsmap.scan.tree import SEPARATOR, folder_of
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem, same_page

# The reasons for which only search engines are kept from a page. The other reasons mean that it is no page.
_STILL_A_PAGE = {"noindex", "canonical", "robots", "generator", "version", "draft", "duplicate", "error-page"}
_ERROR_PAGE = b"404.html"
_NOT_ENTERED = (b".", b"node_modules")


def visible_pages(site: Site, answers: Answers) -> dict[bytes, dict[bytes, str]]:
    """Return a dict that maps each folder to a dict from the file names of its HTML pages to their URLs."""
    pages: dict[bytes, dict[bytes, str]] = defaultdict(dict)
    for path, url in [*site.listed_files(), *_unlisted_pages(site, answers)]:
        folder = folder_of(path)
        if html_stem(path) is not None:
            pages[folder][path.removeprefix(folder)] = url
    return pages


def _unlisted_pages(site: Site, answers: Answers) -> Iterator[tuple[bytes, str]]:
    for skip in filter(_may_be_visited, site.skips()):
        paths = _files_below(skip.path, site) if skip.path.endswith(b"/") else [skip.path]
        for path in paths:
            url = _url_that_serves(path, site, answers) if _is_whole_page(path, site) else None
            if url:
                yield path, url


def _may_be_visited(skip: Skip) -> bool:
    if skip.reason != "ignored":
        return skip.reason in _STILL_A_PAGE
    return skip.place != DEFAULT_PLACE or skip.path.rpartition(b"/")[2] == _ERROR_PAGE


def _files_below(folder: bytes, site: Site) -> Iterator[bytes]:
    """Yield the path of every file under `folder`, except hidden ones and those in `node_modules`.

    This reads the disk, since it is for a folder that the scan left out.
    """
    top = site.tree.real(folder)
    for real, folders, files in os.walk(top):
        folders[:] = sorted(name for name in folders if not name.startswith(_NOT_ENTERED))
        below = os.path.join(real, b"").removeprefix(top).replace(SEPARATOR, b"/")
        yield from (folder + below + name for name in sorted(files) if not name.startswith(_NOT_ENTERED))


def _is_whole_page(path: bytes, site: Site) -> bool:
    """Return whether the file is a complete HTML page, and not an unrendered template or a part of a page.

    The links in a template or a part are not meant to be resolved against that file's own URL.
    """
    if html_stem(path) is not None:
        with suppress(OSError):
            real = site.tree.real(path)
            facts = read_facts(real, path, os.path.getsize(real), Wanted()).facts
            return not (facts.is_template or facts.is_fragment)
    return False


def _url_that_serves(path: bytes, site: Site, answers: Answers) -> str | None:
    folder, name = folder_of(path), path.rpartition(b"/")[2]
    usual = site.addresses.usual_url(folder, name, name in site.addresses.index_names)
    for url in (usual, site.addresses.url(path)):
        last = answers.steps(url)[-1]
        if last.response.status == 200 and last.response.file == path and same_page(last.url, url):
            return last.url
    return None
