"""Finds and stages the sitemap files that a commit would otherwise lack."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fsmap.commands.hook.repository import committing_git
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern
from fsmap.standards.robots_txt import ROBOTS_FILE
from fsmap.system.git import Git
from fsmap.update.summary import Summary


@dataclass(frozen=True)
class UnstagedFiles:
    """The sitemap files that are new, changed or deleted on disk, but not yet in git's index."""

    git: Git
    paths: list[Path]
    are_ignored: bool  # by git, so that `git add` needs --force

    @classmethod
    def after(cls, summary: Summary, settings: Settings) -> Self:
        """Return the files that need staging after the update that `summary` describes."""
        out = settings.out_folder
        git = committing_git(Path(os.path.realpath(out)))
        tracked = set(map(os.fsdecode, git.fields("ls-files", "-z")))
        tracked_parts = filter(part_name_pattern(settings.name).fullmatch, tracked)
        deleted_parts = sorted(name for name in tracked_parts if not (out / name).exists())
        untracked = set(summary.files) - tracked
        unstaged = untracked.union(map(os.fsdecode, git.differing()))

        sitemap_names = (*summary.files, f"{settings.entry_name}.gz", *deleted_parts)
        paths = [out / name for name in sitemap_names if name in unstaged]
        if ROBOTS_FILE in summary.written:  # only then, since any other edit to it is the owner's to stage
            paths.append(settings.root / ROBOTS_FILE)
        return cls(git, paths, are_ignored=bool(untracked) and _is_ignored(git, min(untracked)))

    @property
    def add_command(self) -> list[str]:
        """The `git add` command with which the user can stage the files."""
        options = ["--force"] if self.are_ignored else []
        return ["git", "add", *options, "--", *map(os.fspath, self.paths)]

    @property
    def is_commit_of_named_files(self) -> bool:
        """Whether the commit is a `git commit PATH`, which uses a temporary index without the other staged files."""
        return os.path.basename(self.git.index_file or "").startswith("next-index")

    def stage(self) -> None:
        """Put the files into the index that is being committed."""
        paths = [os.path.join(os.path.realpath(path.parent), path.name) for path in self.paths]
        gits = [self.git]
        if self.git.index_file and self.is_commit_of_named_files:
            # This becomes the usual index after the commit. Left alone, it would show the sitemap as changed back.
            next_usual_index = Path(self.git.index_file).with_name("index.lock")
            if next_usual_index.exists():
                gits.append(Git(self.git.folder, os.fspath(next_usual_index)))
        for git in gits:
            git.line("update-index", "--add", "--remove", "--", *paths)


def _is_ignored(git: Git, untracked_name: str) -> bool:
    return bool(git.line("ls-files", "--others", "--ignored", "--exclude-standard", "--", untracked_name))
