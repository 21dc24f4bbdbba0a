"""Finds the subfolders that hold versions of one manual, such as `1.2/` and `latest/`, and picks the current one."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, combinations, islice
from typing import NamedTuple

from fsmap.pages.facts import NO_FACTS, Facts, Wanted
from fsmap.pages.read import read_facts
from fsmap.scan.tree import Tree, folders_down_to
from fsmap.standards.urls import decode_path, encode_path, html_stem, resolve
from fsmap.system.textfile import name_bytes, read_start

MIKE_FILE = "versions.json"  # written by mike, the tool that publishes versions of an MkDocs site
USUAL_ALIASES = ("stable", "latest")  # if a manual has both, the first is taken as the current version
_UNRELEASED = (
    *("dev", "devel", "develop", "development", "main", "master", "trunk"),
    *("next", "nightly", "unstable", "edge", "canary"),
)
_NUMBER = r"(?:v|version|release)?[-_]?\d+(?:\.(?:\d+|x))+"
_STAGE = r"[.+-]?(?:a|b|alpha|beta|rc|m|dev|pre|post|preview|snapshot|final|release|lts|incubating)[.-]?\d*"
_PLAINLY_A_VERSION = re.compile(rf"{_NUMBER}(?:{_STAGE})*|v\d+", re.IGNORECASE)
# These names, such as `3.0-roadmap`, may be a version or an ordinary folder. Four digits are a year, never a version.
_MAYBE_A_VERSION = re.compile(rf"\d{{1,3}}|current|{'|'.join(_UNRELEASED)}|{_NUMBER}[\w.+-]+", re.IGNORECASE)
# A folder without mike's file is searched for versions only if it has a subfolder with such a name.
VERSION_LIKE_NAME = re.compile(rf"{'|'.join((*USUAL_ALIASES, *_UNRELEASED))}|{_NUMBER}.*|v\d+".encode(), re.IGNORECASE)
_FINAL_RELEASE = re.compile(r"\D*\d+(?:\.(?:\d+|x))*")  # nothing, such as `rc1`, follows the numbers
_LANGUAGE_FOLDER = re.compile(rb"(?:^|/)[a-z]{2}(?:[-_][A-Za-z]{2,4})?/$")
_TITLE = re.compile(rb"<title[^>]*>([^<]*)", re.IGNORECASE)

_MIN_SHARED_PAGES = 2  # two versions of one manual have at least this many paths in common
# These limits keep the search quick on a large site.
_SAMPLED_PAGES = 50
_SAMPLED_FOLDERS = 200
_SAMPLED_TITLES = 5
_MAX_CANDIDATES_COMPARED = 4
_MAX_BRANCHES = 50
_TITLE_WITHIN_BYTES = 65_536

_Group = list[str]  # the folder names of one version: its own name, and then its aliases


class Versions(NamedTuple):
    """The names of the subfolders that hold the versions of one manual."""

    names: list[str]  # of every version and every alias
    current: list[str]  # of the current version: its aliases, the preferred one first, and then its own name
    canonical: str  # of another version, if the current one's canonical links point into that. Usually empty

    def as_bytes(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Versions":
        return cls(*json.loads(data))


NO_VERSIONS = Versions([], [], "")


def versions_in(tree: Tree, folder: bytes) -> Versions | None:
    """Return the versions of a manual that the subfolders of `folder` hold.

    They are read from mike's versions.json. Without that, they are the subfolders that are named like versions and
    hold mostly the same pages. Return None if no subfolder is even named like a version, and `NO_VERSIONS` if some
    are but they turn out not to be versions.
    """
    groups = _groups_from_mike(tree, folder)
    if not groups:
        if not any(map(VERSION_LIKE_NAME.fullmatch, _names_in(tree, folder))):
            return None
        groups = _groups_from_names(tree, folder)
    names = list(chain.from_iterable(groups))
    if len(names) < 2:
        return NO_VERSIONS
    current = _current_version(tree, folder, groups, names)
    home = _subfolder(folder, current[-1])
    canonical = _version_linked_to(_index_page_facts(tree, home).canonical, home, folder, names)
    if canonical in current:
        canonical = ""
    return Versions(names, current, canonical)


def is_named_like_a_version(name: str) -> bool:
    """Return whether a folder's name is a version number, or a word such as `latest` or `dev`."""
    return name in USUAL_ALIASES or name in _UNRELEASED or bool(_PLAINLY_A_VERSION.fullmatch(name))


