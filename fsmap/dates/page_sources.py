"""Finds the file that a generator made a page from, so that git can date a page which it does not track."""

import os
from collections.abc import Iterator
from pathlib import Path

from fsmap.dates.git import commit_dates
from fsmap.scan.tree import Tree
from fsmap.settings.worked_out import SourceFolder
from fsmap.system.git import Git

_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".ipynb", ".txt")
_FOLDER_PAGES = ("index", "README", "readme")


def source_of(path: bytes, sources: SourceFolder) -> Path | None:
    """Return the source of the page at this path in the site. Only a file with the page's whole path will do."""
    name = os.fsdecode(path)
    if not (name.startswith(sources.prefix) and name.endswith(".html")):
        return None
    stem = name.removeprefix(sources.prefix).removesuffix(".html")
    folder, _, last = stem.rpartition("/")
    stems = [stem]
    if last == "index":
        stems = [os.path.join(folder, each) for each in _FOLDER_PAGES] + ([folder] if folder else [])
    files = (sources.folder / f"{each}{suffix}" for each in stems for suffix in _SUFFIXES)
    return next(filter(os.path.isfile, files), None)


def source_dates(sources: SourceFolder, tree: Tree) -> dict[bytes, int]:
    """Return when each page's source was last committed, by the page's real path. Raises if git cannot tell."""
    dates = {}
    for source, seconds in commit_dates(Git(sources.folder), tuple(map(os.fsencode, _SUFFIXES))).items():
        name = os.fsdecode(source)
        for path in _pages_from(name, sources.prefix):
            if source_of(path, sources) == sources.folder / name:
                dates[tree.real(path)] = seconds
    return dates


def _pages_from(source: str, prefix: str) -> Iterator[bytes]:
    """Yield each path that a page from this source may have."""
    stem = prefix + source.rpartition(".")[0]
    folder, slash, last = stem.rpartition("/")
    yield os.fsencode(f"{stem}.html")
    yield os.fsencode(f"{folder}{slash}index.html" if last in _FOLDER_PAGES else f"{stem}/index.html")
