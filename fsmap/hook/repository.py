"""The repository in which the hook runs."""

import os
from contextlib import suppress
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.git import Git, NoRepositoryError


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
