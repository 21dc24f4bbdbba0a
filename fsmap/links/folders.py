"""Reads the links in pages, one folder at a time, and caches them.

The pages of a folder share most of their links, so each distinct link is resolved only once for the folder.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from xxhash import xxh3_128

from fsmap.site.site import Site
from fsmap.standards.urls import host_of, resolve

Mentions = list[tuple[bytes, int]]  # the name of each page that has a link, with the line
# By the target's URL, and then by the fragment, which is empty for the links that have none.
LinksByTarget = dict[str, dict[str, Mentions]]


class _Summary(NamedTuple):
    stamp: bytes  # of the pages' names, URLs and bytes
    anchors: dict[bytes, str]  # by the page's name, one a line


class FolderLinks:
    """The links and anchors of the site's pages.

    The links are stored in the cache and loaded one folder at a time, to save memory.
    """

    def __init__(self, site: Site, pages: Mapping[bytes, Mapping[bytes, str]]) -> None:
        """`pages` names the pages to read. It maps each folder to a dict from file names to URLs."""
        self._site = site
        self._pages = pages
        self._summaries: dict[bytes, _Summary] = {}

    def links_from(self, folder: bytes) -> LinksByTarget:
        self._summary_of(folder)
        links: LinksByTarget = self._site.recall(f"links {folder!r}")
        return links

    def anchors_in(self, path: bytes) -> set[str] | None:
        """Return the page's anchors (each `id` and `<a name>`), or None if it is not one of the pages to read."""
        parent, slash, name = path.rpartition(b"/")
        folder = parent + slash
        if folder not in self._pages:
            return None
        lines = self._summary_of(folder).anchors.get(name)
        return None if lines is None else set(lines.split("\n"))

    def _summary_of(self, folder: bytes) -> _Summary:
        """Return the summary of a folder, after bringing its cached links up to date if this is the first call."""
        if folder not in self._summaries:
            self._summaries[folder] = self._refreshed(folder, self._pages[folder])
        return self._summaries[folder]

    def _refreshed(self, folder: bytes, urls: Mapping[bytes, str]) -> _Summary:
        site = self._site
        cached = site.recall(f"anchors {folder!r}")
        if cached and _Summary(*cached).stamp == self._stamp_of(folder, urls):
            return _Summary(*cached)

        stamp = xxh3_128(repr(urls).encode())
        reader = _Reader(site.addresses.base)
        for name, url in urls.items():
            markup = site.markup_at(folder + name)
            stamp.update(_digest(markup))
            if markup is not None:
                reader.read(name, url, markup)
        summary = _Summary(stamp.digest(), reader.anchors)
        site.remember(f"links {folder!r}", {url: dict(by_fragment) for url, by_fragment in reader.links.items()})
        site.remember(f"anchors {folder!r}", tuple(summary))
        return summary

    def _stamp_of(self, folder: bytes, urls: Mapping[bytes, str]) -> bytes:
        """Return a hash of the names, URLs and contents of a folder's pages, which shows whether the cache is stale.

        Modification times would not do, since a generator rewrites every page in each build.
        """
        stamp = xxh3_128(repr(urls).encode())
        for name in urls:
            stamp.update(_digest(self._site.markup_at(folder + name)))
        return stamp.digest()


class _Reader:
    def __init__(self, base_url: str) -> None:
        self._own_host = host_of(base_url).removeprefix("www.")
        self._targets: dict[str, dict[str, str | None]] = defaultdict(dict)  # by the folder's URL and the reference
        self.links: LinksByTarget = defaultdict(lambda: defaultdict(list))
        self.anchors: dict[bytes, str] = {}

    def read(self, name: bytes, url: str, markup: bytes) -> None:
        from fsmap.links.markup import links_in  # a run with no changed page never loads the parser

        page = links_in(markup, name)
        self.anchors[name] = "\n".join(page.anchors)
        base = (page.base and resolve(page.base, url)) or url
        known = self._targets[base.partition("?")[0].rpartition("/")[0]]
        for reference, line in page.lines.items():
            address, _, fragment = reference.strip().partition("#")
            if not address and base == url:
                target: str | None = url
            elif not address or address[0] == "?":  # Only these depend on more than the folder.
                target = self._target(address, base)
            elif address in known:
                target = known[address]
            else:
                target = known[address] = self._target(address, base)
            if target and not (target == url and is_found(fragment, page.anchors)):
                self.links[target][fragment].append((name, line))

    def _target(self, address: str, base: str) -> str | None:
        """Resolve a link's `address` against `base`. Return None if it is not a web URL on this site's host."""
        url = resolve(address, base)
        return url if url and host_of(url).removeprefix("www.") == self._own_host else None


def is_found(fragment: str, anchors: set[str]) -> bool:
    """Return whether a URL's `#fragment` works on a page that has these anchors.

    Some fragments need no anchor: an empty one, `#top`, a text fragment, and a script's route such as `#/a` or `#!a`.
    """
    if not fragment or fragment in anchors:
        return True
    name = fragment.partition(":~:")[0]  # what follows is text to highlight
    is_route_for_a_script = name.startswith(("/", "!"))
    return is_route_for_a_script or name in anchors or unquote(name) in anchors or unquote(name).lower() in ("", "top")


def _digest(markup: bytes | None) -> bytes:
    return xxh3_128(markup or b"").digest()
