"""Finds the verdict on one file or URL."""

import os
from pathlib import Path
from typing import NamedTuple

from fsmap.engine.compose import Page
from fsmap.engine.preview import Preview
from fsmap.errors import UsageError
from fsmap.pages.robots import ROBOTS_FILE
from fsmap.scan.folders import Skip, page_suffixes
from fsmap.scan.keys import END, EXTRA_SECTION
from fsmap.textfile import name_bytes
from fsmap.urls import resolve, without_spelling


class Listed(NamedTuple):
    page: Page
    file: str  # of the sitemap


def explain(preview: Preview, target: str) -> Listed | Skip:
    """`target` is a URL, or a path from the working folder or from the root."""
    url = resolve(target) if "://" in target else None
    path = _path_behind(preview, url) if url else _path_of(preview, target)
    store = preview.site.store
    if path is None:
        runs = store.runs((EXTRA_SECTION, END))
        if page := next((page for page in preview.pages(runs) if page.entry.url == url), None):
            return Listed(page, preview.file_with(page.entry.url))
        raise UsageError(f"No file under {preview.site.settings.root} answers to {target}. Check the URL and the root.")
    folder = path[: path.rfind(b"/") + 1]
    if page := next((page for page in preview.pages(store.runs_of(folder)) if page.path == path), None):
        return Listed(page, preview.file_with(page.entry.url))
    return _why_not(preview, path)


def _why_not(preview: Preview, path: bytes) -> Skip:
    site = preview.site
    for folder in (b"", *(path[: end + 1] for end, byte in enumerate(path) if byte == ord("/"))):
        for skip in (skip for run in site.store.runs_of(folder) for skip in run.skips):
            if skip.path == path and skip.reason == "robots":
                return skip._replace(
                    why=f"{skip.why} ({ROBOTS_FILE}:{site.drafter.judge.robots.line_against(skip.url)})"
                )
            if skip.path == path:
                return skip
            if skip.path.endswith(b"/") and path.startswith(skip.path):
                why = f"the folder {os.fsdecode(skip.path)} is left out: {skip.why}"
                return skip._replace(path=path, why=why)
    if path.endswith(b"/") or not path:
        return Skip(path or b"./", "not a page", f"it is a folder with no {' or '.join(site.settings.index_name)}")
    if path.lower().endswith(page_suffixes(site.settings)):
        raise UsageError(f"The root has no page named {os.fsdecode(path)}. Check its letter case.")
    return Skip(path, "not a page", f"its extension is none of --ext: {', '.join(site.settings.ext)}")


def _path_of(preview: Preview, target: str) -> bytes:
    settings, real_root = preview.site.settings, preview.site.tree.root
    given = Path(os.path.abspath(target))
    roots = [root for root in (Path(os.path.abspath(settings.root)), real_root) if given.is_relative_to(root)]
    candidates = [*(given.relative_to(root) for root in roots), Path(os.path.normpath(target.lstrip("/") or "."))]
    for path in candidates:
        if ".." not in path.parts and not path.anchor and os.path.lexists(real_root / path):
            return _page_at(preview, os.fsencode(path.as_posix()) if path.parts else b"")
    if behind := _path_behind(preview, resolve(f"./{target.lstrip('/')}", settings.base_url) or settings.base_url):
        return behind
    raise UsageError(f"{target} is not under the root, {settings.root}. Name a file there or its URL, or use --root.")


def _page_at(preview: Preview, path: bytes) -> bytes:
    """A folder stands for its index file."""
    root = preview.site.tree.real
    if not os.path.isdir(root + path):
        return path
    folder = path + b"/" if path else b""
    indexes = (folder + name_bytes(name) for name in preview.site.settings.index_name)
    return next((index for index in indexes if os.path.lexists(root + index)), folder)


def _path_behind(preview: Preview, url: str) -> bytes | None:
    """The file that is listed at `url`, or else one that answers to it in another spelling."""
    site, addresses = preview.site, preview.site.drafter.judge.addresses
    if not (url + "/").startswith(addresses.base):
        raise UsageError(f"{url} is not under the base URL, {addresses.base}. Check both.")
    if (address := addresses.address_in(url)) is None or b"\0" in address:
        return None
    runs = [run for folder in sorted(addresses.folders_behind(address)) for run in site.store.runs_of(folder)]
    if page := next((page for page in preview.pages(runs) if page.entry.url == addresses.url(address)), None):
        return page.path
    stem = os.fsencode(without_spelling(os.fsdecode(address)))
    spellings = (address, *(stem + suffix for suffix in page_suffixes(site.settings)), stem)
    found = [_page_at(preview, path.rstrip(b"/")) for path in spellings if os.path.lexists(site.tree.real + path)]
    return min(found, key=lambda path: path.endswith(b"/"), default=None)
