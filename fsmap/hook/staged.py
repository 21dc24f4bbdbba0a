"""The site's tree as git's index has it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fsmap.dates.git import BEYOND_THE_CLONE, commit_dates
from fsmap.errors import FsmapError, UsageError
from fsmap.git import Git
from fsmap.hook.repository import committing_git, top_of
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.folders import page_suffixes
from fsmap.scan.rulefiles import Where
from fsmap.scan.tree import SEPARATOR, Mount, Tree
from fsmap.settings import Settings
from fsmap.tally import some
from fsmap.textfile import name_bytes

_UNMERGED, _NOT_CHECKED_OUT = b"M", b"S"  # among the letters that `git ls-files -t` gives


@contextmanager
def staged_tree(settings: Settings) -> Iterator[Tree]:
    if unsettled := {"mtime", "git"}.intersection(settings.lastmod or ()):
        raise UsageError(
            f"--lastmod {min(unsettled)} changes with every checkout or commit, so the hook would never pass. "
            "Use content, meta or none."
        )
    root = Tree.of(settings).root
    git = committing_git(root.folder)
    whole = top_of(git)
    prefix = git.line("rev-parse", "--show-prefix")
    states = _states(whole)
    in_site = [path.removeprefix(prefix) for path in states if path.startswith(prefix)]
    if not (pages := [path for path in in_site if path.lower().endswith(page_suffixes(settings))]):
        raise UsageError(
            f"git tracks no page under {settings.root}. Add the pages, or for a generated site run `fsmap build` "
            "after the generator instead."
        )
    named = {file: path for file in _named_files(settings) if (path := _path_in(whole, file)) in states}
    rule_names = {name_bytes(each.name) for each in inputs_of_rules(settings) if each.where is not Where.PATH}
    rule_files = [path for path in in_site if path.rpartition(b"/")[2] in rule_names]
    inputs = {*(prefix + path for path in (*pages, *rule_files)), *named.values()}
    if unmerged := sorted(os.fsdecode(path.removeprefix(prefix)) for path in inputs if states[path] == _UNMERGED):
        raise FsmapError(f"The merge is unfinished in {some(unmerged)}. Resolve and stage that, and run again.")
    is_sparse = any(states[path] == _NOT_CHECKED_OUT for path in inputs)
    if not (is_sparse or inputs & whole.differing()):
        yield Tree((root,), _by_folder(root, in_site))
        return
    # The pre-commit framework puts unstaged edits aside, but git by itself does not.
    with TemporaryDirectory(prefix="fsmap-") as temporary:
        top = Path(temporary).resolve()
        even_sparse = ["--ignore-skip-worktree-bits"] if is_sparse else []
        whole.line("checkout-index", "--all", *even_sparse, f"--prefix={top.as_posix()}/")  # links may lead anywhere
        copy = Mount.of(b"", top / os.fsdecode(prefix))
        committed = commit_dates(git, page_suffixes(settings), as_staged=True)
        _backdate(copy.folder, root.folder, pages, committed)
        stand_ins = {file: top / os.fsdecode(path) for file, path in named.items()}
        yield Tree((copy,), _by_folder(copy, in_site), stand_ins, committed)


def _named_files(settings: Settings) -> list[Path]:
    """The inputs that are known by a path, which may lead out of the root."""
    rule_files = [Path(each.name) for each in inputs_of_rules(settings) if each.where is Where.PATH]
    return [*rule_files, settings.extra_urls] if settings.extra_urls else rule_files


def _path_in(whole: Git, file: Path) -> bytes:
    """The file's path from the top of the repository; empty if it lies outside."""
    real = Path(os.path.realpath(file))
    return os.fsencode(real.relative_to(whole.folder).as_posix()) if real.is_relative_to(whole.folder) else b""


def _states(git: Git) -> dict[bytes, bytes]:
    """Each path in the index, with its letter."""
    only_announced = git.differing("--diff-filter=A")  # by `git add --intent-to-add`
    return {line[2:]: line[:1] for line in git.fields("ls-files", "-z", "-t") if line[2:] not in only_announced}


def _backdate(copy: Path, root: Path, pages: Iterable[bytes], committed: dict[bytes, int]) -> None:
    """Give each copied page git's date, or else its original's mtime, in place of the time of copying."""
    for path in pages:
        name = os.fsdecode(path)
        with suppress(FileNotFoundError):
            if not (copy / name).is_symlink():
                date = committed.get(path, BEYOND_THE_CLONE)
                seconds = (root / name).stat().st_mtime if date == BEYOND_THE_CLONE else date
                os.utime(copy / name, (seconds, seconds))


def _by_folder(root: Mount, paths: Iterable[bytes]) -> dict[bytes, set[bytes]]:
    names: dict[bytes, set[bytes]] = {}
    for path in paths:
        folder = root.real
        for step in path.split(b"/"):
            names.setdefault(folder, set()).add(step)
            folder += step + SEPARATOR
    return names
