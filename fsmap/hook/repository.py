"""The repository in which the hook runs, and what has yet to be staged there."""

import os
from contextlib import suppress
from pathlib import Path

from fsmap.engine.summary import Summary
from fsmap.errors import FsmapError
from fsmap.git import Git, NoRepositoryError
from fsmap.rules.robotstxt import ROBOTS_FILE
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern


def committing_git(folder: Path) -> Git:
    """git, with the index that is being committed. `git commit -a` uses another than the usual, named in a variable."""
    try:
        repository = Git(folder).line("rev-parse", "--absolute-git-dir")
    except NoRepositoryError as error:
        raise FsmapError(f"{error} The hook reads git's index; `fsmap build` does not.") from None
    if index_file := os.environ.get("GIT_INDEX_FILE"):
        with suppress(NoRepositoryError):
            if Git(Path.cwd()).line("rev-parse", "--absolute-git-dir") == repository:
                top = os.fsdecode(Git(Path.cwd()).line("rev-parse", "--show-toplevel"))
                return Git(folder, os.path.join(top, index_file))
    return Git(folder)


def top_of(git: Git) -> Git:
    """The same git, in the top folder of its work tree."""
    top = git.folder / os.fsdecode(git.line("rev-parse", "--show-cdup"))
    return Git(Path(os.path.realpath(top)), git.index_file)


def staging_command(settings: Settings, summary: Summary) -> list[str]:
    """The `git add` that the sitemap needs; empty if every file of it is staged as it is."""
    out = settings.out_folder
    git = committing_git(Path(os.path.realpath(out)))
    tracked = set(map(os.fsdecode, git.fields("ls-files", "-z")))
    deleted = {
        name for name in filter(part_name_pattern(settings.name).fullmatch, tracked) if not (out / name).exists()
    }
    untracked = set(summary.files) - tracked
    differing = untracked.union(map(os.fsdecode, git.differing()))
    paths = [out / name for name in (*summary.files, *sorted(deleted)) if name in differing]
    if ROBOTS_FILE in summary.written:  # only then, since any other edit to it is the owner's to stage
        paths.append(settings.root / ROBOTS_FILE)
    is_ignored = untracked and git.line("ls-files", "--others", "--ignored", "--exclude-standard", "--", min(untracked))
    return ["git", "add", *(["--force"] if is_ignored else []), "--", *map(os.fspath, paths)] if paths else []
