"""Finds the file in the site that a user's path or a URL stands for."""

import os
from pathlib import Path

from fsmap.errors import UsageError
from fsmap.scan.tree import SEPARATOR
from fsmap.site.site import Site
from fsmap.system.textfile import name_bytes


def path_for_argument(site: Site, target: str) -> bytes | None:
    """Return the path in the site of the file or folder that the user named, or None if there is none.

    The target is first read as a path from the working folder, and then as a path from the root.
    """
    absolute = Path(os.path.abspath(target))
    root = Path(os.path.abspath(site.settings.root))
    candidates = []
    if absolute.is_relative_to(root):
        candidates.append(absolute.relative_to(root))
    # The target may lie in a mounted folder, or be reached through a symbolic link to a folder.
    with_real_parent = Path(os.path.realpath(absolute.parent), absolute.name)
    for on_disk in (absolute, with_real_parent):
        for path in site.tree.site_paths(os.fsencode(on_disk) + SEPARATOR):
            candidates.append(Path(os.fsdecode(path)))
    candidates.append(Path(os.path.normpath(target.lstrip("/") or ".")))

    for candidate in candidates:
        if ".." in candidate.parts or candidate.anchor:
            continue
        path = os.fsencode(candidate.as_posix()) if candidate.parts else b""
        if site.tree.exists(path):
            return _page_at(site, path)
    return None


def path_for_url(site: Site, url: str) -> bytes | None:
    """Return the path of the file that is listed at this URL, or else of one that has another form of the URL.

    A folder with no index file is the last choice. The result is None if there is no such file or folder.
    """
    addresses = site.addresses
    if not (url + "/").startswith(addresses.base):
        raise UsageError(f"{url} is not under the base URL, {addresses.base}. Check the URL and --base-url.")
    address = addresses.address_in(url)
    if address is None or b"\0" in address:
        return None
    listed_path = site.listed_file_at(addresses.url(address))
    if listed_path:
        return listed_path
    candidates = [*addresses.paths_at(url), address]
    existing = [_page_at(site, path.rstrip(b"/")) for path in candidates if site.tree.exists(path)]
    return min(existing, key=lambda path: path.endswith(b"/"), default=None)


def _page_at(site: Site, path: bytes) -> bytes:
    """Return a file's path as it is. For a folder, return its index file, or else its path with a final slash."""
    if not site.tree.is_folder(path):
        return path
    folder = path + b"/" if path else b""
    for name in site.settings.index_name:
        index_file = folder + name_bytes(name)
        if site.tree.exists(index_file):
            return index_file
    return folder
