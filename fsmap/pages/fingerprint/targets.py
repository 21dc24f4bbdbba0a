"""Writes the URL of each link and image in one form, so that a change counts only if it leads somewhere else."""

import re
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

from fsmap.standards.urls import encode_path, origin_of, resolve, without_spelling

_ANY_SITE = "https://site.invalid"  # This stands in for the base URL, which must not affect a fingerprint.

# These two limits bound the memory that one folder's targets take.
_MOST_CACHED = 5000
_LONGEST_CACHED = 300

_LONGEST_IMAGE_PATH = 300  # A longer path is not searched for a build hash.

# The groups are any `../` steps, the folders, and the page's name unless it is an index.
_PLAIN_PAGE = re.compile(r"((?:\.\./)*)((?:[\w-][\w.-]*/)*)(?:index|([\w-][\w.-]*)(?<!(?i:index)))\.html", re.ASCII)
_CACHE_BUSTER = re.compile(r"\?(?:(?:v|ver|version|h|hash|t|ts|rev|cb|_)=[\w.-]*|[\da-f]{6,})$")
_WEB_SCHEMES = ("https://", "http://")
# In a link to a file in a repository, a generator keeps the branch, tag or commit up to date.
_SOURCE_FILE = re.compile(r"(https://[^/]+(?:/[^/?#]+){2,5}?/(?:blob|tree|blame))/[^/]+(/.*?)(#L\d+(?:-L?\d+)?)?")
_TO_EDIT_OR_SHARE = re.compile(
    r"https://[^/]+(?:(?:/[^/?#]+){2,5}?/(?:edit|raw)/[^/]+/.*\.(?:mdx?|markdown|rst|[qR]md|adoc|html|ipynb)$"
    r"|[^?]{0,40}/(?:intent/\w+|share(?:r|Article|-offsite|/url)?|send|submit(?:link)?)(?:\.php|/)?\?)"
)
# In a link to another site's manual, a generator takes the version folder from whatever is installed.
_MANUALS_VERSION = re.compile(r"/[rv]?\d{1,3}\.\d\d?(?:\.\d{1,3})?(?=/[^?#]{1,300}(?:\.html|/)(?:$|[?#]))")
_IMAGE = r"\.(?i:png|jpe?g|gif|webp|avif|svg)"
_HAS_IMAGE = re.compile(_IMAGE)
# A run of digits is a date or a serial number, even with a letter after it.
_HEX = r"(?!\d+[a-f]?(?![\da-f]))[\da-f]{8,64}"
# These are the hashes that webpack and similar tools, Hugo, and Gatsby add, in that order.
_BUILD_HASH = re.compile(
    rf"(?<=[^/])(?:[.-]{_HEX}|_hu_?[\da-f]{{12,32}}(?:_\w{{1,80}})?)(?={_IMAGE}(?:$|&))"
    rf"|(?<=/static)/[\da-f]{{32}}(?:/[\da-f]{{5}})?(?=/[^/]+{_IMAGE}$)"
)
# A hash that may have any letters often looks like a word, so it is recognised only in a bundler's own folder.
_ASTRO_IMAGE = re.compile(rf"(.*/_astro/[^/]+)\.[\w-]{{8}}(?:_\w{{1,8}})?({_IMAGE})")
_VITE_IMAGE = re.compile(rf"(.*/assets/[^/]+)[.-]([\w-]{{8}})({_IMAGE})")
_WORDS = re.compile(r"[a-z]?(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d|[-_])+")
_CAPITAL_WITHIN = re.compile(r"[a-z\d][A-Z]|[A-Z]\d+[a-z]")


