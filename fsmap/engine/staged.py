"""The site as git's index has it, for the pre-commit hook."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fsmap.engine.summary import Summary
from fsmap.engine.survey import Tree, resolve_root
from fsmap.errors import FsmapError, UsageError
from fsmap.git import Git, NoRepositoryError
from fsmap.pages.robots import ROBOTS_FILE
from fsmap.scan.folders import SEPARATOR, Tracked, page_suffixes
from fsmap.scan.ignore import IGNORE_FILE
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern

_UNSTAGED = ("diff", "-z", "--name-only", "--relative", "--no-renames", "--ignore-submodules")


@contextmanager
def staged_tree(settings: Settings) -> Iterator[Tree]:
    if unsettled := {"mtime", "git"}.intersection(settings.lastmod or ()):
        raise UsageError(
            f"--lastmod {min(unsettled)} changes with every checkout or commit, so the hook would never pass. "
            "Use content, meta or none."
        )
    root = resolve_root(settings.root)
    git = _git(root)
    only_announced = set(git.fields(*_UNSTAGED, "--diff-filter=A", "--", "."))  # by `git add --intent-to-add`
    paths = [path for path in git.fields("ls-files", "-z") if path not in only_announced]
    if not any(path.lower().endswith(page_suffixes(settings)) for path in paths):
        raise UsageError(
            f"git tracks no page under {settings.root}. Add the pages, or for a generated site run `fsmap build` "
            "after the generator instead."
        )
    inputs = (*page_suffixes(settings), IGNORE_FILE, os.fsencode(ROBOTS_FILE))
    unstaged = git.fields(*_UNSTAGED, "--diff-filter=MDT", "--", ".")
    if not [path for path in unstaged if path.lower().endswith(inputs)]:
        yield Tree(root, _by_folder(Tree(root).real, paths))
        return
    # The pre-commit framework puts unstaged edits aside, but git by itself does not.
    with TemporaryDirectory(prefix="fsmap-") as temporary:
        top = Path(temporary).resolve()
        Git(root / os.fsdecode(git.line("rev-parse", "--show-cdup")), git.index_file).line(
            "checkout-index", "--all", f"--prefix={top.as_posix()}/"
        )
        copy = Tree(top / os.fsdecode(git.line("rev-parse", "--show-prefix")))
        yield copy._replace(tracked=_by_folder(copy.real, paths))


def files_to_stage(settings: Settings, summary: Summary) -> list[Path]:
    out = settings.out_folder
    git = _git(Path(os.path.realpath(out)))
    tracked = set(map(os.fsdecode, git.fields("ls-files", "-z")))
    deleted = {
        name for name in filter(part_name_pattern(settings.name).fullmatch, tracked) if not (out / name).exists()
    }
    differing = set(map(os.fsdecode, git.fields(*_UNSTAGED, "--", "."))) | (set(summary.files) - tracked)
    return [out / name for name in (*summary.files, *sorted(deleted)) if name in differing]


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


def _by_folder(root: bytes, paths: list[bytes]) -> Tracked:
    names: dict[bytes, set[bytes]] = {}
    for path in paths:
        folder = root
        for step in path.split(b"/"):
            names.setdefault(folder, set()).add(step)
            folder += step + SEPARATOR
    return names
