"""Finds the folder that a host will deploy. On the host's build machine, that may not be the usual root."""

import os
from contextlib import suppress
from pathlib import Path

VERCEL_OUTPUT = Path(".vercel/output/static")
_NUXT_OUTPUT = Path(".output/public")
_NUXT_DIST_VARIABLES = ("NETLIFY", "CF_PAGES")  # On the hosts that set these, Nuxt builds into dist.


def deployed_root(root: Path, project: Path) -> Path | None:
    """Return the folder to use in place of the root, or None if the root is right, as it is outside a host's build."""
    if os.environ.get("VERCEL") and _replaces_root(project / VERCEL_OUTPUT, root):
        return project / VERCEL_OUTPUT
    is_nuxt = os.path.abspath(root) == os.path.abspath(project / _NUXT_OUTPUT) and not os.path.exists(root)
    if is_nuxt and any(map(os.environ.get, _NUXT_DIST_VARIABLES)) and os.path.isdir(project / "dist"):
        return project / "dist"
    return None


def _replaces_root(output: Path, root: Path) -> bool:
    """Return whether a generator has built into `output` instead of the root, or has copied the root there."""
    if not os.path.isdir(output) or Path(os.path.realpath(root)).is_relative_to(os.path.realpath(output)):
        return False
    with suppress(FileNotFoundError, NotADirectoryError):
        names = os.listdir(root)
        copied = sum(os.path.lexists(output / name) for name in names)
        return copied >= len(names) / 2
    return True
