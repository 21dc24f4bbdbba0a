"""Where the cache and the state are kept by default."""

import os
from pathlib import Path
from typing import Literal

import platformdirs

_Kind = Literal["cache", "state"]
_NO_HOME = Path("/nonexistent")  # as Debian names the home of a user who has none


def default_folders(kind: _Kind, built_in_ci: Path | None) -> list[Path]:
    """Return the user's folder, after that of the Node project in `built_in_ci`, which hosts keep between builds."""
    modules = _node_modules_of(built_in_ci.absolute()) if built_in_ci else None
    return [modules / ".cache" / "fsmap" / kind, user_folder(kind)] if modules else [user_folder(kind)]


def user_folder(kind: _Kind) -> Path:
    """A user with no home gets a folder that cannot be made, and is then treated like one whose home is read-only."""
    find = platformdirs.user_cache_path if kind == "cache" else platformdirs.user_state_path
    try:
        return find("fsmap", appauthor=False)
    except RuntimeError:
        return _NO_HOME / "fsmap"


def _node_modules_of(folder: Path) -> Path | None:
    """The nearest within the repository. A workspace may have its packages installed further up."""
    for each in (folder, *folder.parents):
        if os.path.isfile(each / "package.json") and os.path.isdir(each / "node_modules"):
            return each / "node_modules"
        if os.path.lexists(each / ".git"):
            break
    return None
