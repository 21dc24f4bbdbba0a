"""Finds the file that a path or URL from the user stands for."""

import os
from pathlib import Path

from fsmap.errors import UsageError
from fsmap.scan.folders import page_suffixes
from fsmap.scan.tree import SEPARATOR, folder_of
from fsmap.survey.site import Site
from fsmap.textfile import name_bytes
from fsmap.urls import resolve


def path_of(site: Site, target: str) -> bytes:
    settings = site.settings
    given, root = Path(os.path.abspath(target)), Path(os.path.abspath(settings.root))
    relative = [given.relative_to(root)] if given.is_relative_to(root) else []
    for real in (given, Path(os.path.realpath(given.parent), given.name)):
        relative += [Path(os.fsdecode(path)) for path in site.tree.site_paths(os.fsencode(real) + SEPARATOR)]
    for each in (*relative, Path(os.path.normpath(target.lstrip("/") or "."))):
        path = os.fsencode(each.as_posix()) if each.parts else b""
        if ".." not in each.parts and not each.anchor and site.tree.exists(path):
            return _page_at(site, path)
    if behind := path_behind(site, resolve(f"./{target.lstrip('/')}", settings.base_url) or settings.base_url):
        return behind
    raise UsageError(f"{target} is not under the root, {settings.root}. Name a file there or its URL, or use --root.")


def _page_at(site: Site, path: bytes) -> bytes:
    """The path itself, or for a folder its index file, or else the folder with its slash."""
    if not site.tree.is_folder(path):
        return path
    folder = path + b"/" if path else b""
    return next(filter(site.tree.exists, (folder + name_bytes(name) for name in site.settings.index_name)), folder)


def path_behind(site: Site, url: str) -> bytes | None:
    """The file that is listed at `url`, or else one that answers to it in another spelling."""
    addresses = site.addresses
    if not (url + "/").startswith(addresses.base):
        raise UsageError(f"{url} is not under the base URL, {addresses.base}. Check both.")
    if (address := addresses.address_in(url)) is None or b"\0" in address:
        return None
    paths = [*addresses.paths_behind(address, page_suffixes(site.settings)), address]
    for path in paths:
        if site.urls_in(folder_of(path)).get(path.rpartition(b"/")[2]) == addresses.url(address):
            return path
    found = [_page_at(site, path.rstrip(b"/")) for path in paths if site.tree.exists(path)]
    return min(found, key=lambda path: path.endswith(b"/"), default=None)