def _current_version(tree: Tree, folder: bytes, groups: list[_Group], names: list[str]) -> list[str]:
    """Return the folder names of the current version: its aliases, the preferred one first, and then its own name.

    The current version is the one that an index page redirects to, or else `stable`, or else `latest`, or else the
    highest release. An alias is another folder for the same version, as `latest` may be for `2.1`.
    """
    released = [group for group in groups if set(group).isdisjoint(_UNRELEASED)]
    highest = max((group[0] for group in released or groups), key=_release_order)
    preferences = [*_versions_redirected_to(tree, folder, names), *USUAL_ALIASES, highest]
    chosen = next(name for name in preferences if name in names)
    own_name, *aliases = next(group for group in groups if chosen in group)
    aliases.sort(key=lambda name: (name != chosen, name not in USUAL_ALIASES))
    return [*aliases, own_name]


def _groups_from_mike(tree: Tree, folder: bytes) -> list[_Group]:
    """Return a list of folder names for each version in the folder's versions.json: its own name, then its aliases.

    The tool mike writes that file for MkDocs sites. A name that has no subfolder is dropped. Other tools use the same
    file name, so return an empty list if the file is missing or not in mike's format.
    """
    file = folder + name_bytes(MIKE_FILE)
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        if not tree.is_file(file):
            return []
        entries = json.loads(read_start(tree.real(file)))
        present = _subfolder_names(tree, folder)
        groups = []
        for entry in entries:
            group = [name for name in (entry["version"], *entry["aliases"]) if name in present]
            if group:
                groups.append(group)
        return groups
    return []


def _groups_from_names(tree: Tree, folder: bytes) -> list[_Group]:
    """Return each version with its aliases, judging by the names and the contents of the subfolders."""
    present = _subfolder_names(tree, folder)
    aliases = [name for name in USUAL_ALIASES if name in present]
    numbered = sorted(filter(_PLAINLY_A_VERSION.fullmatch, present), key=_release_order, reverse=True)
    doubtful = sorted(name for name in present if _MAYBE_A_VERSION.fullmatch(name) and name not in numbered)
    candidates = [*aliases, *numbered, *doubtful]
    model = _first_with_a_similar_sibling(tree, folder, candidates)
    if not model:
        return []

    def is_like_model(name: str) -> bool:
        subfolder = _subfolder(folder, name)
        return subfolder == model or _share_most_paths(tree, model, subfolder)

    def redirects_to_a_version(name: str) -> bool:
        return bool(_version_redirected_to(tree, _subfolder(folder, name), folder, set(candidates) - {name}))

    # An alias must prove itself, because `latest` may just as well be a news section.
    aliases = [name for name in aliases if is_like_model(name) or redirects_to_a_version(name)]
    # Names such as `main` or `dev` are too common to prove anything. So without an alias there must be a numbered
    # version, and an index page must redirect readers to one of the candidates.
    if not aliases:
        is_confirmed = numbered and any(_versions_redirected_to(tree, folder, [*numbered, *doubtful]))
        if not is_confirmed:
            return []
    branches = []
    for name in sorted(present.difference(candidates))[:_MAX_BRANCHES]:
        if _holds_same_manual(tree, model, _subfolder(folder, name), [name, *candidates]):
            branches.append(name)
    return _group_by_version(tree, folder, [*numbered, *filter(is_like_model, doubtful), *branches, *aliases])


def _first_with_a_similar_sibling(tree: Tree, folder: bytes, names: list[str]) -> bytes | None:
    """Return the path of the first subfolder in `names` that has mostly the same pages as another one, or None."""
    subfolders = [_subfolder(folder, name) for name in names[:_MAX_CANDIDATES_COMPARED]]
    for one, other in combinations(subfolders, 2):
        if _share_most_paths(tree, one, other):
            return one
    return None


def _group_by_version(tree: Tree, folder: bytes, names: list[str]) -> list[_Group]:
    """Group the subfolders' names, so that each version is followed by its aliases.

    An alias is a symlink to a version's folder, or a folder whose index page redirects there.
    """

    def is_symlink(name: str) -> bool:
        return os.path.islink(tree.real(folder + os.fsencode(name)))

    groups_by_real_path: dict[bytes, _Group] = {}
    for name in sorted(names, key=is_symlink):  # symlinks last, so that a group starts with the real folder
        target = _version_redirected_to(tree, _subfolder(folder, name), folder, names) or name
        real_path = os.path.realpath(tree.real(_subfolder(folder, target)))
        groups_by_real_path.setdefault(real_path, []).append(name)
    return list(groups_by_real_path.values())


def _versions_redirected_to(tree: Tree, folder: bytes, names: list[str]) -> Iterator[str]:
    """Yield the version that the index page redirects to, first for `folder` and then for each folder above it.

    An index page that does not redirect to a version gives an empty string.
    """
    for index_folder in reversed(folders_down_to(folder)):
        yield _version_redirected_to(tree, index_folder, folder, names)


def _version_redirected_to(tree: Tree, index_folder: bytes, folder: bytes, names: Iterable[str]) -> str:
    """Return the name of the version in `folder` that the index page of `index_folder` redirects to, or ""."""
    return _version_linked_to(_index_page_facts(tree, index_folder).redirect, index_folder, folder, names)


