"""Distinguishes the files that a generator only copied, as from its static folder, from those that it wrote."""

import filecmp
import os
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from fsmap.guess.built_site import BuiltSite
from fsmap.guess.project import folders_near, is_inside


class Originals:
    """Looks among a project's sources for the originals of built files.

    Each generator has its own name for the static folder, and may have several, so every folder is searched.
    """

    def __init__(self, sources: Path | None, built: BuiltSite) -> None:
        self._sources = sources
        self._built = built
        self._folders_with = cache(self._find_folders_with)

    def has(self, path: bytes) -> bool:
        """Return whether a source folder has an identical copy of the built file at `path`, at that same path."""
        name = os.fsdecode(path)
        folders = self._folders_with(name.partition("/")[0])
        return any(_are_same(folder / name, self._built.root / name) for folder in folders)

    def _find_folders_with(self, name: str) -> list[Path]:
        """Return the source folders that contain a file or folder with this name."""
        folders = [folder for folder in self._folders if os.path.exists(folder / name)]
        return [folder for folder in folders if not self._is_another_output(folder)]

    def _is_another_output(self, folder: Path) -> bool:
        """Return whether the folder is a copy of the site, or an intermediate build such as `.next/server/app`.

        Either has the same home page as the root. A copy also has every other name that the root has, apart from
        sitemaps. An intermediate build has a folder in its path whose name starts with a dot.
        """
        home = self._built.home_page
        if not (home and _are_same(folder / home.name, home)):
            return False
        if any(name.startswith(".") for name in folder.relative_to(self._sources or "").parts):
            return True
        return all(os.path.lexists(folder / name) for name in os.listdir(self._built.root) if "sitemap" not in name)

    @cached_property
    def _folders(self) -> list[Path]:
        folders = folders_near(self._sources) if self._sources else []
        return [folder for folder in folders if not is_inside(folder, self._built.root)]


def _are_same(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return filecmp.cmp(one, other, shallow=False)
    return False
