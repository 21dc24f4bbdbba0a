"""The site as git's index has it, for the pre-commit hook."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fsmap.dates.git import BEYOND_THE_CLONE, commit_dates
from fsmap.engine.summary import Summary
from fsmap.engine.survey import Tree, resolve_root
from fsmap.errors import FsmapError, UsageError
from fsmap.git import Git, NoRepositoryError
from fsmap.pages.robots import ROBOTS_FILE
from fsmap.scan.folders import SEPARATOR, Tracked, page_suffixes
from fsmap.scan.ignore import IGNORE_FILE
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern
from fsmap.tally import some

_UNMERGED, _NOT_CHECKED_OUT = b"M", b"S"


@contextmanager
def staged_tree(settings: Settings) -> Iterator[Tree]:
    if unsettled := {"mtime", "git"}.intersection(settings.lastmod or ()):
        raise UsageError(
            f"--lastmod {min(unsettled)} changes with every checkout or commit, so the hook would never pass. "
            "Use content, meta or none."
        )
    root = resolve_root(settings.root)
    git = _git(root)
    states = _states(git)
    if not any(path.lower().endswith(page_suffixes(settings)) for path in states):
        raise UsageError(
            f"git tracks no page under {settings.root}. Add the pages, or for a generated site run `fsmap build` "
            "after the generator instead."
        )
    suffixes = (*page_suffixes(settings), IGNORE_FILE, os.fsencode(ROBOTS_FILE))
    inputs = {path: state for path, state in states.items() if path.lower().endswith(suffixes)}
    if unmerged := [os.fsdecode(path) for path, state in inputs.items() if state == _UNMERGED]:
        raise FsmapError(f"The merge is unfinished in {some(unmerged)}. Resolve and stage that, and run again.")
    is_sparse = _NOT_CHECKED_OUT in inputs.values()
    if not (is_sparse or inputs.keys() & git.differing()):
        yield Tree(root, _by_folder(Tree(root).real, states))
        return
    # The pre-commit framework puts unstaged edits aside, but git by itself does not.
    with TemporaryDirectory(prefix="fsmap-") as temporary:
        copy = _check_out(git, Path(temporary).resolve(), is_sparse)
        _backdate(copy, root, inputs, commit_dates(git, page_suffixes(settings), as_staged=True))
        yield Tree(copy, _by_folder(Tree(copy).real, states))


def staging_command(settings: Settings, summary: Summary) -> list[str]:
    """Empty if every sitemap file is staged as it is."""
    out = settings.out_folder
    git = _git(Path(os.path.realpath(out)))
    tracked = set(map(os.fsdecode, git.fields("ls-files", "-z")))
    deleted = {
        name for name in filter(part_name_pattern(settings.name).fullmatch, tracked) if not (out / name).exists()
    }
    untracked = set(summary.files) - tracked
    differing = untracked.union(map(os.fsdecode, git.differing()))
    paths = [out / name for name in (*summary.files, *sorted(deleted)) if name in differing]
    if ROBOTS_FILE in summary.written:  # its other lines are the owner's to stage
        paths.append(settings.root / ROBOTS_FILE)
    is_ignored = untracked and git.line("ls-files", "--others", "--ignored", "--exclude-standard", "--", min(untracked))
    return ["git", "add", *(["--force"] if is_ignored else []), "--", *map(os.fspath, paths)] if paths else []


def _states(git: Git) -> dict[bytes, bytes]:
    """Each path in the index, with the letter that `git ls-files -t` gives it."""
    only_announced = git.differing("--diff-filter=A")  # by `git add --intent-to-add`
    return {line[2:]: line[:1] for line in git.fields("ls-files", "-z", "-t") if line[2:] not in only_announced}


def _check_out(git: Git, top: Path, is_sparse: bool) -> Path:
    """Copies the whole index, since links may lead out of the root. Returns the root's place in the copy."""
    whole = Git(git.folder / os.fsdecode(git.line("rev-parse", "--show-cdup")), git.index_file)
    even_sparse = ["--ignore-skip-worktree-bits"] if is_sparse else []
    whole.line("checkout-index", "--all", *even_sparse, f"--prefix={top.as_posix()}/")
    return top / os.fsdecode(git.line("rev-parse", "--show-prefix"))


def _backdate(copy: Path, root: Path, paths: Iterable[bytes], committed: dict[bytes, int]) -> None:
    """A page with no history starts from git's date or its mtime, and the copy has neither."""
    for path in paths:
        name = os.fsdecode(path)
        with suppress(FileNotFoundError):
            if not (copy / name).is_symlink():
                date = committed.get(path, BEYOND_THE_CLONE)
                seconds = (root / name).stat().st_mtime if date == BEYOND_THE_CLONE else date
                os.utime(copy / name, (seconds, seconds))


def _git(folder: Path) -> Git:
    """`git commit -a` builds its commit in another index, and names that in a variable."""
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


def _by_folder(root: bytes, paths: Iterable[bytes]) -> Tracked:
    names: dict[bytes, set[bytes]] = {}
    for path in paths:
        folder = root
        for step in path.split(b"/"):
            names.setdefault(folder, set()).add(step)
            folder += step + SEPARATOR
    return names
