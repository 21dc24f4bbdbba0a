"""Finds the source file of a generated page, so that a page which git does not track can get its source's date."""

import os
from collections.abc import Iterator
from pathlib import Path

from fsmap.dates.git import commit_dates
from fsmap.scan.tree import Tree
from fsmap.settings.worked_out import SourceFolder
from fsmap.system.git import Git

_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".ipynb", ".txt")
_INDEX_STEMS = ("index", "README", "readme")  # A source with such a name becomes its folder's index.html.


def source_of(path: bytes, sources: SourceFolder) -> Path | None:
    """Return the source file of the page at this path in the site, or None if there is none.

    The source must have the same relative path, as `a/b.md` does for `a/b.html` or `a/b/index.html`.
    """
    name = os.fsdecode(path)
    if not (name.startswith(sources.prefix) and name.endswith(".html")):
        return None
    stem = name.removeprefix(sources.prefix).removesuffix(".html")
    folder, _, page_name = stem.rpartition("/")
    source_stems = [stem]
    if page_name == "index":
        source_stems = [os.path.join(folder, index_stem) for index_stem in _INDEX_STEMS]
        if folder:  # `a.md` may become `a/index.html`.
            source_stems.append(folder)

    for source_stem in source_stems:
        for suffix in _SUFFIXES:
            file = sources.folder / f"{source_stem}{suffix}"
            if os.path.isfile(file):
                return file
    return None


def source_dates(sources: SourceFolder, tree: Tree) -> dict[bytes, int]:
    """Map each page's path on disk to the time of its source's last commit. Raise FsmapError if git fails."""
    suffixes = tuple(map(os.fsencode, _SUFFIXES))
    dates = {}
    for source, seconds in commit_dates(Git(sources.folder), suffixes).items():
        name = os.fsdecode(source)
        for path in _possible_pages(name, sources.prefix):
            if source_of(path, sources) == sources.folder / name:
                dates[tree.real(path)] = seconds
    return dates


def _possible_pages(source: str, prefix: str) -> Iterator[bytes]:
    """Yield each path that a page made from this source may have."""
    stem = prefix + source.rpartition(".")[0]
    yield os.fsencode(f"{stem}.html")
    folder, slash, source_name = stem.rpartition("/")
    if source_name in _INDEX_STEMS:
        yield os.fsencode(f"{folder}{slash}index.html")
    else:
        yield os.fsencode(f"{stem}/index.html")
