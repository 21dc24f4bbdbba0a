"""The sitemap that git tracks. Where there is one it is the only history, so that every clone gives one answer."""

import os
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.git import Git
from fsmap.history.own import OwnSitemap
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.source import unpacked


def is_tracked(file: Path) -> bool:
    try:
        return _may_be_in_git(file.parent) and bool(Git(file.parent).line("ls-files", "--", file.name))
    except FsmapError:
        return False


def staged_sitemap(file: Path) -> OwnSitemap | None:
    """fsmap's sitemap as git's index has it, for when a generator has deleted or overwritten the file."""
    git = Git(file.parent)

    def blob(name: str) -> bytes:
        return unpacked(git.output("cat-file", "blob", f":./{name}"), file.with_name(name))

    try:
        data = blob(file.name) if is_tracked(file) else b""
    except FsmapError:  # as in the middle of a merge
        return None
    return OwnSitemap.of(file, data, lambda part: blob(part.name)) if marker_in(data) else None


def _may_be_in_git(folder: Path) -> bool:
    """Spares most web roots the start of a process."""
    return "GIT_DIR" in os.environ or any(os.path.lexists(each / ".git") for each in (folder, *folder.parents))
