"""Asks git about the root. Where git is missing or refuses, the root counts as a plain folder."""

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
    def __init__(self, root: Path) -> None:
        self._root, self._git = root, Git(root)
        self._may_exist = may_be_in_git(root)

    @cached_property
    def tracks_pages(self) -> bool:
        return any(html_stem(path) for path in self._first_tracked if not path.startswith(b"."))

    @property
    def ignores_root(self) -> bool:
        """Return whether the whole root is ignored, as the output of a build is."""
        return self._may_exist and b"./" in self._paths("--others", "--ignored", "--exclude-standard", "--directory")

    def checkout(self, is_deployed: bool) -> Checkout | None:
        """Return what is untracked, if anything is tracked. `is_deployed` asks for the .gitignore files too."""
        if not self._first_tracked:
            return None
        try:
            prefix = self._git.line("rev-parse", "--show-prefix")
        except FsmapError:
            return None
        untracked = frozenset(self._paths("--others", "--directory", "--no-empty-directory"))
        gitignores = self._committed_gitignores(prefix, untracked) if is_deployed else ()
        return Checkout(prefix, untracked, gitignores)

    @cached_property
    def _first_tracked(self) -> list[bytes]:
        """The tracked files, up to the first page."""
        paths = []
        if self._may_exist:
            with suppress(FsmapError), closing(self._git.fields("ls-files", "-z")) as tracked:
                for path in tracked:
                    paths.append(path)
                    if html_stem(path) and not path.startswith(b"."):
                        break
        return paths

    def _committed_gitignores(self, prefix: bytes, untracked: frozenset[bytes]) -> tuple[GitignoreFile, ...]:
        """Return those above any untracked file. One that is not committed belongs to this machine alone."""
        folders = {folder for path in untracked for folder in folders_down_to(prefix + path.removesuffix(b"/"))}
        top = self._root / os.fsdecode(b"../" * prefix.count(b"/"))
        files = []
        for folder in sorted(folders):
            path = os.fsdecode(folder + _GITIGNORE)
            if os.path.lexists(top / path):
                with suppress(FsmapError):
                    data = self._git.output("cat-file", "blob", f"HEAD:{path}")
                    files.append(GitignoreFile(folder, data.decode("utf-8-sig", "surrogateescape")))
        return tuple(files)

    def _paths(self, *options: str) -> list[bytes]:
        try:
            return list(self._git.fields("ls-files", "-z", *options))
        except FsmapError:
            return []
