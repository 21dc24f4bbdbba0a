"""Asks git about the web root. If git is missing or fails, the root counts as a plain folder."""

import os
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.scan.tree import folders_down_to
from fsmap.settings.worked_out import Checkout, GitignoreFile
from fsmap.standards.urls import html_stem
from fsmap.system.git import Git, may_be_in_git

_GITIGNORE = b".gitignore"


class Repository:
    """Answers questions about the git repository that a web root is in, if it is in one."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._git = Git(root)
        self._may_exist = may_be_in_git(root)

    @cached_property
    def tracks_pages(self) -> bool:
        return any(map(_is_page, self._first_tracked))

    @property
    def ignores_root(self) -> bool:
        """Return whether the whole root is ignored, as the output of a build is."""
        return self._may_exist and b"./" in self._ls_files("--others", "--ignored", "--exclude-standard", "--directory")

    def checkout(self, is_deployed: bool) -> Checkout | None:
        """Return a `Checkout` with the root's untracked files, or None if git tracks nothing in the root.

        `is_deployed` says that the repository itself is deployed. The result then has its .gitignore files too.
        """
        if not self._first_tracked:
            return None
        try:
            prefix = self._git.line("rev-parse", "--show-prefix")
        except FsmapError:
            return None
        untracked = frozenset(self._ls_files("--others", "--directory", "--no-empty-directory"))
        gitignores = self._committed_gitignores(prefix, untracked) if is_deployed else ()
        return Checkout(prefix, untracked, gitignores)

    @cached_property
    def _first_tracked(self) -> list[bytes]:
        """Return the tracked files in git's order, stopping after the first page, since a full list may be long."""
        paths = []
        if self._may_exist:
            with suppress(FsmapError), closing(self._git.fields("ls-files", "-z")) as tracked:
                for path in tracked:
                    paths.append(path)
                    if _is_page(path):
                        break
        return paths

    def _committed_gitignores(self, prefix: bytes, untracked: frozenset[bytes]) -> tuple[GitignoreFile, ...]:
        """Return the committed version of each .gitignore in a folder above an untracked file.

        Uncommitted rules are left out, since they apply only on this machine.
        """
        folders: set[bytes] = set()
        for untracked_path in untracked:
            folders.update(folders_down_to(prefix + untracked_path.removesuffix(b"/")))
        top = self._root / os.fsdecode(b"../" * prefix.count(b"/"))
        files = []
        for folder in sorted(folders):
            path = os.fsdecode(folder + _GITIGNORE)
            if os.path.lexists(top / path):
                with suppress(FsmapError):
                    data = self._git.output("cat-file", "blob", f"HEAD:{path}")
                    files.append(GitignoreFile(folder, data.decode("utf-8-sig", "surrogateescape")))
        return tuple(files)

    def _ls_files(self, *options: str) -> list[bytes]:
        try:
            return list(self._git.fields("ls-files", "-z", *options))
        except FsmapError:
            return []


def _is_page(path: bytes) -> bool:
    return bool(html_stem(path)) and not path.startswith(b".")
