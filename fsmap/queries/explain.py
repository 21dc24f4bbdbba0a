"""Finds the verdict on one file or URL."""

import os
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import UsageError
from fsmap.queries.preview import Preview
from fsmap.scan.folders import page_suffixes
from fsmap.scan.keys import EXTRA_URLS
from fsmap.scan.skips import Skip
from fsmap.scan.tree import SEPARATOR, folder_of, folders_down_to
from fsmap.survey.pages import Page
from fsmap.survey.site import Site
from fsmap.textfile import name_bytes
from fsmap.urls import resolve


class ListedAt(NamedTuple):
    page: Page
    file: str  # of the sitemap


def explain(preview: Preview, target: str) -> ListedAt | Skip:
    """`target` is a URL, or a path from the working folder or from the root."""
    site = preview.site
    url = resolve(target) if "://" in target else None
    path = _path_behind(site, url) if url else _path_of(site, target)
    pages = preview.pages(EXTRA_URLS if path is None else site.store.span_of(folder_of(path)))
    if page := next((page for page in pages if page.path == path and (path or page.url == url)), None):
        return ListedAt(page, preview.file_with(page.url))
    if path is not None:
        return why_not_listed(site, path)
    if skip := next(
        (skip for batch in site.store.batches(EXTRA_URLS) for skip in batch.skips if skip.url == url), None
    ):
        return skip
    raise UsageError(f"No file under {site.settings.root} answers to {target}. Check the URL and the root.")


def why_not_listed(site: Site, path: bytes) -> Skip:
    for folder in folders_down_to(path):
        for skip in (skip for batch in site.store.batches_of(folder) for skip in batch.skips):
            if skip.path == path:
                return skip
            if skip.path.endswith(b"/") and path.startswith(skip.path):
                return skip._replace(path=path, why=f"the folder {os.fsdecode(skip.path)} is left out: {skip.why}")
    if path.endswith(b"/") or not path:
        return Skip(path or b"./", "not a page", f"it is a folder with no {' or '.join(site.settings.index_name)}")
    if path.lower().endswith(page_suffixes(site.settings)):
        raise UsageError(f"The root has no page named {os.fsdecode(path)}. Check its letter case.")
    return Skip(path, "not a page", f"its extension is none of --ext: {', '.join(site.settings.ext)}")


def _path_of(site: Site, target: str) -> bytes:
    settings = site.settings
    given, root = Path(os.path.abspath(target)), Path(os.path.abspath(settings.root))
    relative = [given.relative_to(root)] if given.is_relative_to(root) else []
    relative += [Path(os.fsdecode(path)) for path in site.tree.site_paths(os.fsencode(given) + SEPARATOR)]
    for each in (*relative, Path(os.path.normpath(target.lstrip("/") or "."))):
        path = os.fsencode(each.as_posix()) if each.parts else b""
        if ".." not in each.parts and not each.anchor and site.tree.exists(path):
            return _page_at(site, path)
    if behind := _path_behind(site, resolve(f"./{target.lstrip('/')}", settings.base_url) or settings.base_url):
        return behind
    raise UsageError(f"{target} is not under the root, {settings.root}. Name a file there or its URL, or use --root.")


def _page_at(site: Site, path: bytes) -> bytes:
    """The path itself, or for a folder its index file, or else the folder with its slash."""
    if not site.tree.is_folder(path):
        return path
    folder = path + b"/" if path else b""
    return next(filter(site.tree.exists, (folder + name_bytes(name) for name in site.settings.index_name)), folder)


def _path_behind(site: Site, url: str) -> bytes | None:
    """The file that is listed at `url`, or else one that answers to it in another spelling."""
    addresses = site.addresses
    if not (url + "/").startswith(addresses.base):
        raise UsageError(f"{url} is not under the base URL, {addresses.base}. Check both.")
    if (address := addresses.address_in(url)) is None or b"\0" in address:
        return None
    for folder in sorted(addresses.folders_behind(address)):
        for name, listed in site.urls_in(folder).items():
            if listed == addresses.url(address):
                return folder + name
    paths = [*addresses.paths_behind(address, page_suffixes(site.settings)), address]
    found = [_page_at(site, path.rstrip(b"/")) for path in paths if site.tree.exists(path)]
    return min(found, key=lambda path: path.endswith(b"/"), default=None)
