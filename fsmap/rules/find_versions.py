"""Finds the versions of a manual among a folder's subfolders, and which of them is the current one."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import NamedTuple

from fsmap.pages.facts import NO_FACTS, Facts, Wanted
from fsmap.pages.read import read_facts
from fsmap.scan.tree import Tree, folders_down_to
from fsmap.standards.urls import decode_path, encode_path, html_stem, resolve
from fsmap.system.textfile import name_bytes, read_start

MIKE_FILE = "versions.json"
USUAL_ALIASES = ("stable", "latest")  # the likelier to be current first
_UNRELEASED = (
    *("dev", "devel", "develop", "development", "main", "master", "trunk"),
    *("next", "nightly", "unstable", "edge", "canary"),
)
_NUMBER = r"(?:v|version|release)?[-_]?\d+(?:\.(?:\d+|x))+"
_STAGE = r"[.+-]?(?:a|b|alpha|beta|rc|m|dev|pre|post|preview|snapshot|final|release|lts|incubating)[.-]?\d*"
_PLAINLY_A_VERSION = re.compile(rf"{_NUMBER}(?:{_STAGE})*|v\d+", re.IGNORECASE)
# A year is none. `3.0-roadmap` may be a version or a page.
_MAYBE_A_VERSION = re.compile(rf"\d{{1,3}}|current|{'|'.join(_UNRELEASED)}|{_NUMBER}[\w.+-]+", re.IGNORECASE)
# The subfolders beside which versions are looked for.
SIGN = re.compile(rf"{'|'.join((*USUAL_ALIASES, *_UNRELEASED))}|{_NUMBER}.*|v\d+".encode(), re.IGNORECASE)
_TITLE = re.compile(rb"<title[^>]*>([^<]*)", re.IGNORECASE)
_RELEASE = re.compile(r"\D*\d+(?:\.(?:\d+|x))*")
_SAMPLED_PAGES, _SAMPLED_FOLDERS, _FEWEST_SHARED, _MOST_COMPARED = 50, 200, 2, 4
_MOST_BRANCHES, _SAMPLED_TITLES, _TITLE_WITHIN = 50, 5, 65_536


class Versions(NamedTuple):
    """The names of the folders."""

    names: list[str]  # of all the versions, with their aliases
    current: list[str]  # that hold the current one: its aliases, and then its own
    named: str  # another, which the current one's canonical links name. Mostly empty

    def as_bytes(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Versions":
        return cls(*json.loads(data))


NO_VERSIONS = Versions([], [], "")


def versions_in(tree: Tree, folder: bytes) -> Versions | None:
    """Find the versions by mike's file, or else by folders that are named like versions and hold mostly the same pages.

    Return None if no folder here is even named like one, and `NO_VERSIONS` if those that are do not qualify.
    """
    groups = _by_mike(tree, folder)
    if not groups and not any(map(SIGN.fullmatch, _names_in(tree, folder))):
        return None
    groups = groups or _by_names(tree, folder)
    names = [name for group in groups for name in group]
    if len(names) < 2:
        return NO_VERSIONS
    sent_to = _redirects_into(tree, folder, names)
    releases = [group for group in groups if not set(group) & set(_UNRELEASED)] or groups
    highest = max((group[0] for group in releases), key=_rank)
    chosen = next(name for name in (*sent_to, *USUAL_ALIASES, highest) if name in names)
    own, *aliases = next(group for group in groups if chosen in group)
    current = [*sorted(aliases, key=lambda name: (name != chosen, name not in USUAL_ALIASES)), own]
    home = _path(folder, own)
    named = _named_in(_home(tree, home).canonical, home, folder, names)
    return Versions(names, current, "" if named in current else named)


def is_named_like_a_version(name: str) -> bool:
    return name in USUAL_ALIASES or name in _UNRELEASED or bool(_PLAINLY_A_VERSION.fullmatch(name))


def _by_mike(tree: Tree, folder: bytes) -> list[list[str]]:
    """Each version's own name, followed by its aliases. Other tools write other things under this file's name."""
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        if tree.is_file(file := folder + name_bytes(MIKE_FILE)):
            listed = ([each["version"], *each["aliases"]] for each in json.loads(read_start(tree.real(file))))
            present = _subfolders(tree, folder)
            return [group for names in listed if (group := [name for name in names if name in present])]
    return []


def _by_names(tree: Tree, folder: bytes) -> list[list[str]]:
    """The same. An alias is a link to a version's folder, or a folder whose home page redirects there."""
    present = _subfolders(tree, folder)
    aliases = [name for name in USUAL_ALIASES if name in present]
    numbered = sorted(filter(_PLAINLY_A_VERSION.fullmatch, present), key=_rank, reverse=True)
    doubtful = sorted(name for name in present if _MAYBE_A_VERSION.fullmatch(name) and name not in numbered)
    candidates = [*aliases, *numbered, *doubtful]
    pairs = combinations(candidates[:_MOST_COMPARED], 2)
    model = next((one for one, other in pairs if _are_alike(tree, _path(folder, one), _path(folder, other))), None)
    if not model:
        return []

    def is_like_model(name: str) -> bool:
        return name == model or _are_alike(tree, _path(folder, model), _path(folder, name))

    def leads_to_a_version(name: str) -> bool:
        home = _path(folder, name)
        return bool(_named_in(_home(tree, home).redirect, home, folder, set(candidates) - {name}))

    aliases = [name for name in aliases if is_like_model(name) or leads_to_a_version(name)]  # `latest` may be news
    # A branch's name is too common a name for a folder, unless readers are sent to it or to a version beside it.
    if not (aliases or (numbered and any(_redirects_into(tree, folder, [*numbered, *doubtful])))):
        return []
    others = sorted(present.difference(candidates))[:_MOST_BRANCHES]
    branches = [
        name for name in others if _is_copy_of(tree, _path(folder, model), _path(folder, name), [name, *candidates])
    ]
    names = [*numbered, *filter(is_like_model, doubtful), *branches, *aliases]
    groups: dict[bytes, list[str]] = {}
    for name in sorted(names, key=lambda name: os.path.islink(tree.real(_path(folder, name)[:-1]))):
        home = _path(folder, name)
        target = _named_in(_home(tree, home).redirect, home, folder, names) or name
        groups.setdefault(os.path.realpath(tree.real(_path(folder, target))), []).append(name)
    return list(groups.values())


