"""Turns the site's links into findings. A finding is one problem, such as a dead URL, with all the links to it."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from fsmap.links.folders import FolderLinks, Mentions, is_found
from fsmap.links.targets import LinkTargets, Target
from fsmap.links.visible import visible_pages
from fsmap.redirects.answers import Answers
from fsmap.site.site import Site
from fsmap.standards.urls import page_key
from fsmap.wording import EXAMPLES, some

KINDS = ("link", "address", "anchor", "redirect", "base-path", "orphan")
_PAGES_REMEMBERED = 256

Place = tuple[bytes, int]  # a page's path, and a line in it


class LinkFinding(NamedTuple):
    kind: str
    url: str  # the target, or the orphan
    why: str
    places: list[Place]  # that link there
    suggestion: str | None = None
    urls: tuple[str, ...] = ()  # that a dead link passes through

    @property
    def is_broken(self) -> bool:
        return self.kind in ("link", "address")

    def pages(self, most: int | None = None) -> list[str]:
        """Return the file and line of each link to this URL, like `a.html:12`. `most` limits how many."""
        return [f"{os.fsdecode(path)}:{line}" for path, line in self.places[:most]]

    def detail(self, names_every_page: bool = False) -> str:
        """Return what is wrong, what to link to instead, and where the links are."""
        clauses = [self.why]
        if self.suggestion and self.kind != "redirect":  # whose reason says where it ends
            clauses.append(f"probably moved to {self.suggestion}" if self.is_broken else f"use {self.suggestion}")
        if self.places:
            pages = ", ".join(self.pages()) if names_every_page else some(self.pages(EXAMPLES), len(self.places))
            clauses.append(f"linked from {pages}")
        return "; ".join(clauses)


class ChangedScope(NamedTuple):
    """The pages that were added, edited or removed, to which `--changed` limits the findings."""

    added: Collection[str]  # URLs
    edited: Collection[str]
    removed: Collection[str]  # by `page_key`

    def has_page(self, url: str) -> bool:
        return url in self.added or url in self.edited

    def may_involve(self, urls: Iterable[str]) -> bool:
        """Return whether the links in the pages at these URLs can matter to the change.

        Any page may link to an added or a removed page. If there is neither, only the edited pages matter.
        """
        return bool(self.added or self.removed) or any(map(self.has_page, urls))

    def breaks(self, target: Target) -> bool:
        return any(page_key(url.partition("?")[0]) in self.removed for url in target.urls)


def findings_in(site: Site, answers: Answers, targets: LinkTargets, scope: ChangedScope | None) -> list[LinkFinding]:
    """Return the findings about links, and about orphans, which are listed pages that no other page links to.

    With a `scope`, return only the findings that involve the pages which it names as added, edited or removed.
    """
    survey = _Survey(site, answers, targets, scope)
    return [*survey.about_links(), *survey.about_orphans()]


class _Survey:
    def __init__(self, site: Site, answers: Answers, targets: LinkTargets, scope: ChangedScope | None) -> None:
        self._site = site
        self._scope = scope
        self._pages = visible_pages(site, answers)
        self._folders = FolderLinks(site, self._pages)
        self._target = cache(targets.of)
        self._anchors_in = lru_cache(_PAGES_REMEMBERED)(self._folders.anchors_in)
        self._linked: set[bytes | None] = set()  # the files that another page links to
        self._places: dict[tuple[str, str], list[Place]] = defaultdict(list)  # by the URL, and any missing fragment
        for folder, urls in self._pages.items():
            if scope and not scope.may_involve(urls.values()):
                continue
            for url, by_fragment in self._folders.links_from(folder).items():
                self._note(folder, url, by_fragment)

    def about_links(self) -> Iterator[LinkFinding]:
        for (url, fragment), all_places in self._places.items():
            target = self._target(url)
            places = sorted(set(all_places))
            if fragment:
                yield LinkFinding("anchor", f"{url}#{fragment}", "the page has no such anchor", places)
            else:
                yield LinkFinding(target.fault, url, target.why, places, target.suggestion, target.urls)

    def about_orphans(self) -> Iterator[LinkFinding]:
        for path, url in self._site.listed_files():
            is_home = path in self._site.addresses.index_names
            if not (is_home or path in self._linked) and (not self._scope or url in self._scope.added):
                yield LinkFinding("orphan", url, "no other page links to it", [])

    def _note(self, folder: bytes, url: str, by_fragment: dict[str, Mentions]) -> None:
        target = self._target(url)
        if target.file not in self._linked:
            sources = (folder + name for mentions in by_fragment.values() for name, _ in mentions)
            if any(source != target.file for source in sources):
                self._linked.add(target.file)
        for fragment, mentions in by_fragment.items():
            if target.fault:
                self._add((url, ""), folder, mentions, target)
            elif fragment and target.file:
                anchors = self._anchors_in(target.file)
                if anchors is not None and not is_found(fragment, anchors):
                    self._add((url, fragment), folder, mentions, target)

    def _add(self, key: tuple[str, str], folder: bytes, mentions: Mentions, target: Target) -> None:
        scope, urls = self._scope, self._pages[folder]
        if scope and not scope.breaks(target):
            mentions = [(name, line) for name, line in mentions if scope.has_page(urls[name])]
        if mentions:
            self._places[key] += [(folder + name, line) for name, line in mentions]
