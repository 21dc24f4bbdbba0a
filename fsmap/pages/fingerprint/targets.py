"""Spells each link target and image address one way, so that only a change of where it leads counts."""

import re
from functools import lru_cache

from fsmap.standards.urls import encode_path, origin_of, resolve, without_spelling

_ANY_SITE = "https://site.invalid"  # so that the base URL has no say in a fingerprint
_MOST_KEPT, _LONGEST_KEPT = 5000, 300  # bound the memory that one folder's targets take
_PLAIN_PAGE = re.compile(r"((?:\.\./)*)((?:[\w-][\w.-]*/)*)(?:index|([\w-][\w.-]*)(?<!(?i:index)))\.html", re.ASCII)
_CACHE_BUSTER = re.compile(r"\?(?:(?:v|ver|version|h|hash|t|ts|rev|cb|_)=[\w.-]*|[\da-f]{6,})$")
_WEB = ("https://", "http://")
# A link to a file in a repository, whose branch, tag or commit a generator keeps up to date.
_SOURCE_FILE = re.compile(r"(https://[^/]+(?:/[^/?#]+){2,5}?/(?:blob|tree|blame))/[^/]+(/.*?)(#L\d+(?:-L?\d+)?)?")
_TO_EDIT_OR_SHARE = re.compile(
    r"https://[^/]+(?:(?:/[^/?#]+){2,5}?/(?:edit|raw)/[^/]+/.*\.(?:mdx?|markdown|rst|[qR]md|adoc|html|ipynb)$"
    r"|[^?]{0,40}/(?:intent/\w+|share(?:r|Article|-offsite|/url)?|send|submit(?:link)?)(?:\.php|/)?\?)"
)
# The folder in a link to another site's manual, which a generator takes from the version that is installed.
_MANUALS_VERSION = re.compile(r"/[rv]?\d{1,3}\.\d\d?(?:\.\d{1,3})?(?=/[^?#]{1,300}(?:\.html|/)(?:$|[?#]))")
_IMAGE = r"\.(?i:png|jpe?g|gif|webp|avif|svg)"
_HAS_IMAGE = re.compile(_IMAGE)
# A run of digits is a date or a serial number, even with a letter after it.
_HEX = r"(?!\d+[a-f]?(?![\da-f]))[\da-f]{8,64}"
_BUILD_HASH = re.compile(
    rf"(?<=[^/])(?:[.-]{_HEX}|_hu_?[\da-f]{{12,32}}(?:_\w{{1,80}})?)(?={_IMAGE}(?:$|&))"  # webpack and others; Hugo
    rf"|(?<=/static)/[\da-f]{{32}}(?:/[\da-f]{{5}})?(?=/[^/]+{_IMAGE}$)"  # Gatsby
)
# Hashes of any letters look like words too often to be told by shape alone, so only a bundler's own folder has them.
_ASTRO_IMAGE = re.compile(rf"(.*/_astro/[^/]+)\.[\w-]{{8}}(?:_\w{{1,8}})?({_IMAGE})")
_VITE_IMAGE = re.compile(rf"(.*/assets/[^/]+)[.-]([\w-]{{8}})({_IMAGE})")
_WORDS = re.compile(r"[a-z]?(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d|[-_])+")
_CAPITAL_WITHIN = re.compile(r"[a-z\d][A-Z]|[A-Z]\d+[a-z]")


class ComparableUrls(dict[str, str]):
    """Maps a reference in the pages of one folder to its target, or to "" for a place in the same page.

    It remembers its answers, since those pages share most of their links.
    """

    def __init__(self, folder: str, own_origin: str, version: int) -> None:
        self._version = version
        self._base = f"{_ANY_SITE}/{folder}"
        self._own_origins = (_ANY_SITE, own_origin)
        names = folder.split("/")[:-1]
        self._folders_above = ["/".join(["", *names[:depth], ""]) for depth in range(len(names), -1, -1)]

    def __missing__(self, reference: str) -> str:
        address, mark, fragment = reference.strip().partition("#")
        is_elsewhere = address.startswith("https://") and not address.startswith(self._own_origins)
        if is_elsewhere and self._version >= 3:
            target = _without_what_generators_change(address + mark + fragment)
        else:
            target = address and (self[address] + mark + fragment if mark else self._target_of(address))
        if len(reference) <= _LONGEST_KEPT:
            if len(self) >= _MOST_KEPT:
                self.clear()
            self[reference] = target
        return target

    def _target_of(self, address: str) -> str:
        if plain := _PLAIN_PAGE.fullmatch(address):  # most links, and far quicker than resolving them
            levels_up = min(len(plain[1]) // len("../"), len(self._folders_above) - 1)
            return f"{self._folders_above[levels_up]}{plain[2]}{plain[3] or ''}{'/' if plain[3] else ''}"
        if self._version == 1:
            url = resolve(address, self._base)
        elif address.startswith("?") or (address.startswith(_WEB) and not address.startswith(self._own_origins)):
            return address
        else:
            url = resolve(address, self._base)
        if not url:
            return address
        origin = origin_of(url)
        if origin not in self._own_origins:
            return url
        path = _CACHE_BUSTER.sub("", url.removeprefix(origin))
        return without_spelling(_without_build_hash(path) if self._version >= 2 else path) + "/"


def targets_for(path: bytes, stated_url: str, version: int) -> ComparableUrls:
    """The targets of the page at `path`. Absolute links are within the site where they share `stated_url`'s origin."""
    url = resolve(stated_url, f"{_ANY_SITE}/") if stated_url else None
    base = path[: path.rfind(b"/") + 1] if version >= 2 else path  # from which `?page=2` is resolved
    return _targets_in(base, origin_of(url) if url else _ANY_SITE, version)


@lru_cache(maxsize=16)
def _targets_in(folder: bytes, own_origin: str, version: int) -> ComparableUrls:
    return ComparableUrls(encode_path(folder), own_origin, version)


def _without_what_generators_change(url: str) -> str:
    """A link to edit or share the page says nothing of it. One to some lines of code goes by its file alone."""
    if _TO_EDIT_OR_SHARE.match(url):
        return ""
    if source := _SOURCE_FILE.fullmatch(url):
        return f"…{source[2]}" if source[3] else f"{source[1]}/…{source[2]}"
    return _MANUALS_VERSION.sub("/…", url, count=1)


def _without_build_hash(path: str) -> str:
    """`/pea.png` for `/pea.3f2a9c1d.png`. Such a hash changes with the tools as well as with the picture."""
    if len(path) > _LONGEST_KEPT or not _HAS_IMAGE.search(path):
        return path
    if astro := _ASTRO_IMAGE.fullmatch(path):
        return astro[1] + astro[2]
    vite = _VITE_IMAGE.fullmatch(path)
    if vite and _CAPITAL_WITHIN.search(vite[2]) and not _WORDS.fullmatch(vite[2]):
        return vite[1] + vite[3]
    return _BUILD_HASH.sub("", path)