def _version_linked_to(link: str, link_folder: bytes, folder: bytes, names: Iterable[str]) -> str:
    """Return the name of the version in `folder` that a link leads into, or "" if it leads into none.

    The link is on a page in `link_folder`. The site's base URL may be anything, so the version's folder is looked for
    anywhere in the link's path, and the leftmost match wins.
    """
    if not link:
        return ""
    url = resolve(link, f"https://site.invalid/{encode_path(link_folder)}")
    if not url:
        return ""
    path = decode_path(url.partition("?")[0]) + b"/"
    matches = []
    for name in names:
        position = path.find(b"/" + _subfolder(folder, name))
        if position >= 0:
            matches.append((position, name))
    if not matches:
        return ""
    _, name = min(matches)
    return name


def _names_in(tree: Tree, folder: bytes) -> set[bytes]:
    """Return the names of all the files and subfolders in a folder, including those that `--mount` adds."""
    names = tree.steps_toward_mounts(folder)
    with suppress(OSError, ValueError):
        names.update(os.listdir(tree.real(folder)))
    return names


def _subfolder_names(tree: Tree, folder: bytes) -> set[str]:
    names = _names_in(tree, folder)
    return {os.fsdecode(name) for name in names if tree.is_folder(folder + name) and tree.exists(folder + name)}


def _holds_same_manual(tree: Tree, model: bytes, other: bytes, version_names: list[str]) -> bool:
    """Return whether the folder `other` holds a version of the same manual as the folder `model`.

    The name of `other` proves nothing, since it may be that of any git branch. Most page paths must match. So must most
    titles, because a translation or the manual of a related product may have the same paths.
    """
    if not tree.is_file(other + b"index.html") or _LANGUAGE_FOLDER.search(other):
        return False
    paths = list(islice(_pages_under(tree, model), _SAMPLED_PAGES))
    shared = [path for path in paths if tree.is_file(other + path)]
    if len(shared) <= _MIN_SHARED_PAGES or len(shared) <= len(paths) / 2:
        return False
    sample = shared[:_SAMPLED_TITLES]
    same_titles = 0
    for path in sample:
        if _title_words(tree, model + path, version_names) == _title_words(tree, other + path, version_names):
            same_titles += 1
    return same_titles > len(sample) / 2


def _title_words(tree: Tree, path: bytes, version_names: list[str]) -> list[bytes]:
    """Return the words of the page's title, apart from those that contain a digit or are the name of a version."""
    try:
        title = _TITLE.search(read_start(tree.real(path), _TITLE_WITHIN_BYTES))
    except OSError:
        return []
    if not title:
        return []
    words = title[1].lower().replace(b"(", b" ").replace(b")", b" ").split()
    return [word for word in words if not re.search(rb"\d", word) and os.fsdecode(word) not in version_names]


def _share_most_paths(tree: Tree, one: bytes, other: bytes) -> bool:
    """Return whether most of the pages in either folder have a file at the same path in the other.

    One shared page is not enough, because release notes have a folder with one page for each version.
    """
    for source, target in ((one, other), (other, one)):
        paths = list(islice(_pages_under(tree, source), _SAMPLED_PAGES))
        shared = sum(tree.is_file(target + path) for path in paths)
        if shared >= _MIN_SHARED_PAGES and shared > len(paths) / 2:
            return True
    return False


def _pages_under(tree: Tree, top: bytes) -> Iterator[bytes]:
    """Yield the paths, relative to the folder `top`, of the HTML pages under it. The shallowest come first."""
    queue = [b""]
    for folder in islice(queue, _SAMPLED_FOLDERS):
        with suppress(OSError):
            for name in sorted(os.listdir(tree.real(top + folder))):
                path = top + folder + name
                if html_stem(name) and tree.is_file(path):
                    yield folder + name
                elif tree.is_folder(path) and not os.path.islink(tree.real(path)):
                    queue.append(folder + name + b"/")


def _index_page_facts(tree: Tree, folder: bytes) -> Facts:
    """Return what the folder's index.html says about itself, or `NO_FACTS` if it is missing or cannot be read."""
    path = folder + b"index.html"
    with suppress(OSError):
        if tree.is_file(path):
            return read_facts(tree.real(path), path, os.path.getsize(tree.real(path)), Wanted()).facts
    return NO_FACTS


def _release_order(name: str) -> tuple[bool, list[int]]:
    """Return a sort key that orders versions by number, and puts all final releases after all pre-releases."""
    is_final = bool(_FINAL_RELEASE.fullmatch(name))
    numbers = [int(digits[:18]) for digits in re.findall(r"\d+", name)]  # `int` refuses a huge run of digits
    return is_final, numbers


def _subfolder(folder: bytes, name: str) -> bytes:
    return folder + os.fsencode(name) + b"/"