def _redirects_into(tree: Tree, folder: bytes, names: list[str]) -> Iterator[str]:
    """Yield the version to which the index page of `folder`, and then of each folder above it, sends its readers."""
    for home in reversed(folders_down_to(folder)):
        yield _named_in(_home(tree, home).redirect, home, folder, names)


def _names_in(tree: Tree, folder: bytes) -> set[bytes]:
    names = tree.steps_toward_mounts(folder)
    with suppress(OSError, ValueError):
        names.update(os.listdir(tree.real(folder)))
    return names


def _subfolders(tree: Tree, folder: bytes) -> set[str]:
    names = _names_in(tree, folder)
    return {os.fsdecode(name) for name in names if tree.is_folder(folder + name) and tree.exists(folder + name)}


def _is_copy_of(tree: Tree, model: bytes, other: bytes, names: list[str]) -> bool:
    """Return whether a folder with any name, such as a branch's, holds the same manual as `model`.

    A translation, or the manual of a sister product, may have the same paths. So the titles must agree too.
    """
    if not tree.is_file(other + b"index.html"):
        return False
    paths = list(islice(_pages_under(tree, model), _SAMPLED_PAGES))
    shared = [path for path in paths if tree.is_file(other + path)]
    if len(shared) <= _FEWEST_SHARED or 2 * len(shared) <= len(paths) or _is_language(other):
        return False
    sample = shared[:_SAMPLED_TITLES]
    same = [path for path in sample if _title(tree, model + path, names) == _title(tree, other + path, names)]
    return 2 * len(same) > len(sample)


def _is_language(folder: bytes) -> bool:
    return bool(re.search(rb"(?:^|/)[a-z]{2}(?:[-_][A-Za-z]{2,4})?/$", folder))


def _title(tree: Tree, path: bytes, names: list[str]) -> list[bytes]:
    """Return the words of the page's title, without numbers and the names of versions."""
    with suppress(OSError):
        if found := _TITLE.search(read_start(tree.real(path), _TITLE_WITHIN)):
            words = found[1].lower().replace(b"(", b" ").replace(b")", b" ").split()
            return [word for word in words if not re.search(rb"\d", word) and os.fsdecode(word) not in names]
    return []


def _are_alike(tree: Tree, one: bytes, other: bytes) -> bool:
    """Whether most of either folder's pages are in the other too. Release notes have one page for each version."""
    for source, target in ((one, other), (other, one)):
        paths = list(islice(_pages_under(tree, source), _SAMPLED_PAGES))
        shared = sum(tree.is_file(target + path) for path in paths)
        if shared >= _FEWEST_SHARED and 2 * shared > len(paths):
            return True
    return False


def _pages_under(tree: Tree, top: bytes) -> Iterator[bytes]:
    """Their paths from there, the shallowest first."""
    folders = [b""]
    for folder in islice(folders, _SAMPLED_FOLDERS):
        with suppress(OSError):
            for name in sorted(os.listdir(tree.real(top + folder))):
                if html_stem(name) and tree.is_file(top + folder + name):
                    yield folder + name
                elif tree.is_folder(top + folder + name) and not os.path.islink(tree.real(top + folder + name)):
                    folders.append(folder + name + b"/")


def _home(tree: Tree, folder: bytes) -> Facts:
    path = folder + b"index.html"
    with suppress(OSError):
        if tree.is_file(path):
            return read_facts(tree.real(path), path, os.path.getsize(tree.real(path)), Wanted()).facts
    return NO_FACTS


def _named_in(reference: str, home: bytes, folder: bytes, names: Iterable[str]) -> str:
    """The version in `folder` that a link leads into, from the page of `home`. It may have any base URL."""
    url = reference and resolve(reference, f"https://site.invalid/{encode_path(home)}")
    path = decode_path(url.partition("?")[0]) + b"/" if url else b""
    places = ((path.find(b"/" + _path(folder, name)), name) for name in names)
    return min(((place, name) for place, name in places if place >= 0), default=(0, ""))[1]


def _rank(name: str) -> tuple[bool, list[int]]:
    """A sort key that puts the highest release last, after any release candidate."""
    return bool(_RELEASE.fullmatch(name)), [int(number[:18]) for number in re.findall(r"\d+", name)]


def _path(folder: bytes, name: str) -> bytes:
    return folder + os.fsencode(name) + b"/"
