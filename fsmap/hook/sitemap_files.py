"""Which of the sitemap's files have yet to be staged, and staging them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fsmap.engine.summary import Summary
from fsmap.git import Git
from fsmap.hook.repository import committing_git
from fsmap.rules.robotstxt import ROBOTS_FILE
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern


@dataclass(frozen=True)
class Unstaged:
    git: Git
    paths: list[Path]
    is_ignored: bool

    @classmethod
    def after(cls, summary: Summary, settings: Settings) -> Self:
        out = settings.out_folder
        git = committing_git(Path(os.path.realpath(out)))
        tracked = set(map(os.fsdecode, git.fields("ls-files", "-z")))
        parts = filter(part_name_pattern(settings.name).fullmatch, tracked)
        deleted = sorted(name for name in parts if not (out / name).exists())
        untracked = set(summary.files) - tracked
        differing = untracked.union(map(os.fsdecode, git.differing()))
        paths = [out / name for name in (*summary.files, *deleted) if name in differing]
        if ROBOTS_FILE in summary.written:  # only then, since any other edit to it is the owner's to stage
            paths.append(settings.root / ROBOTS_FILE)
        ignored = ("ls-files", "--others", "--ignored", "--exclude-standard", "--")
        return cls(git, paths, bool(untracked and git.line(*ignored, min(untracked))))

    @property
    def command(self) -> list[str]:
        """For the user to run."""
        return ["git", "add", *(["--force"] if self.is_ignored else []), "--", *map(os.fspath, self.paths)]

    @property
    def is_commit_of_named_files(self) -> bool:
        """`git commit PATH` commits from an index of its own, which lacks whatever else is staged."""
        return os.path.basename(self.git.index_file or "").startswith("next-index")

    def stage(self) -> None:
        paths = [os.path.join(os.path.realpath(path.parent), path.name) for path in self.paths]
        gits = [self.git]
        if self.git.index_file and self.is_commit_of_named_files:
            # This becomes the usual index after the commit, and would else show the sitemap as changed back.
            after = Path(self.git.index_file).with_name("index.lock")
            gits += [Git(self.git.folder, os.fspath(after))] if after.exists() else []
        for git in gits:
            git.line("update-index", "--add", "--remove", "--", *paths)
