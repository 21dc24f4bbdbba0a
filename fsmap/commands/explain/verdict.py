"""Finds the file that a path or URL stands for, and why it is listed or not."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from fsmap.commands.preview import Preview
from fsmap.errors import UsageError
from fsmap.hosts.server import Step
from fsmap.redirects.answers import Answers, describe
from fsmap.scan.folders import page_suffixes
from fsmap.scan.skips import Skip
from fsmap.scan.tree import SEPARATOR, folder_of, folders_down_to
from fsmap.site.pages import Page
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem, resolve
from fsmap.system.textfile import name_bytes


class ListedAt(NamedTuple):
    page: Page
    file: str  # of the sitemap


class Explanation(NamedTuple):
    verdict: ListedAt | Skip
    steps: list[Step]  # from its address on. Empty where that simply answers with its file


def explain(preview: Preview, target: str) -> Explanation:
    """Why `target` is listed or not. It is a URL, or a path from the working folder or from the root."""
    site, explainer = preview.site, Explainer(preview.site)
    url = resolve(target) if "://" in target else None
    path = None if url else _existing_path(site, target)
    if path is None:
        url = url or resolve(f"./{target.lstrip('/')}", site.settings.base_url) or site.settings.base_url
        path = path_behind(site, url)
    pages = preview.pages(site.part_ranges_with(path))
    verdict: ListedAt | Skip | None
    if page := next((page for page in pages if page.path == path and (path or page.url == url)), None):
        verdict, url = ListedAt(page, preview.file_with(page.url)), url or page.url
    else:
        verdict = explainer.why_extra_url_is_not_listed(url or "") if path is None else explainer.why_not_listed(path)
        url = url or (verdict and verdict.url)
    steps = explainer.answers.steps(url) if url else []
    if len(steps) == 1 and not (steps[0].response.place or steps[0].response.is_redirect):
        is_wrong_spelling = path is not None and steps[0].response.status == 404 and isinstance(verdict, ListedAt)
        steps = steps if is_wrong_spelling else []
    if verdict:
        return Explanation(verdict, steps)
    if steps:
        response = steps[0].response
        reason = "redirect" if response.is_redirect else "refused" if response.is_refusal else "no file"
        return Explanation(
            Skip(reason, f"it has no file, and answers {describe(response)}", path=steps[0].url.encode()), steps
        )
    if "://" in target:
        raise UsageError(
            f"No file under {site.settings.root} answers to {target}, nor does a rule. Check the URL and the root."
        )
    raise UsageError(
        f"{target} is not under the root, {site.settings.root}. Name a file there or its URL, or use --root."
    )


def hashed_content(site: Site, path: bytes) -> list[str]:
    """What the fingerprint of the file at `path` covers, as lines to read."""
    from fsmap.pages.html import content_lines  # which loads the parser

    if not site.tree.is_file(path):
        return ["nothing, since it has no file"]
    if not html_stem(path) or (markup := site.markup_at(path)) is None:
        return ["every byte of the file, apart from carriage returns"]
    parts = content_lines(markup, path, site.wanted.selectors)
    return [f"{kind}: {line}" for kind, lines in parts.items() if kind != "linked" for line in lines]


class Explainer:
    """Looks up why files are not listed. It remembers the last few folders, so it can be asked about many."""

    def __init__(self, site: Site) -> None:
        self._site, self.answers = site, Answers(site)
        self._skips_in = lru_cache(maxsize=64)(lambda folder: _by_path(site.skips_in(folder)))

    def why_not_listed(self, path: bytes) -> Skip:
        settings = self._site.settings
        folders = folders_down_to(path)
        for folder, inner in zip(folders, [*folders[1:], path], strict=True):
            if skip := self._skips_in(folder).get(inner) or self._skips_in(folder).get(folder):
                why = f"the folder {os.fsdecode(skip.path)} is left out: {skip.cause}"
                return skip if skip.path == path else skip._replace(path=path, cause=why)
        if path.endswith(b"/") or not path:
            return Skip("not a page", f"it is a folder with no {' or '.join(settings.index_name)}", path=path or b"./")
        if path.lower().endswith(page_suffixes(settings)):
            raise UsageError(f"The root has no page named {os.fsdecode(path)}. Check its letter case.")
        return Skip("not a page", f"its extension is none of --ext: {', '.join(settings.ext)}", path=path)

    def why_extra_url_is_not_listed(self, url: str) -> Skip | None:
        return self._extra_skips.get(url.encode())

    def why_gone(self, url: str) -> tuple[str, str]:
        """The reason, and a clause for people, why a URL of some other sitemap is not listed."""
        site = self._site
        if not (url + "/").startswith(site.addresses.base):
            return "outside", f"it is not under {site.addresses.base}"
        path = path_behind(site, url)
        if path and (listed := site.urls_in(folder_of(path)).get(path.rpartition(b"/")[2])):
            return "moved", f"its page is listed as {listed}"
        with suppress(UsageError):
            skip = self.why_extra_url_is_not_listed(url) if path is None else self.why_not_listed(path)
            if skip and not (skip.path.endswith(b"/") and skip.reason == "not a page"):
                return skip.reason, skip.why
        return "missing", "no file answers to it"

    @cached_property
    def _extra_skips(self) -> dict[bytes, Skip]:
        return _by_path(self._site.skipped_extra_urls())


def _by_path(skips: Iterable[Skip]) -> dict[bytes, Skip]:
    return {skip.path: skip for skip in skips}


def _existing_path(site: Site, target: str) -> bytes | None:
    settings = site.settings
    given, root = Path(os.path.abspath(target)), Path(os.path.abspath(settings.root))
    relative = [given.relative_to(root)] if given.is_relative_to(root) else []
    for real in (given, Path(os.path.realpath(given.parent), given.name)):
        relative += [Path(os.fsdecode(path)) for path in site.tree.site_paths(os.fsencode(real) + SEPARATOR)]
    for each in (*relative, Path(os.path.normpath(target.lstrip("/") or "."))):
        path = os.fsencode(each.as_posix()) if each.parts else b""
        if ".." not in each.parts and not each.anchor and site.tree.exists(path):
            return _page_at(site, path)
    return None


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
    if listed := site.listed_file_at(addresses.url(address)):
        return listed
    paths = [*addresses.paths_at(url), address]
    found = [_page_at(site, path.rstrip(b"/")) for path in paths if site.tree.exists(path)]
    return min(found, key=lambda path: path.endswith(b"/"), default=None)