class ComparableUrls(dict[str, str]):
    """A mapping from an `href` or `src` in the pages of one folder to its target: a normalised form of its URL.

    A link to a place in the same page maps to "". Each target is computed when it is first asked for, and is then
    cached, since those pages share most of their links.
    """

    def __init__(self, folder: str, own_origin: str, version: int) -> None:
        self._version = version
        self._base = f"{_ANY_SITE}/{folder}"
        self._own_origins = (_ANY_SITE, own_origin)
        names = folder.split("/")[:-1]
        # For `a/b/`, these are `/a/b/`, `/a/` and `/`.
        self._folders_above = ["/".join(["", *names[:depth], ""]) for depth in range(len(names), -1, -1)]

    def __missing__(self, reference: str) -> str:
        address, hash_sign, fragment = reference.strip().partition("#")
        is_external = address.startswith("https://") and not address.startswith(self._own_origins)
        if is_external and self._version >= 3:
            target = _without_what_generators_change(address + hash_sign + fragment)
        elif not address:
            target = ""
        elif hash_sign:
            target = self[address] + hash_sign + fragment
        else:
            target = self._target_of(address)
        if len(reference) <= _LONGEST_CACHED:
            if len(self) >= _MOST_CACHED:
                self.clear()
            self[reference] = target
        return target

    def _target_of(self, address: str) -> str:
        """Return the target of a reference that has no fragment. Within the site, it is a path that ends in a slash."""
        plain_page = _PLAIN_PAGE.fullmatch(address)
        if plain_page:  # Most links are like this, and this way is far faster than resolving them.
            steps_up, folders, name = plain_page.groups()
            levels_up = min(len(steps_up) // len("../"), len(self._folders_above) - 1)
            folder = self._folders_above[levels_up] + folders
            return f"{folder}{name}/" if name else folder
        if self._version >= 2:
            is_external = address.startswith(_WEB_SCHEMES) and not address.startswith(self._own_origins)
            if is_external or address.startswith("?"):
                return address
        url = resolve(address, self._base)
        if not url:
            return address
        origin = origin_of(url)
        if origin not in self._own_origins:
            return url
        path = _CACHE_BUSTER.sub("", url.removeprefix(origin))
        if self._version >= 2:
            path = _without_build_hash(path)
        return without_spelling(path) + "/"


class PageLinks(NamedTuple):
    """Finds the targets of one page's links."""

    targets: ComparableUrls
    own: str  # This is the target that stands for the page itself.
    version: int

    def within(self, element: Element) -> list[str]:
        """Return the targets of the links in an element. Since format 3, links to the page itself are left out."""
        targets = self.targets
        link_targets = []
        for link in element.iter_elements("a"):
            href = link.attr("href")
            if href is not None:
                link_targets.append(targets[href])
        # The searches for `own` are only a fast way to rule out most targets.
        if self.version >= 3 and self.own in "".join(link_targets):
            return [target for target in link_targets if self.own not in target or not self._is_own(target)]
        return link_targets

    def _is_own(self, target: str) -> bool:
        """Return whether the target is this page, or a place in it."""
        page, hash_sign, _ = target.partition("#")
        if page == self.own:
            return True
        if not hash_sign or self.own == "/":
            return False
        # If the site is served from a folder, a link to a place in this page starts with that folder.
        return page.startswith("/") and page.endswith(self.own)


def page_links_for(path: bytes, stated_url: str, version: int) -> PageLinks:
    """Return the `PageLinks` for the page at `path`, which gives `stated_url` as its own URL.

    An absolute link counts as within the site if it has the same origin as `stated_url`.
    """
    url = resolve(stated_url, f"{_ANY_SITE}/") if stated_url else None
    own_origin = origin_of(url) if url else _ANY_SITE
    folder, slash, name = path.rpartition(b"/")
    # Format 1 resolves a link like `?page=2` from the page itself, so its pages cannot share their targets.
    base = folder + slash if version >= 2 else path
    targets = _targets_in(base, own_origin, version)
    return PageLinks(targets, targets["./" + encode_path(name)], version)


@lru_cache(maxsize=16)
def _targets_in(folder: bytes, own_origin: str, version: int) -> ComparableUrls:
    return ComparableUrls(encode_path(folder), own_origin, version)


def _without_what_generators_change(url: str) -> str:
    """Return an external URL without the branch, commit or version that a generator keeps up to date.

    A link to edit or share the page becomes "", since it says nothing about the content. A link to some lines of code
    is reduced to the path of their file.
    """
    if _TO_EDIT_OR_SHARE.match(url):
        return ""
    source_file = _SOURCE_FILE.fullmatch(url)
    if source_file:
        repository, path, lines = source_file.groups()
        return f"…{path}" if lines else f"{repository}/…{path}"
    return _MANUALS_VERSION.sub("/…", url, count=1)


def _without_build_hash(path: str) -> str:
    """Return an image's path without a build hash, such as `/pea.png` for `/pea.3f2a9c1d.png`.

    Such a hash changes with the build tools as well as with the image.
    """
    if len(path) > _LONGEST_IMAGE_PATH or not _HAS_IMAGE.search(path):
        return path
    astro = _ASTRO_IMAGE.fullmatch(path)
    if astro:
        return astro[1] + astro[2]
    vite = _VITE_IMAGE.fullmatch(path)
    if vite:
        stem, possible_hash, suffix = vite.groups()
        if _CAPITAL_WITHIN.search(possible_hash) and not _WORDS.fullmatch(possible_hash):
            return stem + suffix
    return _BUILD_HASH.sub("", path)
