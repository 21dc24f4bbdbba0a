"""Finds the folder that a host will deploy, where on the host's machine that is not the usual root."""

import os
from contextlib import suppress
from pathlib import Path

VERCEL_OUTPUT = Path(".vercel/output/static")
_NUXT_OUTPUT = Path(".output/public")
_HOSTS_WITH_DIST = ("NETLIFY", "CF_PAGES")  # their variables. There Nuxt builds into dist


def deployed_root(root: Path, project: Path) -> Path | None:
    """The folder to use in place of the root. None if the root is right, as it is anywhere but on a host."""
    if os.environ.get("VERCEL") and _stands_for(project / VERCEL_OUTPUT, root):
        return project / VERCEL_OUTPUT
    is_nuxt = os.path.abspath(root) == os.path.abspath(project / _NUXT_OUTPUT) and not os.path.exists(root)
    if is_nuxt and any(map(os.environ.get, _HOSTS_WITH_DIST)) and os.path.isdir(project / "dist"):
        return project / "dist"
    return None


def _stands_for(output: Path, root: Path) -> bool:
    """Whether a generator has built into `output` in place of the root, or has copied the root there."""
    if not os.path.isdir(output) or Path(os.path.realpath(root)).is_relative_to(os.path.realpath(output)):
        return False
    with suppress(FileNotFoundError, NotADirectoryError):
        names = os.listdir(root)
        return 2 * sum(os.path.lexists(output / name) for name in names) >= len(names)
    return True
