"""Finds the repository and the index that a commit is being made from."""

import os
from contextlib import suppress
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.system.git import Git, NoRepositoryError


def committing_git(folder: Path) -> Git:
    """Return a `Git` that runs in `folder`, and uses the index that is being committed.

    That is not always the usual index: `git commit -a` makes another, and names it in GIT_INDEX_FILE.
    """
    try:
        git_folder = git_folder_of(Git(folder))
    except NoRepositoryError as error:
        raise FsmapError(f"{error} The hook reads git's index. Without git, use `fsmap build`.") from None
    index_file = os.environ.get("GIT_INDEX_FILE")
    if index_file:
        # The variable is about the repository of the working folder, which may not be the site's.
        working_git = Git(Path.cwd())
        with suppress(NoRepositoryError):
            if git_folder_of(working_git) == git_folder:
                top = os.fsdecode(working_git.line("rev-parse", "--show-toplevel"))
                return Git(folder, os.path.join(top, index_file))
    return Git(folder)


def at_top_of_work_tree(git: Git) -> Git:
    """Return a `Git` that uses the same index as `git`, and runs in the top folder of the work tree."""
    top = git.folder / os.fsdecode(git.line("rev-parse", "--show-cdup"))
    return Git(Path(os.path.realpath(top)), git.index_file)


def git_folder_of(git: Git) -> Path:
    """Return the folder in which git keeps the work tree's data. It is usually `.git`."""
    return Path(os.fsdecode(git.line("rev-parse", "--absolute-git-dir")))
