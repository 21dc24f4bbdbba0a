"""Finds the folders in which the cache and the state are kept by default."""

import os
from pathlib import Path
from typing import Literal

import platformdirs

_Kind = Literal["cache", "state"]
_NO_HOME = Path("/nonexistent")  # This is what Debian gives a user who has no home.


def default_folders(kind: _Kind, built_in_ci: Path | None) -> list[Path]:
    """Return the folders to try for the cache or the state, the best first.

    `built_in_ci` is the project's folder if this runs in CI, and otherwise None. Hosts preserve `node_modules` between
    builds, so a folder in the project's `node_modules` comes before the user's own folder.
    """
    modules = _node_modules_of(built_in_ci.absolute()) if built_in_ci else None
    if modules:
        return [modules / ".cache" / "fsmap" / kind, user_folder(kind)]
    return [user_folder(kind)]


def user_folder(kind: _Kind) -> Path:
    """Return the user's own folder for the cache or the state.

    If the user has no home folder, return a path that cannot be created. Callers then act as for a read-only home.
    """
    find = platformdirs.user_cache_path if kind == "cache" else platformdirs.user_state_path
    try:
        return find("fsmap", appauthor=False)
    except RuntimeError:
        return _NO_HOME / "fsmap"


def _node_modules_of(folder: Path) -> Path | None:
    """Return the nearest `node_modules` at or above the folder, within its repository."""
    for each in (folder, *folder.parents):
        if os.path.isfile(each / "package.json") and os.path.isdir(each / "node_modules"):
            return each / "node_modules"
        if os.path.lexists(each / ".git"):
            break
    return None
